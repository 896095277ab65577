"""Tells what kind of source the user named."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from types import GeneratorType
from typing import Any

import pyoxigraph as ox

from owlnets.errors import InputError, choose
from owlnets.files import path_of, reading
from owlnets.sources.disk import DiskSource
from owlnets.sources.local import FileSource, LocalSource, MergedSource, StoreSource
from owlnets.sources.objects import OwlreadySource, RdflibSource
from owlnets.sources.options import Options
from owlnets.sources.source import Source, SourceLike

_URL = re.compile(r"\s*https?://", re.IGNORECASE)
_ANY_URL = re.compile(r"\s*(\w\w+:/|[^/\\:]+:[^/\\]*@|[\w.-]+:\d+/)")


def open(*sources: SourceLike, **options: Any) -> Source:
    """Open the triples to work on.

    Parameters
    ----------
    sources
        RDF or OBO files, a store folder, an endpoint's URL, or an rdflib, owlready2, pyoxigraph or
        SPARQLWrapper object. Several local sources merge.
    options
        `graphs`, `imports` and `allow_service`; for an endpoint also `update_url`, `engine`,
        `contact`, `auth`, `user`, `password`, `token`, `headers`, `http_method`, `timeout`,
        `retries` and `page_size`. The guides to sources and to endpoints explain them. None stands
        for the default.

    Returns
    -------
    A source that several jobs can share, so that the data is read once.

    Examples
    --------
    >>> import owlnets
    >>> source = owlnets.open("fixtures/heart.ttl")
    >>> source.select("SELECT ?property { ?property a owl:ObjectProperty }").height
    2
    """
    names = [field.name for field in fields(Options)]
    chosen = Options(
        **{
            choose("option", name, names): value
            for name, value in options.items()
            if value is not None
        }
    )
    given = list(_flattened(sources))
    if not given:
        raise InputError("Name a source: an RDF or OBO file, a store folder or an endpoint's URL.")
    if len(given) == 1:
        return _one(given[0], chosen)
    files = [source for source in given if _is_file(source)]
    if len(files) == len(given):
        return _files(files, chosen)
    whole = replace(chosen, graphs=())
    parts = [_one(source, whole) for source in given if not _is_file(source)]
    local = [part for part in parts if isinstance(part, LocalSource)]
    if len(local) < len(parts):
        raise InputError("An endpoint cannot be merged with other sources. Give its URL alone.")
    return MergedSource([*local, _files(files, whole)] if files else local, chosen)


def _flattened(sources: Iterable[Any]) -> Iterator[Any]:
    for source in sources:
        if isinstance(source, list | tuple | set | GeneratorType | map | filter):
            yield from _flattened(source)
        else:
            yield source


def _is_url(source: object) -> bool:
    return isinstance(source, str) and _URL.match(source) is not None


def looks_like_url(name: object) -> bool:
    """Also a mistyped one. It may hold a password, so no message may repeat it."""
    return isinstance(name, str) and _ANY_URL.match(name) is not None


def _is_file(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or _is_url(source):
        return False
    return not os.path.isdir(path_of(source))  # noqa: PTH112 (Path.is_dir raises on a name that is too long)


def _is_a(source: object, package: str, *classes: str) -> bool:
    """`isinstance` without importing the package."""
    return any(
        base.__module__.startswith(package) and base.__name__ in classes
        for base in type(source).__mro__
    )


def _files(paths: list[Any], options: Options) -> FileSource:
    for path in paths:
        if not os.path.exists(path_of(path)):  # noqa: PTH110
            if looks_like_url(str(path)):
                raise InputError(
                    "Give an endpoint's URL as text that starts with http:// or https://."
                )
            with reading(path):  # raises, with the system's reason
                pass
    return FileSource(paths, options)


def _one(source: Any, options: Options) -> Source:
    if isinstance(source, Source):
        return _reopened(source, options)
    if _is_url(source) or _is_a(source, "SPARQLWrapper", "SPARQLWrapper"):
        from owlnets.sources.remote import Endpoint

        return Endpoint(source, options)
    if _is_file(source):
        return _files([source], options)
    if isinstance(source, str | os.PathLike):
        return DiskSource(path_of(source), options)
    if isinstance(source, ox.Store):
        return StoreSource(source, options)
    if _is_a(source, "rdflib", "Graph"):
        return RdflibSource(source, options)
    if _is_a(source, "owlready2", "Ontology", "World"):
        return OwlreadySource(source, options)
    raise InputError(
        f"A {type(source).__name__} is not a source. Give a file, a store folder, an endpoint's "
        "URL, an rdflib Graph, an owlready2 ontology or World, a pyoxigraph Store or a "
        "SPARQLWrapper."
    )


def _reopened(source: Source, options: Options) -> Source:
    """The same source, up to date; or, with options, another on the same data."""
    if changes := options.changes():
        return open(source.origin, **(vars(source.options) | changes))
    source.refresh()
    return source
