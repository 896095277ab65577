"""Options that several commands share, so that they are spelled and explained alike."""

import functools
import os
from collections.abc import Callable, Mapping
from typing import Any

import click

from owlnets.errors import InputError
from owlnets.files import path_of

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator. The help lists them in this order."""
    return lambda command: functools.reduce(
        lambda inner, option: option(inner), reversed(options), command
    )


def given(choices: dict[str, Any]) -> dict[str, Any]:
    """The options that have a value, so that the library's defaults hold for the rest."""
    return {name: value for name, value in choices.items() if value is not None and value != ()}


class LazyHelp(click.Option):
    """An option whose help lists a registry, which is imported only when the help is shown."""

    def __init__(self, *args: Any, describe: Callable[[], str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._describe = describe

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        self.help = self._describe()
        return super().get_help_record(ctx)


class OutputFile(click.Option):
    """A file to write. It may not be one that the command also names elsewhere, such as its
    input."""

    def handle_parse_result(
        self, ctx: click.Context, opts: Mapping[str, Any], args: list[str]
    ) -> Any:
        output = opts.get(self.name or "")
        others = (
            value if isinstance(value, list | tuple) else [value]
            for name, value in opts.items()
            if name != self.name and not _carries_on(name, value, output)
        )
        if isinstance(output, str) and any(
            _same_file(output, other) for values in others for other in values
        ):
            raise InputError(
                f"{output} is named twice, and would be lost. Name another file for {self.opts[0]}."
            )
        return super().handle_parse_result(ctx, opts, args)


def _carries_on(name: str, value: object, output: object) -> bool:
    """`--exclude REVIEW -o REVIEW` adds new links to a review, which keeps its decisions."""
    if name != "exclude" or not isinstance(output, str) or not _same_file(output, value):
        return False
    from owlnets.formats.review_sheet import is_review

    return is_review(output)


def _same_file(one: str, other: object) -> bool:
    if not isinstance(other, str):
        return False
    paths = [path_of(one), path_of(other)]
    return os.path.samefile(*paths) if all(map(os.path.isfile, paths)) else one == other  # noqa: PTH121


table_output = click.option(
    "-o",
    "--output",
    cls=OutputFile,
    metavar="FILE",
    help="Write to this file (.tsv, .csv, .xlsx or .parquet) in place of standard output.",
)
network_output = click.option(
    "-o",
    "--output",
    cls=OutputFile,
    metavar="NET",
    help="The network file; .nets keeps everything. [default: print the edges]",
)
pairs = click.option(
    "--pairs", metavar="FILE", help="Score the pairs in this table: one row for each, in order."
)
seed = click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same seed gives the same result.",
)


def with_workers(command: Command) -> Command:
    """Adds --workers and --scheduler, and runs the command under them."""

    @click.option(
        "--workers",
        metavar="N",
        type=click.IntRange(min=1),
        help="Local threads. [default: one for each core]",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    @functools.wraps(command)
    def run(*args: Any, workers: int | None, scheduler: str | None, **kwargs: Any) -> Any:
        from owlnets import parallel

        with parallel.workers(workers, scheduler=scheduler):
            return command(*args, **kwargs)

    return run
