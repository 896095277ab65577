"""Scored pairs: what predictors and similarity measures yield, and what write-back takes."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from owlnets import tables
from owlnets.errors import InputError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.decisions import (
    ACCEPTED,
    REJECTED,
    REVIEW_COLUMNS,
    as_review,
    decisions_in,
    with_decisions,
    with_full_scores,
)
from owlnets.network.edge_types import NEGATIVE, SIMILARITY
from owlnets.network.network import Network
from owlnets.network.prefixes import Prefixes
from owlnets.tables import Columns, Table, TableFile, TableSchema

LINK_COLUMNS = (*EDGE_KEY, "score", "method")
_LINKS = TableSchema(
    {
        **dict.fromkeys((*LINK_COLUMNS, "quantifier", *REVIEW_COLUMNS), ""),
        "reviewer": "curator reviewed_by",
        "reference": "references",
        "note": "notes",
        "relation": "predicate predicate_id",
        "negated": tables.NEGATED,
    },
    ("source", "target"),
    tables.end_columns,
    tables.DENIAL,
)


class Links:
    """Scored statements. A two-way link is one row.

    Iterating gives each row as a dictionary.

    Parameters
    ----------
    table
        Needs `source` and `target`. `relation`, `edge_type`, `score` and `method` are null where it
        lacks them, and further columns are kept.
    parameters
        How the scores were made, as JSON values, for provenance.
    network
        The network that they were scored on. Exports take its prefixes and derived names.

    Examples
    --------
    >>> import polars as pl
    >>> links = Links(pl.DataFrame({"source": ["a"], "target": ["b"], "score": [0.9]}))
    >>> [(link["target"], link["score"]) for link in links]
    [('b', 0.9)]
    """

    def __init__(
        self,
        table: pl.DataFrame,
        parameters: Mapping[str, Any] | None = None,
        network: Network | None = None,
    ) -> None:
        if not {"source", "target"} <= set(table.columns):
            raise InputError(
                "Links need the columns 'source' and 'target', "
                f"and these have: {listing(table.columns)}."
            )
        self._table = table.with_columns(
            (pl.col(name) if name in table.columns else pl.lit(None))
            .cast(pl.Float64 if name == "score" else pl.String)
            .alias(name)
            for name in LINK_COLUMNS
        ).select(*LINK_COLUMNS, pl.exclude(*LINK_COLUMNS))
        self.parameters = dict(parameters or {})
        self.network = network

    @property
    def table(self) -> pl.DataFrame:
        """`source`, `relation`, `target`, `edge_type`, `score`, `method`, and any more."""
        return self._table.clone()

    @property
    def saved_table(self) -> pl.DataFrame:
        """`table` with the parameters on every row, so that they outlast the deletion of any."""
        text = json.dumps(self.parameters, sort_keys=True, ensure_ascii=False, default=str)
        return self._table.with_columns(parameters=pl.lit(text)) if self.parameters else self.table

    def filter(self, *conditions: pl.Expr | pl.Series) -> Links:
        """Keep some links.

        Parameters
        ----------
        conditions
            Expressions or Boolean series over `table`, all of which must hold.

        Returns
        -------
        Those links, with the same parameters and network.

        Examples
        --------
        >>> import polars as pl
        >>> links = Links(pl.DataFrame({"source": "a", "target": ["b", "c"], "score": [0.9, 0.2]}))
        >>> len(links.filter(pl.col("score") > 0.5))
        1
        """
        return Links(self._table.filter(*conditions), self.parameters, self.network)

    @property
    def decisions(self) -> pl.Series:
        """For each link "accepted", "rejected" or null."""
        return decisions_in(self._marks())

    @property
    def review_table(self) -> pl.DataFrame:
        """`table` with `decision`, `reviewer`, `reference` and `note`, empty where it lacks
        them."""
        return as_review(self._table.with_columns(self.decisions))

    def affirmed(self, *, quietly: bool = False) -> Links:
        """Leave out the rows that are negated, and the links that a curator rejected in any row.

        Parameters
        ----------
        quietly
            Do not warn of how many were left out.

        Returns
        -------
        The other links, whether accepted or undecided.

        Examples
        --------
        >>> import polars as pl
        >>> review = {"source": "a", "target": ["b", "c"], "decision": ["rejected", None]}
        >>> Links(pl.DataFrame(review)).affirmed(quietly=True).table["target"].to_list()
        ['c']
        """
        decisions = self.decisions
        is_rejected = self.is_among(self.filter(decisions == REJECTED))
        if disputed := (is_rejected & (decisions == ACCEPTED)).sum():
            warn(f"Left out {counted(int(disputed), 'accepted link')} that another row rejects.")
        left_out = self._marks().flags("negated") | is_rejected
        if left_out.any() and not quietly:
            warn(f"Left out {counted(int(left_out.sum()), 'negated or rejected link')}.")
        return self.filter(~left_out)

    def is_among(self, others: Links) -> pl.Series:
        """Find the links that another list has too, by any method.

        Parameters
        ----------
        others
            The other list. A two-way link matches from either end.

        Returns
        -------
        A Boolean for each link.

        Examples
        --------
        >>> import polars as pl
        >>> links = Links(pl.DataFrame({"source": "a", "target": ["b", "c"]}))
        >>> links.is_among(links.head(1)).to_list()
        [True, False]
        """
        edge_types = self.network.edge_types.values() if self.network else ()
        key = link_key(
            [SIMILARITY, *(edge_type.name for edge_type in edge_types if edge_type.two_way)]
        )
        theirs = others.table.select(key).unique().with_columns(found=True)
        found = self._table.select(key).join(theirs, on="key", how="left", maintain_order="left")
        return found["found"].fill_null(False)

    def _marks(self) -> Table:
        marks = self._table.select("source", pl.col("^(negated|decision)$"))
        return tables.table_of(marks, "The links")

    def head(self, count: int = 10) -> Links:
        """Keep the first links, which in a ranked list are the best.

        Parameters
        ----------
        count
            How many.

        Returns
        -------
        Those links, with the same parameters and network.

        Examples
        --------
        >>> import polars as pl
        >>> len(Links(pl.DataFrame({"source": "a", "target": ["b", "c"]})).head(1))
        1
        """
        return Links(self._table.head(count), self.parameters, self.network)

    def write(self, path: FilePath) -> None:
        """Save the links.

        Parameters
        ----------
        path
            The file. Its extension names the format: a table, a sheet to review (`.xlsx`), KGX or
            SSSOM.

        Examples
        --------
        >>> import polars as pl
        >>> Links(pl.DataFrame({"source": "a", "target": ["b", "c"]})).write("links.tsv")
        >>> len(read_links("links.tsv"))
        2
        """
        from owlnets.formats import write_links

        write_links(self, path, self.network)

    def __len__(self) -> int:
        return self._table.height

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self._table.iter_rows(named=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Links) and self._table.equals(other._table)

    def __repr__(self) -> str:
        return f"<Links: {counted(len(self), 'link')}>\n{self._table}"

    def _repr_html_(self) -> str:
        from owlnets.network.notebook import links_html

        return links_html(self)


def link_key(two_way: Collection[str]) -> pl.Expr:
    """`key`, which is the same for the rows of one link. `two_way` names edge types."""
    is_swapped = pl.col("edge_type").is_in(list(two_way)) & (pl.col("source") > pl.col("target"))
    ends = [
        pl.when(is_swapped).then(other).otherwise(end).alias(end)
        for end, other in (("source", "target"), ("target", "source"))
    ]
    return pl.struct(*ends, "relation", "edge_type").alias("key")


def read_links(
    path: FilePath,
    network: Network | None = None,
    *,
    columns: Columns = None,
    header: bool | None = None,
    open_ends: bool = False,
) -> Links:
    """Read links that owlnets wrote and a curator may have edited, SSSOM, or a plain list of pairs.

    Parameters
    ----------
    path
        A table.
    network
        The network that the links are for. Its names tell a first row of nodes from a header.
    columns, header
        How to read the table, as in `TableFile`.
    open_ends
        Whether a row may leave one end empty, as a question does.

    Returns
    -------
    A link for each row, in order. Negated and rejected rows are kept, with their marks.

    Examples
    --------
    >>> from owlnets.examples import FIXTURES
    >>> read_links(FIXTURES / "across" / "known-pairs.tsv").table["source"][0]
    'TOY:0000003'
    """
    return as_links(TableFile.of(path, columns, header), network, open_ends=open_ends)


def as_links(links: object, network: Network | None = None, *, open_ends: bool = False) -> Links:
    """`Links` from themselves, a file's path, a polars or pandas table, or a list of rows."""
    if isinstance(links, Links):
        return (
            links if links.network or not network else Links(links.table, links.parameters, network)
        )
    given = set(links.columns) if isinstance(links, pl.DataFrame) else set()
    marks = {*tables.NEGATED.split(), "qualifier", "quantifier"}
    if isinstance(links, pl.DataFrame) and {"source", "target"} <= given and not marks & given:
        # With the types of its columns, such as lists of evidence.
        return Links(links, network=network)
    schema = replace(_LINKS, in_order=("source", "relation", "target")) if open_ends else _LINKS
    table = tables.read_table(links, schema, network.names.matches if network else None)
    # An empty cell comes back from R as NA. Among nodes that may be a name; here it cannot.
    optional = pl.col("^(score|relation|edge_type|decision|negated)$").replace("NA", None)
    table = with_decisions(replace(table, cells=table.cells.with_columns(optional)))
    for end, other in (("source", "target"), ("target", "source")):
        is_empty = table.cells[end].is_null() & (table.cells[other].is_null() | (not open_ends))
        table.refuse(is_empty, end, "is empty. Fill it in or delete the row")
    cells = (
        _expanded(table.cells, Prefixes(sssom_prefixes(table)), network)
        if table.format == "SSSOM"
        else table.cells
    )
    if table.column("score"):
        cells = with_full_scores(cells.with_columns(table.numbers("score")))
    negated = table.flags("negated")
    if table.column("quantifier") and not table.column("edge_type"):
        negated |= cells["quantifier"].str.to_lowercase().is_in(NEGATIVE).fill_null(False)
    cells = cells.with_columns(negated) if table.column("negated") or negated.any() else cells
    parameters = _shared_parameters(cells["parameters"]) if table.column("parameters") else {}
    return Links(cells.drop("parameters") if parameters else cells, parameters, network)


def sssom_prefixes(table: Table) -> dict[str, str]:
    """The `curie_map` in the YAML above an SSSOM table."""
    if table.format != "SSSOM":
        return {}
    block = re.search(r"(?m)^(#\s*)curie_map:.*((?:\n\1 .*)*)", "\n".join(table.preamble))
    entry = r"""["']?([\w.-]+)["']?: +["']?(\w+:[^\s"']+)"""
    return dict(re.findall(entry, block[2])) if block else {}


def _expanded(cells: pl.DataFrame, prefixes: Prefixes, network: Network | None) -> pl.DataFrame:
    """Each CURIE as its IRI, unless the network knows only the CURIE."""
    names = pl.concat(cells.select("source", "relation", "target")).drop_nulls().unique()
    iris = {name: prefixes.expand(name) for name in names}
    if network:
        known = network.names.matches
        iris = {name: iri for name, iri in iris.items() if known(iri) or not known(name)}
    return cells.with_columns(pl.col("source", "relation", "target").replace(iris))


def _shared_parameters(column: pl.Series) -> dict[str, Any]:
    """What the rows agree on, since lists may be pasted together. Other text stays a column."""
    try:
        first, *others = (dict(json.loads(text)) for text in column.drop_nulls().unique())
    except (ValueError, TypeError, RecursionError):
        return {}
    return {
        name: value
        for name, value in first.items()
        if all(other.get(name) == value for other in others)
    }
