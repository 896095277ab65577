"""Make XML safe for a parser that expands any entity, nests without end and does not notice a cut-off file."""

import re
from pathlib import Path
from xml.parsers import expat

import numpy as np

from owlnets.errors import InputError
from owlnets.files import ALWAYS_EXPANDS_TO

MAX_DEPTH = 2_000
MAX_ENTITY_CHARACTERS = 100_000

_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)["']""")
_REFERENCE = re.compile(r"&([^\s&;#]+);")
_PLAIN = re.compile(rb"\A(?:\xef\xbb\xbf)?(\s*)(?:<\?xml\s[^>]*>)?")
_VERBATIM = re.compile(rb"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_ENDS = {b"<!-": b"-->", b"<![": b"]]>"}
_BLOCK = 1 << 17


class _RootReached(Exception):
    pass


def checked_xml(path: Path, data: bytes) -> bytes:
    """The document as UTF-8 with plain line ends, a plain DOCTYPE and no CDATA, line for line."""
    data = _as_utf8(path, data)
    root, entities = _prolog(path, data)
    long = ((name, value) for name, value in entities.items() if len(value) > 200)
    if sum(
        len(value) * data.count(f"&{name};".encode()) for name, value in long
    ) > ALWAYS_EXPANDS_TO + len(data):
        raise InputError(
            f"{path}: its entities expand to far more than the file holds. Save it without them."
        )
    if not _is_balanced(data, root):
        check_well_formed(path, data)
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


def check_well_formed(path: Path, data: bytes) -> None:
    """The slow and exact check, which knows line numbers."""
    parser, depth = expat.ParserCreate(), 0

    def move(step: int) -> None:
        nonlocal depth
        depth += step
        if depth > MAX_DEPTH:
            raise InputError(
                f"{path}, line {parser.CurrentLineNumber}: elements nest more than {MAX_DEPTH:,} deep. "
                "Save the file as N-Triples, which does not nest."
            )

    parser.StartElementHandler = lambda name, attributes: move(1)
    parser.EndElementHandler = lambda name: move(-1)
    _parse(path, parser, data)


def _parse(path: Path, parser: expat.XMLParserType, data: bytes) -> None:
    ended = False
    try:
        for start in range(0, len(data), 1 << 16):
            parser.Parse(data[start : start + (1 << 16)])
        ended = True
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        if ended:
            raise InputError(
                f"{path}, line {error.lineno}: the XML is cut off. Get a whole copy of it."
            ) from None
        raise InputError(
            f"{path}, line {error.lineno}: this is not well-formed XML ({expat.ErrorString(error.code)}). "
            "Mend that line, or export the file again."
        ) from None


def _as_utf8(path: Path, data: bytes) -> bytes:
    declared = _ENCODING.match(data)
    encoding = (
        "utf-16"
        if data.startswith((b"\xff\xfe", b"\xfe\xff"))
        else declared[1].decode()
        if declared
        else "utf-8"
    )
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
                f"{place} names another file, which owlnets does not fetch. Put its text in its place."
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


def _is_balanced(data: bytes, root: int) -> bool:
    """A quick count of tags: true if all close, within the depth limit. False only calls for the exact check."""
    if data[max(data.rfind(b">"), 0) :].strip() != b">":
        return False
    start, depth = root, 0
    while start < len(data):
        # Blocks fit the processor's cache, and end before a tag.
        end = data.find(b"<", start + _BLOCK)
        steps, start = _steps(data, start, end if end >= 0 else len(data))
        depths = depth + np.cumsum(steps)
        if start < 0 or depths.min() < 0 or depths.max() > MAX_DEPTH:
            return False
        depth = depths[-1]
    return bool(depth == 0)


def _steps(data: bytes, start: int, end: int) -> tuple[np.ndarray, int]:
    """How each tag in the block changes the depth, and where to go on; -1 if something is not closed."""
    text = np.frombuffer(data, np.uint8, end - start, start)
    # Of all bytes, only < and > become > when their second bit is set.
    marks = np.flatnonzero(text | 2 == ord(">"))
    tags = np.flatnonzero(text[marks] == ord("<"))
    if not len(tags):
        return np.zeros(1, np.int8), end
    opens, closes = marks[tags], marks.take(tags + 1, mode="clip")
    follower = text.take(opens + 1, mode="clip")
    steps = np.where(follower == ord("/"), np.int8(-1), text[closes - 1] != ord("/"))
    skipped_to, others = 0, np.flatnonzero((follower == ord("!")) | (follower == ord("?")))
    for tag, place in zip(others.tolist(), (opens[others] + start).tolist(), strict=True):
        if place >= skipped_to:
            opening = data[place : place + 3]
            skipped_to = data.find(_ENDS.get(opening, b"?>"), place)
            if skipped_to < 0 or (opening.startswith(b"<!") and opening not in _ENDS):
                return steps, -1
            steps[tag : tag + data.count(b"<", place, skipped_to)] = 0
    return steps, max(end, skipped_to)
