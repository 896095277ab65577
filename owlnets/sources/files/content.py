"""What one pass over a file's bytes shows, without parsing it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from owlnets.files import reading
from owlnets.network.vocabulary import OWLNETS

_BLOCK_BYTES = 1 << 20
# Every syntax spells out the namespace somewhere, if only as a prefix.
_SIGN_OF_RUNS = OWLNETS.removesuffix("#").encode()


@dataclass(frozen=True)
class Content:
    """`digest` is the same for a file that was renamed or gzipped."""

    digest: str
    may_hold_runs: bool


def content_of(path: Path) -> Content:
    digest, has_sign, tail = hashlib.sha256(), False, b""
    with reading(path) as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
            has_sign = has_sign or _SIGN_OF_RUNS in tail + block
            tail = block[-len(_SIGN_OF_RUNS) :]
    return Content(digest.hexdigest(), has_sign)
