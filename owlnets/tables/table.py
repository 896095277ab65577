"""A user's table as text, and its cells as numbers or flags, with errors that name the line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from owlnets.errors import InputError

NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"


@dataclass(frozen=True)
class Table:
    """A user's table. Every cell is text as typed, or null; headings are in lower case with `_` for spaces."""

    name: str
    cells: pl.DataFrame
    lines: pl.Series
    has_header: bool
    row_noun: str = "line"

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

    def flags(self, column: str) -> pl.Series:
        """A column of yes or no. An empty cell is no."""
        text = self.cells[column].str.to_lowercase().fill_null("no")
        yes = text.is_in(["true", "yes", "y", "1"])
        self.refuse(
            ~yes & ~text.is_in(["false", "no", "n", "0"]), column, "is neither true nor false"
        )
        return yes

    def refuse(self, wrong: pl.Series, column: str, complaint: str) -> None:
        """Stop at the first row where `wrong` holds, naming its line and its cell."""
        for row in wrong.arg_true().head(1):
            cell = self.cells[column][row]
            shown = "" if cell is None else f" {cell!r}"
            raise InputError(
                f"{self.name}, {self.row_noun} {self.lines[row]}: {column}{shown} {complaint}."
            )


def table_of(frame: pl.DataFrame, name: str, row_noun: str = "row") -> Table:
    """A table that did not come from text."""
    flat = flattened(frame)
    for column, kind in flat.schema.items():
        if kind.is_nested() or kind in (pl.Binary, pl.Object, pl.Duration):
            raise InputError(
                f"{name}: the column {column!r} holds neither text nor numbers. Drop it."
            )
    cells = flat.cast(pl.String)
    cells.columns = distinct_headings(cells.columns, name)
    return Table(name, cells, pl.int_range(1, cells.height + 1, eager=True), True, row_noun)


def heading_of(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lstrip("#").strip().casefold())


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """The table with each list joined by `|`, and each category as plain text."""
    joined = [
        pl.col(name).cast(pl.List(pl.String)).list.join("|").replace("", None)
        for name, kind in table.schema.items()
        if isinstance(kind, pl.List)
    ]
    named = [
        name for name, kind in table.schema.items() if isinstance(kind, pl.Enum | pl.Categorical)
    ]
    return table.with_columns(*joined, *(pl.col(name).cast(pl.String) for name in named))


def pick(table: Table, wanted: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The table's column for each wanted one: by any of its headings if all are there, otherwise by position."""
    found = {name: table.column(name, *others) for name, others in wanted.items()}
    if all(found.values()):
        return {name: column for name, column in found.items() if column}
    return dict(zip(wanted, table.cells.columns, strict=False))


def distinct_headings(row: Sequence[str | None], name: str) -> list[str]:
    headings: dict[str, None] = {}
    for place, cell in enumerate(row, 1):
        heading = heading_of(cell or "") or f"column_{place}"
        if heading in headings and place > 2:
            raise InputError(f"{name} has two columns named {cell!r}. Rename or delete one.")
        headings[f"{heading}_2" if heading in headings else heading] = None
    return list(headings)
