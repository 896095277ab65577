"""Read past the slips that ontology editors let through: a malformed link in a value, or an odd language tag."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

from owlnets.errors import InputError, listing, warn
from owlnets.network.vocabulary import XSD


class Slip(InputError):
    """A strict read stopped at an IRI or a language tag."""


def mended(quads: Iterable[ox.Quad], path: Path, first: Slip) -> Iterator[ox.Quad]:
    """Leniently parsed quads, made valid. A value that is no IRI becomes text, and any other such name is refused."""
    texts: dict[str, None] = {}
    for subject, predicate, value, graph in quads:
        names = (
            subject,
            predicate,
            graph,
            value.datatype if isinstance(value, ox.Literal) else predicate,
        )
        if refused := next((term.value for term in names if _is_no_iri(term)), None):
            other = InputError(
                f"{path}: {refused[:300]!r} is not an IRI. Mend it there (a space is %20)."
            )
            raise other if texts or "language tag" in str(first) else first
        if isinstance(value, ox.Literal) and value.language is not None:
            value = _retagged(value.value, value.language)
        elif isinstance(value, ox.Triple):
            raise first
        elif _is_no_iri(value):
            # A link that lacks its closing bracket has swallowed the statements after it.
            if "<" in value.value or "\n" in value.value.strip():
                raise first
            texts[value.value] = None
            value = ox.Literal(value.value, datatype=ox.NamedNode(XSD + "anyURI"))
        yield ox.Quad(subject, predicate, value, graph)
    if texts:
        warn(f"{path}: these values are not IRIs, and are read as text: {listing(texts, most=3)}.")


def _is_no_iri(term: object) -> bool:
    try:
        return isinstance(term, ox.NamedNode) and not ox.NamedNode(term.value)
    except ValueError:
        return True


def _retagged(text: str, tag: str) -> ox.Literal:
    with suppress(ValueError):
        return ox.Literal(text, language=tag.replace("_", "-"))
    return ox.Literal(text)
