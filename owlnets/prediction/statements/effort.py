"""How much work each part of the model does. What a question costs depends on the network."""

from dataclasses import dataclass

from owlnets.prediction.graph import Graph

_DENSE_DEGREE = 12
_HUGE = 400_000
# Embeddings need several edges for each node and for each relation.
_EMBEDDING_DEGREE, _EMBEDDING_RELATION, _EMBEDDING_LEAST = 10, 30, 1000


@dataclass(frozen=True)
class Effort:
    """The `longest_rule`, the `most_rules` of a head, and the `trials` to count their cases on;
    the `questions` to learn from; whether to learn an `embedding`; and the rankers' `epochs`."""

    longest_rule: int
    most_rules: int
    trials: int
    questions: int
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
        return cls(6, 1000, 30_000, 48_000, embedding, epochs=8)
