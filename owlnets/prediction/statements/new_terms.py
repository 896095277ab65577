"""Parents and relations for terms that the network does not have yet, from their words alone."""

import copy

import numpy as np
import polars as pl

from owlnets.errors import InputError
from owlnets.network.evidence import Reason
from owlnets.prediction.graph import Graph, Nodes, rank_within_groups
from owlnets.prediction.scoring import Queries, Scored, StatementScorer
from owlnets.prediction.statements.model import StatementModel
from owlnets.prediction.statements.words import SPARE_NODES

# Parents are always proposed. A link of another relation needs this probability.
_MIN_PROBABILITY = 0.5
_MAX_RELATIONS = 30


def model_for_terms(graph: Graph, fitted: StatementScorer) -> StatementModel:
    model = fitted if isinstance(fitted, StatementModel) else StatementModel.fitted(graph)
    if model is None:
        raise InputError("The network has too few edges to learn where new terms belong.")
    if not model.view.text_model:
        raise InputError(
            "New terms are placed by their words, and this network's nodes have no labels."
        )
    return model


def place(
    model: StatementModel, terms: pl.DataFrame, relations: Nodes, top: int, evidence: bool
) -> tuple[Scored, list[list[Reason]]]:
    """The `top` parents of each term, then its `top` other links. `query` numbers the terms."""
    graph, is_parent = model.graph, model.view.plan.hierarchical
    counts = np.bincount(graph.edges.relation, minlength=len(is_parent))
    relations = relations[np.argsort(-counts[relations], kind="stable")]
    # A new term gets the role of the main hierarchy's nodes: a class, not an individual.
    sort = graph.relations[int(np.lexsort((counts, is_parent))[-1])].sources
    fits = [(graph.relations[relation].sources & sort).any() for relation in relations]
    relations = relations[np.array(fits) & (counts[relations] > 0)][:_MAX_RELATIONS]
    parts, reasons = [], []
    for start in range(0, terms.height, SPARE_NODES):
        batch, extended = terms[start : start + SPARE_NODES], copy.copy(model)
        extended.view = model.view.with_terms(batch)
        relation, term = (each.ravel() for each in np.meshgrid(relations, np.arange(batch.height)))
        found = extended.answers(
            Queries(graph.size + term, relation, np.ones(len(term), bool)), top
        )
        is_other = ~is_parent[found.statements.relation]
        found = Scored(found.statements, found.scores, 2 * (start + term[found.query]) + is_other)
        is_likely = (
            (found.scores >= _MIN_PROBABILITY) | ~is_other | (not is_parent[relations].any())
        )
        found = found[is_likely]
        found = found[np.lexsort((-found.scores, found.query))]
        found = found[rank_within_groups(found.query) < top]
        parts.append(Scored(found.statements, found.scores, found.query // 2))
        reasons += extended.explain(found.statements) if evidence else []
    return Scored.joined(parts), reasons
