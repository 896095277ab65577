from importlib.util import find_spec
from typing import Any

import click

from owlnets.cli.output import note
from owlnets.cli.source_options import with_source_options
from owlnets.errors import InputError


@click.command("serve")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on. [default: any free one]",
)
@click.option(
    "--project",
    metavar="DIR",
    help="The folder that keeps the work, to go on from. [default: your data folder]",
)
@click.option("--update-url", metavar="URL", help="Where the endpoint takes updates.")
@with_source_options
def command(
    sources: tuple[str, ...],
    port: int,
    project: str | None,
    update_url: str | None,
    source_options: dict[str, Any],
) -> None:
    """Start the workbench, and print the address to open in a browser.

    It saves your work as you go, and with no SOURCE goes on with the last one.
    It answers only on this computer, and only to those who have the token in that address.
    """
    if not all(map(find_spec, ("filelock", "platformdirs", "starlette", "uvicorn"))):
        raise InputError(
            "The workbench needs the 'web' extra. In the clone, run: pip install -e '.[web]'"
        )
    options = source_options | ({"update_url": update_url} if update_url else {})
    if options and not sources:
        raise click.UsageError("These options say how to read a SOURCE, so give one.")
    from owlnets.web import serve

    def announce(address: str) -> None:
        click.echo(address)
        note("Open that address in a browser. Your work is saved as you go, and Ctrl-C stops.")

    serve(sources, port=port, project=project, announce=announce, **options)
