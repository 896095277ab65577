"""How well each predictor finds edges that were hidden from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from owlnets import parallel
from owlnets.arguments import as_list
from owlnets.errors import InputError, counted, warn
from owlnets.formats import as_network
from owlnets.network import Links, Network, as_links
from owlnets.prediction.candidates import Candidates
from owlnets.prediction.formulas import FORMULAS
from owlnets.prediction.graph import Graph, Keys, Settings, distinct
from owlnets.prediction.methods import predictor_name, predictors, repeatable_arithmetic, scorer_for
from owlnets.prediction.numbering import UNKNOWN, Numbering, graph_of
from owlnets.prediction.trial import MAX_PAIRS, Outcome, trial

DEFAULT_HOLD_OUT = 0.1
DEFAULT_REPEATS = 5
PAPER_HOLD_OUT = (0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95)
PAPER_REPEATS = 100
HITS_AT = (10, 100)


@dataclass(frozen=True)
class _Plan:
    """`gold` is what to find, where nothing is hidden. `by_type` has the pairs of each edge type to report on."""

    graph: Graph
    methods: Sequence[str]
    gold: Keys | None
    by_type: Mapping[str, Keys]
    top: int | None
    hits: Sequence[int]
    max_pairs: int


@repeatable_arithmetic()
def evaluate(
    network: Any,
    methods: Iterable[str] | str | None = None,
    hold_out: Iterable[float] | float | None = None,
    repeats: int | None = None,
    seed: int = 0,
    candidates: str | None = None,
    *,
    against: Any = None,
    paper: bool = False,
    beside: Any = None,
    by_edge_type: bool = False,
    top: int | None = None,
    hits: Iterable[int] | int = HITS_AT,
    weighted: bool = False,
    include_predicted: bool = False,
    katz_beta: float | None = None,
    restart: float = 0.15,
    max_pairs: int = MAX_PAIRS,
) -> pl.DataFrame:
    """Hide a fraction of the edges, score from the rest, and rank the hidden edges among the pairs with no edge.

    Gives one row for each method and fraction, with means over the repeats. The defaults are every method, 0.1 hidden
    five times, and typed candidates; `paper` changes them to the formulas, seven fractions 100 times, and all pairs.
    `against` is a later release or a gold list, whose new edges take the place of hidden ones. `beside` is a second
    network to put through the same, such as the OWL representation. `top` is the L of top-L precision.
    """
    names = [
        predictor_name(name) for name in as_list(methods) or (FORMULAS if paper else predictors())
    ]
    splits = _splits(as_list(hold_out), repeats, paper, against is not None)
    hits = sorted(set(as_list(hits)))
    if min([*hits, max_pairs, 1 if top is None else top]) < 1:
        raise InputError("top, hits and max_pairs must each be at least 1.")
    settings, tables = Settings(weighted, katz_beta, restart, seed), {}
    networks = {"main": as_network(network)} | (
        {} if beside is None else {"beside": as_network(beside)}
    )
    for title, each in networks.items():
        numbering = Numbering(each, seed)
        graph = graph_of(
            numbering, settings, candidates or ("all" if paper else "typed"), include_predicted
        )
        gold, by_type = (
            (None, _pairs_by_type(graph))
            if against is None
            else _new_pairs(numbering, graph, against)
        )
        plan = _Plan(
            graph,
            list(dict.fromkeys(names)),
            gold,
            by_type if by_edge_type else {},
            top,
            hits,
            max_pairs,
        )
        _check_measurable(plan)
        trials = [row for rows in parallel.each(_run, plan, splits, "Evaluating") for row in rows]
        tables[title] = _summary(trials).drop([] if by_edge_type else "edge_type")
    if beside is None:
        return tables["main"]
    return pl.concat(table.with_columns(network=pl.lit(title)) for title, table in tables.items())


def check_splits(fractions: Iterable[float], repeats: int) -> None:
    if repeats < 1:
        raise InputError(f"There must be at least 1 repeat, not {repeats}.")
    for fraction in fractions:
        if not 0 < fraction < 1:
            raise InputError(
                f"A hold-out fraction lies between 0 and 1, such as 0.1 for 10%; {fraction} does not."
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


def _check_measurable(plan: _Plan) -> None:
    graph = plan.graph
    if plan.gold is None and len(graph.linked) < 2:
        raise InputError(
            "The network links only one pair, so none is left to learn from when it is hidden."
        )
    closed = distinct(
        np.concatenate([graph.linked, graph.barred, *([] if plan.gold is None else [plan.gold])])
    )
    candidates = Candidates(graph, closed)
    total = int(candidates.counts().sum())
    if total == candidates.fit(*graph.ends(closed)).sum():
        mend = (
            " Try all pairs as candidates."
            if len(closed) < graph.size * (graph.size - 1) // 2
            else ""
        )
        raise InputError(
            f"Every candidate pair has an edge, so there is no missing edge to compare with.{mend}"
        )
    if total > plan.max_pairs:
        warn(
            f"There are {total:,} candidate pairs, so the figures are estimates from about {plan.max_pairs:,} of them. "
            "To count them all, raise --max-pairs of `owlnets evaluate`."
        )


def _pairs_by_type(graph: Graph) -> dict[str, Keys]:
    names = np.array([kind.edge_type for kind in graph.kinds])
    keys = graph.keys(graph.source, graph.target)
    return {
        str(name): keys[(names == name)[graph.kind]]
        for name in np.unique(names[np.unique(graph.kind)])
    }


def _new_pairs(numbering: Numbering, graph: Graph, against: Any) -> tuple[Keys, dict[str, Keys]]:
    """The other network's pairs that are candidates here; and by edge type, which is its own or else any that fits."""
    edges = _gold_edges(against)
    x, y = numbering.find_pairs(edges, "Edges to test against that are left out")
    new = (x != UNKNOWN) & (y != UNKNOWN) & (x != y) & ~np.isin(graph.keys(x, y), graph.linked)
    usable = new & Candidates(graph, graph.linked).hold(x, y)
    if not usable.any():
        raise InputError(
            "The edges to test against hold no new candidate pair among this network's nodes."
        )
    if unfit := len(np.unique(graph.keys(x, y)[new & ~usable])):
        warn(
            f"Left out {counted(unfit, 'new pair')} that no edge type fits, or that are known to be false."
        )
    x, y, named = x[usable], y[usable], edges["edge_type"].filter(usable).fill_null("").to_numpy()
    foreign = ~np.isin(named, [kind.edge_type for kind in graph.kinds])
    by_type = {
        kind.edge_type: graph.keys(x, y)[
            (kind.fits(x, y) | kind.fits(y, x)) & (foreign | (named == kind.edge_type))
        ]
        for kind in graph.kinds
    }
    return np.unique(graph.keys(x, y)), by_type


def _gold_edges(against: Any) -> pl.DataFrame:
    if isinstance(against, pl.DataFrame):
        against = as_links(against)
    if isinstance(against, Links):
        return against.table
    gold: Network = as_network(against)
    return gold.facts().filter(~pl.col("mirror"))


def _hidden(graph: Graph, fraction: float, repeat: int) -> Keys:
    """At least one pair is hidden, and at least one is left."""
    count = int(np.clip(round(fraction * len(graph.linked)), 1, len(graph.linked) - 1))
    return graph.random(count, repeat).choice(graph.linked, count, replace=False)


def _run(plan: _Plan, split: tuple[float, int]) -> list[dict[str, Any]]:
    fraction, repeat = split
    true = _hidden(plan.graph, fraction, repeat) if plan.gold is None else plan.gold
    graph = plan.graph.without(true)
    scorers = [scorer_for(name, graph) for name in plan.methods]
    return [
        {
            "method": plan.methods[outcome.scorer],
            "hold_out": fraction,
            "used": scorers[outcome.scorer].name,
        }
        | _figures(outcome, plan)
        for outcome in trial(graph, scorers, true, plan.by_type, plan.max_pairs)
    ]


def _figures(outcome: Outcome, plan: _Plan) -> dict[str, Any]:
    overall, top = outcome.overall, plan.top and max(1, round(plan.top * outcome.share))
    return {
        "edge_type": outcome.edge_type,
        "auc": overall.auc(),
        "auc_attached": outcome.attached.auc(),
        "precision": overall.precision(top),
        "precision_attached": outcome.attached.precision(top),
        "average_precision": overall.average_precision(),
        **{f"hits_at_{k}": overall.hits(max(1, round(k * outcome.share))) for k in plan.hits},
        "mrr": overall.mrr() if outcome.share == 1 else np.nan,
        "positives": float(len(overall.positives)),
        "negatives": float(overall.negatives),
    }


def _summary(trials: list[dict[str, Any]]) -> pl.DataFrame:
    """Means over the repeats in which a figure exists. `best` marks the highest `auc_attached` of each fraction."""
    table = pl.DataFrame(trials, schema_overrides={"edge_type": pl.String}).fill_nan(None)
    first = ["method", "hold_out", "repeats", "auc", "auc_sd", "auc_attached", "precision"]
    merit = pl.coalesce("auc_attached", "auc")
    return (
        table.group_by("hold_out", "edge_type", "method", maintain_order=True)
        .agg(
            pl.col(pl.Float64).exclude("hold_out").mean().round_sig_figs(12),
            repeats=pl.col("auc").count().cast(pl.Int64),
            auc_sd=pl.col("auc").std().fill_null(0).round(12),
            used=pl.col("used").unique().sort().str.join(", "),
        )
        .with_columns(
            pl.col("positives", "negatives").round().cast(pl.Int64),
            best=(merit.rank("ordinal", descending=True) == 1)
            .over("hold_out", "edge_type")
            .fill_null(False),
        )
        .select(*first, pl.exclude(*first))
    )
