from typing import Any

import click

from owlnets.cli.commands.similarity import options
from owlnets.cli.commands.similarity.request import check_readable, show
from owlnets.cli.options import OutputFile, given, seed, table_output, with_workers
from owlnets.cli.output import note
from owlnets.cli.table_options import with_tables

_ABOVE_0 = click.FloatRange(min=0, min_open=True)


@click.command()
@click.argument("ontology")
@click.option(
    "--branch",
    "branches",
    metavar="TERM",
    multiple=True,
    help="A class; repeat, from the highest down.",
)
@click.option(
    "--under", metavar="TERM", help="Keep to this branch; its own branches are the classes."
)
@options.relation_option
@click.option(
    "--vectors",
    metavar="KINDS",
    multiple=True,
    help="Any of structure,labels,annotations. [default: all]",
)
@click.option(
    "--annotations",
    metavar="FILE",
    multiple=True,
    help="Annotated items; with --to, once for each ontology.",
)
@options.evidence_options()
@click.option(
    "--features", metavar="FILE", help="Your own vectors: a table of a term and its numbers."
)
@click.option("--to", metavar="ONTOLOGY", help="List the nearest terms of this other ontology.")
@options.top_option("List each term's K nearest neighbours.", 10)
@options.from_option
@click.option(
    "--measure",
    type=click.Choice(["blended", "multi-dividing", "cosine"], case_sensitive=False),
    default="blended",
    show_default=True,
    help="What nearest means: cosine with the learned order where it helps, or either alone.",
)
@click.option(
    "--kernel",
    type=click.Choice(["linear", "rbf", "poly", "laplacian", "cosine"], case_sensitive=False),
    help="How vectors are compared. [default: linear]",
)
@click.option(
    "--gamma",
    metavar="X",
    type=_ABOVE_0,
    help="The kernel's scale. [default: from the vectors' variance]",
)
@click.option(
    "--penalty",
    type=click.Choice(["l2", "l1"], case_sensitive=False),
    help="l1 is sparse. [default: l2]",
)
@click.option(
    "-C",
    "--cost",
    "C",
    metavar="X",
    type=_ABOVE_0,
    help="The weight of the loss. [default: 1,000 / terms learned from]",
)
@click.option("--rho", metavar="X", type=_ABOVE_0, help="The margin between classes. [default: 1]")
@click.option(
    "--tolerance",
    "tol",
    metavar="X",
    type=_ABOVE_0,
    help="The relative duality gap to reach. [default: 0.001]",
)
@click.option(
    "--iterations",
    "max_iter",
    metavar="N",
    type=click.IntRange(min=1),
    help="The most Newton steps. [default: 1000]",
)
@click.option(
    "--hold-out",
    metavar="F",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.2,
    show_default=True,
    help="The share of terms to evaluate on; 0 skips the evaluation.",
)
@click.option("--gold", metavar="FILE", help="Pairs of a term and a right neighbour, for P@N.")
@click.option(
    "--figures",
    cls=OutputFile,
    metavar="FILE",
    help="Also write the held-out figures to this table.",
)
@click.option(
    "--places",
    cls=OutputFile,
    metavar="FILE",
    help="Also write each term's place on the line to this table.",
)
@seed
@table_output
@with_workers
@with_tables("ontology", "to", "annotations", "features", "gold")
def command(
    top: int,
    terms: tuple[str, ...],
    measure: str,
    hold_out: float,
    gold: str | None,
    figures: str | None,
    places: str | None,
    output: str | None,
    **settings: Any,
) -> None:
    """Learn a line on which an ontology's branches lie in order, and list each term's neighbours.

    Held-out AUC and P@N of each measure go to standard error.
    """
    from owlnets import tables
    from owlnets.formats import check_links_path
    from owlnets.similarity.dividing import Division

    if (gold or figures) and not hold_out:
        raise click.UsageError(
            "--gold and --figures belong to the evaluation, which --hold-out 0 skips."
        )
    for path, check in (
        (output, check_links_path),
        (figures, tables.separator_of),
        (places, tables.separator_of),
    ):
        if path:
            check(path)
    check_readable(gold)
    division = Division(**given(settings))
    note(str(division))
    if hold_out:
        found = division.evaluate(hold_out, gold=gold)
        note(division.figures_text(found))
        if figures:
            tables.write_table(found, figures)
    if places:
        tables.write_table(division.places(), places)
    show(division.neighbors(terms or None, top, measure), output)
