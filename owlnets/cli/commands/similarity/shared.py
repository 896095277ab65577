"""What the sub-commands have in common: their options, and how a comparison is run and shown."""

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


relation_option = click.option(
    "--relation",
    "relations",
    metavar="NAME",
    multiple=True,
    help="A relation that makes the hierarchy; repeat for more. [default: is_a, and part_of too in GO]",
)
pairs_option = click.option(
    "--pairs", metavar="FILE", help="Score the pairs in this table: one row for each, in order."
)
all_option = click.option(
    "--all", "everything", is_flag=True, help="Compare all against all, streamed in little memory."
)
min_score_option = click.option("--min-score", type=float, metavar="X", help="Leave out the pairs that score less.")
from_option = click.option("--from", "terms", metavar="TERM", multiple=True, help="List them only for this term.")


def top_option(what: str, default: int | None = None) -> Callable[[Command], Command]:
    return click.option("--top", type=click.IntRange(min=1), metavar="K", default=default, show_default=True, help=what)


def evidence_options(*dropped: str) -> Callable[[Command], Command]:
    return _stacked(
        click.option("--evidence", metavar="CODES", multiple=True, help="Keep only these evidence codes: EXP,IDA."),
        click.option(
            "--without-evidence",
            metavar="CODES",
            multiple=True,
            default=dropped,
            show_default=bool(dropped),
            help="Drop these evidence codes" + ("; '' keeps all." if dropped else ": IEA."),
        ),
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
        relation_option,
        click.option(
            "--ic",
            metavar="SOURCE",
            help="Information content: corpus, seco, sanchez, or a table of term and IC. "
            "[default: corpus with annotations, otherwise seco]",
        ),
        evidence_options(),
        click.option("--under", metavar="TERM", multiple=True, help="Keep to this branch, such as biological_process."),
        table_output,
        with_workers,
    )


combine_option = _from_registry("--combine", "way to combine", "COMBINERS", "bma")


@dataclass(frozen=True)
class Request:
    """Which pairs to score, and where they go."""

    pairs: str | None
    everything: bool
    top: int | None
    min_score: float | None
    output: str | None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Request:
        return cls(*(options.pop(field.name) for field in fields(cls)))

    def answer(self, names: Sequence[str], load: Callable[[], Comparison]) -> None:
        """All that is quick to check comes before `load`."""
        if [bool(self.pairs), bool(names), self.everything].count(True) != 1:
            raise click.UsageError("Say what to compare: give names, or --pairs, or --all, and only one of the three.")
        self.check()
        least = self.min_score or 0
        if self.pairs:
            show(load().links_of(self.pairs), self.output)
        elif self.top or len(names) == 1:
            show(load().neighbors(names or None, self.top or 10, min_score=least), self.output)
        elif names:
            show(load().among(names, min_score=least), self.output)
        else:
            stream(load().blocks(min_score=least), self.output)

    def check(self) -> None:
        from owlnets.network.formats import check_links_path
        from owlnets.similarity.comparisons import check_plain_table

        if self.pairs and (self.top or self.min_score is not None):
            raise click.UsageError("--pairs gives one row for each pair, so it takes neither --top nor --min-score.")
        check_readable(self.pairs)
        if self.output:
            (check_plain_table if self.everything and not self.top else check_links_path)(self.output)


def check_readable(*paths: str | None) -> None:
    """A table of pairs is read after the ontology, which tells labels from headings. A wrong path need not wait."""
    from owlnets import files

    for path in filter(None, paths):
        with files.reading(path):
            pass


def comparison_options(command: Command) -> Command:
    """Adds the options of a `Request`, and passes that on as `request`."""

    @pairs_option
    @all_option
    @top_option("List each one's K nearest neighbours.")
    @min_score_option
    @functools.wraps(command)
    def run(**given: Any) -> Any:
        request = Request.taken_from(given)
        return command(request=request, **given)

    return run


def show(links: Links, output: str | None) -> None:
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


def stream(blocks: Iterator[pl.DataFrame], output: str | None) -> None:
    from owlnets.tables import write_blocks, write_delimited

    if output:
        write_blocks(blocks, output)
        return
    for number, block in enumerate(blocks):
        write_delimited(block, sys.stdout.buffer, header=number == 0)
    sys.stdout.buffer.flush()
