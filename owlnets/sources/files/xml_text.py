"""Check XML before Oxigraph parses it: entity expansion, nesting depth and truncation."""

import re
from pathlib import Path
from xml.parsers import expat

from owlnets.errors import InputError
from owlnets.files import ALWAYS_EXPANDS_TO

MAX_DEPTH = 2_000
MAX_ENTITY_CHARACTERS = 100_000

_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)["']""")
_REFERENCE = re.compile(r"&([^\s&;#]+);")
_PLAIN = re.compile(rb"\A(?:\xef\xbb\xbf)?(\s*)(?:<\?xml\s[^>]*>)?")
_VERBATIM = re.compile(rb"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_BLOCK = 1 << 20


class _RootReached(Exception):
    pass


def checked_xml(path: Path, data: bytes) -> bytes:
    """The document as UTF-8 with plain line ends, a plain DOCTYPE and no CDATA, line for line."""
    data = _as_utf8(path, data)
    root, entities = _prolog(path, data)
    long = ((name, value) for name, value in entities.items() if len(value) > 200)
    expanded = sum(len(value) * data.count(f"&{name};".encode()) for name, value in long)
    if expanded > ALWAYS_EXPANDS_TO + len(data):
        raise InputError(
            f"{path}: its entities expand to far more than the file holds. Save it without them."
        )
    _check_well_formed(path, data)
    if data.find(b"<![CDATA[", root) >= 0:
        data = data[:root] + _VERBATIM.sub(_escaped, data[root:])
    if b"<!" not in data[:root]:
        return data
    declarations = "".join(f'<!ENTITY {name} "{value}">' for name, value in entities.items())
    return (
        f"<!DOCTYPE root [{declarations}]>".encode()
        + b"\n" * data.count(b"\n", 0, root)
        + data[root:]
    )


def _escaped(section: re.Match[bytes]) -> bytes:
    text = section[1]
    return (
        section[0]
        if text is None
        else text.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")
    )


def _check_well_formed(path: Path, data: bytes) -> None:
    parser, depth = expat.ParserCreate(), 0

    def enter(name: str, attributes: object) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            raise InputError(
                f"{path}, line {parser.CurrentLineNumber}: elements nest more than "
                f"{MAX_DEPTH:,} deep. Save the file as N-Triples, which does not nest."
            )

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1

    parser.ordered_attributes = True  # a list is quicker to make than a dictionary
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    _parse(path, parser, data)


def _parse(path: Path, parser: expat.XMLParserType, data: bytes) -> None:
    ended = False
    try:
        for start in range(0, len(data), _BLOCK):
            parser.Parse(data[start : start + _BLOCK])
        ended = True
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        if ended:
            raise InputError(
                f"{path}, line {error.lineno}: the XML is cut off. Get a whole copy of it."
            ) from None
        raise InputError(
            f"{path}, line {error.lineno}: this is not well-formed XML "
            f"({expat.ErrorString(error.code)}). Fix that line, or export the file again."
        ) from None


def _as_utf8(path: Path, data: bytes) -> bytes:
    declared = _ENCODING.match(data)
    encoding = declared[1].decode() if declared else "utf-8"
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        encoding = "utf-16"
    if encoding.lower() != "utf-8":
        try:
            data = data.decode(encoding).encode()
        except (LookupError, UnicodeError):
            raise InputError(
                f"{path} is not the {encoding} text that it claims to be. Save it as UTF-8."
            ) from None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if encoding.lower() == "utf-8" and data.startswith(b'<?xml version="1.0"'):
        return data
    return _PLAIN.sub(rb"\1", data[:1024], count=1) + memoryview(data)[1024:]


def _prolog(path: Path, data: bytes) -> tuple[int, dict[str, str]]:
    """Where the root element starts, and each entity's text with the entities in it expanded."""
    parser = expat.ParserCreate()
    entities: dict[str, str] = {}

    def declare(name: str, is_parameter: bool, value: str | None, *external: object) -> None:
        place = f"{path}, line {parser.CurrentLineNumber}: the entity {name}"
        if value is None:
            raise InputError(
                f"{place} names another file, which owlnets does not fetch. Put its text in its "
                "place."
            )
        size = len(value) + sum(len(entities.get(inner, "")) for inner in _REFERENCE.findall(value))
        if size + sum(map(len, entities.values())) > MAX_ENTITY_CHARACTERS:
            raise InputError(
                f"{place} takes the entities past {MAX_ENTITY_CHARACTERS:,} characters. Remove it."
            )
        if not is_parameter:
            value = _REFERENCE.sub(lambda found: entities.get(found[1], found[0]), value)
            entities[name] = value.translate({ord(mark): f"&#{ord(mark)};" for mark in '"<>'})

    def stop(name: str, attributes: object) -> None:
        raise _RootReached(parser.CurrentByteIndex)

    parser.EntityDeclHandler, parser.StartElementHandler = declare, stop
    try:
        _parse(path, parser, data)
    except _RootReached as reached:
        return reached.args[0], entities
    raise AssertionError("expat refuses a document without a root")
