"""A user's table as text, and its cells as numbers or flags, with errors that name the line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from owlnets.errors import InputError, listing

NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_TRUE = ["true", "t", "yes", "y", "1", "1.0"]
_FALSE = ["false", "f", "no", "n", "0", "0.0", "-"]
# What else the columns `negated` and `observed` may say.
ABSENT = ["not", "neg", "negated", "negative", "excluded", "absent", "denied", "ruled out"]
_PRESENT = ["pos", "positive", "observed", "present"]
_MARKS = {"negated": (ABSENT, _PRESENT), "observed": (_PRESENT, ABSENT)}


@dataclass(frozen=True)
class Table:
    """A user's table. Cells are text as typed, or null; headings are as `heading_of` has them.

    A column that has a role is named by it, and `headings` keeps what the file called it.
    `is_stated` says that the user chose the columns. `preamble` has the lines above the rows.
    """

    name: str
    cells: pl.DataFrame
    lines: pl.Series
    has_header: bool
    row_noun: str = "line"
    headings: Mapping[str, str] = field(default_factory=dict)
    format: str = ""
    is_stated: bool = False
    preamble: Sequence[str] = ()

    @property
    def free(self) -> list[str]:
        """The columns that have no role, and a heading or a cell."""
        used = (
            n for n in self.cells.columns if not n.startswith("column_") or self.cells[n].count()
        )
        return [name for name in used if name not in self.headings]

    def with_roles(self, columns: Mapping[str, str | None]) -> "Table":
        """With these columns named by their roles. One that had such a name makes way."""
        given = {role: column for role, column in columns.items() if column}
        rest = self.cells.drop(given.values())
        rest = rest.rename({role: f"other_{role}" for role in columns}, strict=False)
        cells = rest.with_columns(**{role: self.cells[name] for role, name in given.items()})
        return replace(self, cells=cells, headings={**self.headings, **given})

    def filter(self, condition: pl.Expr | pl.Series) -> "Table":
        kept = self.cells.select(condition).to_series()
        return replace(self, cells=self.cells.filter(kept), lines=self.lines.filter(kept))

    def unclear(self, what: str, example: str) -> InputError:
        has = listing(self.free, 12) if self.has_header else f"{len(self.free)}, with no header"
        return InputError(
            f"{self.name}: cannot tell which columns hold the {what}. It has {has}. Say it with "
            f"--columns {example}; or, if this is a matrix, save it as a list."
        )

    def column(self, *headings: str) -> str | None:
        """The first of these headings that the table has."""
        return next((heading for heading in headings if heading in self.cells.columns), None)

    def filled(self, column: str) -> pl.Series:
        """A column in which no cell may be empty."""
        self.refuse(self.cells[column].is_null(), column, "is empty. Fill it in or delete the row")
        return self.cells[column]

    def numbers(self, column: str) -> pl.Series:
        """A column as finite numbers, with a decimal point or comma. Empty cells stay null."""
        text = self.cells[column].str.replace("−", "-", literal=True)
        commas = text.filter(text.str.contains(",", literal=True))
        thousands = r"^[+-]?[1-9]\d{0,2},\d{3}$"
        if len(commas) and commas.str.contains(thousands).all():
            self.refuse(
                text.str.contains(thousands),
                column,
                "may be thousands or a decimal. Use a decimal point",
            )
        values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        self.refuse(
            text.is_not_null() & ~values.is_finite().fill_null(False),
            column,
            "is not a finite number",
        )
        return values

    def flags(self, column: str, empty: bool = False) -> pl.Series:
        """A column of yes or no. `empty` stands for an empty cell, and for a missing column."""
        if column not in self.cells.columns:
            return pl.repeat(empty, self.cells.height, eager=True).alias(column)
        text, (yes, no) = self.cells[column].str.to_lowercase(), _MARKS.get(column, ([], []))
        self.refuse(~text.is_in(_TRUE + _FALSE + yes + no), column, "is neither true nor false")
        return text.is_in(_TRUE + yes).fill_null(empty)

    def refuse(self, wrong: pl.Series, column: str, complaint: str) -> None:
        """Stop at the first row where `wrong` holds, naming its line and its cell."""
        for row in wrong.arg_true().head(1):
            cell = self.cells[column][row]
            shown = self.headings.get(column, column) + ("" if cell is None else f" {cell!r}")
            raise self.error(row, f"{shown} {complaint}.")

    def error(self, row: int, message: str) -> InputError:
        hint = (
            " If that row is a header, give --header." if row == 0 and not self.has_header else ""
        )
        return InputError(f"{self.name}, {self.row_noun} {self.lines[row]}: {message}{hint}")


def table_of(frame: pl.DataFrame, name: str, row_noun: str = "row") -> Table:
    """A table that did not come from text."""
    flat = flattened(frame)
    for column, dtype in flat.schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object, pl.Duration):
            raise InputError(
                f"{name}: the column {column!r} holds neither text nor numbers. Drop it."
            )
    cells = flat.cast(pl.String)
    # pandas and polars number the columns that have no names.
    numbers = [heading.removeprefix("column_") for heading in cells.columns]
    is_named = numbers != list(map(str, range(cells.width)))
    cells.columns = distinct_headings(cells.columns if is_named else [""] * cells.width, name)
    return Table(name, cells, pl.int_range(1, cells.height + 1, eager=True), is_named, row_noun)


def heading_of(text: str) -> str:
    bare = re.sub(r"^#+\s*(format:)?", "", text.strip().casefold())
    return re.sub(r"[\s-]+", "_", bare.rstrip("? ").strip())


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """The table with each list joined by `|`, and each category as plain text."""
    joined = [
        pl.col(name).cast(pl.List(pl.String)).list.join("|").replace("", None)
        for name, dtype in table.schema.items()
        if isinstance(dtype, pl.List)
    ]
    named = [
        name for name, dtype in table.schema.items() if isinstance(dtype, pl.Enum | pl.Categorical)
    ]
    return table.with_columns(*joined, *(pl.col(name).cast(pl.String) for name in named))


def distinct_headings(row: Sequence[str], name: str) -> list[str]:
    headings: dict[str, None] = {}
    for place, cell in enumerate(row, 1):
        heading = heading_of(cell) or f"column_{place}"
        if heading in headings and place > 2:
            raise InputError(f"{name} has two columns named {cell!r}. Rename or delete one.")
        headings[f"{heading}_2" if heading in headings else heading] = None
    return list(headings)
