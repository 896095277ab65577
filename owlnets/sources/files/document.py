"""What every reader of one file offers."""

import re
from abc import ABC, abstractmethod
from pathlib import Path
from urllib.parse import quote

import polars as pl
import pyoxigraph as ox

from owlnets.errors import InputError

TRIPLE = ("subject", "predicate", "object")


class Document(ABC):
    """One file. `prefixes` is filled by a read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Relative IRIs resolve against the file's name alone, so that they do not tell where it is kept.
        self.base = "file:///" + quote(re.sub(r"(?i)\.gz$", "", path.name), errors="replace")
        self.prefixes: dict[str, str] = {}

    @property
    def has_named_graphs(self) -> bool:
        return False

    @abstractmethod
    def triples(self) -> pl.DataFrame:
        """The triples in N-Triples syntax."""

    def load_into(self, store: ox.Store, bulk: bool) -> None:
        lines = self.triples().select(pl.format("{} {} {} .\n", *TRIPLE).str.join("")).item()
        try:
            (store.bulk_load if bulk else store.load)(lines, ox.RdfFormat.N_TRIPLES)
        except SyntaxError as error:
            line = lines.split("\n")[(error.lineno or 1) - 1]
            raise InputError(
                f"{self.path} has an identifier that makes no IRI: {line[:300]} Mend it there."
            ) from None
