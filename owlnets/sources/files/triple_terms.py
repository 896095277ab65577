"""Bound the nesting of RDF 1.2 triple terms, which Oxigraph follows by recursion until the process
dies."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from owlnets.errors import InputError

MAX_DEPTH = 100
_BLOCK = 1 << 20


class _Watched(io.RawIOBase):
    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._blocks, self._left = blocks_within_limit(path, file), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def watched(path: Path, file: IO[bytes]) -> IO[bytes]:
    """The same bytes, with an error in place of any that nest too deep."""
    return io.BufferedReader(_Watched(path, file), _BLOCK)


def blocks_within_limit(path: Path, file: IO[bytes]) -> Iterator[bytes]:
    depth = 0
    while block := file.read(_BLOCK):
        # A single byte is by far the quickest thing to search for.
        if depth or (b"(" in block and b"<<(" in block):
            # No triple term holds the end of a statement, so a stray mark in a literal is soon
            # forgotten.
            for mark in re.findall(rb"<<\(|\)>>|\s\.\s", block):
                depth = depth + 1 if mark == b"<<(" else max(depth - 1, 0) if mark == b")>>" else 0
                if depth > MAX_DEPTH:
                    raise InputError(
                        f"{path}: triple terms nest more than {MAX_DEPTH} deep. Remove them."
                    )
        yield block
