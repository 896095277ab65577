from typing import Any

import click

from owlnets.cli.options import table_output
from owlnets.cli.output import note, show_table
from owlnets.cli.source_options import with_source_options


@click.command("runs")
@click.argument("target")
@table_output
@with_source_options
def command(target: str, output: str | None, source_options: dict[str, Any]) -> None:
    """List the runs of write-back and promote in a store or an endpoint."""
    from owlnets.writeback import runs
    from owlnets.writeback.provenance import runs_table

    found = runs(target, **source_options)
    show_table(runs_table(found), output)
    if any(run.state == "incomplete" for run in found):
        note("An incomplete run was cut off. Repeat its command to finish it, or undo it.")
