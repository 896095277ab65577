"""Find the same gene in annotations and in a gene network, whose identifiers seldom agree."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets import tables
from owlnets.arguments import TableLike
from owlnets.errors import InputError, counted, listing, warn
from owlnets.network import Network
from owlnets.network.names import accessions, obo_curies

# Shares of the smaller of the two lists of genes. Chance alone joins a fifth of yeast's genes to
# human names.
LEAST_JOINED = 0.25
LITTLE_JOINED = 0.5
_ENTREZ = re.compile(r"ncbi_?gene|entrez|geneid|ncbi\.nlm\.nih\.gov/gene", re.IGNORECASE)


@dataclass(frozen=True)
class Join:
    """How many of one file's `annotated` genes were found in the network, in each way."""

    name: str
    annotated: int
    ways: Mapping[str, int]

    @property
    def joined(self) -> int:
        return sum(self.ways.values())

    @property
    def share(self) -> float:
        return self.joined / self.annotated

    def __str__(self) -> str:
        ways = ", ".join(f"{count:,} by {way}" for way, count in self.ways.items())
        genes = counted(self.annotated, "gene")
        found = f"{self.joined:,} of {genes} of {self.name} ({self.share:.0%})"
        return f"{found} are in the gene network" + (f": {ways}." if ways else ".")


class _Item(NamedTuple):
    id: str
    curie: str
    symbol: str | None
    synonyms: list[str]


class Genes:
    """The network's nodes, and after them each annotated gene that is not among them.

    `mapping` is a table with a gene's names side by side, or a dict from the annotations' names to
    the network's.
    """

    def __init__(
        self,
        network: Network,
        mapping: TableLike | Mapping[str, str] | None = None,
        least_joined: float = LEAST_JOINED,
    ) -> None:
        nodes = network.nodes.with_columns(curie=obo_curies(pl.col("iri")))
        self.in_network = nodes.height
        self.names: list[str] = []
        self.joins: list[Join] = []
        self._mapping, self._least_joined = _mapping_table(mapping), least_joined
        # None marks a name that several genes have.
        self._by_identifier: dict[str, int | None] = {}
        self._by_label: dict[str, int | None] = {}
        self._by_accession: dict[str, int | None] = {}
        for iri, curie, identifiers, label in nodes.select(
            "iri", "curie", "identifiers", "label"
        ).rows():
            self._add(label or network.curies.shorten(iri), [iri, curie, *identifiers], [label])
        self._by_other_name = _other_names(nodes)
        self._examples = listing(self.names[:: max(1, self.in_network // 3)][:3])
        self._network_names = {*nodes["iri"], *self._by_identifier, *self._by_label}

    def join(self, files: Sequence[tuple[str, pl.DataFrame]]) -> list[NDArray[np.intp]]:
        """For each file's name and items, their genes. Stops if almost none is in the network."""
        # The file that knows most names goes first, and the other can then join through them.
        known = (pl.col("synonyms").list.len().sum() + pl.col("symbol").count()).cast(pl.Int64)
        richest_first = sorted(
            range(len(files)), key=lambda place: -files[place][1].select(known).item()
        )
        genes = {place: self._join(*files[place]) for place in richest_first}
        return [genes[place] for place in range(len(files))]

    def _join(self, name: str, items: pl.DataFrame) -> NDArray[np.intp]:
        described = [_Item(*row) for row in items.select(_Item._fields).rows()]
        mapped = self._mapped(described)
        found: list[int | None] = [None] * len(described)
        ways: Counter[str] = Counter()
        steps: dict[str, Callable[[_Item], int | None]] = {
            "the mapping table": lambda item: _only(map(self._named, mapped.get(item.id, ()))),
            "identifier": lambda item: _only(map(self._named, (item.curie, item.id))),
            "symbol": lambda item: self._named(item.symbol),
            "accession": lambda item: self._by_accession.get(_accession(item.curie)),
            "synonym": self._by_synonym(described, found),
        }
        for way, step in steps.items():
            for place, item in enumerate(described):
                if found[place] is None and (gene := step(item)) is not None:
                    found[place] = gene
                    ways[way] += gene < self.in_network
        self._report(Join(name, len(described), +ways), described)
        genes = [
            self._learn(item, gene, mapped.get(item.id, []))
            for item, gene in zip(described, found, strict=True)
        ]
        return np.array(genes, np.intp)

    def _add(self, shown: str, identifiers: Sequence[str], labels: Sequence[str | None]) -> int:
        gene = len(self.names)
        self.names.append(shown)
        for index, names in (
            (self._by_identifier, identifiers),
            (self._by_label, labels),
            (self._by_accession, [_accession(identifier) for identifier in identifiers]),
        ):
            for name in filter(None, names):
                index[name] = gene if index.get(name, gene) == gene else None
        return gene

    def _learn(self, item: _Item, gene: int | None, mapped: list[str]) -> int:
        """Keep the item's names for later files. Entries with one symbol are one gene."""
        gene = self._named(item.symbol) if gene is None else gene
        if gene is None:
            return self._add(item.symbol or item.id, [item.curie], [item.symbol, *mapped])
        self._by_accession.setdefault(_accession(item.curie), gene)
        if item.symbol and self._by_label.setdefault(item.symbol, gene) == gene:
            self.names[gene] = item.symbol
        return gene

    def _named(self, name: str | None) -> int | None:
        return self._by_identifier.get(name, self._by_label.get(name)) if name else None

    def _by_synonym(
        self, items: list[_Item], found: list[int | None]
    ) -> Callable[[_Item], int | None]:
        """Old symbols are reused, so one counts only if just one item has it or is that gene."""
        holders = Counter(name for item in items for name in {*item.synonyms, item.symbol})
        taken: set[int | None] = set()

        def step(item: _Item) -> int | None:
            if not taken:
                taken.update([None, *found])
            genes = (self._named(name) for name in item.synonyms if holders[name] == 1)
            own = (self._by_other_name.get(name) for name in (item.id, item.symbol or ""))
            gene = next((gene for gene in chain(own, genes) if gene not in taken), None)
            taken.add(gene)
            return gene

        return step

    def _mapped(self, items: list[_Item]) -> dict[str, list[str]]:
        """The network's names for each item, by the two columns of the map that fit best."""
        if self._mapping is None:
            return {}
        owner = {
            name: item.id for item in items for name in (item.symbol, item.curie, item.id) if name
        }
        columns = {
            cells.name: cells.str.split("|").list.eval(pl.element().str.strip_chars())
            for cells in self._mapping
        }
        values = {name: set(cells.explode()) for name, cells in columns.items()}
        theirs = max(columns, key=lambda name: len(values[name] & self._network_names))
        ours = max(
            (name for name in columns if name != theirs),
            key=lambda name: len(values[name] & owner.keys()),
        )
        pairs = (
            pl.DataFrame({"ours": columns[ours], "theirs": columns[theirs]})
            .explode("ours")
            .explode("theirs")
        )
        mapped: dict[str, list[str]] = {}
        for name, other in pairs.drop_nulls().rows():
            if name in owner:
                mapped.setdefault(owner[name], []).append(other)
        return mapped

    def _report(self, join: Join, items: list[_Item]) -> None:
        self.joins.append(join)
        share = join.joined / max(1, min(join.annotated, self.in_network))
        if join.joined and share >= self._least_joined:
            if share < LITTLE_JOINED:
                warn(f"Only {join} Check that both are of one species, or give a mapping table.")
            return
        folded = {name.casefold() for name in self._network_names}
        but_for_case = (
            sum((item.symbol or item.id).casefold() in folded for item in items) > 2 * join.joined
        )
        shown = (f"{item.id} ({item.symbol})" if item.symbol else item.id for item in items[:3])
        raise InputError(
            f"Only {join} The annotations name genes like {listing(shown)}, and the network like "
            f"{self._examples}. "
            + (
                "Many differ only in letter case, as the symbols of two species do. "
                if but_for_case
                else ""
            )
            + "Check that both are genes of one species, "
            "or give a table that maps one's names to the other's "
            "(--gene-map). If so small a share is right, lower --least-joined."
        )


def _only(genes: Iterable[int | None]) -> int | None:
    distinct = set(genes) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _other_names(nodes: pl.DataFrame) -> dict[str, int]:
    """The gene of each further label, synonym and inner accession that only one gene has."""
    names = pl.concat_list(
        pl.col("identifiers").list.eval(accessions(pl.element())),
        *([pl.concat_list("synonyms").fill_null([])] if "synonyms" in nodes.columns else []),
    )
    named = nodes.select(name=names).with_row_index("gene").explode("name").drop_nulls().unique()
    return dict(named.filter(pl.col("name").is_unique()).select("name", "gene").rows())


def _accession(identifier: str) -> str:
    """What two spellings of an identifier share. A number needs a database, or is NCBI's."""
    local = re.split(r"[:/#=]", identifier)[-1]
    if not local.isdecimal():
        return local
    database = identifier.removesuffix(local)
    if not database or _ENTREZ.search(database):
        return f"ncbigene:{local}"
    return f"{re.split(r'[:/#=]+', database.rstrip(':/#='))[-1].casefold()}:{local}"


def _mapping_table(mapping: TableLike | Mapping[str, str] | None) -> pl.DataFrame | None:
    if mapping is None:
        return None
    if isinstance(mapping, Mapping):
        mapping = pl.DataFrame(
            {"name": list(map(str, mapping)), "network": list(map(str, mapping.values()))}
        )
    cells = tables.read_table(
        mapping, tables.TableSchema(), lambda cell: False, name="The mapping"
    ).cells
    if cells.width < 2:
        raise InputError(
            "A mapping table needs two columns: the annotations' names, and the network's."
        )
    return cells
