"""Lists that users bring: statements to score, and questions to complete."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from owlnets.errors import InputError, counted, listing, warn
from owlnets.prediction import novelty
from owlnets.prediction.graph import UNTYPED, Graph, Nodes, Statements, entries, rank_within_groups
from owlnets.prediction.numbering import UNKNOWN
from owlnets.prediction.pairs.affinity import affinity
from owlnets.prediction.scoring import Queries, Scored, StatementScorer, rounded

# A pair with no relation given is scored under this many: those with the highest `affinity`.
_RELATIONS_TRIED = 8


def _folded(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())


def _spellings(graph: Graph) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
    """The relations by their exact names, and by what people may type for them."""
    network, exact, loose = graph.numbering.network, defaultdict(set), defaultdict(set)
    hierarchical = novelty.hierarchical(graph)
    for number, relation_type in enumerate(graph.relations):
        exact[relation_type.relation].add(number)
        label = network.relation_label(relation_type.relation, relation_type.edge_type)
        names = [
            network.curies.shorten(relation_type.relation),
            label,
            relation_type.edge_type,
            re.split("[/#]", relation_type.relation)[-1],
        ]
        if hierarchical[number]:
            names += ["is a", "isa"]
        for name in names:
            loose[_folded(name)].add(number)
    return exact, loose


def relations_of_rows(
    graph: Graph, rows: pl.DataFrame, allowed: Nodes
) -> tuple[Nodes, Nodes, list[str]]:
    """Match each row's `edge_type` and `relation` to the `allowed` relations.

    Returns the row and the relation of each match, and the names that match nothing.
    """
    exact, loose = graph.cached(_spellings)
    requested = rows.select("edge_type", "relation").unique(maintain_order=True)
    numbers = []
    for edge_type, relation in requested.rows():
        own = set(allowed.tolist())
        if relation is not None:
            own &= exact.get(relation) or loose.get(_folded(relation), set())
        numbers.append(sorted(n for n in own if edge_type in (None, graph.relations[n].edge_type)))
    unmatched = [
        " ".join(filter(None, request))
        for request, own in zip(requested.rows(), numbers, strict=True)
        if not own
    ]
    requested = requested.with_columns(number=pl.Series(numbers, dtype=pl.List(pl.Int64)))
    found = (
        rows.select("edge_type", "relation", row=pl.int_range(pl.len()))
        .join(requested, on=["edge_type", "relation"], nulls_equal=True, maintain_order="left")
        .explode("number")
        .drop_nulls("number")
    )
    return found["row"].to_numpy(), found["number"].to_numpy(), unmatched


def likeliest(graph: Graph, statements: Statements, row: Nodes, most: int) -> Nodes:
    """The indices of up to `most` fitting statements per row: edges first, then by `affinity`."""
    fitting = np.flatnonzero(graph.fits(statements) | graph.has(statements))
    own = statements[fitting]
    order = fitting[np.lexsort((-affinity(graph, own), ~graph.has(own), row[fitting]))]
    return order[rank_within_groups(row[order]) < most]


def score_rows(
    scorer: StatementScorer, rows: pl.DataFrame, relations: Nodes
) -> tuple[Scored, pl.Series]:
    """Each row's best statement, scored NaN if it has none, and whether it is already known."""
    graph = scorer.graph
    source, target = graph.numbering.find_pairs(rows, "Pairs with no score")
    found = (source != UNKNOWN) & (target != UNKNOWN)
    if rows.height and not found.any():
        raise InputError("No pair names two nodes of this network. Give IRIs, CURIEs or labels.")
    if loops := int((found & (source == target)).sum()):
        warn(f"{counted(loops, 'pair')} of a node with itself got no score.")
    usable = found & (source != target)
    row, relation, unmatched = relations_of_rows(graph, rows, relations)
    if unmatched:
        warn(
            "Rows get no edge type where theirs, or their relation, is not among those to "
            f"predict: {listing(unmatched)}."
        )
    row, relation = row[usable[row]], relation[usable[row]]
    tried = likeliest(
        graph,
        Statements(source[row], relation, target[row]),
        row,
        _RELATIONS_TRIED if scorer.sees_relations else 1,
    )
    bare = np.setdiff1d(np.flatnonzero(usable), row[tried])
    row, relation = np.r_[row[tried], bare], np.r_[relation[tried], np.full(len(bare), UNTYPED)]
    scores, known = _scores(scorer, Statements(source[row], relation, target[row]))
    best = np.lexsort((-scores, ~known, row))
    best = best[rank_within_groups(row[best]) == 0]
    chosen, score, is_known = (
        np.full(rows.height, UNTYPED),
        np.full(rows.height, np.nan),
        np.zeros(rows.height, bool),
    )
    chosen[row[best]], score[row[best]], is_known[row[best]] = (
        relation[best],
        scores[best],
        known[best],
    )
    scored = Scored(Statements(source, chosen, target), score, np.arange(rows.height))
    return scored, pl.Series("known", is_known).set(pl.Series(~usable), None)


def _scores(scorer: StatementScorer, statements: Statements) -> tuple[np.ndarray, np.ndarray]:
    """Scores, and which statements are known. A probability is 1 if known, 0 if contradicted."""
    graph = scorer.graph
    linked = entries(graph.neighbors, statements.source, statements.target) > 0
    known = np.where(statements.relation == UNTYPED, linked, novelty.is_implied(graph, statements))
    scores = rounded(scorer.score(statements)) if len(statements) else np.zeros(0)
    if scorer.learned:
        scores = np.where(known, 1, scores * ~novelty.is_contradicted(graph, statements))
    return scores, known


def complete(scorer: StatementScorer, rows: pl.DataFrame, relations: Nodes, top: int) -> Scored:
    """The best answers to each row, whose number is their `query`."""
    graph = scorer.graph
    forward = rows["target"].is_null().to_numpy()
    malformed = np.flatnonzero(forward == rows["source"].is_null().to_numpy())
    if len(malformed):
        raise InputError(
            f"Row {malformed[0] + 1} is no question. Leave either its source or its target empty."
        )
    node = np.maximum(*graph.numbering.find_pairs(rows, "Questions with no answer"))
    row, relation, unmatched = relations_of_rows(graph, rows, relations)
    if unmatched:
        names = listing(dict.fromkeys(_name(graph, number) for number in relations), 10)
        message = f"No such relation to predict: {listing(unmatched)}. There are: {names}."
        if not len(row):
            raise InputError(message)
        warn(message)
    if rows.height and (node == UNKNOWN).all():
        raise InputError("No question names a node of this network. Give IRIs, CURIEs or labels.")
    row, relation = row[node[row] != UNKNOWN], relation[node[row] != UNKNOWN]
    found = scorer.answers(Queries(node[row], relation, forward[row]), top)
    found = Scored(found.statements, found.scores, row[found.query]).best_of_each(graph, top)
    if unanswered := len(np.setdiff1d(row, found.query)):
        warn(
            f"No answer to {counted(unanswered, 'question')}: the node cannot stand at that end, "
            "or has every link."
        )
    return found


def _name(graph: Graph, relation: int) -> str:
    relation_type = graph.relations[relation]
    return graph.numbering.network.relation_label(relation_type.relation, relation_type.edge_type)
