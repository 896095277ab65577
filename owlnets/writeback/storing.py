"""A run goes into its graph so that, if it is cut off anywhere, it can be finished or undone."""

from collections.abc import Iterator

import polars as pl

from owlnets.errors import SourceError
from owlnets.progress import task
from owlnets.sources.graphs import is_promotion
from owlnets.writeback.owl import Owl, as_lines, as_table
from owlnets.writeback.provenance import beginning, ending
from owlnets.writeback.records import Run, expect_size, own_run, read_run, remove_run
from owlnets.writeback.targets import Target
from owlnets.writeback.terms import FORMAT


def store(target: Target, filled: Owl) -> tuple[Run, bool]:
    """Write a run unless it is there, and say which.

    One that was cut off starts again: blank nodes match nothing.
    """
    name = str(filled.run)
    with target.writing():
        found, size = own_run(target, name)
        if found and found.complete:
            return found, False
        try:
            if found:
                remove_run(target, found, size, force=False)
            _write(target, name, filled)
            found, _ = read_run(target, name)
        except SourceError as error:
            raise SourceError(
                f"{error}\nIf a part of the run {name} went in, repeat the "
                f"{'promotion' if is_promotion(name) else 'write-back'} to finish it, or undo it."
            ) from None
    if found is None:
        raise SourceError(
            f"The run {name} was removed from {target.source.name} while it was written."
        )
    return found, True


def _write(target: Target, name: str, filled: Owl) -> None:
    target.insert(name, _text(as_table(beginning(name))))
    expect_size(target, name, 1)
    rest = filled.table.filter(pl.col("predicate") != FORMAT)
    with task("Writing links", rest.height) as advance:
        for batch in _batches(rest, target.batch_size):
            target.insert(name, _text(batch))
            advance(batch.height)
    expect_size(target, name, len(filled))
    target.insert(name, _text(as_table(ending(name))))


def _batches(triples: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """The description, and then whole links: as many as fit `size` triples, and at least one."""
    description = triples.filter(pl.col("link").is_null())
    # A blank node must go in whole.
    is_blank = pl.col("subject").str.starts_with("_:")
    yield from description.filter(~is_blank).iter_slices(size)
    yield from description.filter(is_blank).iter_slices(description.height)
    links = triples.drop_nulls("link")
    start = end = 0
    for length in links["link"].rle().struct.field("len"):
        if end > start and end + length - start > size:
            yield links[start:end]
            start = end
        end += length
    yield links[start:end]


def _text(triples: pl.DataFrame) -> str:
    return as_lines(triples).decode()
