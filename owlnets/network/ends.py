"""Which two columns of a user's table hold the ends of its pairs."""

import re

from owlnets.errors import InputError, listing

_USUAL = (
    ("source", "target"),
    ("source_id", "target_id"),
    ("subject", "object"),
    ("subject_id", "object_id"),
    ("from", "to"),
    ("src", "dst"),
    ("head", "tail"),
)
_NOT_AN_END = re.compile(
    r"(.*_)?(relation|predicate)|.*_label|edge_type|weight|score|method|unnamed:_[\d.]+|\.{3}\d+"
)
_MAY_NUMBER_ROWS = re.compile(r"id|suid|index|row|no|x|(.*_)?(edge|pair|interaction)_id")
_WAY_OF_NAMING = re.compile(r"[_.]?(id|name|symbol|iri|curie)$")
_SIDE = re.compile(r"[12]|^(source|target|from|to)(?=.)|(?<![a-z])[abxy](?![a-z])")


def end_columns(headings: list[str], name: str) -> tuple[str, str]:
    """By their usual headings; or else the first column and its twin, or the next that is about something else."""
    free = [heading for heading in headings if not _NOT_AN_END.fullmatch(heading)]
    _refuse_provenance(free, name)
    for pair in _USUAL:
        if set(pair) <= set(headings):
            return pair
    if len(free) < 2:
        raise InputError(
            f"{name} needs the columns 'source' and 'target', and it has: {listing(headings, 12)}."
        )
    # pandas and R write row numbers under no heading.
    if len(free) > 2 and free[0] == "column_1" and not free[1].startswith("column_"):
        free = free[1:]
    if twins := _twins(free):
        return twins
    first = free[0]
    # In `drug_id`, `drug_name`, `gene_id`, the second only names the first again.
    others = [
        heading
        for heading in free
        if _WAY_OF_NAMING.sub("", heading) != _WAY_OF_NAMING.sub("", first)
    ]
    if len(others) < 2 or not _MAY_NUMBER_ROWS.fullmatch(first):
        return first, (others or free[1:])[0]
    if twins := _twins(others):
        return twins
    raise InputError(
        f"{name}: {first!r} may hold nodes or may number the rows. Head the two columns of nodes 'source' and 'target'."
    )


def is_a_guess(ends: tuple[str, str], headings: list[str]) -> bool:
    """Whether only their place speaks for these ends, and a further column could hold nodes as well."""
    things = {_WAY_OF_NAMING.sub("", heading) for heading in headings if _may_hold_nodes(heading)}
    return ends not in _USUAL and not _twins(list(ends)) and len(things) > 2


def _may_hold_nodes(heading: str) -> bool:
    return not (
        _NOT_AN_END.fullmatch(heading)
        or _MAY_NUMBER_ROWS.fullmatch(heading)
        or heading.startswith("column_")
    )


def _refuse_provenance(headings: list[str], name: str) -> None:
    """In `drug`, `target`, `source`, the last is likely to be the database that a row came from."""
    if "source" in headings and "target" in (before := headings[: headings.index("source")]):
        for other in filter(_may_hold_nodes, before[: before.index("target")]):
            raise InputError(
                f"{name}: 'target' may be paired with {other!r} or with 'source'. "
                "Rename the column 'source' if it holds no nodes, or else move it before 'target'."
            )


def _twins(headings: list[str]) -> tuple[str, str] | None:
    """The first heading and one that differs only in its side, as `gene1` and `gene2` or `x_id` and `y_id` do."""
    first, *others = headings
    return next(
        ((first, other) for other in others if _SIDE.sub("", other) == _SIDE.sub("", first)), None
    )
