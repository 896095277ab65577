"""The model's computing budget, chosen from the size and density of the network."""

from dataclasses import dataclass

from owlnets.prediction.graph import Graph

_DENSE_DEGREE = 12
_HUGE = 400_000
# Embeddings need several edges for each node and for each relation.
_EMBEDDING_DEGREE, _EMBEDDING_RELATION, _EMBEDDING_LEAST = 10, 30, 1000


@dataclass(frozen=True)
class Effort:
    """Limits on rule mining and training.

    A rule's head is the step that it predicts. `trials` is the number of queries on which rule
    confidence is measured, `queries` the number of training queries, and `epochs` the rankers'.
    """

    max_rule_length: int
    max_rules_per_head: int
    trials: int
    queries: int
    embedding: bool
    epochs: int = 4

    @classmethod
    def of(cls, graph: Graph, has_words: bool) -> "Effort":
        edges, nodes, relations = (
            len(graph.edges),
            int((graph.degree > 0).sum()),
            len(graph.relations),
        )
        degree = 2 * edges / nodes
        embedding = (
            degree >= _EMBEDDING_DEGREE
            and max(_EMBEDDING_LEAST, _EMBEDDING_RELATION * relations) <= edges < _HUGE
        )
        trials = min(30_000, 2000 + 60 * relations + nodes // 10)
        # Where nodes have many edges, or words link them too, long paths lead everywhere.
        if edges >= _HUGE:
            return cls(3, 100, trials, 8_000, embedding)
        if has_words:
            return cls(3 if degree > _DENSE_DEGREE else 4, 200, trials, 10_000, embedding)
        if degree > _DENSE_DEGREE:
            return cls(3, 800, trials, 30_000, embedding, epochs=6)
        return cls(6, 3000, 60_000, 90_000, embedding, epochs=7)
