"""The RDF syntaxes, parsed by Oxigraph. Python touches each triple only to repair a file."""

import codecs
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl
import pyoxigraph as ox

from owlnets.errors import InputError
from owlnets.files import is_gzipped, reading
from owlnets.progress import Advance, task
from owlnets.sources.files.document import TRIPLE, Document
from owlnets.sources.files.json_text import checked_json
from owlnets.sources.files.repair import RecoverableParseError, repaired, with_valid_node_ids
from owlnets.sources.files.triple_terms import blocks_within_limit, watched
from owlnets.sources.files.xml_text import checked_xml

FORMATS = {
    "Turtle": ox.RdfFormat.TURTLE,
    "N-Triples": ox.RdfFormat.N_TRIPLES,
    "N-Quads": ox.RdfFormat.N_QUADS,
    "TriG": ox.RdfFormat.TRIG,
    "RDF/XML": ox.RdfFormat.RDF_XML,
    "JSON-LD": ox.RdfFormat.JSON_LD,
}
_BLOCK_TRIPLES = 200_000
_HEAD_TRIPLES = 200
_OBJECT_BEFORE_GRAPH = r'^(<<\(.*\)>>|".*"\S*|\S+)'


class RdfDocument(Document):
    def __init__(self, path: Path, syntax: str) -> None:
        super().__init__(path)
        self._syntax, self._format = syntax, FORMATS[syntax]

    @property
    def has_named_graphs(self) -> bool:
        return self._format.supports_datasets

    def triples(self) -> pl.DataFrame:
        with task(f"Reading {self.path.name}") as advance:
            try:
                with self._input() as given:
                    return pl.concat(self._blocks(self._parser(given), advance))
            except RecoverableParseError as error:
                return pl.concat(self._blocks(self._repaired(error), advance))

    def load_into(self, store: ox.Store, bulk: bool) -> None:
        try:
            with self._input() as given, task(f"Loading {self.path.name}"):
                # A store tells no prefixes, so the head is parsed apart. A stream serves only once.
                with (
                    self._input()
                    if isinstance(given.get("input"), io.IOBase)
                    else nullcontext(given) as head
                ):
                    self._parser(head)
                (store.bulk_load if bulk else store.load)(**given)
        except RecoverableParseError as error:
            # A bulk load has kept a part of the file, whose blank nodes a second read would double.
            if bulk:
                raise
            store.extend(self._repaired(error))

    def _repaired(self, error: RecoverableParseError) -> Iterator[ox.Quad]:
        with self._input() as given:
            if is_xml := self._syntax == "RDF/XML":
                given["input"] = with_valid_node_ids(given["input"])
            quads = self._parser(given | {"lenient": True, "rename_blank_nodes": True})
            yield from repaired(quads, self.path, error, is_xml=is_xml)

    def _parser(self, given: dict[str, Any]) -> Iterator[ox.Quad]:
        """The quads. The prefixes are taken at the first ones, since XML forgets them as its
        elements close."""
        parser = ox.parse(**given)
        first = list(islice(parser, 1))
        self.prefixes = dict(parser.prefixes)
        first += islice(parser, _HEAD_TRIPLES)
        self.prefixes |= parser.prefixes
        return chain(first, parser)

    def _blocks(self, quads: Iterator[ox.Quad], advance: Advance) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=dict.fromkeys(TRIPLE, pl.String))
        while text := ox.serialize(islice(quads, _BLOCK_TRIPLES), format=ox.RdfFormat.N_QUADS):
            lines = pl.read_lines(text, name="line")
            parts = (
                pl.col("line").str.head(-len(" .")).str.splitn(" ", 3).struct.rename_fields(TRIPLE)
            )
            block = lines.select(parts).unnest("line")
            if self.has_named_graphs:
                block = block.with_columns(pl.col("object").str.extract(_OBJECT_BEFORE_GRAPH))
            yield block
            advance(0)

    @contextmanager
    def _input(self) -> Iterator[dict[str, Any]]:
        """The arguments with which Oxigraph reads this file.

        Its errors leave the block as the user's.
        """
        with reading(self.path) as file:
            given = {"format": self._format, "base_iri": self.base, **self._content(file)}
            try:
                yield given
            except SyntaxError as error:
                raise self._explained(error, given.get("input")) from None
            except MemoryError as error:
                raise InputError(
                    f"{self.path} holds a term that is too long to read ({error})."
                ) from None

    def _content(self, file: io.BufferedReader) -> dict[str, Any]:
        if self._syntax == "RDF/XML":
            return {"input": checked_xml(self.path, file.read())}
        if self._syntax == "JSON-LD":
            return {"input": checked_json(self.path)}
        if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"{self.path} is UTF-16 text. Save the file as UTF-8.")
        if file.peek(3).startswith(codecs.BOM_UTF8):
            file.read(3)
        elif not is_gzipped(self.path):
            deque(blocks_within_limit(self.path, file), maxlen=0)
            # Given a path, a bulk load reads on several threads.
            return {"path": self.path}
        return {"input": watched(self.path, file)}

    def _explained(self, error: SyntaxError, data: object) -> InputError:
        cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:300]
        line, fix = error.lineno, "Fix it there, or export the file again."
        if self._syntax == "RDF/XML" and isinstance(data, bytes):
            line = self._line_of_failure(data)
        if "LoadDocumentCallback" in cause:
            cause, fix = (
                "its @context is remote, and owlnets fetches nothing",
                "Paste the context into the file.",
            )
        elif prefix := re.search(r"prefix (\S*:) has not been declared", cause):
            fix = f"Add a line such as: @prefix {prefix[1]} <http://example.org/> ."
        elif re.search(r"(?i)unexpected end", cause):
            fix = "The file is cut off, or lacks a closing mark. Get a whole copy of it."
        elif "IRI code point" in cause:
            fix = "Percent-encode that character (a space is %20)."
        elif "UTF-8" in cause:
            fix = "Save the file as UTF-8."
        place = f"{self.path}, line {line}" if line else str(self.path)
        error_type = (
            RecoverableParseError
            if re.search("IRI|subtag|language tag|rdf:(node)?ID value", cause)
            else InputError
        )
        return error_type(f"{place}: cannot read this as {self._syntax}: {cause}. {fix}")

    def _line_of_failure(self, data: bytes) -> int:
        """The XML parser gives no position, so feed it a line at a time and see where it stops."""
        lines = _LineByLine(data)
        with suppress(SyntaxError):
            deque(ox.parse(lines, self._format, base_iri=self.base), maxlen=0)
        return data.count(b"\n", 0, max(lines.tell() - 1, 0)) + 1


class _LineByLine(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        return self.readline(size)
