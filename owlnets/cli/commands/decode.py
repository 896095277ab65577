from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli.options import network_output
from owlnets.cli.output import note, show_table
from owlnets.cli.query_options import label_properties
from owlnets.cli.source_options import with_source_options

if TYPE_CHECKING:
    import polars as pl


@click.command("decode")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@network_output
@click.option(
    "--entailed",
    is_flag=True,
    help="Add what follows from hierarchies, transitivity, inverses and chains.",
)
@click.option(
    "--prune", is_flag=True, help="As --entailed, then drop each edge that the others imply."
)
@click.option(
    "--keep",
    metavar="KIND",
    multiple=True,
    help=(
        "Add edges that are not plain facts: only, union, negation, max, disjoint, domain, range "
        "or all; repeatable."
    ),
)
@click.option(
    "--inverses", is_flag=True, help="Add each relation's edges backwards, marked as inverses."
)
@click.option(
    "--relation",
    "relations",
    metavar="NAME",
    multiple=True,
    help="Keep only this relation; repeatable.",
)
@click.option(
    "--prefix",
    "prefixes",
    metavar="P",
    multiple=True,
    help="Keep only nodes with this prefix; repeatable.",
)
@click.option(
    "--under", metavar="TERM", multiple=True, help="Keep only this term's subtree; repeatable."
)
@click.option(
    "--language",
    metavar="TAG",
    default="en",
    show_default=True,
    help="Of labels, synonyms and definitions.",
)
@label_properties
@click.option(
    "--metadata/--no-metadata",
    default=True,
    help="Keep synonyms, definitions and xrefs. [default: keep]",
)
@click.option(
    "--no-imports", is_flag=True, help="Leave out imports, which this command follows by default."
)
@with_source_options
def command(
    sources: tuple[str, ...],
    output: str | None,
    no_imports: bool,
    source_options: dict[str, Any],
    **options: Any,
) -> None:
    """Decode a whole ontology into a network, with no query.

    By default an edge appears only where the ontology entails it. A summary accounts for every
    logical axiom.
    """
    from owlnets.abstraction.decoding import decode, summary_text
    from owlnets.formats import check_network_path
    from owlnets.formats.rows import edge_rows
    from owlnets.sources import open as open_source

    if output:
        check_network_path(output)
    network = decode(
        open_source(*sources, **source_options | {"imports": not no_imports}), **options
    )
    if output:
        network.write(output)
    else:
        rows = edge_rows(network)
        show_table(_readable(rows) if sys.stdout.isatty() else rows)
    note(summary_text(network.about))
    note(f"Wrote {output}: {network}." if output else f"{network}.")


def _readable(rows: pl.DataFrame) -> pl.DataFrame:
    """A terminal has no room for the columns that programs need.

    An edge type tells relation and quantifier.
    """
    import polars as pl

    from owlnets.network.names import obo_curies

    def named(end: str) -> pl.Expr:
        short = obo_curies(pl.col(end)).str.replace(r"^https?://.*[/#]([^/#]+)$", "$1")
        return pl.coalesce(pl.format("{} ({})", f"{end}_label", short), short).alias(end)

    flag = ["predicted"] if rows["predicted"].any() else []
    return rows.select(named("source"), "edge_type", named("target"), *flag)
