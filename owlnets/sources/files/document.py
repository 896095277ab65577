"""What every reader of one file offers."""

from abc import ABC, abstractmethod
from pathlib import Path

import polars as pl
import pyoxigraph as ox

TRIPLE = ("subject", "predicate", "object")


class Document(ABC):
    """One file. `prefixes` is filled by a read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.prefixes: dict[str, str] = {}

    @property
    def has_named_graphs(self) -> bool:
        return False

    @abstractmethod
    def triples(self, blank_prefix: str = "") -> pl.DataFrame:
        """The triples in N-Triples syntax. `blank_prefix` keeps this file's blank nodes apart from other files'."""

    def load_into(self, store: ox.Store, bulk: bool) -> None:
        lines = self.triples().select(pl.format("{} {} {} .\n", *TRIPLE).str.join("")).item()
        (store.bulk_load if bulk else store.load)(lines, ox.RdfFormat.N_TRIPLES)
