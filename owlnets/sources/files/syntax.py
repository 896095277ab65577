"""Tell a file's syntax from its extension and, where that is ambiguous, from how it starts."""

import re
from pathlib import Path

from owlnets.errors import InputError
from owlnets.files import extension, reading

HEAD_BYTES = 1 << 16

_BY_EXTENSION = {
    ".ttl": "Turtle",
    ".turtle": "Turtle",
    ".n3": "Turtle",
    ".nt": "N-Triples",
    ".ntriples": "N-Triples",
    ".nq": "N-Quads",
    ".nquads": "N-Quads",
    ".trig": "TriG",
    ".jsonld": "JSON-LD",
    ".obo": "OBO",
}
# These say little: Protégé saves every syntax as .owl.
_AMBIGUOUS = (".owl", ".rdf", ".rdfs", ".xml", ".owx", ".json", "")
EXTENSIONS = (*_BY_EXTENSION, *_AMBIGUOUS[:-1])

_FUNCTIONAL, _MANCHESTER = "OWL functional syntax", "Manchester syntax"
_UNSUPPORTED = {".ofn": _FUNCTIONAL, ".omn": _MANCHESTER}
_START = r"(?:\s|#[^\n]*+)*+"
_XML_PROLOG = r"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
_SIGNS = (
    (_START + r"(?:Prefix|Ontology)\s*\(", _FUNCTIONAL),
    (_START + r"(?:Prefix|Ontology|Class):\s", _MANCHESTER),
    (r"(?i)\s*<!DOCTYPE\s+html|" + _XML_PROLOG[4:] + r"<html[\s>]", "HTML"),
    (
        _XML_PROLOG + r"<(?:\w+:)?Ontology\s[^>]*?xmlns[^>]*>(?!.*\Wrdf:(?:about|resource)\W)",
        "OWL/XML",
    ),
    (r"\s*<(?:[?!]|[\w.:-]+\s)", "RDF/XML"),
    (r"(?:\s|![^\n]*+)*+(?:\[(?:Term|Typedef|Instance)\]|[a-z][a-z_-]+:\s+[^\s<])", "OBO"),
    (r'(?s)\s*\{.*"graphs"\s*:\s*\[', "OBO Graphs JSON"),
    (r'\s*(?:\[\s*)?\{\s*"', "JSON-LD"),
)


def head_of(path: Path) -> bytes:
    with reading(path) as file:
        return file.read(HEAD_BYTES)


def syntax_of(path: Path) -> str:
    """The name of a syntax that can be read. Any other is refused, with the way to convert it."""
    if path.is_fifo():
        raise InputError(
            f"{path} is a pipe, and an ontology is read more than once. Save it to a file, gzipped or not."
        )
    ending, head = extension(path), head_of(path)
    if ending in _UNSUPPORTED:
        raise _unsupported(path, _UNSUPPORTED[ending])
    if ending not in (*_BY_EXTENSION, *_AMBIGUOUS):
        raise InputError(
            f"{path}: {ending} is not an RDF or OBO extension. Use one of {' '.join(EXTENSIONS)}, gzipped or not."
        )
    if head.startswith(b"\x1f\x8b"):
        raise InputError(f"{path} is gzipped. Add .gz to its name.")
    text = head.decode(
        "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors="replace"
    )
    seen = next((syntax for sign, syntax in _SIGNS if re.match(sign, text)), "Turtle")
    if seen == "HTML":
        raise InputError(f"{path} is a web page, not an ontology. Download the raw file.")
    if seen in _UNSUPPORTED.values():
        raise _unsupported(path, seen)
    # No other syntax starts as XML does, whatever the file is called.
    return seen if text.startswith("<?xml") else _BY_EXTENSION.get(ending, seen)


def _unsupported(path: Path, syntax: str) -> InputError:
    return InputError(
        f"{path} is in {syntax}, which owlnets does not read. Save it as RDF/XML or Turtle in Protégé, "
        f"or run: robot convert --input {path.name} --output converted.owl"
    )
