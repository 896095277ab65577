"""How the user says what a table holds: `--columns` and `--header`, or a `TableFile`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from owlnets.errors import choose
from owlnets.files import FilePath
from owlnets.tables.table import Table, heading_of

Columns = str | Sequence[str | int] | Mapping[str, str | int | None] | None
# A role, if one is named, and a column.
Entry = tuple[str, str]


@dataclass(frozen=True)
class TableFile(os.PathLike[str]):
    """A table's path, with how to read it. It goes wherever the path of a table does.

    Parameters
    ----------
    path
        The file.
    columns
        What the columns hold, as for `--columns`: `{"source": "drug", "target": 3}`, by heading or
        by number from 1, or `"source,target,-,weight"` in order.
    header
        Whether the table has a header. By default, known headings decide.

    Examples
    --------
    >>> str(TableFile("pairs.tsv", columns="source,target,weight", header=False))
    'pairs.tsv'
    """

    path: FilePath
    columns: Columns = field(default=None, hash=False)
    header: bool | None = None

    @classmethod
    def of(cls, path: FilePath, columns: Columns = None, header: bool | None = None) -> "TableFile":
        """Add to what a path says about its table.

        Parameters
        ----------
        path
            A path, or a `TableFile`.
        columns, header
            As in `TableFile`. None keeps what `path` already says.

        Returns
        -------
        The path with both.

        Examples
        --------
        >>> TableFile.of(TableFile("pairs.tsv", header=False), "source,target").header
        False
        """
        said = path if isinstance(path, TableFile) else cls(path)
        return cls(said.path, columns or said.columns, said.header if header is None else header)

    @property
    def entries(self) -> list[Entry]:
        """`columns` in one form, however it was given."""
        if isinstance(self.columns, Mapping):
            return [(role, heading_of(str(name or ""))) for role, name in self.columns.items()]
        listed = self.columns.split(",") if isinstance(self.columns, str) else self.columns or ()
        parts = (str(entry).rpartition("=") for entry in listed)
        return [(heading_of(role), heading_of(name)) for role, _, name in parts]

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__


def chosen_columns(
    table: Table, entries: list[Entry], required: Sequence[str], roles: Sequence[str]
) -> dict[str, str | None]:
    """The column that the user gave for each role, or None for a role that they left empty."""
    columns = {str(number): name for number, name in enumerate(table.cells.columns, 1)}
    columns |= {name: name for name in table.cells.columns}
    names = [name for role, name in entries if not role]
    is_picked = set(names) <= set(columns)
    if is_picked and len(names) == len(required):
        listed = list(zip(required, names, strict=True))
    elif is_picked and set(names) <= set(roles):
        listed = [(name, name) for name in names]
    else:
        listed = [(role, str(n)) for n, role in enumerate(names, 1) if role.strip("_")]
    return {
        choose("role in --columns", role, dict.fromkeys(roles)): (
            columns[choose(f"column of {table.name}", name, columns)] if name else None
        )
        for role, name in listed + [entry for entry in entries if entry[0]]
    }
