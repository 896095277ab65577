"""How well each predictor finds edges that were hidden from it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from owlnets import parallel
from owlnets.arguments import as_list
from owlnets.errors import InputError, warn
from owlnets.formats import NetworkLike, as_network
from owlnets.prediction.facts import graph_of
from owlnets.prediction.filtered_ranks import filtered_ranks
from owlnets.prediction.gold import new_statements
from owlnets.prediction.graph import (
    UNTYPED,
    Graph,
    Keys,
    Nodes,
    Scores,
    Settings,
    Statements,
    distinct,
    is_among,
)
from owlnets.prediction.methods import (
    AUTO,
    Method,
    checked_method,
    method_name,
    predictors,
    repeatable_arithmetic,
    scorer_for,
)
from owlnets.prediction.novelty import with_reasoning
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.formulas import FORMULAS
from owlnets.prediction.pairs.trial import MAX_PAIRS, TrialResult, trial
from owlnets.prediction.predictor import Predictor

DEFAULT_HOLD_OUT = 0.1
DEFAULT_REPEATS = 5
PAPER_HOLD_OUT = (0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95)
PAPER_REPEATS = 100
HITS_AT = (10, 100)
FILTERED_HITS_AT = (1, 3, 10)
# Filtered ranking scores every node for each held-out statement. A split ranks enough statements to
# reach this many candidates, within these bounds.
_RANKED_CANDIDATES, _RANKED_STATEMENTS = 500_000, (100, 2000)
# A low `max_pairs` asks for a quick estimate, so it lowers that number too.
_PAIRS_PER_RANKED = 5
_RANKED_OF_A_RELEASE = 5000
# The default budget of pairs over all methods and splits. `auto` costs about 40 times as much per
# pair as a formula.
_PAIRS_IN_ALL, _COST_OF_AUTO, _MIN_PAIRS = 3_000_000_000, 40, 15_000_000

# An edge type and a relation. Either is None where a row of the result is about all of them.
Group = tuple[str | None, str | None]
_ALL: Group = (None, None)


@dataclass(frozen=True)
class _Plan:
    """What every split of an evaluation shares.

    `gold` is a given test set, used instead of holding edges out. `groups` has the relations of
    each extra row. `ranked` is the number of statements to rank in each split.
    """

    graph: Graph
    methods: Sequence[Method]
    gold: Statements | None
    groups: Mapping[Group, Nodes]
    top: int | None
    hits: Sequence[int]
    max_pairs: int
    ranked: int
    only_full_split: tuple[float, int] | None


@repeatable_arithmetic()
def evaluate(
    network: NetworkLike,
    methods: Iterable[Method] | Method | None = None,
    hold_out: Iterable[float] | float | None = None,
    repeats: int | None = None,
    seed: int = 0,
    candidates: str | None = None,
    *,
    against: NetworkLike | None = None,
    paper: bool = False,
    beside: NetworkLike | None = None,
    by_edge_type: bool = False,
    by_relation: bool = False,
    top: int | None = None,
    hits: Iterable[int] | int = HITS_AT,
    weighted: bool = False,
    include_predicted: bool = False,
    katz_beta: float | None = None,
    restart: float = 0.15,
    max_pairs: int | None = None,
    fit_once: bool = False,
) -> pl.DataFrame:
    """Hide some edges, score from the rest, and see how well each method finds them again.

    The `filtered_` figures are about statements, so they check relation and direction. The others
    are about pairs of nodes.

    Parameters
    ----------
    network
        A `Network`, a file, a networkx graph or a table of edges.
    methods
        Names from `predictors()`, or a `Predictor` of your own. By default, every name.
    hold_out, repeats
        The fractions of the linked pairs to hide (0.1), and how many times each (5).
    seed, candidates, weighted, include_predicted, katz_beta, restart
        As in `fit`.
    against
        A later release or a gold list, whose new edges take the place of hidden ones.
    paper
        The defaults of the OWL-NETS paper: the formulas, seven fractions 100 times, and all pairs.
    beside
        A second network to put through the same, such as the OWL representation.
    by_edge_type, by_relation
        Whether to add rows for each edge type, or for each relation of each.
    top, hits
        The L of top-L precision, and the k of the pairs' hits@k.
    max_pairs
        With more candidate pairs than this, their figures are estimated from a sample. By default
        it is from 15 to 300 million: the more methods and splits, the fewer.
    fit_once
        Whether `auto` and the `filtered_` figures, which take most of the time, are left to the
        first split.

    Returns
    -------
    A row for each method and fraction, with means over the repeats.

    Examples
    --------
    >>> ring = [(f"n{i}", f"n{(i + step) % 30}") for i in range(30) for step in (1, 2, 3)]
    >>> table = evaluate(ring, ["jaccard", "degree-product"])
    >>> table.filter("best")["method"].item()
    'jaccard'
    """
    given = [methods] if isinstance(methods, str | Predictor) else list(methods or ())
    chosen = [checked_method(each) for each in given or (FORMULAS if paper else predictors())]
    chosen = [each for place, each in enumerate(chosen) if each not in chosen[:place]]
    if len(set(map(method_name, chosen))) < len(chosen):
        raise InputError(
            "Two of the methods have one name. Give each predictor a `name` of its own."
        )
    splits = _splits(as_list(hold_out), repeats, paper, against is not None)
    hits = sorted(set(as_list(hits)))
    if min(each for each in (*hits, max_pairs, top, 1) if each is not None) < 1:
        raise InputError("top, hits and max_pairs must each be at least 1.")
    settings, tables = Settings(weighted, katz_beta, restart, seed, include_predicted), []
    for title, each in {"main": network, "beside": beside}.items():
        if each is None:
            continue
        graph = with_reasoning(
            graph_of(as_network(each), settings, candidates or ("all" if paper else "typed"))
        )
        gold = None if against is None else new_statements(graph, against)
        affordable = min(_RANKED_CANDIDATES, (max_pairs or MAX_PAIRS) // _PAIRS_PER_RANKED)
        ranked = int(np.clip(affordable // graph.size, *_RANKED_STATEMENTS))
        if paper:
            ranked = 0
        elif gold is not None:
            ranked = _RANKED_OF_A_RELEASE
        groups = _groups(graph, gold, by_edge_type, by_relation)
        total = _checked_candidates(graph, gold)
        pairs = max_pairs or (MAX_PAIRS if paper else _affordable_pairs(total, chosen, len(splits)))
        if total > pairs:
            warn(
                f"There are {total:,} candidate pairs, so the figures are estimates from about "
                f"{pairs:,} of them. To count them all, raise --max-pairs of `owlnets evaluate`."
            )
        plan = _Plan(
            graph,
            chosen,
            gold,
            groups,
            top,
            hits,
            pairs,
            ranked,
            splits[0] if fit_once else None,
        )
        # A split that is much longer than the others runs alone, so that it has every core.
        batches = [splits[:1], splits[1:]] if fit_once else [splits]
        trials = [
            row
            for batch in batches
            for rows in parallel.each(_run, plan, batch, "Evaluating")
            for row in rows
        ]
        tables.append(_summary(trials).with_columns(network=pl.lit(title)))
    is_wanted = {
        "edge_type": by_edge_type or by_relation,
        "relation": by_relation,
        "network": beside is not None,
    }
    return pl.concat(tables).drop(name for name, wanted in is_wanted.items() if not wanted)


def _affordable_pairs(total: int, methods: Sequence[Method], splits: int) -> int:
    """All of the `total` if that is quick, and otherwise enough for a good estimate."""
    cost = splits * sum(_COST_OF_AUTO if method == AUTO else 1 for method in methods)
    most = int(np.clip(_PAIRS_IN_ALL // cost, _MIN_PAIRS, MAX_PAIRS))
    return most if total <= most else most // 3


def check_splits(fractions: Iterable[float], repeats: int) -> None:
    if repeats < 1:
        raise InputError(f"There must be at least 1 repeat, not {repeats}.")
    for fraction in fractions:
        if not 0 < fraction < 1:
            raise InputError(
                f"A hold-out fraction lies between 0 and 1, such as 0.1 for 10%; {fraction} does "
                "not."
            )


def _splits(
    fractions: list[float], repeats: int | None, paper: bool, against: bool
) -> list[tuple[float, int]]:
    if against:
        if fractions or paper:
            raise InputError(
                "Testing against another network hides no edges. Leave out the hold-out fractions."
            )
        return [(0.0, 0)]
    if repeats is None:
        repeats = PAPER_REPEATS if paper else DEFAULT_REPEATS
    check_splits(fractions, repeats)
    chosen = dict.fromkeys(fractions or (PAPER_HOLD_OUT if paper else [DEFAULT_HOLD_OUT]))
    return [(float(fraction), repeat) for fraction in chosen for repeat in range(repeats)]


def _checked_candidates(graph: Graph, true: Statements | None) -> int:
    """The number of candidate pairs. Raises where there is nothing to measure."""
    if true is None and len(graph.linked) < 2:
        raise InputError(
            "The network links only one pair, so none is left to learn from when it is hidden."
        )
    gold = _new_pairs(graph, true or Statements.joined())
    closed = distinct(np.r_[graph.linked, graph.barred, gold])
    candidates = CandidatePairs(graph, closed)
    total = int(candidates.counts().sum())
    if total == candidates.fit(*graph.ends(closed)).sum():
        advice = (
            " Try all pairs as candidates."
            if len(closed) < graph.size * (graph.size - 1) // 2
            else ""
        )
        raise InputError(
            "Every candidate pair has an edge, so there is no missing edge to compare "
            f"with.{advice}"
        )
    return total


def _groups(
    graph: Graph, gold: Statements | None, by_edge_type: bool, by_relation: bool
) -> dict[Group, Nodes]:
    groups: dict[Group, list[int]] = {}
    for number in np.unique((graph.edges if gold is None else gold).relation):
        relation_type = graph.relations[number]
        if by_edge_type and number != UNTYPED:
            groups.setdefault((relation_type.edge_type, None), []).append(number)
        if by_relation and number != UNTYPED:
            groups[relation_type.edge_type, relation_type.relation] = [number]
    return {group: np.array(numbers) for group, numbers in groups.items()}


def _new_pairs(graph: Graph, statements: Statements) -> Keys:
    keys = distinct(graph.keys(statements.source, statements.target))
    return keys[~is_among(keys, graph.linked)]


def _hidden(graph: Graph, fraction: float, repeat: int) -> Keys:
    """At least one pair is hidden, and at least one is left."""
    count = int(np.clip(round(fraction * len(graph.linked)), 1, len(graph.linked) - 1))
    return graph.random(count, repeat).choice(graph.linked, count, replace=False)


def _run(plan: _Plan, split: tuple[float, int]) -> list[dict[str, Any]]:
    graph, true = plan.graph, plan.gold
    if true is None:
        hidden = _hidden(graph, *split)
        graph, true = graph.without(hidden), graph.edges[np.isin(graph.edge_keys, hidden)]
    is_full = plan.only_full_split in (None, split)
    methods = [each for each in plan.methods if each != AUTO or is_full]
    scorers = [scorer_for(method, graph) for method in methods]
    typed, ranked = true[true.relation != UNTYPED], plan.ranked if is_full else 0
    relations, ranks = filtered_ranks(graph, scorers, typed, ranked)
    groups = {
        group: (numbers, _new_pairs(graph, true[np.isin(true.relation, numbers)]))
        for group, numbers in plan.groups.items()
    }
    rows = []
    pair_scorers = [scorer.pair_scorer() for scorer in scorers]
    for result in trial(graph, pair_scorers, _new_pairs(graph, true), groups, plan.max_pairs):
        edge_type, relation = result.group or _ALL
        own = np.isin(relations, plan.groups[result.group]) if result.group else slice(None)
        names = {"method": method_name(methods[result.scorer]), "used": scorers[result.scorer].name}
        about = {"hold_out": split[0], "edge_type": edge_type, "relation": relation}
        rows.append(
            names | about | _of_pairs(result, plan) | _of_statements(ranks[result.scorer, own])
        )
    return rows


def _of_statements(ranks: Scores) -> dict[str, float]:
    figures = {
        "filtered_mrr": 1 / ranks,
        **{f"filtered_hits_at_{k}": ranks <= k for k in FILTERED_HITS_AT},
    }
    means = {
        name: float(values.mean()) if len(ranks) else np.nan for name, values in figures.items()
    }
    return means | {"questions": float(len(ranks)) or np.nan}


def _of_pairs(result: TrialResult, plan: _Plan) -> dict[str, float]:
    overall, top = result.overall, plan.top and max(1, round(plan.top * result.share))
    return {
        "auc": overall.auc(),
        "auc_attached": result.attached.auc(),
        "precision": overall.precision(top),
        "precision_attached": result.attached.precision(top),
        "average_precision": overall.average_precision(),
        **{f"hits_at_{k}": overall.hits(max(1, round(k * result.share))) for k in plan.hits},
        "mrr": overall.mrr() if result.is_exact else np.nan,
        "positives": float(len(overall.positives)),
        "negatives": float(overall.negatives),
    }


def _summary(trials: list[dict[str, Any]]) -> pl.DataFrame:
    """Means over the repeats in which a figure exists.

    `best` marks the highest `auc_attached` of each fraction.
    """
    table = pl.DataFrame(
        trials, schema_overrides={"edge_type": pl.String, "relation": pl.String}
    ).fill_nan(None)
    first = ["method", "hold_out", "repeats", "auc", "auc_sd", "auc_attached", "precision"]
    merit = pl.coalesce("auc_attached", "auc")
    return (
        table.group_by("hold_out", "edge_type", "relation", "method", maintain_order=True)
        .agg(
            pl.col(pl.Float64).exclude("hold_out").mean().round_sig_figs(12),
            repeats=pl.col("auc").count().cast(pl.Int64),
            auc_sd=pl.col("auc").std().fill_null(0).round(12),
            used=pl.col("used").unique().sort().str.join(", "),
        )
        .with_columns(
            pl.col("positives", "negatives", "questions").round().cast(pl.Int64),
            best=(merit.rank("ordinal", descending=True) == 1)
            .over("hold_out", "edge_type", "relation")
            .fill_null(False),
        )
        .select(*first, pl.exclude(*first))
    )
