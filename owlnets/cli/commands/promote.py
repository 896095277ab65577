from typing import Any

import click

from owlnets.cli.options import OutputFile
from owlnets.cli.output import note
from owlnets.cli.run_options import reporting, show_run, with_run_options
from owlnets.cli.source_options import with_source_options
from owlnets.cli.table_options import with_tables


@click.command("promote")
@click.argument("net", metavar="NET")
@click.argument("links", metavar="LINKS")
@click.argument("target", metavar="[TARGET]", required=False)
@click.option(
    "-o",
    "--output",
    cls=OutputFile,
    metavar="FILE",
    help="Write RDF (.ttl, .owl, ...), a ROBOT template (.robot.tsv), KGCL (.kgcl) or OBO stanzas "
    "(.obo) in place of Turtle on standard output.",
)
@click.option("--accept-all", is_flag=True, help="Take every row that is not rejected.")
@with_run_options
@with_source_options
@with_tables("links", header="--has-header")
def command(
    net: str,
    links: str,
    target: str | None,
    output: str | None,
    accept_all: bool,
    report: str | None,
    run_options: dict[str, Any],
    source_options: dict[str, Any],
) -> None:
    """Turn the accepted links of a review into plain axioms.

    They carry the reviewer and the reference, and no mark of a prediction. With a TARGET, a store
    or an endpoint, they go in as a run that can be undone, and it prints the run's IRI.
    """
    from owlnets.errors import counted
    from owlnets.writeback.promotion.promoting import ending_of, promote

    if target and output:
        raise click.UsageError("Give a TARGET or -o FILE, not both.")
    if output:
        ending_of(output)
    with reporting(report):
        if target:
            options = run_options | source_options
            show_run(promote(net, links, target, accept_all=accept_all, **options), report, options)
            return
        axioms = promote(net, links, accept_all=accept_all, check=run_options["check"])
    if output and not run_options["dry_run"]:
        axioms.write(output)
        note(f"Wrote {counted(axioms.links.height, 'accepted link')} to {output}.")
    else:
        click.echo(axioms.turtle().encode(), nl=False)
