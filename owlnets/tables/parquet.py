"""Read Parquet, after checking that it does not unpack to far more than real data would."""

import io
from typing import Any

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.files import FilePath

_BYTES_PER_VALUE = 4
# Real tables repeat long IRIs and labels, which a dictionary stores once.
_TEXT_ALLOWANCE = 10
# Field numbers in parquet.thrift.
_ROW_GROUPS, _COLUMNS, _METADATA, _VALUES, _UNPACKED_SIZE, _ROWS = 4, 1, 3, 5, 6, 3


def parse_parquet(content: bytes, path: FilePath, packed_size: int) -> pl.DataFrame:
    """The table in `content`, which came from a file of `packed_size` bytes."""
    try:
        files.check_expansion(path, packed_size, _declared_size(content))
        frame = pl.read_parquet(content)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
        raise InputError(f"{path} is cut off or is not Parquet. Get a whole copy of it.") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}).") from None
    texts = [column.explode() if column.dtype == pl.List(pl.String) else column for column in frame]
    size = sum(
        text.str.len_bytes().cast(pl.Int64).sum() for text in texts if text.dtype == pl.String
    )
    files.check_expansion(path, packed_size, int(size) // _TEXT_ALLOWANCE)
    return frame


def _declared_size(content: bytes) -> int:
    """The unpacked size by the file's footer, which polars does not show."""
    if not content.endswith(b"PAR1"):
        raise ValueError
    footer = _thrift(io.BytesIO(content[-8 - int.from_bytes(content[-8:-4], "little") : -8]), 12)
    return sum(
        abs(column[_METADATA][_UNPACKED_SIZE])
        + _BYTES_PER_VALUE * max(column[_METADATA][_VALUES], group[_ROWS], 0)
        for group in footer[_ROW_GROUPS]
        for column in group[_COLUMNS]
    )


def _thrift(stream: io.BytesIO, kind: int) -> Any:
    """One value in Thrift's compact protocol. Integers, lists and structures are kept, and the rest skipped."""
    if kind in (4, 5, 6):
        zigzag = _varint(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind in (9, 10):
        size, inner = divmod(stream.read(1)[0], 16)
        return [_thrift(stream, inner) for _ in range(_varint(stream) if size == 15 else size)]
    if kind == 12:
        fields, number = {}, 0
        while header := stream.read(1)[0]:
            step, inner = divmod(header, 16)
            number = number + step if step else _thrift(stream, 4)
            fields[number] = None if inner in (1, 2) else _thrift(stream, inner)
        return fields
    size = _varint(stream) if kind == 8 else {1: 1, 2: 1, 3: 1, 7: 8}[kind]
    if len(stream.read(size)) < size:
        raise ValueError
    return None


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError
