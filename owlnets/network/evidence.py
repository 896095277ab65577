"""Why a link is proposed, as data. It becomes text only to be shown."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

# The column of `Links` that holds each link's reasons as JSON. `evidence` has them in words.
EVIDENCE_DATA = "evidence_data"

Direction = Literal["forward", "backward", "both"]


@dataclass(frozen=True)
class Step:
    """One edge of a path: its relation in words, which way it points, and the node it reaches."""

    relation: str
    direction: Direction
    node: str

    def __str__(self) -> str:
        phrase = f"[{self.relation}]-" if self.relation else ""
        tail = "<" if self.direction == "backward" else ""
        head = ">" if self.direction == "forward" else ""
        return f"{tail}-{phrase}{head} {self.node}"


@dataclass(frozen=True)
class Reason:
    """One thing that speaks for a link.

    Attributes:
        kind: "path", "rule" (a path whose steps usually go with the relation), "words" (a pattern
            in names or definitions), "trait" (what like nodes do) or "note".
        text: The words that match, or the trait.
        start, steps: The path, if there is one.
        hits, cases: The record of the rule or the pattern in the network, if it has one.

    >>> str(Reason("rule", start="a", steps=(Step("part of", "forward", "b"),), hits=41, cases=43))
    'a -[part of]-> b (holds in 41 of 43 cases)'
    """

    kind: Literal["path", "rule", "words", "trait", "note"]
    text: str = ""
    start: str = ""
    steps: tuple[Step, ...] = ()
    hits: int | None = None
    cases: int | None = None

    @property
    def record(self) -> str:
        return f"holds in {self.hits:,} of {self.cases:,} cases" if self.cases else ""

    def __str__(self) -> str:
        said = " ".join(filter(None, [self.text, self.start, *map(str, self.steps)]))
        return f"{said} ({self.record})" if self.record else said


def as_text(reasons: Sequence[Reason]) -> str | None:
    return "; ".join(map(str, reasons)) or None


def as_json(reasons: Sequence[Reason]) -> str | None:
    stored = [{name: value for name, value in asdict(each).items() if value} for each in reasons]
    return json.dumps(stored, ensure_ascii=False) if stored else None


def reasons_of(link: Mapping[str, Any]) -> list[Reason]:
    """A link's reasons. One that has only the words, or whose data was edited, gives a note."""
    try:
        stored = json.loads(link.get(EVIDENCE_DATA) or "")
        return [
            Reason(**each | {"steps": tuple(Step(**step) for step in each.get("steps", ()))})
            for each in stored
        ]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return [Reason("note", str(link["evidence"]))] if link.get("evidence") else []
