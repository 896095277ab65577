"""The OWL for some edges or links, and its files."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import IO, TYPE_CHECKING

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from owlnets import files
from owlnets.errors import InputError, counted, listing
from owlnets.files import FilePath
from owlnets.network.edge_types import Triple
from owlnets.network.vocabulary import rdf
from owlnets.sources.local import CopiedSource
from owlnets.sources.options import Options

if TYPE_CHECKING:
    import rdflib

TRIPLE_COLUMNS = ("subject", "predicate", "object")
_SCHEMA = {"link": pl.UInt32, **dict.fromkeys(TRIPLE_COLUMNS, pl.String)}
RDF_FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".owl": RdfFormat.RDF_XML,
    ".rdf": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".n3": RdfFormat.N3,
    ".trig": RdfFormat.TRIG,
    ".nq": RdfFormat.N_QUADS,
}


def format_of(path: FilePath) -> RdfFormat:
    if files.extension(path) not in RDF_FORMATS:
        raise InputError(
            f"Cannot tell an RDF format from the name {path}. End it in "
            f"{listing(RDF_FORMATS, most=9)}."
        )
    return RDF_FORMATS[files.extension(path)]


def as_table(triples: Iterable[Triple]) -> pl.DataFrame:
    """Triples that belong to no link, as rows of `Owl.table`."""
    return pl.DataFrame([(None, *triple) for triple in triples], schema=_SCHEMA, orient="row")


def as_lines(triples: pl.DataFrame, graph: str | None = None) -> bytes:
    """N-Triples, or N-Quads in the graph with this IRI."""
    lines, end = io.BytesIO(), f" <{graph}> .\n" if graph else " .\n"
    triples.select(TRIPLE_COLUMNS).write_csv(
        lines, include_header=False, separator=" ", line_terminator=end, quote_style="never"
    )
    return lines.getvalue()


class Owl(CopiedSource):
    """OWL triples, as `to_owl` gives them.

    Iterating gives each `pyoxigraph.Triple`, printing gives Turtle, and `open` takes it as a
    source.

    Parameters
    ----------
    table
        The triples in N-Triples syntax, and as `link` the row of `links` that each belongs to. That
        is null for the declarations and the description of the whole.
    links
        The rows that were filled in, with full IRIs.
    run
        The IRI that the predicted triples are marked with, or None if there are none.
    prefixes
        The namespace of each prefix to write with.

    Examples
    --------
    >>> import owlnets
    >>> owl = owlnets.to_owl(owlnets.decode("fixtures/heart.ttl", relations="develops from"))
    >>> owl.links.height, owl.run
    (2, None)
    """

    def __init__(
        self, table: pl.DataFrame, links: pl.DataFrame, run: str | None, prefixes: Mapping[str, str]
    ) -> None:
        super().__init__(Options())
        self.table, self.links, self.run, self._prefixes = table, links, run, prefixes

    @property
    def name(self) -> str:
        return f"the OWL for {counted(self.links.height, 'edge')}"

    @property
    def origin(self) -> tuple[pyoxigraph.Store]:
        return (self.store(),)

    @property
    def prefixes(self) -> Mapping[str, str]:
        return self._prefixes

    def version(self) -> None:
        """It never changes."""

    def quads(self) -> Iterator[pyoxigraph.Quad]:
        return pyoxigraph.parse(as_lines(self._triples), RdfFormat.N_TRIPLES)

    @cached_property
    def _triples(self) -> pl.DataFrame:
        """Two methods can predict one link, and then share its triples about existing nodes."""
        triples = self.table.select(TRIPLE_COLUMNS)
        # That is rare, and hashes rule it out in a fraction of the time.
        return (
            triples
            if triples.hash_rows().n_unique() == triples.height
            else triples.unique(maintain_order=True)
        )

    def write(self, path: FilePath) -> None:
        """Save the triples.

        Parameters
        ----------
        path
            The file. Its extension names the format. In TriG and N-Quads the run names the graph.

        Examples
        --------
        >>> import owlnets
        >>> network = owlnets.decode("fixtures/heart.ttl", relations="develops from")
        >>> owlnets.to_owl(network, standalone=True).write("edges.owl")
        >>> owlnets.decode("edges.owl").edges.height
        2
        """
        syntax = format_of(path)
        with files.writing(path) as file:
            self._serialize(syntax, file)

    def turtle(self, *, header: bool = True) -> str:
        """Write the triples as Turtle.

        Parameters
        ----------
        header
            Without it only the links' own triples show, as in a preview.

        Returns
        -------
        The text.

        Examples
        --------
        >>> import owlnets
        >>> owl = owlnets.to_owl(owlnets.decode("fixtures/heart.ttl", relations="develops from"))
        >>> owl.turtle(header=False).count("owl:someValuesFrom")
        2
        """
        table = self.table if header else self.table.drop_nulls("link")
        written = Owl(table, self.links, self.run, self.prefixes)._serialize(RdfFormat.TURTLE, None)
        return (written or b"").decode()

    def to_rdflib(self) -> rdflib.Graph:
        """Convert to rdflib.

        Returns
        -------
        A new graph with the triples.

        Examples
        --------
        >>> import owlnets, rdflib
        >>> owl = owlnets.to_owl(owlnets.decode("fixtures/heart.ttl", relations="develops from"))
        >>> len(list(owl.to_rdflib().subjects(rdflib.OWL.someValuesFrom)))
        2
        """
        import rdflib

        return rdflib.Graph().parse(data=self.turtle(), format="turtle")

    def _serialize(self, syntax: RdfFormat, file: IO[bytes] | None) -> bytes | None:
        graph = self.run if syntax in (RdfFormat.TRIG, RdfFormat.N_QUADS) else None
        text = as_lines(self._triples, graph)
        if file and syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
            file.write(text)
            return None
        used = {name: iri for name, iri in self.prefixes.items() if _shortens(iri, text)}
        if syntax == RdfFormat.RDF_XML and file:
            file.write(_rdf_xml(self._triples, used))
            return None
        return _converted(text, syntax, used, file)

    def __iter__(self) -> Iterator[pyoxigraph.Triple]:
        return (quad.triple for quad in self.quads())

    def __len__(self) -> int:
        return self._triples.height

    def __str__(self) -> str:
        return self.turtle()

    def __repr__(self) -> str:
        return f"<Owl: {counted(len(self), 'triple')} for {counted(self.links.height, 'edge')}>"


def _shortens(namespace: str, text: bytes) -> bool:
    r"""The OWL API keeps the backslash in a name like `obo:cl\#part_of`, so none may need one."""
    start = f"<{namespace}".encode()
    needs_escape = re.escape(start) + rb"[^>]*?[~!$&'()*+,;=/?#@%]"
    return start in text and not re.search(needs_escape, text)


def _converted(
    text: bytes, syntax: RdfFormat, prefixes: dict[str, str], file: IO[bytes] | None = None
) -> bytes | None:
    # Every term was checked on its way in.
    return pyoxigraph.serialize(
        pyoxigraph.parse(text, RdfFormat.N_QUADS, lenient=True), file, syntax, prefixes=prefixes
    )


def _rdf_xml(triples: pl.DataFrame, prefixes: dict[str, str]) -> bytes:
    """Oxigraph makes a type the name of an element even where it cannot be one, so such types go
    under a stand-in."""
    ends_in_a_name = r"[A-Za-z_][A-Za-z0-9_.-]*>$"
    for predicate in triples.filter(~pl.col("predicate").str.contains(ends_in_a_name))[
        "predicate"
    ].head(1):
        raise InputError(
            f"RDF/XML cannot spell the property {predicate}. Write Turtle (.ttl) or N-Triples "
            "(.nt)."
        )
    nameless = (pl.col("predicate") == rdf("type")) & ~pl.col("object").str.contains(ends_in_a_name)
    masked = triples.with_columns(
        predicate=pl.when(nameless).then(pl.lit(rdf("typeStandIn"))).otherwise("predicate")
    )
    return (_converted(as_lines(masked), RdfFormat.RDF_XML, prefixes) or b"").replace(
        b"<rdf:typeStandIn ", b"<rdf:type "
    )
