"""Propose the links that a network most likely lacks, or score a list of one's own."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from owlnets.arguments import as_list, check_top
from owlnets.errors import InputError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.formats import as_network
from owlnets.network import Links, Network, as_links
from owlnets.prediction import evidence as paths
from owlnets.prediction.formulas import katz_damping
from owlnets.prediction.graph import Graph, Settings
from owlnets.prediction.methods import (
    AUTO,
    LEAST_TO_LEARN,
    predictor_name,
    repeatable_arithmetic,
    scorer_for,
)
from owlnets.prediction.numbering import UNKNOWN, Numbering, graph_of
from owlnets.prediction.proposals import MOST_LINKS_OF_A_PAIR, best_links, listed_links
from owlnets.prediction.scorer import Scorer

DEFAULT_TOP = 20
_ENDS = ("source", "target")
_ANSWERS = ("score", "method", "evidence", "known")
PairList = Links | pl.DataFrame | FilePath | Iterable[Sequence[Any]]


@repeatable_arithmetic()
def predict(
    network: Any,
    method: str = AUTO,
    top: int | None = None,
    *,
    from_nodes: Iterable[str] | str | None = None,
    pairs: PairList | None = None,
    edge_type: str | None = None,
    exclude: PairList | None = None,
    candidates: str = "typed",
    evidence: bool = True,
    weighted: bool = False,
    include_predicted: bool = False,
    katz_beta: float | None = None,
    restart: float = 0.15,
    seed: int = 0,
) -> Links:
    """The `top` links (20 by default) that the network most likely lacks, best first, with labels and evidence.

    `from_nodes` keeps to links that touch these nodes, and `edge_type` to one type. `exclude` names links that were
    rejected. With `pairs`, gives one row for each of them, in order and as typed. Either list is a file, a table,
    `Links`, or tuples of two names.
    """
    method, around = predictor_name(method), as_list(from_nodes)
    if pairs is not None and (around or top is not None):
        raise InputError(
            "A list of pairs is scored whole and in order, so it goes with neither --from nor --top."
        )
    top = DEFAULT_TOP if top is None else check_top(top)
    settings = Settings(weighted, katz_beta, restart, seed)
    numbering = Numbering(as_network(network), seed)
    rejected = None if exclude is None else _table(exclude, numbering.network)
    graph = graph_of(numbering, settings, candidates, include_predicted, rejected)
    kinds = None if edge_type is None else _kinds_of(numbering.network, graph, edge_type)
    if pairs is None:
        nodes = np.unique([numbering.node(str(name)) for name in around]) if around else None
        scorer = scorer_for(method, graph)
        count = min(top, MOST_LINKS_OF_A_PAIR * graph.size**2)
        table = _oriented(numbering, graph, best_links(graph, scorer, count, kinds, nodes), nodes)
        _warn_of_empty_ranking(table, scorer)
    else:
        listed = _table(pairs, numbering.network)
        asked = _asked(numbering, graph, listed, kinds)
        scorer = scorer_for(method, graph)
        table = _answers(graph, scorer, asked)
    used = scorer.name if scorer.name == method else f"{method}:{scorer.name}"
    links = _named(numbering, graph, table).with_columns(method=pl.lit(used))
    if evidence:
        links = links.with_columns(
            paths.evidence(numbering, graph, *(table[end].to_numpy() for end in _ENDS))
        )
    if pairs is not None:
        links = _as_typed(links, listed, table["known"])
    parameters = {"method": method, "candidates": candidates, **_parameters(graph, scorer, method)}
    return Links(links, parameters, numbering.network)


def _table(pairs: PairList, network: Network) -> pl.DataFrame:
    if (
        isinstance(pairs, Links | str)
        or hasattr(pairs, "columns")
        or not isinstance(pairs, Iterable)
    ):
        return as_links(pairs, network).table
    rows = [() if isinstance(pair, str) else tuple(map(str, pair)) for pair in pairs]
    if any(len(row) != 2 for row in rows):
        raise InputError("Give each pair as two names, such as [('aspirin', 'PTGS1')].")
    return Links(pl.DataFrame(rows, dict.fromkeys(_ENDS, pl.String), orient="row")).table


def _kinds_of(network: Network, graph: Graph, edge_type: str) -> list[int]:
    name = network.edge_type(edge_type).name
    kinds = [number for number, kind in enumerate(graph.kinds) if kind.edge_type == name]
    if not kinds:
        raise InputError(
            f"The edge type {name!r} has no edge that says a relation holds, so it cannot be predicted."
        )
    return kinds


def _oriented(numbering: Numbering, graph: Graph, links: pl.DataFrame, around: Any) -> pl.DataFrame:
    """Where a link reads the same both ways, a node that was asked about comes first, and otherwise the lesser IRI."""
    source, target = (links[end].to_numpy() for end in _ENDS)
    free = links["kind"].is_null().to_numpy().copy()
    for number, kind in enumerate(graph.kinds):
        if kind.two_way:
            free |= (
                links["kind"].eq_missing(number).to_numpy()
                & kind.sources[target]
                & kind.targets[source]
            )
    place = numbering.rows - graph.size * np.isin(
        np.arange(graph.size), [] if around is None else around
    )
    swap = free & (place[target] < place[source])
    return links.with_columns(
        source=np.where(swap, target, source), target=np.where(swap, source, target)
    )


def _warn_of_empty_ranking(links: pl.DataFrame, scorer: Scorer) -> None:
    if links.is_empty():
        warn(
            "There is nothing to propose: every candidate pair has its edge already, or is ruled out."
        )
    elif zeros := int((links["score"] == 0).sum()):
        mend = (
            " For pairs with no common neighbour, as in a bipartite network, try l3 or auto."
            if scorer.local
            else ""
        )
        warn(
            f"{scorer.name} gives {counted(zeros, 'link')} here a score of 0, which is no support at all.{mend}"
        )


def _asked(
    numbering: Numbering, graph: Graph, listed: pl.DataFrame, kinds: list[int] | None
) -> pl.DataFrame:
    """The nodes of each row, and the kinds that its `edge_type` and `relation`, if it gives them, leave open."""
    network = numbering.network
    source, target = numbering.find_pairs(listed, "Pairs with no score")
    if listed.height and ((source == UNKNOWN) | (target == UNKNOWN)).all():
        raise InputError("No pair names two nodes of this network. Give IRIs, CURIEs or labels.")
    if loops := int(((source == target) & (source != UNKNOWN)).sum()):
        warn(f"{counted(loops, 'pair')} of a node with itself got no score.")
    spellings = [
        (
            kind.relation,
            network.curies.shorten(kind.relation),
            network.relation_label(kind.relation, kind.edge_type),
        )
        for kind in graph.kinds
    ]
    wishes = listed.select("edge_type", "relation").unique(maintain_order=True)
    allowed = [
        [
            number
            for number in kinds or range(len(graph.kinds))
            if edge_type in (None, graph.kinds[number].edge_type)
            and relation in (None, *spellings[number])
        ]
        for edge_type, relation in wishes.rows()
    ]
    if unmet := [
        " ".join(filter(None, wish))
        for wish, fits in zip(wishes.rows(), allowed, strict=True)
        if not fits
    ]:
        warn(
            f"Rows get no edge type where theirs, or their relation, is not among those to predict: {listing(unmet)}."
        )
    wishes = wishes.with_columns(kinds=pl.Series(allowed, dtype=pl.List(pl.Int64)))
    rows = listed.join(
        wishes,
        on=["edge_type", "relation"],
        nulls_equal=True,
        maintain_order="left",
        suffix="_listed",
    )
    return pl.DataFrame({"source": source, "target": target, "kinds": rows.to_series(-1)})


def _answers(graph: Graph, scorer: Scorer, asked: pl.DataFrame) -> pl.DataFrame:
    asked = asked.with_row_index("row")
    usable = asked.filter(pl.min_horizontal(_ENDS) != UNKNOWN, pl.col("source") != pl.col("target"))
    answers = listed_links(graph, scorer, usable).with_columns(usable["row"])
    return asked.join(answers, on="row", how="left", maintain_order="left")


def _named(numbering: Numbering, graph: Graph, links: pl.DataFrame) -> pl.DataFrame:
    kinds = pl.DataFrame(
        [(kind.relation, kind.edge_type) for kind in graph.kinds],
        ["relation", "edge_type"],
        orient="row",
    )
    ends = {end: numbering.iris.gather(links[end].replace(UNKNOWN, None)) for end in _ENDS}
    named = kinds.select(pl.all().gather(links["kind"])).with_columns(links["score"], **ends)
    return numbering.network.labelled(named)


def _as_typed(links: pl.DataFrame, listed: pl.DataFrame, known: pl.Series) -> pl.DataFrame:
    """The user's own names and columns, beside the answers. Their own `score` is kept as `given_score`, and so on."""
    own = [name for name in _ANSWERS if name in listed.columns and listed[name].is_not_null().any()]
    listed = listed.with_columns(pl.col(own).name.prefix("given_"))
    links = links.with_columns(known, *listed.select(_ENDS), source_id="source", target_id="target")
    return links.with_columns(listed.drop(links.columns, strict=False))


def _parameters(graph: Graph, scorer: Scorer, method: str) -> dict[str, Any]:
    settings = graph.settings
    parameters: dict[str, Any] = {"seed": settings.seed, "weighted": settings.weighted}
    if scorer.name == "katz":
        parameters["katz_beta"] = graph.once(katz_damping)[0]
    if scorer.name == "rooted-pagerank":
        parameters["restart"] = settings.restart
    if method == AUTO:
        is_small = len(graph.linked) < LEAST_TO_LEARN
        cause = (
            "the network is too small to learn from"
            if is_small
            else "hardly any candidate pair lacks an edge"
        )
        fallback = f"{scorer.name}, the best single score, since {cause}"
        parameters["used"] = scorer.description if scorer.learned else fallback
    return parameters
