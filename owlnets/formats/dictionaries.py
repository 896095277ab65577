"""Edge lists as networkx writes them: two nodes and a dictionary, as in `a b {'weight': 3}`."""

import re

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.tables import Table, heading_of

_FIRST_LINE = re.compile(rb"[^{]+?([ \t,;])\{('.*)?\}\s*")
_MOST_KEYS = 100


def read_with_dictionaries(path: FilePath) -> Table | None:
    """A column for each end and for each key; or None, if the file is not of this kind."""
    with files.reading(path) as file:
        first = _FIRST_LINE.fullmatch(file.readline(1 << 16))
    if first is None or first[0].partition(b"{")[0].count(first[1]) != 2:
        return None
    separator = first[1].decode()
    rows = pl.DataFrame({"row": files.read_text(path).split("\n")}).with_row_index("line", offset=1)
    rows = rows.filter(pl.col("row").str.strip_chars() != "")
    node = f"[^{separator}]+"
    parts = rf"^(?<source>{node}){separator}(?<target>{node}){separator}(?<data>\{{.*\}})\s*$"
    rows = rows.hstack(rows["row"].str.extract_groups(parts).struct.unnest())
    Table(str(path), rows, rows["line"], True).refuse(
        rows["data"].is_null(), "row", "is not two nodes and a dictionary"
    )
    keys = (
        rows["data"]
        .str.extract_all(r"'[\w -]+': ")
        .explode()
        .drop_nulls()
        .unique(maintain_order=True)
    )
    values = {heading_of(key[1:-3]): _value(key) for key in keys.head(_MOST_KEYS)}
    if "weight" in values:
        values["weight"] = values["weight"].fill_null("1")  # as networkx has it
    return Table(
        str(path),
        rows.select(**values | {"source": "source", "target": "target"}),
        rows["line"],
        True,
    )


def _value(key: str) -> pl.Expr:
    """Text in either quotation marks, or a number, which numpy wraps as in `np.float64(0.5)`."""
    found = pl.col("data").str.extract_groups(
        rf"""{key}(?:'([^']*)'|"([^"]*)"|(?:np\.\w+\()?([^,)}}]+))"""
    )
    return pl.coalesce(found.struct.unnest())
