"""Which items, such as genes or diseases, are annotated to which terms."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from owlnets import files, tables
from owlnets.arguments import Names, TableLike, as_list
from owlnets.errors import InputError, counted, listing, warn
from owlnets.network.annotation_table import annotation_rows, read_annotation_table
from owlnets.network.hierarchy import Hierarchy, incidence
from owlnets.network.hierarchy_steps import IS_A
from owlnets.network.names import NodeNames, obo_curies
from owlnets.network.network import Network
from owlnets.network.term_names import several_terms, term_rows
from owlnets.tables import Table, as_frame
from owlnets.tables.formats import HPO_ANCESTORS

if TYPE_CHECKING:
    from scipy.sparse import csr_array

AnnotationsLike = TableLike | Network | Mapping[str, Names]
Codes = str | Iterable[str] | None
# GPAD gives evidence as terms of ECO, and people filter by GO's codes.
_ECO = {
    "EXP": [269], "HDA": [7005], "HEP": [7007], "HGI": [7003], "HMP": [7001], "HTP": [6056],
    "IBA": [318], "IBD": [319], "IC": [305], "IDA": [314], "IEP": [270], "IGC": [317, 354],
    "IGI": [316], "IKR": [320], "IMP": [315], "IPI": [353], "IRD": [321], "ISA": [247],
    "ISM": [255], "ISO": [266], "ISS": [250, 31], "NAS": [303], "ND": [307], "RCA": [245],
    "TAS": [304], "IEA": [501, 7669, 256, 265, 322, 323, 363, 366, 7322],
}  # fmt: skip
_GO_CODES = {f"ECO:{number:07}": code for code, numbers in _ECO.items() for number in numbers}


@dataclass(frozen=True, eq=False)
class Annotations:
    """Direct annotations to the terms of a hierarchy.

    Parameters
    ----------
    hierarchy
        The terms.
    items
        `id` (as the file has it), `curie` (with its database, where the file names one), `symbol`
        (or a disease's name; may be null) and `synonyms`, sorted by `id`.
    rows
        `item` and `term`, which are rows of `items` and of the hierarchy, and `evidence`, which may
        be null.

    Examples
    --------
    >>> import owlnets
    >>> hierarchy = Hierarchy.of(owlnets.decode("fixtures/phenotypes.obo"))
    >>> Annotations.read({"patient": ["Tremor"]}, hierarchy).propagated.nnz
    4
    """

    hierarchy: Hierarchy
    items: pl.DataFrame
    rows: pl.DataFrame

    @classmethod
    def read(
        cls,
        source: AnnotationsLike,
        hierarchy: Hierarchy,
        *,
        evidence: Codes = None,
        without_evidence: Codes = None,
    ) -> Annotations:
        """Read annotations.

        Parameters
        ----------
        source
            A file, a DataFrame, a dict of each item's terms, or the edges of a `Network`.
        hierarchy
            The terms that they are to.
        evidence, without_evidence
            The evidence codes to keep, and those to drop.

        Returns
        -------
        The annotations. Negated rows never count. Former identifiers of terms are mapped, and one
        warning counts all that is dropped.

        Examples
        --------
        >>> import owlnets
        >>> hierarchy = Hierarchy.of(owlnets.decode("fixtures/phenotypes.obo"))
        >>> Annotations.read("fixtures/phenotypes-of-diseases.tsv", hierarchy).items.height
        8
        """
        name = str(source) if isinstance(source, str | os.PathLike) else "the annotations"
        table = _as_table(source, hierarchy, name)
        rows = annotation_rows(table, hierarchy.network)
        rows = _with_evidence(rows, _codes(evidence), _codes(without_evidence), name)
        rows = _usable(_with_term_rows(rows, hierarchy.network), name)
        items = _items(rows)
        numbered = rows.select(
            pl.col("item").cast(pl.Enum(items["id"])).to_physical().cast(pl.Int32),
            "term",
            "evidence",
        )
        annotations = cls(hierarchy, items, numbered)
        return annotations.most_specific() if table.format == HPO_ANCESTORS else annotations

    @cached_property
    def direct(self) -> csr_array:
        """Row i marks the terms that item i is annotated to."""
        return incidence(
            self.rows["item"], self.rows["term"], (self.items.height, self.hierarchy.size)
        )

    @cached_property
    def propagated(self) -> csr_array:
        """Row i marks the terms that item i is annotated to, and their ancestors."""
        return self.direct @ self.hierarchy.ancestors

    @cached_property
    def names(self) -> NodeNames:
        """Finds an item by its identifier, symbol or synonym."""
        nodes = self.items.select(
            "synonyms", iri="id", label="symbol", identifiers=pl.concat_list("curie")
        )
        network = self.hierarchy.network
        return NodeNames(nodes, network.retired.clear(), network.curies)

    def most_specific(self) -> Annotations:
        """Drop each annotation that another of the same item implies.

        Returns
        -------
        The annotations that remain.

        Examples
        --------
        >>> import owlnets
        >>> hierarchy = Hierarchy.of(owlnets.decode("fixtures/phenotypes.obo"))
        >>> both = Annotations.read({"patient": ["Seizure", "Focal seizure"]}, hierarchy)
        >>> both.most_specific().rows.height
        1
        """
        implied = self.direct @ self.hierarchy.strictly_above
        item, term = (self.rows[column].to_numpy().copy() for column in ("item", "term"))
        kept = ~implied.sorted_indices()[item, term]
        return Annotations(self.hierarchy, self.items, self.rows.filter(kept))


def _as_table(source: AnnotationsLike, hierarchy: Hierarchy, name: str) -> Table:
    from owlnets.formats import is_network_file, read_network

    if isinstance(source, str | os.PathLike):
        is_table = files.extension(source) in (*tables.EXTENSIONS, ".tab")
        if is_table or not is_network_file(source):
            table = read_annotation_table(source, hierarchy.network, name)
            if not table.column("edge_type"):
                return table
        source = read_network(source)
    if isinstance(source, Network):
        source = _edge_rows(source, hierarchy)
    elif isinstance(source, Mapping):
        pairs = [
            (str(item), str(term)) for item, terms in source.items() for term in as_list(terms)
        ]
        source = pl.DataFrame(pairs, schema={"item": pl.String, "term": pl.String}, orient="row")
    if (frame := as_frame(source)) is None or frame.width < 2:
        raise InputError(
            "Annotations are a file, a Network, a dict of items' terms, "
            "or a DataFrame of item and term."
        )
    return read_annotation_table(frame, hierarchy.network, name)


def _edge_rows(network: Network, hierarchy: Hierarchy) -> pl.DataFrame:
    """The edges that join a term to something that is not one, in either direction."""
    edges = network.facts().filter(~pl.col("relation").is_in(IS_A))
    ends = pl.concat(
        [edges.select(item="source", term="target"), edges.select(item="target", term="source")]
    ).unique()
    ontology = hierarchy.network
    # Where roles do not tell items from terms, a place in the hierarchy does.
    for rows in (hierarchy.terms, hierarchy.has_step.nonzero()[0]):
        iris = pl.concat([ontology.nodes["iri"].gather(rows), ontology.retired["iri"]])
        terms = pl.select(obo_curies(pl.lit(iris))).to_series().implode()
        found = ends.filter(
            obo_curies(pl.col("term")).is_in(terms), ~obo_curies(pl.col("item")).is_in(terms)
        )
        if found.height:
            break
    return found.join(network.nodes.select(item="iri", symbol="label"), on="item")


def _codes(codes: Codes) -> list[str]:
    typed = (code.strip().upper() for text in as_list(codes) for code in text.split(","))
    return [_GO_CODES.get(code, code) for code in typed if code]


def _with_evidence(
    rows: pl.DataFrame, wanted: list[str], unwanted: list[str], name: str
) -> pl.DataFrame:
    if not wanted and not unwanted:
        return rows
    code = pl.col("evidence").str.to_uppercase().replace(_GO_CODES)
    present = rows.select(code.drop_nulls().unique().sort()).to_series().to_list()
    if wanted and set(wanted).isdisjoint(present):
        raise InputError(
            f"No row of {name} has the evidence {listing(wanted)}. It has: "
            f"{listing(present, 30) or 'none'}."
        )
    # IEA is dropped by default across ontologies, so its absence is no sign of a typo.
    if absent := sorted(set(unwanted) - {"IEA", *present}):
        warn(
            f"No row of {name} has the evidence {listing(absent)} to drop. It has: "
            f"{listing(present, 30) or 'none'}."
        )
    return rows.filter(
        code.is_in(wanted) if wanted else True, ~code.is_in(unwanted).fill_null(False)
    )


def _with_term_rows(rows: pl.DataFrame, ontology: Network) -> pl.DataFrame:
    """`term` becomes a row of the hierarchy, or null, and what was typed moves to `typed`."""
    found = term_rows(ontology, rows["term"].drop_nulls().unique().to_list())
    if lists := {
        text: parts for text, row in found.items() if row is None and (parts := several_terms(text))
    }:
        terms = pl.col("term").replace_strict(
            lists, default=pl.concat_list("term"), return_dtype=pl.List(pl.String)
        )
        rows = rows.with_columns(terms).explode("term")
        found |= term_rows(ontology, {part for parts in lists.values() for part in parts})
    places = rows["term"].cast(pl.Enum(list(found))).to_physical()
    return rows.with_columns(
        term=pl.Series(list(found.values()), dtype=pl.Int32).gather(places), typed="term"
    )


def _usable(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    lost = rows.filter(pl.col("term").is_null(), ~pl.col("negated"))["typed"]
    unknown = lost.drop_nulls()
    kept = rows.filter(pl.col("term").is_not_null(), ~pl.col("negated"))
    reasons = []
    if negated := int(rows["negated"].sum()):
        reasons.append(f"{negated:,} negated")
    if lost.null_count():
        reasons.append(f"{lost.null_count():,} with no term")
    if len(unknown):
        reasons.append(
            f"{len(unknown):,} on obsolete, unknown or ambiguous terms "
            f"({listing(unknown.unique().sort(), 3)})"
        )
    if kept.is_empty():
        raise InputError(
            f"No annotation of {name} can be used: {'; '.join(reasons) or 'there are none'}. "
            "Check that they are for this ontology, and name the columns 'item' and 'term'."
        )
    if reasons:
        warn(
            f"Dropped {rows.height - kept.height:,} of {counted(rows.height, 'row')} of {name}: "
            f"{'; '.join(reasons)}."
        )
    return kept


def _items(rows: pl.DataFrame) -> pl.DataFrame:
    # Files list an item's rows together, and comparing neighbours is far quicker than hashing them
    # all.
    differs = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
    described = rows.select("item", "database", "symbol", "synonyms").filter(differs).unique()
    synonyms = (
        pl.col("synonyms")
        .str.split("|")
        .explode()
        .str.strip_chars()
        .drop_nulls()
        .unique(maintain_order=True)
    )
    item, database = pl.col("item"), pl.col("database")
    return (
        described.sort(pl.all())
        .group_by("item", maintain_order=True)
        .agg(database.first(), pl.col("symbol").replace("-", None).drop_nulls().first(), synonyms)
        .select(
            id=item,
            curie=pl.when(database.is_null() | item.str.contains(":"))
            .then(item)
            .otherwise(database + ":" + item),
            symbol="symbol",
            synonyms="synonyms",
        )
    )
