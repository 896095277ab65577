"""Bound the nesting of JSON before a recursive parser meets it."""

import re
from pathlib import Path

import numpy as np

from owlnets.errors import InputError
from owlnets.files import read_text

MAX_DEPTH = 200

_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def checked_json(path: Path) -> bytes:
    data = read_text(path).encode()
    brackets = np.frombuffer(_STRING.sub(b"", data).translate(None, _NOT_BRACKETS), np.uint8)
    if np.cumsum(np.where(np.isin(brackets, list(b"[{")), 1, -1)).max(initial=0) > MAX_DEPTH:
        raise InputError(
            f"{path} nests more than {MAX_DEPTH} deep. Save it as N-Triples, which does not nest."
        )
    return data
