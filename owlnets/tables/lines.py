"""Cut text into rows and cells. Nothing here knows what a column means."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import polars as pl

from owlnets.errors import InputError
from owlnets.tables.table import Table, distinct_headings
from owlnets.tables.writing import REMARK, escaped, needs_apostrophe

MAX_COLUMNS = 20_000
_MAX_PADDING, _ALWAYS_PADS_TO = 20, 10_000_000
_SAMPLE_ROWS = 60
# Stands between cells that may hold the file's own separator. No text has it.
_NUL = "\0"
_COMMENT = rf"^ *({REMARK}|[#%]+\x00)"


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Lines:
    """The `line` and `text` of each row that holds anything. Its cells are split by `separator`."""

    name: str
    rows: pl.DataFrame
    separator: str

    @classmethod
    def of_text(cls, text: str, name: str, separator: str) -> "Lines":
        lines = pl.Series("text", text.split("\n"), pl.String)
        if separator == " ":
            lines = lines.str.strip_chars().str.replace_all("\t", " ").str.replace("^# +", "##")
        marked = lines.to_frame().with_row_index().filter(lines.str.contains('"', literal=True))
        opens = pl.col("text").str.contains(f'(^|[{separator}]) *"')
        quoted = marked.filter(opens, ~pl.col("text").str.contains(_COMMENT))["index"].to_list()
        if separator == " " or quoted:
            joined = lines.str.replace_all(" +" if separator == " " else f"[{separator}]", _NUL)
            parsed = _parse_quoted(lines.to_list(), quoted, separator, name)
            lines = joined.scatter(list(parsed), list(parsed.values())) if parsed else joined
            separator = _NUL
        return cls._without_empty(lines, name, separator)

    @classmethod
    def of_sheet(cls, cells: pl.DataFrame, name: str) -> "Lines":
        """A sheet has comments only above its table. Below, cells are escaped as in a text file."""
        start = (~cells[:, 0].str.contains(_COMMENT)).arg_max() or 0
        kept = pl.DataFrame(escaped(column, n) for n, column in enumerate(cells[start:]))
        cells = pl.concat([cells[:start], kept])
        text = cells.select(text=pl.concat_str(pl.all().fill_null(""), separator=_NUL))
        return cls._without_empty(text.to_series(), name, _NUL)

    @classmethod
    def _without_empty(cls, lines: pl.Series, name: str, separator: str) -> "Lines":
        filled = pl.col("text").str.contains(rf"[^\s{separator}]")
        return cls(name, lines.to_frame().with_row_index("line", 1).filter(filled), separator)

    @cached_property
    def data(self) -> pl.DataFrame:
        return self.rows.filter(~pl.col("text").str.contains(_COMMENT))

    @cached_property
    def top(self) -> list[Row]:
        """The first rows that are no comments."""
        return self._split(self.data.head(_SAMPLE_ROWS))

    @cached_property
    def comments(self) -> list[Row]:
        """Those above the first row of several cells."""
        ends = [row.line for row in self.top if row.width > 1] or [row.line for row in self.top]
        above = self.rows.filter(pl.col("line") < ends[0]) if ends else self.rows
        above = above.filter(pl.col("text").str.contains(_COMMENT))
        return self._split(above.head(10_000))

    def _split(self, rows: pl.DataFrame) -> list[Row]:
        return [
            Row(line, [cell.strip() for cell in text.split(self.separator)])
            for line, text in rows.iter_rows()
        ]

    def starting(self, line: int) -> pl.DataFrame:
        return self.data.filter(pl.col("line") >= line)

    def below(self, header: Row) -> pl.DataFrame:
        """Files that were joined end to end bring a header each."""
        again = self.rows.filter(line=header.line)["text"][0]
        return self.starting(header.line).filter(pl.col("text") != again)

    def unfolded(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A row for each cell after the second, with the first two before it."""
        cells = pl.col("text").str.strip_chars_end(self.separator + " ").str.split(self.separator)
        last = cells.list.slice(2).list.filter(pl.element().str.strip_chars() != "")
        rows = rows.select("line", start=cells.list.head(2).list.join(self.separator), last=last)
        text = pl.concat_str("start", "last", separator=self.separator, ignore_nulls=True)
        return rows.explode("last", empty_as_null=True).select("line", text=text)

    def table(
        self, rows: pl.DataFrame, names: list[str], wanted: Collection[str], is_headed: bool
    ) -> Table:
        """The cells of `rows` under these names: only the `wanted` columns, if any are listed."""
        width = len(names) if wanted else max(self._checked_width(rows), len(names))
        names = distinct_headings(
            [name.strip("-") for name in names + [""] * (width - len(names))], self.name
        )
        kept = [place for place, name in enumerate(names) if not wanted or name in wanted]
        split = rows["text"].str.split_exact(self.separator, max(kept)).struct.unnest()
        cells = pl.DataFrame(_cleaned(split[:, place], place).alias(names[place]) for place in kept)
        is_named = not all(name.startswith("column_") for name in names)
        table = Table(self.name, cells, rows["line"], is_headed or is_named)
        above = self.rows["text"].filter(self.rows["line"] < rows["line"].head(1).sum())
        preamble = above.str.strip_chars_end(self.separator).str.replace_all(_NUL, ",").to_list()
        return replace(_within_header(table) if is_headed else table, preamble=preamble)

    def _checked_width(self, rows: pl.DataFrame) -> int:
        widths = rows["text"].str.count_matches(self.separator, literal=True) + 1
        width = int(widths.top_k(1).sum())
        padded = width * len(widths)
        if width > MAX_COLUMNS or padded > max(_ALWAYS_PADS_TO, _MAX_PADDING * widths.sum()):
            raise InputError(
                f"{self.name}, line {rows['line'].filter(widths == width)[0]}: {width:,} cells, "
                "far more than a row of this table can have. Check the line ends and the separator."
            )
        return max(width, 1)


def separator_in(text: str, candidates: str) -> str:
    """The candidate that splits most opening lines. Spaces come last, since labels have them."""
    # A quoted cell counts as one word, also where it holds a line break.
    unquoted = re.sub(r'(?<![^\t;,| \n])"(?![\t\n])(?:[^"]|"")*"', "x", text[:200_000])
    opening = unquoted.rstrip("\n").split("\n")
    rows = (line for line in opening if re.match(r"\s*[^\s#!%]", line))
    lines = list(islice(rows, _SAMPLE_ROWS)) or opening[-1:]
    lines = [line.strip(" ") for line in lines]
    counts = {mark: sum(mark in line for line in lines) for mark in candidates}
    best = max(candidates.replace(" ", ""), key=counts.__getitem__)
    # Tabs are seldom text, but they may be under a header such as `source,target`.
    if 2 * counts["\t"] > len(lines) and not re.fullmatch(r"\w+([,;]\w+)+", lines[0]):
        return "\t"
    fitting = (
        m for m in (best, " ") if m in counts and (2 * counts[m] > len(lines) or m in lines[-1])
    )
    return next(fitting, "\t")


def _within_header(table: Table) -> Table:
    cells = table.cells
    named = [place for place, name in enumerate(cells.columns, 1) if name != f"column_{place}"]
    for spill in (
        column for column in cells[:, max(named, default=cells.width) :] if column.count()
    ):
        # R's write.table numbers the rows, and leaves the header one cell short.
        if cells[:, 0].equals(pl.int_range(1, cells.height + 1, eager=True).cast(pl.String)):
            shifted = pl.DataFrame(dict(zip(cells.columns, cells[:, 1:], strict=False)))
            return replace(table, cells=shifted)
        raise InputError(
            f"{table.name}, line {table.lines.filter(spill.is_not_null())[0]}: more cells than the "
            "header has. Put quotation marks around a cell that holds the separator, or give each "
            "column a heading (in R, write with row.names=FALSE)."
        )
    return table


def _cleaned(cells: pl.Series, place: int) -> pl.Series:
    cells = cells.str.strip_chars().replace("", None)
    if cells.str.starts_with("'").any():
        return cells.str.replace(f"^'({needs_apostrophe(place)})", "$1")
    return cells


def _parse_quoted(lines: list[str], starts: list[int], separator: str, name: str) -> dict[int, str]:
    """The rows that begin at `starts`. Further lines of a row that spans several become empty."""
    parsed: dict[int, str] = {}
    for start in starts:
        if start in parsed:
            continue
        rest = (lines[number] + "\n" for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            row = next(reader)
            end = start + reader.line_num - 1
            are_rows = lines[start].count(separator) == lines[end].count(separator) == len(row) - 1
            if end > start and len(row) > 1 and are_rows:
                raise csv.Error("a quoted cell takes in the rows below")
        except csv.Error as error:
            # The mark is only text where it stands alone, for "ditto", and between tabs.
            row, end = lines[start].split(separator), start
            if separator != "\t" and not ('"' in row and lines[start].count('"') == 1):
                raise InputError(
                    f"{name}, line {start + 1}: {error}. "
                    "Close the quotation mark, and double any inside a quoted cell."
                ) from None
        parsed |= dict.fromkeys(range(start, end + 1), "") | {start: _NUL.join(row)}
    return parsed
