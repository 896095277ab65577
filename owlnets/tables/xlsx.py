"""Excel workbooks. Every cell is read as text, and text is never written as a formula."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING

import polars as pl

from owlnets import files
from owlnets.errors import InputError, warn
from owlnets.files import FilePath
from owlnets.tables.table import flattened

if TYPE_CHECKING:
    import xlsxwriter

_BYTES_PER_CELL = 32
_USUAL_WIDTH = 18
_NOTES = re.compile(r"(?i)(read.?me|notes?|legends?|about|info|cover|contents|instructions)\b")


def read_sheet(path: FilePath, width: int = 1) -> pl.DataFrame:
    """The first visible sheet that has `width` columns and is not named as notes."""
    import fastexcel

    with files.reading(path) as file:
        content = file.read()
    try:
        _check_size(content, path)
        book = fastexcel.read_excel(content)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        ]
        sheets = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.width]
        if not sheets:
            raise InputError(f"{path} has no rows.")
        sheets.sort(key=lambda sheet: (sheet.width < width, bool(_NOTES.match(sheet.name))))
        first = sheets[0].name
        numbers = book.load_sheet(first, header_row=None, skip_rows=0, dtypes="float").to_polars()
        texts = sheets[0].to_polars()
    except (zipfile.BadZipFile, zlib.error, RuntimeError, fastexcel.FastExcelError) as error:
        raise InputError(f"{path} is cut off or is not .xlsx ({error}). Save it again.") from None
    if len(sheets) > 1:
        warn(f"{path} has {len(sheets)} sheets. Only {first!r} was read.")
    # fastexcel's text for a number stops at nine decimal places, which would make 1e-12 zero.
    return pl.DataFrame(
        number.cast(pl.String).zip_with(
            (text.cast(pl.Float64, strict=False) != number).fill_null(False), text
        )
        for text, number in zip(texts, numbers, strict=True)
    )


def _check_size(content: bytes, path: FilePath) -> None:
    """A sheet is read as a full rectangle, with a shared text repeated in each of its cells."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files.check_expansion(path, len(content), sum(m.file_size for m in archive.infolist()))
        parts = [archive.read(member) for member in archive.infolist()]
    shared = [len(text) for part in parts if b"<sst" in part for text in part.split(b"<si>")[1:]]
    size = 0
    for part in parts:
        filled = re.findall(rb'<c [^<>]*?r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>', part)
        # A column's letters count in base 26, from A = 1.
        width = max(
            (sum((c - 64) * 26**n for n, c in enumerate(name[::-1])) for name in dict(filled)),
            default=0,
        )
        size += _BYTES_PER_CELL * width * max((int(row) for _, row in filled), default=0)
        uses = map(int, re.findall(rb't="s"[^<>]*><v>(\d{1,9})<', part))
        size += sum(shared[number] for number in uses if number < len(shared))
    files.check_expansion(path, len(content), size)


@dataclass(frozen=True)
class Layout:
    """A sheet to work in. Each setting names columns, and may name some that the table lacks.

    Text wraps in the columns that have `widths`. `choices` are offered in a drop-down list, and
    each gives its cell a colour.
    """

    widths: Mapping[str, int]
    frozen: Collection[str] = ()
    hidden: Collection[str] = ()
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def write_sheet(
    blocks: Iterable[pl.DataFrame], file: IO[bytes], path: FilePath, layout: Layout | None = None
) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, written, columns = book.add_worksheet(), 0, []
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.freeze_panes(1, 0)
        for block in map(flattened, blocks):
            columns = block.columns
            sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
            for row in block.iter_rows():
                written += 1
                if sheet.write_row(written, 0, row):
                    raise InputError(
                        f"{path}, row {written:,}: a sheet holds 1,048,576 rows, and a cell 32,767 "
                        "characters. Write .tsv or .parquet."
                    )
        if layout:
            _arrange(book, columns, written, layout)
        else:
            sheet.autofit(400)


def _arrange(book: "xlsxwriter.Workbook", columns: list[str], rows: int, layout: Layout) -> None:
    [sheet] = book.worksheets()
    sheet.freeze_panes(1, sum(name in layout.frozen for name in columns))
    sheet.autofilter(0, 0, rows, len(columns) - 1)
    for place, name in enumerate(columns):
        style = book.add_format({"valign": "top", "text_wrap": name in layout.widths})
        width = layout.widths.get(name, _USUAL_WIDTH)
        sheet.set_column(place, place, width, style, {"hidden": name in layout.hidden})
        cells = (1, place, max(rows, 1), place)
        if choices := layout.choices.get(name, {}):
            sheet.data_validation(*cells, {"validate": "list", "source": list(choices)})
        for word, colour in choices.items():
            rule = {"type": "cell", "criteria": "==", "value": f'"{word}"'}
            sheet.conditional_format(
                *cells, rule | {"format": book.add_format({"bg_color": colour})}
            )
