from typing import Any

import click

from owlnets.cli.output import note
from owlnets.cli.source_options import with_source_options


@click.command("undo")
@click.argument("target")
@click.argument("run")
@click.option("--update-url", metavar="URL", help="Where the endpoint takes updates.")
@click.option(
    "--force", is_flag=True, help="Also remove triples that others have added to the run's graph."
)
@with_source_options
def command(
    target: str, run: str, update_url: str | None, force: bool, source_options: dict[str, Any]
) -> None:
    """Remove a run from a store or an endpoint.

    RUN is the IRI that `write-back` or `promote` printed, and that `runs` lists. Any other graph
    is refused.
    """
    from owlnets.writeback import undo

    note(f"Removed {undo(target, run, force=force, update_url=update_url, **source_options)}.")
