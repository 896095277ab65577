from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli import query_options
from owlnets.cli.options import OutputFile
from owlnets.cli.output import note, show_table
from owlnets.cli.source_options import with_source_options

if TYPE_CHECKING:
    import polars as pl


def _numbers(ctx: click.Context, param: click.Parameter, typed: tuple[str, ...]) -> list[int]:
    parts = [part for each in typed for part in each.replace(",", " ").split()]
    if not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise click.BadParameter("give numbers from the table, such as --pick 1 --pick 3.")
    return list(map(int, parts))


def _narrow(table: pl.DataFrame) -> pl.DataFrame:
    """A terminal has no room for eight columns, so the example goes under its link."""
    import polars as pl

    return table.select(
        "number",
        link=pl.format("{}\n  e.g. {}", "link", "example"),
        count="count",
        writable="writable",
        picked=pl.concat_str("picked", "note", separator=": ", ignore_nulls=True),
    )


@click.command("suggest")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--pick",
    metavar="N",
    multiple=True,
    callback=_numbers,
    help="A kind of link for the query, by its number in the table; repeatable.",
)
@click.option("-o", "--output", cls=OutputFile, metavar="QUERY", help="Write the query here.")
@query_options.language
@query_options.label_properties
@with_source_options
def command(
    sources: tuple[str, ...],
    pick: list[int],
    output: str | None,
    language: str,
    label_properties: tuple[str, ...],
    source_options: dict[str, Any],
) -> None:
    """Find the kinds of link in the data, and write a query for them.

    Bookkeeping, such as cross-references and provenance, ranks last and is not picked.
    """
    import owlnets
    from owlnets.errors import InputError, counted

    found = owlnets.suggest(
        owlnets.open(*sources, **source_options),
        pick=pick,
        language=language,
        label_properties=label_properties,
    )
    if not found.kinds:
        raise InputError(found.why_no_query)
    note(found.found)
    show_table(_narrow(found.table) if sys.stdout.isatty() else found.table)
    if found.is_sampled:
        note('Counts with "about" or "at least" are estimates, and a rare kind may be missing.')
    if found.is_ontology:
        note("This is a plain ontology: `owlnets decode` reads all of it, with no query.")
    if output:
        found.write(output)
        note(f"Wrote {output}, for {counted(len(found.picked), 'kind')} of link.")
    else:
        note("Add -o QUERY to write the query for those picked, and --pick N to choose others.")
