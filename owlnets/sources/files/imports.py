"""Find the local file behind an `owl:imports`. Nothing is fetched."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

from owlnets.errors import InputError
from owlnets.files import extension, reading
from owlnets.sources.files.syntax import EXTENSIONS, head_of
from owlnets.sources.files.xml_text import checked_xml

CATALOG = "catalog-v001.xml"
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_MAX_NEIGHBOURS = 500


def local_copy(iri: str, importers: list[Path]) -> Path | None:
    """The local file for an import: one that a catalog names, or else a neighbouring one.

    A neighbour qualifies if it declares the IRI or has its file name. `importers` runs from the
    file that states the import back to the one that the user named.
    """
    folders = list(dict.fromkeys(path.parent for path in importers))
    for folder in folders:
        if found := next(
            (path for path in _catalogued(iri, folder / CATALOG) if path.is_file()), None
        ):
            return found
    neighbours = [
        path
        for folder in folders
        for place in (folder, folder / "imports")
        for path in sorted(place.glob("*"))
        if extension(path) in EXTENSIONS
        and path not in importers
        and path.name != CATALOG
        and path.is_file()
    ]
    name = unquote(iri.rstrip("/#").rpartition("/")[2])
    alike = sorted(
        (path for path in neighbours if _stem(path.name) == _stem(name)),
        key=lambda path: path.name != name,
    )
    declaring = (path for path in (alike + neighbours)[:_MAX_NEIGHBOURS] if _declares(path, iri))
    return next(declaring, alike[0] if alike else None)


def _stem(name: str) -> str:
    return (
        name.lower()
        .removesuffix(".gz")
        .removesuffix(extension(name) if extension(name) in EXTENSIONS else "")
    )


def _declares(path: Path, iri: str) -> bool:
    """Whether the head of the file gives this as the ontology's IRI or version IRI."""
    try:
        head = head_of(path).decode(errors="replace")
    except InputError:
        return False
    name = re.escape(iri.rstrip("/#")) + "[/#]?"
    attribute = r"(?:Ontology\s+rdf:about|ontologyIRI|versionIRI(?:\s+rdf:resource)?)"
    in_xml = rf"""{attribute}\s*=\s*["']{name}["']"""
    in_turtle = rf"<{name}>\s+(?:a|\S+type>?)\s+\S+Ontology\b|versionIRI>?\s+<{name}>"
    in_owl_text = rf"Ontology\s*[(:]\s*(?:<[^>]*>\s*)?<{name}>"
    return re.search(f"{in_xml}|{in_turtle}|{in_owl_text}", head) is not None


def _catalogued(iri: str, catalog: Path) -> Iterator[Path]:
    """The local files that an OASIS catalog gives for the IRI."""
    if not catalog.is_file():
        return
    from urllib.request import url2pathname

    with reading(catalog) as file:
        data = checked_xml(catalog, file.read())
    try:
        waiting = [(ElementTree.fromstring(data), catalog.resolve().as_uri())]
    except ElementTree.ParseError as error:
        raise InputError(
            f"{catalog} is not well-formed XML: {error}. Fix it or remove it."
        ) from None
    for element, base in waiting:
        base, start = urljoin(base, element.get(_XML_BASE, "")), element.get("uriStartString")
        waiting += [(child, base) for child in element]
        if element.get("name", "").rstrip("/#") == iri.rstrip("/#"):
            address = element.get("uri", "")
        elif start and iri.startswith(start):
            address = element.get("rewritePrefix", "") + iri.removeprefix(start)
        else:
            continue
        parts = urlsplit(urljoin(base, address))
        # A file on another host would be fetched by the system.
        if (
            parts.scheme == "file"
            and parts.netloc in ("", "localhost")
            and not parts.path.startswith("//")
        ):
            yield Path(url2pathname(parts.path))
