"""Repair the mistakes that ontology editors let through: bad IRIs, language tags and node IDs."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyoxigraph as ox

from owlnets.errors import InputError, listing, warn
from owlnets.network.vocabulary import OWL, RDF, RDFS, XSD

# The value of any of these predicates is a name, and never text.
_LOGICAL = (RDF, OWL, RDFS + "sub", RDFS + "domain", RDFS + "range")
_NOT_IN_IRI = re.compile(r"""%(?![0-9A-Fa-f]{2})|[\x00-\x20\x7f-\x9f"#<>\[\\\]^`{|}]""")
_NODE_ATTRIBUTE = re.compile(
    rb"""(?<=\s)rdf:(nodeID|ID|(?:about|resource)(?=\s*=\s*["']_:))\s*=\s*(["'])([^<>]*?)\2"""
)


class RecoverableParseError(InputError):
    """A strict parse failed on an IRI, a language tag or a node ID, which `repaired` may fix."""


def with_valid_node_ids(data: bytes) -> bytes:
    """RDF/XML in which each blank node's label is an XML name, as the grammar demands."""

    def rewritten(found: re.Match[bytes]) -> bytes:
        attribute, mark, value = found.groups()
        if attribute != b"ID":
            return b'rdf:nodeID="n%b"' % value.removeprefix(b"_:").hex().encode()
        if re.fullmatch(rb"[A-Za-z_][\w.-]*", value):
            return found[0]
        return b"rdf:about=%b#%b%b" % (mark, value, mark)

    return _NODE_ATTRIBUTE.sub(rewritten, data)


def repaired(
    quads: Iterable[ox.Quad], path: Path, first_error: RecoverableParseError, *, is_xml: bool
) -> Iterator[ox.Quad]:
    """Leniently parsed quads, made valid.

    A name that is no IRI is percent-encoded. A value that is no IRI, and names nothing that the
    file describes, becomes text.
    """
    names = _Names(path, first_error, is_xml)
    undecided = []
    for subject, predicate, value, graph in quads:
        subject, predicate, graph = map(names.valid, (subject, predicate, graph))
        if isinstance(value, ox.Triple):
            raise first_error
        if _is_no_iri(value):
            # A link that lacks its closing bracket has swallowed the statements after it.
            if not is_xml and ("<" in value.value or "\n" in value.value.strip()):
                raise first_error
            if not predicate.value.startswith(_LOGICAL):
                undecided.append((subject, predicate, value, graph))
                continue
        yield ox.Quad(subject, predicate, names.valid(value), graph)
    texts: dict[str, None] = {}
    for subject, predicate, value, graph in undecided:
        if value.value not in names.encoded:
            texts[value.value] = None
        text = ox.Literal(value.value, datatype=ox.NamedNode(XSD + "anyURI"))
        yield ox.Quad(subject, predicate, names.encoded.get(value.value, text), graph)
    warn_of_encoding(str(path), names.encoded)
    if texts:
        warn(f"{path}: these values are not IRIs, and are read as text: {listing(texts, most=3)}.")


def percent_encoded(name: str) -> str:
    """The name with each character encoded that an IRI cannot have there, such as a second `#`."""
    parts = name.split("#", 1)
    return "#".join(_NOT_IN_IRI.sub(lambda found: quote(found[0]), part) for part in parts)


def warn_of_encoding(file: str, names: Collection[str]) -> None:
    if names:
        shown = listing(names, most=3)
        warn(f"{file}: these names are not IRIs, and are read percent-encoded: {shown}.")


class _Names:
    def __init__(self, path: Path, first_error: RecoverableParseError, is_xml: bool) -> None:
        self._path, self._first_error, self._is_xml = path, first_error, is_xml
        self.encoded: dict[str, ox.NamedNode] = {}

    def valid(self, term: Any) -> Any:
        if isinstance(term, ox.Literal):
            if term.language is not None:
                return _retagged(term.value, term.language)
            return ox.Literal(term.value, datatype=self.valid(term.datatype))
        if not _is_no_iri(term):
            return term
        if term.value not in self.encoded:
            self.encoded[term.value] = self._percent_encoded(term.value)
        return self.encoded[term.value]

    def _percent_encoded(self, name: str) -> ox.NamedNode:
        # Outside XML, white space in a name is more likely a bracket that was left open.
        if self._is_xml or not re.search(r"\s", name):
            with suppress(ValueError):
                return ox.NamedNode(percent_encoded(name))
        raise InputError(
            f"{self._path}: {name[:300]!r} is not an IRI. Fix it there (a space is %20). "
            f"The first fault in the file: {self._first_error}"
        )


def _is_no_iri(term: object) -> bool:
    try:
        return isinstance(term, ox.NamedNode) and not ox.NamedNode(term.value)
    except ValueError:
        return True


def _retagged(text: str, tag: str) -> ox.Literal:
    with suppress(ValueError):
        return ox.Literal(text, language=tag.replace("_", "-"))
    return ox.Literal(text)
