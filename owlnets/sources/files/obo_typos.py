"""Warn of typos that are valid OBO syntax, but that would lose an edge or make a false one."""

import difflib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from owlnets.errors import warn

_LOGICAL_TAGS = (
    "is_a",
    "relationship",
    "intersection_of",
    "equivalent_to",
    "disjoint_from",
    "is_obsolete",
)
# An identifier with a space in it, or one more than the tag takes, before any qualifier or comment.
_EXCESS = r"^(?:[^\s!{]+\s+){%d}[^\s!{]*(?:[:,]\s|\s[^\s!{\[\"]*:)"
_WORDS_BEFORE = {"id": 0, "is_a": 0, "relationship": 1}


def warn_of_typos(path: Path, headings: pl.DataFrame, clauses: pl.DataFrame) -> None:
    """One warning for each distinct typo, at its first line."""
    for lines, complaint in _typos(headings, clauses):
        if len(lines):
            more = f" (and {len(lines) - 1:,} more)" if len(lines) > 1 else ""
            warn(f"{path}, line {lines[0]}{more}: {complaint}")


def _typos(headings: pl.DataFrame, clauses: pl.DataFrame) -> Iterator[tuple[pl.Series, str]]:
    for stanza_type in sorted(headings["stanza_type"].unique()):
        if stanza_type != "term" and _likely(stanza_type, ("term",)):
            yield (
                headings["line"].filter(headings["stanza_type"] == stanza_type),
                "this stanza is ignored. Start it with [Term].",
            )
    lines, tags = clauses["line"], clauses["tag"]
    for tag in sorted(tags.unique()):
        meant = (
            "relationship: part_of"
            if tag == "part_of"
            else _likely(tag.partition(" ")[0], _LOGICAL_TAGS)
        )
        if meant and meant != tag:
            yield (
                lines.filter(tags == tag),
                f"the tag {tag!r} is ignored. Did you mean {meant!r}?",
            )
    for tag, words in _WORDS_BEFORE.items():
        chosen = clauses.select("line", "value").filter(tags == tag)
        excess = chosen["line"].filter(chosen["value"].str.contains(_EXCESS % words))
        yield (
            excess,
            f"the end of this {tag} is ignored. Give it one term, with no space inside a name.",
        )


def _likely(typed: str, known: tuple[str, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(typed, known, n=1, cutoff=0.75)), None)
