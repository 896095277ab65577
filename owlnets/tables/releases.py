"""A big release, such as a GAF, goes straight to polars, which reads only the columns in use."""

from collections.abc import Collection

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.tables.table import Table

OPENING_BYTES = 1 << 17


def opening_of(path: FilePath) -> str:
    """The first lines of a file that has many more, and that can be read again; or else none."""
    if not files.path_of(path).is_file():
        return ""
    with files.reading(path) as file:
        start = file.read(OPENING_BYTES)
    text = start.decode("utf-8-sig", "replace").rpartition("\n")[0]
    return text if len(start) == OPENING_BYTES else ""


def read_release(
    path: FilePath, first: int, names: list[str], wanted: Collection[str], has_header: bool
) -> Table | None:
    """The rows from line `first`, which may be a header; None if they are not as released."""
    columns = {place: name for place, name in enumerate(names) if name in wanted}
    with files.reading(path) as file:
        content = file.read()
    try:
        cells = pl.read_csv(
            content,
            has_header=False,
            separator="\t",
            quote_char=None,
            skip_lines=first - 1,
            columns=list(columns),
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        return None
    cells.columns = list(columns.values())
    cells = cells.select(pl.all().str.strip_chars().replace("", None)).with_row_index("line", first)
    opening = cells[:, 1]
    is_header = has_header and opening.eq_missing(opening[0])
    is_comment = opening.str.contains("^[!#]").fill_null(False)
    rows = cells.filter(
        pl.any_horizontal(pl.exclude("line").is_not_null()), ~(is_comment | is_header)
    )
    if any(column.str.starts_with('"').any() for column in rows.drop("line")):
        return None
    return Table(str(path), rows.drop("line"), rows["line"], True)
