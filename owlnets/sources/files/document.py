"""What every reader of one file offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import polars as pl
import pyoxigraph as ox

from owlnets.errors import InputError
from owlnets.sources.files.content import Content, content_of

TRIPLE = ("subject", "predicate", "object")


class Document(ABC):
    """One file. `prefixes` is filled by a read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # IRIs are made from the file's name alone, so that they do not tell where it is kept.
        self.name = re.sub(r"(?i)\.gz$", "", path.name)
        self.prefixes: dict[str, str] = {}

    @property
    def base(self) -> str:
        return "file:///" + quote(self.name, errors="replace")

    @cached_property
    def content(self) -> Content:
        return content_of(self.path)

    @property
    def has_named_graphs(self) -> bool:
        return False

    @abstractmethod
    def triples(self) -> pl.DataFrame:
        """The triples in N-Triples syntax."""

    def needed_triples(self, unneeded: Collection[str]) -> pl.DataFrame:
        """`triples`, less any with these predicates that it saves time to leave out."""
        return self.triples()

    def load_into(self, store: ox.Store, bulk: bool) -> None:
        lines = self.triples().select(pl.format("{} {} {} .\n", *TRIPLE).str.join("")).item()
        try:
            (store.bulk_load if bulk else store.load)(lines, ox.RdfFormat.N_TRIPLES)
        except SyntaxError as error:
            line = lines.split("\n")[(error.lineno or 1) - 1]
            raise InputError(
                f"{self.path} has an identifier that makes no IRI: {line[:300]} Fix it there."
            ) from None
