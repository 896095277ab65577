"""Options that several commands share, so that they are spelled and explained alike."""

import functools
from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator. The help lists them in this order."""
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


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


table_output = click.option(
    "-o", "--output", metavar="FILE", help="Write to this file (.tsv, .csv or .parquet) in place of standard output."
)
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="The same seed gives the same result."
)


def with_workers(command: Command) -> Command:
    """Adds --workers and --scheduler, and runs the command under them."""

    @click.option("--workers", type=click.IntRange(min=1), help="Local threads. [default: one for each core]")
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    @functools.wraps(command)
    def run(*args: Any, workers: int | None, scheduler: str | None, **kwargs: Any) -> Any:
        from owlnets import parallel

        with parallel.workers(workers, scheduler=scheduler):
            return command(*args, **kwargs)

    return run
