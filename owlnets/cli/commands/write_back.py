from typing import Any

import click

from owlnets.cli.options import OutputFile
from owlnets.cli.output import note, show_table
from owlnets.cli.source_options import with_source_options
from owlnets.cli.table_options import with_tables


@click.command("write-back")
@click.argument("names", metavar="NET LINKS TARGET", nargs=-1, required=True)
@click.option("--update-url", metavar="URL", help="Where the endpoint takes updates.")
@click.option(
    "--dry-run", is_flag=True, help="Print the triples that would go in, and write nothing."
)
@click.option(
    "--check/--no-check",
    default=None,
    help="Wait for HermiT and leave out the refused links; or use only the built-in check. "
    "By default HermiT runs if it can, and a refused link stops the write-back.",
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
@with_source_options
@with_tables("names", header="--has-header")
def command(
    names: tuple[str, ...],
    update_url: str | None,
    dry_run: bool,
    check: bool | None,
    no_verify: bool,
    report: str | None,
    source_options: dict[str, Any],
) -> None:
    """Write links into a store or an endpoint, as a run that can be undone.

    Links that contradict the target are named, and nothing is written. Otherwise it prints the
    run's IRI. For similarities, NET may be the ontology, or be left out.
    """
    from owlnets.files import extension
    from owlnets.tables import EXTENSIONS, separator_of
    from owlnets.writeback.writing import Refused, write_back

    if len(names) not in (2, 3) or (
        "://" not in str(names[-1]) and extension(names[-1]) in EXTENSIONS
    ):
        raise click.UsageError(
            "Give NET, LINKS and TARGET, in this order; for similarities, LINKS and TARGET are enough."
        )
    if report:
        separator_of(report)
    net = names[0] if len(names) == 3 else None
    options = {
        "dry_run": dry_run,
        "check": check,
        "verify": not no_verify,
        "update_url": update_url,
    }
    try:
        run = write_back(net, names[-2], names[-1], **options, **source_options)  # type: ignore[arg-type]
    except Refused as refusal:
        if report:
            show_table(refusal.links, report)
        raise
    click.echo(run.owl.turtle().encode() if dry_run else run, nl=not dry_run)
    note(run.summary)
    if report:
        show_table(run.links, report)
