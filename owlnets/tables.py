"""Read tables as people save them, and write tables that a spreadsheet shows as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

import polars as pl

from owlnets import files
from owlnets.errors import InputError, listing, warn
from owlnets.files import FilePath

EXTENSIONS = {".tsv": "\t", ".csv": ",", ".txt": "\t", ".parquet": ""}
_SAMPLE_ROWS = 60
_FORMULA = r"'*[=+@\t\r-]"
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_HEADING = re.compile(
    r"(source|target|from|to|src|dst|subject|object|predicate|relation|head|tail|node|vertex|gene|protein|drug|disease"
    r"|compound|interactor|term|item|symbol|name|label|iri|curie|id|weight|score|first|second|left|right|column)"
    r"s?_?(id|name|symbol)?_?[ab12]?"
)


@dataclass(frozen=True)
class Table:
    """A user's table. Every cell is text as typed, or null; headings are in lower case with `_` for spaces."""

    name: str
    cells: pl.DataFrame
    lines: pl.Series
    has_header: bool

    def column(self, *headings: str) -> str | None:
        """The first of these headings that the table has."""
        return next((heading for heading in headings if heading in self.cells.columns), None)

    def filled(self, column: str) -> pl.Series:
        """A column in which no cell may be empty."""
        self.refuse(self.cells[column].is_null(), column, "is empty. Fill it in or delete the row")
        return self.cells[column]

    def numbers(self, column: str) -> pl.Series:
        """A column as finite numbers, with a decimal point or a decimal comma. Empty cells stay null."""
        text = self.cells[column].str.replace("−", "-", literal=True)
        commas = text.filter(text.str.contains(",", literal=True))
        thousands = r"^[+-]?[1-9]\d{0,2},\d{3}$"
        if len(commas) and commas.str.contains(thousands).all():
            self.refuse(text.str.contains(thousands), column, "may be thousands or a decimal. Use a decimal point")
        values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        self.refuse(text.is_not_null() & ~values.is_finite().fill_null(False), column, "is not a finite number")
        return values

    def flags(self, column: str) -> pl.Series:
        """A column of yes or no. An empty cell is no."""
        text = self.cells[column].str.to_lowercase().fill_null("no")
        yes = text.is_in(["true", "yes", "y", "1"])
        self.refuse(~yes & ~text.is_in(["false", "no", "n", "0"]), column, "is neither true nor false")
        return yes

    def refuse(self, wrong: pl.Series, column: str, complaint: str) -> None:
        """Stop at the first row where `wrong` holds, naming its line and its cell."""
        for row in wrong.arg_true().head(1):
            cell = self.cells[column][row]
            shown = "" if cell is None else f" {cell!r}"
            raise InputError(f"{self.name}, line {self.lines[row]}: {column}{shown} {complaint}.")


def read_table(path: FilePath, headings: Collection[str] = (), least: int = 2) -> Table:
    """Read Parquet, or text split by tabs, semicolons, commas or spaces, past titles, comments and empty rows.

    `headings` are the column names that the caller knows, and `least` the columns that it needs. With no header
    the columns are `column_1`, `column_2`, and so on.
    """
    if files.extension(path) == ".parquet":
        return _read_parquet(path)
    rows = _split(files.read_text(path), str(path), least)
    if rows.is_empty():
        raise InputError(f"{path} has no rows.")
    top = [[cell for cell in row if cell is not None] for row in rows["cells"].head(_SAMPLE_ROWS).to_list()]
    start, has_header = _find_start(top, {heading_of(heading) for heading in headings}, least)
    rows = rows.slice(start)
    if not has_header and _is_lone(rows):
        warn(f"{path}: line {rows['line'][0]} was read as data. If it is a header, use the usual column names.")
    table = _as_columns(rows, str(path), has_header)
    if table.cells.width < least:
        raise InputError(f"{path} needs at least {least} columns, split by tabs, commas or semicolons.")
    return table


def heading_of(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lstrip("#").strip().casefold())


def write_table(table: pl.DataFrame, path: FilePath) -> None:
    """Write .tsv, .csv (either may be gzipped) or .parquet."""
    write_blocks([table], path)


def write_blocks(blocks: Iterable[pl.DataFrame], path: FilePath) -> None:
    """Write one table that arrives in blocks with the same columns, holding few of them at a time."""
    separator = separator_of(path)
    with files.writing(path) as file:
        if separator:
            for number, block in enumerate(blocks):
                write_delimited(block, file, separator, header=number == 0)
        else:
            _write_parquet(iter(blocks), file)


def separator_of(path: FilePath) -> str:
    """What splits the cells of an output table: nothing for Parquet. An unknown extension is an error."""
    if files.extension(path) not in EXTENSIONS:
        raise InputError(f"Cannot tell a table format from the name {path}. End it in {listing(EXTENSIONS)}.")
    return EXTENSIONS[files.extension(path)]


def write_delimited(table: pl.DataFrame, file: IO[bytes], separator: str = "\t", *, header: bool = True) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_table` takes off."""
    flat = flattened(table)
    risky = [name for name in flat.select(pl.col(pl.String)).columns if flat[name].str.contains(f"^{_FORMULA}").any()]
    safe = flat.with_columns(
        pl.when(pl.col(name).str.contains(f"^{_FORMULA}") & ~pl.col(name).str.contains(_NUMBER))
        .then("'" + pl.col(name))
        .otherwise(name)
        .alias(name)
        for name in risky
    )
    # polars writes straight to a file's descriptor where there is one, which would bypass gzip.
    for start in range(0, max(safe.height, 1), 200_000):
        buffer = io.BytesIO()
        safe.slice(start, 200_000).write_csv(buffer, separator=separator, include_header=header and start == 0)
        file.write(buffer.getbuffer())


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """The table with each list joined by `|`, and each category as plain text."""
    joined = [
        pl.col(name).cast(pl.List(pl.String)).list.join("|").replace("", None)
        for name, kind in table.schema.items()
        if isinstance(kind, pl.List)
    ]
    named = [name for name, kind in table.schema.items() if isinstance(kind, pl.Enum | pl.Categorical)]
    return table.with_columns(*joined, *(pl.col(name).cast(pl.String) for name in named))


def pick(table: Table, wanted: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The table's column for each wanted one: by any of its headings if all are there, otherwise by position."""
    found = {name: table.column(name, *others) for name, others in wanted.items()}
    if all(found.values()):
        return {name: column for name, column in found.items() if column}
    return dict(zip(wanted, table.cells.columns, strict=False))


def _write_parquet(blocks: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    from itertools import chain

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


def _read_parquet(path: FilePath) -> Table:
    with files.reading(path) as file:
        try:
            frame = flattened(pl.read_parquet(file.read())).cast(pl.String)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(f"{path} is not a whole Parquet file ({error}).") from None
    frame.columns = _distinct_headings(frame.columns, str(path))
    return Table(str(path), frame, pl.int_range(1, frame.height + 1, eager=True), True)


def _split(text: str, name: str, least: int) -> pl.DataFrame:
    """The rows that hold anything: `line`, and `cells` as a list."""
    text = re.sub(r"\Asep=.\n", "\n", text)
    separator = _separator(text, least)
    if '"' in text:
        rows = _split_quoted(text, separator, name)
    else:
        lines = pl.col("cells")
        cells = lines.str.extract_all(r"\S+") if separator == " " else lines.str.split(separator)
        rows = pl.DataFrame({"cells": text.split("\n")}).select(cells).with_row_index("line", 1)
    rows = rows.with_columns(pl.col("cells").list.eval(pl.element().str.strip_chars().replace("", None)))
    filled = pl.col("cells").list.drop_nulls().list.len()
    remark = pl.col("cells").list.first().str.contains(r"^(#(\s|#|$)|!|% )").fill_null(False)
    # A header may be written as a comment, but only above the data.
    below_data = (~remark).cum_sum() > 0
    return rows.filter(filled > 0).filter(~(remark & ((filled < max(least, 2)) | below_data | (separator == " "))))


def _split_quoted(text: str, separator: str, name: str) -> pl.DataFrame:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    try:
        numbered = [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        raise InputError(
            f"{name}, line {reader.line_num}: {error}. Close the quotation mark, and double any inside a quoted cell."
        ) from None
    return pl.DataFrame(
        {"line": [line for line, _ in numbered], "cells": [row for _, row in numbered]},
        schema={"line": pl.UInt32, "cells": pl.List(pl.String)},
    )


def _separator(text: str, least: int) -> str:
    """The first candidate that splits most of the opening lines."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:200_000])
    lines = [line for line in unquoted.split("\n") if line.strip() and not line.startswith(("#", "!"))][:_SAMPLE_ROWS]
    for candidate in "\t;,|" + (" " if least > 1 else ""):
        splits = [candidate in line.strip(" ") for line in lines]
        if any(splits) and (2 * sum(splits) > len(splits) or all(splits[splits.index(True) :])):
            return candidate
    return "\t"


def _find_start(top: list[list[str]], known: set[str], least: int) -> tuple[int, bool]:
    """Where the table starts among its first rows, and whether that row is a header."""
    usual_width = Counter(len(row) for row in reversed(top)).most_common(1)[0][0]
    needed = min(max(least, 2), usual_width)
    for number, row in enumerate(top[:12]):
        names = [heading_of(cell) for cell in row]
        hits = sum(name in known or bool(_HEADING.fullmatch(name)) for name in names)
        below = {cell for later in top[number + 1 :] for cell in later}
        if hits >= needed and below.isdisjoint(row) and not any(re.match(_NUMBER, cell) for cell in row):
            return number, True
    start = next(number for number, row in enumerate(top) if len(row) >= needed)
    # A narrow row of one word is more likely a damaged row than a title, and is then reported as one.
    if any(re.fullmatch(r"\S*[\d:]\S*", row[0]) for row in top[:start]):
        start = 0
    return start, _looks_like_header(top[start], top[start + 1 :], known)


def _looks_like_header(row: list[str], below: list[list[str]], known: set[str]) -> bool:
    if any(re.match(_NUMBER, cell) or any(cell in later for later in below) for cell in row):
        return False
    if any(heading_of(cell) in known or _HEADING.fullmatch(heading_of(cell)) for cell in row):
        return True
    for place, cell in enumerate(row):
        column = [later[place] for later in below if place < len(later)]
        if column and all(re.match(_NUMBER, value) for value in column):
            return True
        if column and not re.search(r"\d|:", cell) and all(re.search(r"\d\d|:", value) for value in column):
            return True
    return False


def _is_lone(rows: pl.DataFrame) -> bool:
    """Whether the first row holds only words that never come again, while other rows share theirs."""
    first = rows["cells"][0].drop_nulls()
    if rows.height < 10 or len(first) < 2 or first.str.contains(r"\d\d|:|^\d").any():
        return False
    rest = rows["cells"].slice(1).explode().drop_nulls()
    return not rest.is_in(first.to_list()).any() and rest.n_unique() < len(rest) / 2


def _as_columns(rows: pl.DataFrame, name: str, has_header: bool) -> Table:
    width = rows.select(pl.col("cells").list.len().max()).item()
    if has_header:
        width = len(rows["cells"][0])
        spilling = rows.filter(pl.col("cells").list.slice(width).list.drop_nulls().list.len() > 0)
        if spilling.height:
            raise InputError(
                f"{name}, line {spilling['line'][0]}: more cells than the header's {width}. "
                "Put quotation marks around a cell that holds the separator."
            )
    grid = rows.select(pl.col("cells").list.get(n, null_on_oob=True).alias(f"column_{n + 1}") for n in range(width))
    grid = grid.select(column for column in grid if column.null_count() < grid.height)
    names = _distinct_headings(grid.row(0) if has_header else [None] * grid.width, name)
    cells = grid.slice(int(has_header)).select(pl.all().str.replace(f"^'({_FORMULA})", "$1"))
    cells.columns = names
    return Table(name, cells, rows["line"].slice(int(has_header)), has_header)


def _distinct_headings(row: Sequence[str | None], name: str) -> list[str]:
    headings: list[str] = []
    for place, cell in enumerate(row, 1):
        heading = heading_of(cell or "") or f"column_{place}"
        if heading in headings and place > 2:
            raise InputError(f"{name} has two columns named {cell!r}. Rename or delete one.")
        headings.append(f"{heading}_2" if heading in headings else heading)
    return headings
