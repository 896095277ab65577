"""Tell a file's syntax from its extension and, where that is ambiguous, from how it starts."""

import re
from pathlib import Path

from owlnets.errors import InputError
from owlnets.files import extension, reading

HEAD_BYTES = 1 << 16

FUNCTIONAL, MANCHESTER = "OWL functional syntax", "Manchester syntax"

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
    ".ofn": FUNCTIONAL,
    ".omn": MANCHESTER,
}
# These say little: Protégé saves every syntax as .owl.
_AMBIGUOUS = (".owl", ".rdf", ".rdfs", ".xml", ".owx", ".json", "")
EXTENSIONS = (*_BY_EXTENSION, *_AMBIGUOUS[:-1])

_START = r"(?:\s|#[^\n]*+)*+"
_XML_PROLOG = r"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
_SIGNS = (
    (_START + r"(?:Prefix|Ontology)\s*\(", FUNCTIONAL),
    (_START + r"(?:Prefix|Ontology|Class|ObjectProperty|Individual):\s", MANCHESTER),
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
    """The name of a syntax that can be read. Any other is refused."""
    if path.is_fifo():
        raise InputError(
            f"{path} is a pipe, and an ontology is read more than once. Save it to a file, "
            "gzipped or not."
        )
    ending, head = extension(path), head_of(path)
    if ending not in (*_BY_EXTENSION, *_AMBIGUOUS):
        raise InputError(
            f"{path}: {ending} is not an RDF or OBO extension. Use one of {' '.join(EXTENSIONS)}, "
            "gzipped or not."
        )
    if head.startswith(b"\x1f\x8b"):
        raise InputError(f"{path} is gzipped. Add .gz to its name.")
    text = head.decode(
        "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors="replace"
    )
    seen = next((syntax for sign, syntax in _SIGNS if re.match(sign, text)), "Turtle")
    if seen == "HTML":
        raise InputError(f"{path} is a web page, not an ontology. Download the raw file.")
    # No other syntax starts as these do, whatever the file is called.
    is_certain = text.startswith("<?xml") or (seen in (FUNCTIONAL, MANCHESTER) and ending != ".obo")
    return seen if is_certain else _BY_EXTENSION.get(ending, seen)
