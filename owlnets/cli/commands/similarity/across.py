from typing import Any

import click

from owlnets.cli.commands.similarity import options
from owlnets.cli.commands.similarity.request import Request, check_readable, show, stream
from owlnets.cli.options import LazyHelp, pairs, seed, table_output, with_workers
from owlnets.cli.output import note, show_table
from owlnets.cli.table_options import with_tables

_AT_LEAST_1 = click.IntRange(min=1)
_EVALUATIONS = ("gold", "against", "tf_idf", "mutual_information")
_PART = "process, function, component, or a term's branch"


class _Across(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """After an ontology, `--annotations A B` means `--annotations A --annotations B`."""
        for place, word in enumerate(args[:-2]):
            if (
                word == "--annotations"
                and not args[0].startswith("-")
                and not args[place + 2].startswith("-")
            ):
                return super().parse_args(ctx, [*args[: place + 2], word, *args[place + 2 :]])
        return super().parse_args(ctx, args)


def _measures_help() -> str:
    from owlnets.similarity.across import MEASURES

    return f"One of: {', '.join(MEASURES)}. [default: infacront; all four in an evaluation]"


@click.command(cls=_Across)
@click.argument("ontologies", metavar="ONTOLOGY...", nargs=-1, required=True)
@click.option(
    "--annotations",
    metavar="FILE...",
    multiple=True,
    required=True,
    help="The genes of each ontology's terms.",
)
@click.option(
    "--gene-network",
    metavar="NET",
    required=True,
    help="Links between genes, with weights or without.",
)
@click.option(
    "--measure", "measures", cls=LazyHelp, describe=_measures_help, metavar="M", multiple=True
)
@click.option("--source", metavar="PART", help=f"Keep the first side to {_PART}.")
@click.option("--target", metavar="PART", help=f"Keep the second side to {_PART}.")
@pairs
@options.all_option
@options.top_option("List each term's K nearest neighbours on the other side. [default: 10]")
@options.from_option
@options.min_score_option
@click.option(
    "--genes",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Show N genes that carry each score.",
)
@click.option(
    "--gold", metavar="FILE", help="Evaluate: the AUC of these known pairs against random pairs."
)
@click.option(
    "--repeats",
    metavar="N",
    type=_AT_LEAST_1,
    default=100,
    show_default=True,
    help="Draws of random pairs.",
)
@click.option(
    "--negatives",
    metavar="N",
    type=_AT_LEAST_1,
    default=10,
    show_default=True,
    help="Random pairs for each known one.",
)
@click.option(
    "--against",
    metavar="FILE",
    help="Evaluate: the correlation with this table of two terms and a score.",
)
@click.option(
    "--tf-idf",
    metavar="FILE",
    help="Evaluate: the same, with the TF-IDF of pair counts or of a .hpoa.",
)
@click.option(
    "--mutual-information",
    metavar="FILE",
    help="Evaluate: the same, with their mutual information.",
)
@click.option(
    "--weight", metavar="COLUMN", help="The column of the gene network that holds the weights."
)
@click.option("--gene-map", metavar="FILE", help="A table that has each gene's names side by side.")
@click.option(
    "--least-joined",
    metavar="F",
    type=click.FloatRange(0, 1),
    default=0.25,
    show_default=True,
    help="Stop if a smaller share of the genes is in the network.",
)
@options.relation_option
@options.evidence_options("IEA")
@click.option("--propagate", is_flag=True, help="Give each term the genes of its descendants too.")
@click.option(
    "--top-genes",
    type=_AT_LEAST_1,
    metavar="N",
    help="Keep the N most visited genes of each term, such as 200.",
)
@click.option(
    "--damping",
    metavar="P",
    type=float,
    default=0.85,
    show_default=True,
    help="The chance that the walk goes on.",
)
@seed
@table_output
@with_workers
@with_tables(
    "ontologies",
    "annotations",
    "gene_network",
    "pairs",
    "gold",
    "against",
    "tf_idf",
    "mutual_information",
    "gene_map",
)
def command(measures: tuple[str, ...], terms: tuple[str, ...], genes: int, **given: Any) -> None:
    """Compare the terms of two ontologies through their genes and a gene network.

    Give two ontologies, and a file of annotations for each. With the Gene Ontology alone, processes
    are compared with functions.
    """
    from owlnets.similarity import across

    request = Request.taken_from(given)
    evaluations = {name: path for name in _EVALUATIONS if (path := given.pop(name))}
    drawing = {name: given.pop(name) for name in ("repeats", "negatives", "seed")}
    _check(request, terms, evaluations, measures)
    similarity = across.CrossSimilarity(**given)
    note("\n".join([f"Comparing {similarity}.", *map(str, similarity.joins)]))
    measure, evaluated = (
        measures[0] if measures else across.DEFAULT_MEASURE,
        measures or across.MEASURES,
    )
    listed: dict[str, Any] = {"min_score": request.min_score or 0, "genes": genes}
    if "gold" in evaluations:
        show_table(
            across.gold_auc(similarity, evaluations["gold"], evaluated, **drawing), request.output
        )
    elif evaluations:
        job, table = evaluations.popitem()
        weighting = None if job == "against" else job
        show_table(
            across.correlation(similarity, table, evaluated, weighting=weighting), request.output
        )
    elif request.pairs:
        show(similarity.links_of(request.pairs, measure, genes=genes), request.output)
    elif request.everything and not request.top:
        stream((links.table for links in similarity.all_pairs(measure, **listed)), request.output)
    else:
        show(
            similarity.neighbors(terms or None, request.top or 10, measure, **listed),
            request.output,
        )


def _check(
    request: Request, terms: tuple[str, ...], evaluations: dict[str, str], measures: tuple[str, ...]
) -> None:
    """All that is quick to check comes before the long work."""
    from owlnets import tables
    from owlnets.similarity.across.measures import measure_named

    if len(evaluations) + sum(map(bool, (request.pairs, request.everything, terms))) > 1:
        raise click.UsageError(
            "Give only one of --pairs, --from, --all, --gold, --against, "
            "--tf-idf and --mutual-information."
        )
    if evaluations and (request.top or request.min_score is not None):
        raise click.UsageError(
            "An evaluation lists no pairs, so it takes neither --top nor --min-score."
        )
    if len(measures) > 1 and not evaluations:
        raise click.UsageError("Give one --measure. Only an evaluation takes several.")
    for measure in measures:
        measure_named(measure)
    request.check()
    check_readable(*evaluations.values())
    if evaluations and request.output:
        tables.separator_of(request.output)
