"""Which pairs the user asked for, and how they are shown."""

from __future__ import annotations

import sys
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli.output import show_links

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    import polars as pl

    from owlnets.network import Links
    from owlnets.similarity.comparisons import Comparison


@dataclass(frozen=True)
class Request:
    """Which pairs to score, and where they go."""

    listed: str | None
    pairs: str | None
    everything: bool
    top: int | None
    min_score: float | None
    output: str | None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Request:
        return cls(*(options.pop(field.name, None) for field in fields(cls)))

    def answer(self, names: Sequence[str], load: Callable[[], Comparison]) -> None:
        """All that is quick to check comes before `load`."""
        from owlnets.tables import TableFile

        if sum(map(bool, (names, self.listed, self.pairs, self.everything))) != 1:
            raise click.UsageError(
                "Say what to compare, in one way only: names, a file of them, --pairs or --all."
            )
        self.check()
        comparison, min_score = load(), self.min_score or 0
        chosen = TableFile.of(self.listed) if self.listed else names or None
        if self.pairs:
            show(comparison.links_of(self.pairs), self.output)
        elif self.top or len(names) == 1:
            show(comparison.neighbors(chosen, self.top or 10, min_score=min_score), self.output)
        elif chosen:
            show(comparison.among(chosen, min_score=min_score), self.output)
        else:
            stream(comparison.blocks(min_score=min_score), self.output)

    def check(self) -> None:
        from owlnets.formats import check_links_path
        from owlnets.similarity.arguments import check_plain_table

        if self.pairs and (self.top or self.min_score is not None):
            raise click.UsageError(
                "--pairs gives one row for each pair, so it takes neither --top nor --min-score."
            )
        check_readable(self.pairs, self.listed)
        if self.output:
            (check_plain_table if self.everything and not self.top else check_links_path)(
                self.output
            )


def check_readable(*paths: str | None) -> None:
    """Tables are read after the ontology, but a wrong path need not wait for it."""
    from owlnets import files

    for path in filter(None, paths):
        with files.reading(path):
            pass


def show(links: Links, output: str | None) -> None:
    """A terminal gets the MICA in one short column, and no columns that are meant for programs."""
    import polars as pl

    from owlnets.network import Links
    from owlnets.network.names import obo_curies

    if not output and sys.stdout.isatty():
        table = links.table.drop("source_id", "target_id", "combine", strict=False)
        if "mica" in table.columns:
            short = obo_curies(pl.col("mica"))
            table = table.with_columns(
                mica=pl.coalesce(pl.format("{} ({})", "mica_label", short), short)
            )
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
