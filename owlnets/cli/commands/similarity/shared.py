"""What `terms`, `sets` and `rank` have in common: their options, and how a comparison is run and shown."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli.options import Command, LazyHelp, table_output, with_workers
from owlnets.cli.output import show_links

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    import polars as pl

    from owlnets.network import Links
    from owlnets.similarity.comparisons import Comparison


def _stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _from_registry(option: str, kind: str, registry: str, default: str) -> Callable[[Command], Command]:
    """An option that names an entry of a registry, and is checked before anything is loaded."""

    def entries() -> dict[str, Any]:
        from owlnets import similarity

        return getattr(similarity, registry)

    def check(_context: click.Context, _option: click.Parameter, name: str) -> str:
        from owlnets.errors import choose

        return choose(kind, name, entries())

    return click.option(
        option,
        cls=LazyHelp,
        metavar="NAME",
        default=default,
        show_default=True,
        callback=check,
        describe=lambda: f"One of: {', '.join(entries())}.",
    )


def ontology_options(*, needs_annotations: bool) -> Callable[[Command], Command]:
    """The arguments of `Similarity`, and the measure."""
    return _stacked(
        click.argument("ontology"),
        click.option(
            "--annotations",
            metavar="FILE",
            required=needs_annotations,
            help="One of HPO's files, GAF, a table of item and term, or a network.",
        ),
        _from_registry("--measure", "measure", "MEASURES", "resnik"),
        click.option(
            "--relation",
            "relations",
            metavar="NAME",
            multiple=True,
            help="A relation that makes the hierarchy; repeat for more. [default: is_a, and part_of too in GO]",
        ),
        click.option(
            "--ic",
            metavar="SOURCE",
            help="Information content: corpus, seco, sanchez, or a table of term and IC. "
            "[default: corpus with annotations, otherwise seco]",
        ),
        click.option("--evidence", metavar="CODES", multiple=True, help="Keep only these evidence codes: EXP,IDA."),
        click.option("--without-evidence", metavar="CODES", multiple=True, help="Drop these evidence codes: IEA."),
        click.option("--under", metavar="TERM", multiple=True, help="Keep to this branch, such as biological_process."),
        table_output,
        with_workers,
    )


combine_option = _from_registry("--combine", "way to combine", "COMBINERS", "bma")


@dataclass(frozen=True)
class Request:
    """Which pairs `terms` or `sets` is to score, and where they go."""

    pairs: str | None
    everything: bool
    top: int | None
    min_score: float | None
    output: str | None

    def answer(self, names: Sequence[str], load: Callable[[], Comparison]) -> None:
        """All that is quick to check comes before `load`."""
        from owlnets.network.links import LINK_COLUMNS
        from owlnets.tables import read_table

        self._check(names)
        least = self.min_score or 0
        if self.pairs:
            asked = read_table(self.pairs, LINK_COLUMNS)
            _show(load().links_of(asked), self.output)
        elif self.top or len(names) == 1:
            _show(load().neighbors(names or None, self.top or 10, min_score=least), self.output)
        elif names:
            _show(load().among(names, min_score=least), self.output)
        elif self.output:
            load().write_all(self.output, min_score=least)
        else:
            _print(load().blocks(min_score=least))

    def _check(self, names: Sequence[str]) -> None:
        from owlnets.network.formats import check_links_path

        if [bool(self.pairs), bool(names), self.everything].count(True) != 1:
            raise click.UsageError("Say what to compare: give names, or --pairs, or --all, and only one of the three.")
        if self.pairs and (self.top or self.min_score is not None):
            raise click.UsageError("--pairs gives one row for each pair, so it takes neither --top nor --min-score.")
        if self.output:
            check_links_path(self.output)


def comparison_options(command: Command) -> Command:
    """Adds the options of a `Request`, and passes that on as `request`."""

    @click.option("--pairs", metavar="FILE", help="Score the pairs in this table: one row for each, in order.")
    @click.option("--all", "everything", is_flag=True, help="Compare all against all, streamed in little memory.")
    @click.option("--top", type=click.IntRange(min=1), metavar="K", help="List each one's K nearest neighbours.")
    @click.option("--min-score", type=float, metavar="X", help="Leave out the pairs that score less.")
    @functools.wraps(command)
    def run(**given: Any) -> Any:
        request = Request(*(given.pop(field.name) for field in fields(Request)))
        return command(request=request, **given)

    return run


def _show(links: Links, output: str | None) -> None:
    """A terminal gets the MICA in one short column, and no columns that are meant for programs."""
    import polars as pl

    from owlnets.network import Links
    from owlnets.network.names import obo_curies

    if not output and sys.stdout.isatty():
        table = links.table.drop("source_id", "target_id", "combine", strict=False)
        if "mica" in table.columns:
            short = obo_curies(pl.col("mica"))
            table = table.with_columns(mica=pl.coalesce(pl.format("{} ({})", "mica_label", short), short))
        links = Links(table.drop("mica_label", strict=False))
    show_links(links, output)


def _print(blocks: Iterator[pl.DataFrame]) -> None:
    from owlnets.tables import write_delimited

    for number, block in enumerate(blocks):
        write_delimited(block, sys.stdout.buffer, header=number == 0)
    sys.stdout.buffer.flush()
