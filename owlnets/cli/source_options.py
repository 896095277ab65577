"""The options of every command that takes a SOURCE."""

import functools
from typing import Any

import click

from owlnets.cli.options import Command, together


def _headers(ctx: click.Context, param: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    if not all(":" in line for line in lines):
        # The value may be a secret, so it is not repeated.
        raise click.BadParameter("write a header as 'Name: value'.")
    return {
        name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)
    }


imports = click.option(
    "--imports", is_flag=True, help="Also read local copies of what the files name in owl:imports."
)

_OPTIONS = {
    "graphs": click.option(
        "--graph",
        "graphs",
        metavar="IRI",
        multiple=True,
        help="Read only this named graph; repeatable. [default: all]",
    ),
    "imports": imports,
    "allow_service": click.option(
        "--allow-service", is_flag=True, help="Let SERVICE clauses reach other servers."
    ),
    "engine": click.option(
        "--engine",
        metavar="NAME",
        help="The endpoint's engine: oxigraph, virtuoso, jena (Fuseki), rdf4j (GraphDB), "
        "blazegraph (Wikidata), qlever or standard. [default: recognised]",
    ),
    "contact": click.option(
        "--contact",
        metavar="EMAIL|URL",
        help="Tell the endpoint in the User-Agent how to reach you, as Wikidata asks. "
        "[default: OWLNETS_CONTACT]",
    ),
    "auth": click.option(
        "--auth",
        type=click.Choice(["basic", "digest", "bearer"], case_sensitive=False),
        help=(
            "Log in to the endpoint with OWLNETS_USER and OWLNETS_PASSWORD, or OWLNETS_TOKEN, "
            "from the environment. [default: its entry in .netrc]"
        ),
    ),
    "headers": click.option(
        "--header",
        "headers",
        metavar="'NAME: VALUE'",
        multiple=True,
        callback=_headers,
        help="Send this HTTP header; repeatable.",
    ),
    "http_method": click.option(
        "--http-method",
        type=click.Choice(["get", "post", "post-direct"], case_sensitive=False),
        help=(
            "How queries are sent; post-direct sends the text as the body. [default: GET if short]"
        ),
    ),
    "timeout": click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        metavar="SECONDS",
        help="Wait this long for each of the endpoint's answers. [default: 300]",
    ),
    "retries": click.option(
        "--retries",
        type=click.IntRange(min=0),
        metavar="N",
        help="Repeat a failed query this often. [default: 3]",
    ),
    "page_size": click.option(
        "--page-size",
        type=click.IntRange(min=1),
        metavar="ROWS",
        help="Ask for this many rows at a time. [default: as many as the endpoint gives]",
    ),
}


def with_source_options(command: Command) -> Command:
    """Passes those that the user gave as the dict `source_options`, for `open(*sources,
    **source_options)`."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> Any:
        given = {name: kwargs.pop(name) for name in _OPTIONS}
        chosen = {
            name: value
            for name, value in given.items()
            if value is not False and value not in (None, (), {})
        }
        return command(*args, source_options=chosen, **kwargs)

    return together(*_OPTIONS.values())(run)
