"""Runs go into a target, are listed, and come out again. Only a run's own graph ever changes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from owlnets.errors import InputError, SourceError, counted, listing
from owlnets.network.edge_types import Triple
from owlnets.network.vocabulary import RUN_PREFIX
from owlnets.progress import task
from owlnets.writeback.filling import as_table
from owlnets.writeback.owl import Owl, as_text
from owlnets.writeback.provenance import RUN_NAME, Run, beginning, ending, read_run
from owlnets.writeback.targets import Target, open_target
from owlnets.writeback.terms import FORMAT


def runs(target: Any, **options: Any) -> list[Run]:
    """The runs in a target, oldest first. `options` are those of `open`."""
    return _runs(open_target(target, **options))


def _runs(target: Target) -> list[Run]:
    found = (read_run(target, name)[0] for name in set(target.graphs()) if RUN_NAME.fullmatch(name))
    return sorted(filter(None, found), key=lambda run: (run.started or "", run))


def undo(target: Any, run: str, *, force: bool = False, **options: Any) -> Run:
    """Remove a run, whole or cut off, and return it. `options` are those of `open`.

    A graph that is not a run is refused. So is a run to whose graph someone has added triples, unless by `force`.
    """
    name = str(run).strip().removeprefix("<").removesuffix(">")
    if not RUN_NAME.fullmatch(name):
        # With the arguments swapped, this is the target's URL.
        shown = re.sub(r"(?<=://).*@|\?.*", "", name)
        raise InputError(
            f"{shown} is not a run of owlnets, so it is left as it is. "
            f"A run is named {RUN_PREFIX}HASH, and `owlnets runs TARGET` lists them."
        )
    opened = open_target(target, **options)
    with opened.writing():
        found, size = _own_run(opened, name)
        if found is not None:
            _remove(opened, found, size, force=force)
            return found
    held = listing(_runs(opened)) or "none"
    raise InputError(f"{opened.source.name} has no run {name}; it may be undone already. Its runs: {held}.")


def store(target: Target, filled: Owl) -> tuple[Run, bool]:
    """Write a run unless it is there, and say which. One that was cut off starts again: blank nodes match nothing."""
    name = str(filled.run)
    with target.writing():
        found, size = _own_run(target, name)
        if found and found.complete:
            return found, False
        try:
            if found:
                _remove(target, found, size, force=False)
            _write(target, name, filled)
            found, _ = read_run(target, name)
        except SourceError as error:
            raise SourceError(
                f"{error}\nIf a part of the run {name} went in, repeat the write-back to finish it, or undo it."
            ) from None
    if found is None:
        raise SourceError(f"The run {name} was removed from {target.source.name} while it was written.")
    return found, True


def _own_run(target: Target, name: str) -> tuple[Run | None, int]:
    found, size = read_run(target, name)
    if found is None and size:
        raise InputError(
            f"The graph {name} in {target.source.name} is not a run of owlnets: it has no record of one. "
            "It is left as it is."
        )
    return found, size


def _remove(target: Target, run: Run, size: int, *, force: bool) -> None:
    if run.complete and (extra := size - (run.triple_count or 0)) and not force:
        raise InputError(
            f"The graph {run} holds {counted(extra, 'triple')} more than the run wrote, so it is left as it is. "
            "Move what you want to keep to another graph, or remove all of it with --force (force=True in Python)."
        )
    target.remove(run)
    _expect(target, run, 0)


def _write(target: Target, name: str, filled: Owl) -> None:
    target.insert(name, _text(beginning(name)))
    _expect(target, name, 1)
    rest = filled.table.filter(pl.col("predicate") != FORMAT)
    with task("Writing links", rest.height) as advance:
        for batch in _batches(rest, target.batch_size):
            target.insert(name, as_text(batch))
            advance(batch.height)
    _expect(target, name, len(filled))
    target.insert(name, _text(ending(name)))


def _batches(triples: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """The description, and then whole links: as many as fit `size` triples, and at least one."""
    description = triples.filter(pl.col("link").is_null())
    yield from description.iter_slices(size)
    links = triples.drop_nulls("link")
    start = end = 0
    for length in links["link"].rle().struct.field("len"):
        if end > start and end + length - start > size:
            yield links[start:end]
            start = end
        end += length
    yield links[start:end]


def _expect(target: Target, name: str, count: int) -> None:
    """A server can answer that all went well when it did not, or when it wrote to another dataset."""
    size = target.size(name)
    if size != count:
        raise SourceError(
            f"{target.source.name} reported success, but the graph {name} holds {counted(size, 'triple')} and not "
            f"{count:,}. Check that updates and queries go to the same data, and that nothing else writes this run."
        )


def _text(triples: Iterable[Triple]) -> str:
    return as_text(as_table(triples))
