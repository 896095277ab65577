"""Read Parquet, unless it unpacks to far more than real data would."""

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.files import FilePath

_BYTES_PER_VALUE = 4
# Real tables repeat long IRIs and labels, which a dictionary stores once.
_TEXT_ALLOWANCE = 10


def parse_parquet(content: bytes, path: FilePath, packed_size: int) -> pl.DataFrame:
    """The table in `content`, which came from a file of `packed_size` bytes.

    polars tells the rows and columns beforehand, but the size of text only once it is read.
    """
    try:
        scan = pl.scan_parquet(content)
        values = scan.select(pl.len()).collect().item() * len(scan.collect_schema())
        files.check_expansion(path, packed_size, values * _BYTES_PER_VALUE)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{path} is cut off or is not Parquet ({error}). Get a whole copy of it."
        ) from None
    columns = [column.explode() if column.dtype == pl.List else column for column in frame]
    size = _BYTES_PER_VALUE * sum(map(len, columns))
    for text in (column for column in columns if column.dtype == pl.String):
        lengths = text.str.len_bytes().cast(pl.Int64)
        size += max(int(lengths.sum()) // _TEXT_ALLOWANCE, int(lengths.top_k(1).sum()))
    files.check_expansion(path, packed_size, size)
    return frame
