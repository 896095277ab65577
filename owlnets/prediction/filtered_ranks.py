"""Filtered ranks for head and tail prediction, the usual test of knowledge graph completion."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.metrics import TIE_TOLERANCE
from owlnets.prediction.graph import Graph, Keys, Nodes, Scores, Statements, distinct, is_among
from owlnets.prediction.novelty import is_novel
from owlnets.prediction.scoring import Queries, StatementScorer, candidate_table, in_batches


def filtered_ranks(
    graph: Graph, scorers: Sequence[StatementScorer], true: Statements, most: int
) -> tuple[Nodes, Scores]:
    """The relation of each query, and the rank of its answer by each scorer (rows).

    The answer competes with the novel candidates that are not `true` themselves, and ties get their
    mean rank. Only novel statements are tested, and at most `most` of them, chosen at random.
    """
    asked = true[graph.fits(true) & is_novel(graph, true) & (true.source != true.target)]
    asked = asked[graph.random(len(asked), most).permutation(len(asked))[:most]]
    forward = np.repeat([True, False], len(asked))
    queries = Queries(np.r_[asked.source, asked.target], np.tile(asked.relation, 2), forward)
    answers = np.r_[asked.target, asked.source]
    order = np.lexsort((queries.node, forward, queries.relation))
    pieces = [
        (queries[order[rows]], answers[order[rows]]) for rows in in_batches(graph, len(order))
    ]
    true_pairs = graph.matrix(distinct(graph.keys(true.source, true.target)))
    shared = graph, scorers, distinct(graph.codes(true)), true_pairs
    ranks = parallel.each(_ranks, shared, pieces, "Ranking answers")
    return queries.relation[order], np.concatenate([np.zeros((len(scorers), 0)), *ranks], axis=1)


def _ranks(
    shared: tuple[Graph, Sequence[StatementScorer], Keys, csr_array], piece: tuple[Queries, Nodes]
) -> Scores:
    (graph, scorers, true, true_pairs), (queries, answers) = shared, piece
    usable = candidate_table(graph, queries)
    query, node = (true_pairs[queries.node] * usable).nonzero()
    competitors = usable.copy()
    competitors[query, node] = ~is_among(graph.codes(queries[query].answered(node)), true)
    ranks = []
    for scorer in scorers:
        table = scorer.score_table(queries, usable)
        own = table[np.arange(len(answers)), answers][:, None]
        margin = np.abs(own) * TIE_TOLERANCE
        above, not_below = (
            ((table > own + margin) & competitors).sum(axis=1),
            ((table >= own - margin) & competitors).sum(axis=1),
        )
        ranks.append(1 + (above + not_below) / 2)
    return np.array(ranks)
