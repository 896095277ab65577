from typing import Any

import click

from owlnets.cli.run_options import reporting, show_run, with_run_options
from owlnets.cli.source_options import with_source_options
from owlnets.cli.table_options import with_tables


@click.command("write-back")
@click.argument("names", metavar="NET LINKS TARGET", nargs=-1, required=True)
@with_run_options
@with_source_options
@with_tables("names", header="--has-header")
def command(
    names: tuple[str, ...],
    report: str | None,
    run_options: dict[str, Any],
    source_options: dict[str, Any],
) -> None:
    """Write links into a store or an endpoint, as a run that can be undone.

    Links that contradict the target are named, and nothing is written. Otherwise it prints the
    run's IRI. For similarities, NET may be the ontology, or be left out.
    """
    from owlnets.files import extension
    from owlnets.tables import EXTENSIONS
    from owlnets.writeback.writing import write_back

    if len(names) not in (2, 3) or (
        "://" not in str(names[-1]) and extension(names[-1]) in EXTENSIONS
    ):
        raise click.UsageError(
            "Give NET, LINKS and TARGET, in this order; for similarities, LINKS and TARGET are "
            "enough."
        )
    net, options = names[0] if len(names) == 3 else None, run_options | source_options
    with reporting(report):
        show_run(write_back(net, names[-2], names[-1], **options), report, options)
