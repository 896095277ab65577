"""The usual test of knowledge graph completion: ask for each end of a statement, given the
other."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.metrics import TIE_TOLERANCE
from owlnets.prediction.graph import Graph, Keys, Nodes, Scores, Statements, distinct, is_among
from owlnets.prediction.novelty import is_novel
from owlnets.prediction.scoring import Questions, StatementScorer, candidate_table, in_batches


def filtered_ranks(
    graph: Graph, scorers: Sequence[StatementScorer], true: Statements, most: int
) -> tuple[Nodes, Scores]:
    """The relation of each question, and each scorer's rank (rows) for its answer.

    The rivals are the novel answers that are not `true` too, and a tie counts at its mean rank.
    What the graph implies or rules out is not asked for. Past `most` statements, a sample is.
    """
    asked = true[graph.fits(true) & is_novel(graph, true) & (true.source != true.target)]
    asked = asked[graph.random(len(asked), most).permutation(len(asked))[:most]]
    forward = np.repeat([True, False], len(asked))
    questions = Questions(np.r_[asked.source, asked.target], np.tile(asked.relation, 2), forward)
    answers = np.r_[asked.target, asked.source]
    order = np.lexsort((questions.node, forward, questions.relation))
    pieces = [
        (questions[order[rows]], answers[order[rows]]) for rows in in_batches(graph, len(order))
    ]
    true_pairs = graph.matrix(distinct(graph.keys(true.source, true.target)))
    shared = graph, scorers, distinct(graph.codes(true)), true_pairs
    ranks = parallel.each(_ranks, shared, pieces, "Ranking answers")
    return questions.relation[order], np.concatenate([np.zeros((len(scorers), 0)), *ranks], axis=1)


def _ranks(
    shared: tuple[Graph, Sequence[StatementScorer], Keys, csr_array], piece: tuple[Questions, Nodes]
) -> Scores:
    (graph, scorers, true, true_pairs), (questions, answers) = shared, piece
    usable = candidate_table(graph, questions)
    question, node = (true_pairs[questions.node] * usable).nonzero()
    rivals = usable.copy()
    rivals[question, node] = ~is_among(graph.codes(questions[question].answered(node)), true)
    ranks = []
    for scorer in scorers:
        table = scorer.score_table(questions, usable)
        own = table[np.arange(len(answers)), answers][:, None]
        margin = np.abs(own) * TIE_TOLERANCE
        above, not_below = (
            ((table > own + margin) & rivals).sum(axis=1),
            ((table >= own - margin) & rivals).sum(axis=1),
        )
        ranks.append(1 + (above + not_below) / 2)
    return np.array(ranks)
