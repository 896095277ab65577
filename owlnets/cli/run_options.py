"""What `write-back` and `promote` share: the options of a run, and how its outcome is shown."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli.options import Command, OutputFile
from owlnets.cli.output import note, show_table

if TYPE_CHECKING:
    from owlnets.writeback.writing import Outcome


def with_run_options(command: Command) -> Command:
    """Passes `report`, and the others as `run_options` under the library's names."""

    @click.option("--update-url", metavar="URL", help="Where the endpoint takes updates.")
    @click.option(
        "--dry-run", is_flag=True, help="Print the triples that would go in, and write nothing."
    )
    @click.option(
        "--check/--no-check",
        default=None,
        help="Wait for HermiT and leave out the refused links; or use only the built-in check. "
        "By default HermiT runs if it can, and nothing is written if a link is refused.",
    )
    @click.option(
        "--no-verify", is_flag=True, help="Do not run the query again to see which links come back."
    )
    @click.option(
        "--report",
        cls=OutputFile,
        metavar="FILE",
        help="Save each link's outcome to this file (.tsv, .csv or .parquet).",
    )
    @functools.wraps(command)
    def run(*args: Any, no_verify: bool, **given: Any) -> Any:
        options = {name: given.pop(name) for name in ("update_url", "dry_run", "check")}
        return command(*args, run_options=options | {"verify": not no_verify}, **given)

    return run


@contextmanager
def reporting(report: str | None) -> Iterator[None]:
    """Checks the report's name first, and saves the report of a refusal."""
    from owlnets.tables import separator_of
    from owlnets.writeback.writing import Refused

    if report:
        separator_of(report)
    try:
        yield
    except Refused as refusal:
        if report:
            show_table(refusal.links, report)
        raise


def show_run(run: Outcome, report: str | None, options: Mapping[str, Any]) -> None:
    click.echo(run.owl.turtle().encode() if options["dry_run"] else run, nl=not options["dry_run"])
    note(run.summary)
    if report:
        show_table(run.links, report)
