"""The command line: parse, call the library, show. Each module of `commands` is one command."""

import atexit
import errno
import gc
import os
import pkgutil
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from owlnets.cli import commands
from owlnets.cli.output import note
from owlnets.cli.table_options import WORDS
from owlnets.errors import OwlnetsError, OwlnetsWarning
from owlnets.version import __version__


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[WORDS] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", OwlnetsWarning)
            warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
            try:
                return super().invoke(ctx)
            except OwlnetsError as error:
                note(f"Error: {error}")
                ctx.exit(1)
            except BrokenPipeError:
                _abandon_output()  # the reader, such as `head`, has enough
                ctx.exit(0)


def _abandon_output() -> None:
    """Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="owlnets")
def main() -> None:
    """Turn OWL into networks, predict links and similarity there, and put the findings back as OWL.

    Start with `owlnets demo`.
    """


def start() -> None:
    """The command line as a process of its own."""
    # Imports make many objects that last to the end. Python's search for cycles would walk them
    # again and again, and once more on exit, which comes to a third of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        main(prog_name="owlnets")
    except OSError as error:
        # Named files report their own faults, so this is standard output.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _abandon_output()
        note(f"Error: Cannot write the output: {error.strerror}. Send it to another place.")
        sys.exit(1)
