from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from owlnets.cli.options import LazyHelp, seed, table_output, with_workers
from owlnets.cli.output import note, show_links, show_table

if TYPE_CHECKING:
    import polars as pl

    from owlnets.similarity.across import CrossSimilarity

_AT_LEAST_1 = click.IntRange(min=1)
_COUNTED = ("tf_idf", "mutual_information")
_PART = "process, function, component, or a term's branch"


class _Across(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--annotations A B` means `--annotations A --annotations B`, once an ontology has been named."""
        for place, word in enumerate(args[:-2]):
            if word == "--annotations" and not args[0].startswith("-") and not args[place + 2].startswith("-"):
                return super().parse_args(ctx, [*args[: place + 2], word, *args[place + 2 :]])
        return super().parse_args(ctx, args)


def _measures_help() -> str:
    from owlnets.similarity.across import MEASURES

    return f"One of: {', '.join(MEASURES)}. [default: infacront; all four in an evaluation]"


@click.command(cls=_Across)
@click.argument("ontologies", metavar="ONTOLOGY...", nargs=-1, required=True)
@click.option(
    "--annotations", metavar="FILE...", multiple=True, required=True, help="The genes of each ontology's terms."
)
@click.option("--gene-network", metavar="NET", required=True, help="Links between genes, with weights or without.")
@click.option("--measure", "measures", cls=LazyHelp, describe=_measures_help, metavar="NAME", multiple=True)
@click.option("--source", metavar="PART", help=f"Keep the first side to {_PART}.")
@click.option("--target", metavar="PART", help=f"Keep the second side to {_PART}.")
@click.option("--pairs", metavar="FILE", help="Score the pairs in this table: one row for each, in order.")
@click.option("--top", type=_AT_LEAST_1, metavar="K", help="List each term's K best of the other side. [default: 10]")
@click.option("--from", "terms", metavar="TERM", multiple=True, help="List them only for this term, of either side.")
@click.option("--all", "everything", is_flag=True, help="Score all pairs of annotated terms, streamed.")
@click.option("--genes", type=click.IntRange(min=0), default=0, metavar="N", help="Show N genes that carry each score.")
@click.option("--gold", metavar="FILE", help="Evaluate: the AUC of these known pairs against random pairs.")
@click.option("--repeats", type=_AT_LEAST_1, default=100, show_default=True, help="Draws of random pairs.")
@click.option("--negatives", type=_AT_LEAST_1, default=10, show_default=True, help="Random pairs for each known one.")
@click.option("--against", metavar="FILE", help="Evaluate: the correlation with this table of two terms and a score.")
@click.option("--tf-idf", metavar="FILE", help="Evaluate: the same, with the TF-IDF of pair counts or of a .hpoa.")
@click.option("--mutual-information", metavar="FILE", help="Evaluate: the same, with their mutual information.")
@click.option("--weight", metavar="COLUMN", help="The column of the gene network that holds the weights.")
@click.option("--gene-map", metavar="FILE", help="A table that has each gene's names side by side.")
@click.option(
    "--least-joined",
    type=click.FloatRange(0, 1),
    default=0.25,
    show_default=True,
    help="Stop if a smaller share of the genes is in the network.",
)
@click.option("--evidence", metavar="CODES", multiple=True, help="Keep only these evidence codes: EXP,IDA.")
@click.option("--without-evidence", metavar="CODES", default="IEA", show_default=True, help="Drop these; '' keeps all.")
@click.option("--propagate", is_flag=True, help="Give each term the genes of its descendants too.")
@click.option(
    "--top-genes", type=_AT_LEAST_1, metavar="N", help="Keep the N most visited genes of each term, such as 200."
)
@click.option("--damping", type=float, default=0.85, show_default=True, help="The chance that the walk goes on.")
@seed
@table_output
@with_workers
def command(
    measures: tuple[str, ...],
    top: int | None,
    terms: tuple[str, ...],
    genes: int,
    output: str | None,
    **given: Any,
) -> None:
    """Compare the terms of two ontologies through their genes and a gene network.

    Give two ontologies, and a file of annotations for each. With the Gene Ontology alone, processes are compared
    with functions.
    """
    asked = {
        name: given.pop(name) for name in ("pairs", "everything", "gold", "against", "tf_idf", "mutual_information")
    }
    drawing = {name: given.pop(name) for name in ("repeats", "negatives", "seed")}
    job, table = _checked(asked | {"top": top or terms}, measures, output)
    similarity, measure = _loaded(**given), measures[0] if measures else "infacront"
    if job == "top":
        show_links(similarity.top(top or 10, measure, terms=terms or None, genes=genes), output)
    elif job == "pairs":
        show_links(similarity.links(table, measure, genes=genes), output)
    elif job == "everything":
        _stream(similarity, measure, genes, output)
    else:
        show_table(_evaluation(similarity, job, table, measures, drawing), output)


def _checked(asked: dict[str, Any], measures: tuple[str, ...], output: str | None) -> tuple[str, Any]:
    """The job, and its table of pairs. All that is quick to check comes before the long work."""
    from owlnets import files, tables
    from owlnets.errors import choose
    from owlnets.network.formats import check_links_path
    from owlnets.similarity.across import MEASURES
    from owlnets.similarity.across.terms import PairTable

    job, *others = [name for name, value in asked.items() if value] or ["top"]
    if others:
        raise click.UsageError(
            "Give only one of --pairs, --top or --from, --all, --gold, --against, --tf-idf and --mutual-information."
        )
    if len(measures) > 1 and job in ("top", "pairs", "everything"):
        raise click.UsageError("Give one --measure. Only an evaluation takes several.")
    for measure in measures:
        choose("measure across ontologies", measure, MEASURES)
    if output:
        (check_links_path if job in ("top", "pairs") else tables.separator_of)(output)
    if job in ("top", "everything") or (job in _COUNTED and files.extension(asked[job]) == ".hpoa"):
        return job, asked[job]
    return job, PairTable.read(asked[job])


def _loaded(gene_network: str, weight: str | None, **settings: Any) -> CrossSimilarity:
    from owlnets.network import read_network
    from owlnets.similarity.across import CrossSimilarity

    similarity = CrossSimilarity(gene_network=read_network(gene_network, weight=weight), **settings)
    note("\n".join([f"Comparing {similarity}.", *map(str, similarity.joins)]))
    return similarity


def _stream(similarity: CrossSimilarity, measure: str, genes: int, output: str | None) -> None:
    from owlnets.cli.commands.similarity.shared import _print
    from owlnets.tables import write_blocks

    blocks = (links.table for links in similarity.all_pairs(measure, genes=genes))
    write_blocks(blocks, output) if output else _print(blocks)


def _evaluation(
    similarity: CrossSimilarity, job: str, table: Any, measures: tuple[str, ...], drawing: dict[str, int]
) -> pl.DataFrame:
    from owlnets.similarity import across

    if job == "gold":
        return across.gold_auc(similarity, table, measures or across.MEASURES, **drawing)
    if job in _COUNTED:
        table = across.co_occurrences(similarity, table) if isinstance(table, str) else table
        table = (across.tf_idf if job == "tf_idf" else across.mutual_information)(table)
    return across.correlation(similarity, table, measures or across.MEASURES)
