"""The bundled queries and knowledge bases, as their opening comments describe them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from owlnets import examples, files


@dataclass(frozen=True)
class Example:
    text: str
    about: str
    source: Path | None


@cache
def bundled() -> dict[str, Example]:
    """By name, the demo's first."""
    paths = sorted(
        examples.QUERIES.glob("*.rq"), key=lambda path: (path != examples.DEMO_QUERY, path)
    )
    return {path.stem: _example(files.read_text(path)) for path in paths}


def _example(text: str) -> Example:
    source = re.search(r"^# Runs on fixtures/(\S+)\.$", text, re.MULTILINE)
    return Example(
        text,
        text.partition("\n")[0].lstrip("# "),
        examples.FIXTURES / source[1] if source else None,
    )
