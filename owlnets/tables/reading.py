"""Read tables as people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection

import polars as pl

from owlnets import files
from owlnets.errors import InputError, warn
from owlnets.files import FilePath
from owlnets.tables.parquet import parse_parquet
from owlnets.tables.table import NUMBER, Table, distinct_headings, heading_of, table_of
from owlnets.tables.writing import REMARK, needs_apostrophe

MAX_COLUMNS = 20_000
_MAX_PADDING, _ALWAYS_PADS_TO = 20, 10_000_000
_SAMPLE_ROWS = 60
_HEADING = re.compile(
    r"([xy]_)?((source|target|from|to|src|dst|subject|object|predicate|relation|head|tail|node|vertex|gene|protein"
    r"|drug|disease|compound|interactor|term|item|symbol|name|label|iri|curie|id|weight|score|first|second|left|right"
    r"|column|bait|prey|regulator|mirna|ligand)s?[_.]?){1,3}(?P<side>[ab12])?"
)


def read_table(
    path: FilePath,
    headings: Collection[str] = (),
    least: int = 2,
    is_data: Callable[[list[str]], bool] | None = None,
) -> Table:
    """Read Parquet, or text split by tabs, semicolons, commas or spaces, past titles, comments and empty rows.

    `headings` are the column names that the caller knows, and `least` the columns that it needs. With no header
    the columns are `column_1`, `column_2`, and so on. Labels can look like headings: `is_data` tells from a row's cells
    that it is none, where only the caller can know.
    """
    if files.extension(path) == ".parquet":
        with files.reading(path) as file:
            content = file.read()
        return table_of(parse_parquet(content, path, len(content)), str(path))
    grid, lines = _split(files.read_text(path), str(path), least)
    if grid.is_empty():
        raise InputError(f"{path} has no rows.")
    top = [
        [cell for cell in row if cell is not None] for row in grid.head(_SAMPLE_ROWS).iter_rows()
    ]
    start, has_header = _find_start(top, {heading_of(heading) for heading in headings}, least)
    known_data = [number for number, row in enumerate(top[: start + 1]) if is_data and is_data(row)]
    if known_data:
        start, has_header = known_data[0], False
    grid, lines = grid.slice(start), lines.slice(start)
    if has_header:
        grid, lines = _without_repeated_header(grid, lines)
        grid = _without_row_names(grid)
    elif not known_data and _numbers_the_columns(grid):
        grid, lines = grid[1:, int(grid[0, 0] is None) :], lines.slice(1)
    elif not known_data and _is_lone(grid):
        warn(
            f"{path}: line {lines[0]} was read as data. If it is a header, use the usual column names."
        )
    table = _as_table(grid, lines, str(path), has_header)
    if table.cells.width < least:
        raise InputError(
            f"{path} needs at least {least} columns, split by tabs, commas or semicolons."
        )
    return table


def _split(text: str, name: str, least: int) -> tuple[pl.DataFrame, pl.Series]:
    """The rows that hold anything, as a grid of cells, and the line of each."""
    text = re.sub(r"\Asep=.\n", "\n", text)
    separator = _separator(text, least)
    grid, lines = (_split_quoted if '"' in text else _split_plain)(text, separator, name)
    grid = grid.select(pl.all().str.strip_chars()).select(pl.when(pl.all() != "").then(pl.all()))
    filled = pl.sum_horizontal(pl.all().is_not_null())
    remark = pl.first().str.contains(f"^({REMARK})").fill_null(False)
    # A header may be written as a comment, but only above the data.
    below_data = (~remark & (filled > 0)).cum_sum() > 0
    skipped = remark & ((filled < max(least, 2)) | below_data | (separator == " "))
    kept = grid.select((filled > 0) & ~skipped).to_series()
    return grid.filter(kept), lines.filter(kept)


def _split_plain(text: str, separator: str, name: str) -> tuple[pl.DataFrame, pl.Series]:
    rows = pl.Series([text]).str.split("\n").explode()
    if separator == " ":
        rows = rows.str.strip_chars().str.replace_all(r"\s{2,}|\t", " ")
    widths = rows.str.count_matches(separator, literal=True) + 1
    lines = pl.int_range(1, len(rows) + 1, eager=True)
    return rows.str.split_exact(
        separator, _checked_width(widths, lines, name) - 1
    ).struct.unnest(), lines


def _split_quoted(text: str, separator: str, name: str) -> tuple[pl.DataFrame, pl.Series]:
    # A quotation mark in an opening comment means nothing.
    text = re.sub(
        r"\A(?:(?:# |##|!|% |%%).*\n)+", lambda opening: opening[0].replace('"', ""), text
    )
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t", strict=True
    )
    cells, ends, last_lines = [], [0], [0]
    try:
        for row in reader:
            cells += row
            ends.append(len(cells))
            last_lines.append(reader.line_num)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {last_lines[-1] + 1}: {error}. "
            "Close the quotation mark, and double any inside a quoted cell."
        ) from None
    flat, bounds, lines = (
        pl.Series(cells, dtype=pl.String),
        pl.Series(ends),
        pl.Series(last_lines[:-1]) + 1,
    )
    starts, widths = bounds.head(-1), bounds.diff().tail(-1)
    places = range(_checked_width(widths, lines, name))
    return pl.DataFrame(
        {str(n): flat.gather((starts + n).set(widths <= n, None)) for n in places}
    ), lines


def _checked_width(widths: pl.Series, lines: pl.Series, name: str) -> int:
    """The cells in the widest row, unless padding the others to match would take far more memory than the file."""
    widest = widths.arg_max() or 0
    width = max(widths[widest], 1)
    if width > MAX_COLUMNS or width * len(widths) > max(
        _ALWAYS_PADS_TO, _MAX_PADDING * widths.sum()
    ):
        raise InputError(
            f"{name}, line {lines[widest]}: {width:,} cells, far more than a row of this table can have. "
            "Check the line ends and the separator."
        )
    return width


def _separator(text: str, least: int) -> str:
    """The first candidate that splits most of the opening lines."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:200_000])
    lines = [
        line
        for line in unquoted.split("\n")
        if line.strip() and not line.startswith(("#", "!", "% ", "%%"))
    ][:_SAMPLE_ROWS]
    # A header settles it, whatever the cells below hold.
    for candidate in "\t;,":
        if lines and _count_headings(lines[0].split(candidate), ()) > 1:
            return candidate
    for candidate in "\t;,|" + (" " if least > 1 else ""):
        splits = [candidate in line.strip(" ") for line in lines]
        if any(splits) and (2 * sum(splits) > len(splits) or all(splits[splits.index(True) :])):
            return candidate
    return "\t"


def _count_headings(row: list[str], known: Collection[str]) -> int:
    """`gene1` is a heading beside `gene2`. Alone, it is somebody's name for a gene."""
    names = [heading_of(cell) for cell in row]
    stems = Counter(name[:-1] for name in set(names))
    usual = {
        found[0]
        for found in map(_HEADING.fullmatch, names)
        if found and stems[found[0][:-1]] > bool(found["side"])
    }
    return sum(name in known or name in usual for name in names)


def _find_start(top: list[list[str]], known: set[str], least: int) -> tuple[int, bool]:
    """Where the table starts among its first rows, and whether that row is a header."""
    usual_width = Counter(len(row) for row in reversed(top)).most_common(1)[0][0]
    needed = min(max(least, 2), usual_width)
    for number, row in enumerate(top[:12]):
        hits = _count_headings(row, known)
        below = {cell for later in top[number + 1 :] if later != row for cell in later}
        is_plain = (
            hits > 2
            or below.isdisjoint(row)
            or (number == 0 and known.issuperset(map(heading_of, row)))
        )
        if hits >= needed and is_plain and not any(re.match(NUMBER, cell) for cell in row):
            return number, True
    start = next(number for number, row in enumerate(top) if len(row) >= needed)
    # A narrow row of one word is more likely a damaged row than a title, and is then reported as one.
    if any(re.fullmatch(r"\S*[\d:]\S*", row[0]) for row in top[:start]):
        start = 0
    return start, _looks_like_header(top[start], top[start + 1 :], known)


def _looks_like_header(row: list[str], below: list[list[str]], known: set[str]) -> bool:
    if any(re.match(NUMBER, cell) or any(cell in later for later in below) for cell in row):
        return False
    if _count_headings(row, known):
        return True
    for place, cell in enumerate(row):
        column = [later[place] for later in below if place < len(later)]
        if column and all(re.match(NUMBER, value) for value in column):
            return True
        if (
            column
            and not re.search(r"\d|:", cell)
            and all(re.search(r"\d\d|:", value) for value in column)
        ):
            return True
    return False


def _without_repeated_header(
    grid: pl.DataFrame, lines: pl.Series
) -> tuple[pl.DataFrame, pl.Series]:
    """Files that were joined end to end bring a header each."""
    is_header = pl.all_horizontal(
        pl.col(column.name).eq_missing(column[0]) for column in grid[:, :_SAMPLE_ROWS]
    )
    kept = grid.select(~is_header).to_series().scatter(0, True)
    return grid.filter(kept), lines.filter(kept)


def _without_row_names(grid: pl.DataFrame) -> pl.DataFrame:
    """R's write.table numbers the rows, and leaves the header one cell short."""
    *headings, last = grid.row(0)
    rows = grid.slice(1)
    if last is not None or None in headings or rows[:, -1].null_count() == rows.height:
        return grid
    if not rows[:, 0].eq_missing(pl.int_range(1, grid.height, eager=True).cast(pl.String)).all():
        return grid
    return pl.concat([pl.DataFrame([headings], grid.columns[1:], orient="row"), rows[:, 1:]])


def _numbers_the_columns(grid: pl.DataFrame) -> bool:
    """pandas heads nameless columns 0, 1, 2. That shows by the empty cell above its index, or by the words below."""
    first = list(grid.row(0))
    has_index = first[0] is None
    if grid.height < 2 or first[has_index:] != [
        str(place) for place in range(max(2, grid.width - has_index))
    ]:
        return False
    return has_index or not grid[1:_SAMPLE_ROWS, 0].str.contains(NUMBER).any()


def _is_lone(grid: pl.DataFrame) -> bool:
    """Whether the first row holds only words that never come again, while other rows share theirs."""
    first = [cell for cell in grid.row(0) if cell is not None]
    if grid.height < 10 or len(first) < 2 or any(re.search(r"\d\d|:|^\d", cell) for cell in first):
        return False
    rest = pl.concat(grid.slice(1).get_columns()).drop_nulls()
    return not rest.is_in(first).any() and rest.n_unique() < len(rest) / 2


def _as_table(grid: pl.DataFrame, lines: pl.Series, name: str, has_header: bool) -> Table:
    grid = pl.DataFrame([column for column in grid if column.null_count() < grid.height])
    header = grid.row(0) if has_header else (None,) * grid.width
    if has_header:
        _refuse_spills(grid, lines, name)
    cells = pl.DataFrame(
        [_unescaped(column, place) for place, column in enumerate(grid.slice(int(has_header)))]
    )
    cells.columns = distinct_headings(header, name)
    return Table(name, cells, lines.slice(int(has_header)), has_header)


def _refuse_spills(grid: pl.DataFrame, lines: pl.Series, name: str) -> None:
    width = max(place for place, cell in enumerate(grid.row(0), 1) if cell is not None)
    for row in grid[:, width].is_not_null().arg_true().head(1) if width < grid.width else ():
        raise InputError(
            f"{name}, line {lines[row]}: more cells than the header's {width}. "
            "Put quotation marks around a cell that holds the separator, or give each column a heading "
            "(in R, write with row.names=FALSE)."
        )


def _unescaped(column: pl.Series, place: int) -> pl.Series:
    if not column.str.starts_with("'").any():
        return column
    return column.str.replace(f"^'({needs_apostrophe(place)})", "$1")
