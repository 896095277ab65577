"""`--columns` and `--header/--no-header`, which go with the table that is named before them."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

import click

from owlnets import files
from owlnets.cli.options import Command, Decorator

# Where the command line keeps its words, since click does not tell their order.
WORDS = "owlnets.words"
_NOT_TABLES = (
    *(".nets", ".graphml", ".gml", ".gexf", ".cyjs", ".json", ".jsonld", ".obo", ".owl", ".owx"),
    *(".ofn", ".omn", ".rdf", ".xml", ".ttl", ".nt", ".nq", ".trig", ".n3"),
)


def with_tables(*parameters: str, header: str = "--header") -> Decorator:
    """Adds the options, and passes a `TableFile` for each of these parameters that has any."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--columns",
            metavar="SPEC",
            multiple=True,
            help="What the columns of the table named before this hold: source=drug,target=3 by "
            "heading or number, or source,target,-,weight in order.",
        )
        @click.option(
            f"{header}/--no-header",
            "has_header",
            default=None,
            help="Whether that table has a header. [default: if its headings are known]",
        )
        @functools.wraps(command)
        def run(*args: Any, columns: Sequence[str], has_header: bool | None, **given: Any) -> Any:
            if columns or has_header is not None:
                listed = {name: given[name] for name in parameters if given.get(name)}
                paths = [p for v in listed.values() for p in (v if isinstance(v, tuple) else [v])]
                said = _table_files(list(filter(_may_be_table, paths)), columns, header)
                for name, value in listed.items():
                    is_several = isinstance(value, tuple)
                    found = tuple(
                        said.get(path, path) for path in (value if is_several else [value])
                    )
                    given[name] = found if is_several else found[0]
            return command(*args, **given)

        return run

    return decorate


def _may_be_table(path: str) -> bool:
    named = files.path_of(path)
    return named.exists() and not named.is_dir() and files.extension(path) not in _NOT_TABLES


def _table_files(
    paths: Collection[str], columns: Sequence[str], header: str
) -> dict[str, files.FilePath]:
    """An option that comes before every table goes with the first."""
    from owlnets.tables import TableFile

    words = [
        part
        for word in click.get_current_context().meta[WORDS]
        for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    path = next((word for word in words if word in paths), None)
    if path is None:
        raise click.UsageError(
            f"--columns, {header} and --no-header describe a table, and no file here is one. "
            "Check the paths."
        )
    said: dict[str, files.FilePath] = {}
    specs = iter(columns)
    for word in words:
        path = word if word in paths else path
        if word == "--columns":
            said[path] = TableFile.of(said.get(path, path), columns=next(specs, None))
        elif word in (header, "--no-header"):
            said[path] = TableFile.of(said.get(path, path), header=word == header)
    return said
