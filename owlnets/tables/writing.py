"""Write tables that a spreadsheet shows as text."""

import io
from collections.abc import Iterable
from itertools import chain
from typing import IO

import polars as pl

from owlnets import files
from owlnets.errors import InputError, listing
from owlnets.files import FilePath
from owlnets.tables.table import NUMBER, flattened
from owlnets.tables.xlsx import write_sheet

EXTENSIONS = {".tsv": "\t", ".csv": ",", ".txt": "\t", ".parquet": "", ".xlsx": ""}
REMARK = r"#([\s#,;]|$|[\w-]+:(\s|$))|!|%([\s%,;]|$)"
_FORMULA = r"[=+@\t\r-]"


def needs_apostrophe(place: int) -> str:
    """Text that a spreadsheet would run as a formula or, in the first column, a comment."""
    return f"'*({_FORMULA})" if place else f"'*({_FORMULA}|{REMARK})"


def write_table(table: pl.DataFrame, path: FilePath) -> None:
    """Write .tsv, .csv (either may be gzipped), .parquet or .xlsx."""
    write_blocks([table], path)


def write_blocks(blocks: Iterable[pl.DataFrame], path: FilePath) -> None:
    """Write a table that arrives in blocks with the same columns, holding few at a time."""
    separator = separator_of(path)
    with files.writing(path) as file:
        if separator:
            for number, block in enumerate(blocks):
                write_delimited(block, file, separator, header=number == 0)
        elif files.extension(path) == ".xlsx":
            write_sheet(blocks, file, path)
        else:
            _write_parquet(iter(blocks), file)


def separator_of(path: FilePath) -> str:
    """What splits an output table's cells: nothing unless it is text. Refuses other endings."""
    if files.extension(path) not in EXTENSIONS:
        raise InputError(
            f"Cannot tell a table format from the name {path}. End it in {listing(EXTENSIONS)}."
        )
    return EXTENSIONS[files.extension(path)]


def write_delimited(
    table: pl.DataFrame, file: IO[bytes], separator: str = "\t", *, header: bool = True
) -> None:
    """A would-be formula gets a leading apostrophe, which `read_table` takes off."""
    safe = pl.DataFrame([escaped(column, place) for place, column in enumerate(flattened(table))])
    # polars writes straight to a file's descriptor where there is one, which would bypass gzip.
    for start in range(0, max(safe.height, 1), 200_000):
        buffer = io.BytesIO()
        safe.slice(start, 200_000).write_csv(
            buffer, separator=separator, include_header=header and start == 0
        )
        file.write(buffer.getbuffer())


def escaped(column: pl.Series, place: int) -> pl.Series:
    if (
        column.dtype != pl.String
        or not (risky := column.str.contains(f"^{needs_apostrophe(place)}")).any()
    ):
        return column
    return pl.select(
        pl.when(risky & ~column.str.contains(NUMBER))
        .then("'" + column)
        .otherwise(column)
        .alias(column.name)
    ).to_series()


def _write_parquet(blocks: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    from polars.io.plugins import register_io_source

    first = next(iter(blocks))
    failures: list[BaseException] = []

    def stream(*_: object) -> Iterable[pl.DataFrame]:
        try:
            yield from chain([first], blocks)
        except BaseException as error:  # polars would wrap it in an error of its own
            failures.append(error)

    register_io_source(stream, schema=first.schema).sink_parquet(file)  # type: ignore[arg-type]
    if failures:
        raise failures[0]
