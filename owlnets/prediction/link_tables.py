"""From scored statements to the table that users get."""

from dataclasses import replace

import numpy as np
import polars as pl

from owlnets.network.evidence import EVIDENCE_DATA, Reason, as_json, as_text
from owlnets.prediction.facts import table_of
from owlnets.prediction.graph import Graph, Nodes, Statements, rank_within_groups
from owlnets.prediction.methods import AUTO, LEAST_TO_LEARN, Method, method_name
from owlnets.prediction.pairs.formulas import katz_damping
from owlnets.prediction.scoring import Scored, StatementScorer


def described(
    scorer: StatementScorer,
    method: Method,
    found: Scored,
    evidence: bool,
    reasons: list[list[Reason]] | None = None,
) -> pl.DataFrame:
    """The links with their labels, and with the scorer's own reasons unless others are given."""
    name, used = method_name(method), scorer.name
    links = table_of(scorer.graph, found.statements).with_columns(
        score=pl.Series(found.scores).fill_nan(None).round_sig_figs(11),
        method=pl.lit(name if used == name or reasons is not None else f"{name}:{used}"),
    )
    links = scorer.graph.numbering.network.labelled(links)
    if not evidence:
        return links
    if reasons is None:
        explained = iter(scorer.explain(found.statements[~np.isnan(found.scores)]))
        reasons = [[] if np.isnan(score) else next(explained) for score in found.scores]
    return links.with_columns(
        pl.Series("evidence", map(as_text, reasons), pl.String),
        pl.Series(EVIDENCE_DATA, map(as_json, reasons), pl.String),
    )


def parameters_of(scorer: StatementScorer, method: Method) -> dict[str, object]:
    """How the scores were made, which write-back records."""
    graph, settings = scorer.graph, scorer.graph.settings
    parameters: dict[str, object] = {
        "method": method_name(method),
        "candidates": "typed" if graph.typed else "all",
    }
    parameters |= {"seed": settings.seed, "weighted": settings.weighted}
    if scorer.name == "katz":
        parameters["katz_beta"] = graph.cached(katz_damping)[0]
    if scorer.name == "rooted-pagerank":
        parameters["restart"] = settings.restart
    if method == AUTO:
        is_small = len(graph.linked) < LEAST_TO_LEARN
        cause = "the network is too small" if is_small else "its edges give too little"
        fallback = f"{scorer.name}, the best single score, since {cause} to learn from"
        parameters["used"] = scorer.description if scorer.learned else fallback
    return parameters


def numbered(links: pl.DataFrame, found: Scored) -> pl.DataFrame:
    return links.with_columns(row=found.query + 1, rank=rank_within_groups(found.query) + 1)


def oriented(graph: Graph, found: Scored, around: Nodes | None) -> Scored:
    """A two-way link follows its roles. Where they allow both ways, a node that was asked about
    comes first, and otherwise the lesser IRI."""
    links, (masks, sides) = found.statements, graph.allowed_ends
    source, target, (first, second) = links.source, links.target, sides[links.relation].T
    is_bare = links.relation < 0
    as_is = is_bare | (masks[first, source] & masks[second, target])
    turned = is_bare | (masks[first, target] & masks[second, source])
    place = graph.numbering.rows - graph.size * np.isin(
        np.arange(graph.size), [] if around is None else around
    )
    swap = graph.two_way[links.relation] & turned & (~as_is | (place[target] < place[source]))
    statements = Statements(
        np.where(swap, target, source), links.relation, np.where(swap, source, target)
    )
    return replace(found, statements=statements)
