"""What write-back needs of a place that has named graphs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from owlnets.sources import Source


class Target(ABC):
    """Graphs are named by bare IRIs.

    Nothing here touches any graph but the one that it is given.
    """

    # Links are sent in batches of about this many triples.
    batch_size = 100_000
    # Whether each graph is an ontology of its own, and so needs a header.
    runs_are_ontologies = False

    def __init__(self, source: Source) -> None:
        self.source = source

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Surrounds all changes."""
        try:
            yield
        finally:
            self.source.refresh()

    def shows_to_others(self, graph: str, *, is_written: bool) -> bool:
        """Whether other users' queries will find the graph's triples without asking for it."""
        return False

    @abstractmethod
    def graphs(self) -> list[str]:
        """Every graph that may hold a run."""

    @abstractmethod
    def size(self, graph: str) -> int:
        """The number of triples."""

    @abstractmethod
    def about(self, graph: str) -> list[tuple[str, str]]:
        """What the graph says of its own name: each predicate in angle brackets, with its value as
        plain text."""

    @abstractmethod
    def insert(self, graph: str, triples: str) -> None:
        """Add N-Triples. A blank node need not keep its identity from one call to the next."""

    @abstractmethod
    def remove(self, graph: str) -> None:
        """If this is cut off, whatever is left must still hold the run's format version."""
