from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli import options, prediction_options
from owlnets.cli.output import note, printable, show_links
from owlnets.cli.table_options import with_tables

if TYPE_CHECKING:
    from owlnets.network import Links

_OF_THE_LIST = ("top", "edge_type", "max_per_node")
_QUESTIONS = ("from_nodes", "pairs", "complete", "new_terms")


@click.command()
@click.argument("network", metavar="NET")
@prediction_options.method
@prediction_options.top
@click.option(
    "--from",
    "from_nodes",
    metavar="NODE",
    multiple=True,
    help="Only links of this IRI, CURIE or label; repeatable.",
)
@options.pairs
@click.option(
    "--complete",
    metavar="FILE",
    help="Answer questions: rows of source, relation and target with one end empty.",
)
@click.option(
    "--new-terms",
    metavar="FILE",
    help="Propose parents and relations for these names, with any synonyms and definitions.",
)
@click.option(
    "--edge-type", metavar="TYPE", multiple=True, help="Only links of this edge type; repeatable."
)
@click.option(
    "--exclude",
    metavar="LINKS",
    help="Rejected links, or a review. They are not proposed, and auto learns from them.",
)
@prediction_options.max_per_node("no limit")
@prediction_options.candidates
@click.option("--evidence/--no-evidence", default=True, help="Say what speaks for each link.")
@click.option(
    "--accuracy/--no-accuracy",
    default=True,
    help="Test a list of the best links on hidden edges, which takes a second fit.",
)
@options.table_output
@prediction_options.with_scoring_options
@with_tables("network", "pairs", "complete", "new_terms", "exclude")
def command(network: str, output: str | None, accuracy: bool, **choices: Any) -> None:
    """Propose the links that a network most likely lacks."""
    from owlnets.errors import counted
    from owlnets.formats import check_links_path
    from owlnets.prediction import Model

    if output:
        check_links_path(output)
    settings = options.given(choices)
    asked = {
        name: settings.pop(name)
        for name in (*_OF_THE_LIST, *_QUESTIONS, "evidence")
        if name in settings
    }
    model = Model(network, **settings)
    links = model.predict(**asked)
    if accuracy and len(links) and not asked.keys() & _QUESTIONS:
        note(str(model.accuracy(**{name: asked[name] for name in _OF_THE_LIST if name in asked})))
    if used := links.parameters.get("used"):
        note(f"auto used {used}.")
    if sys.stdout.isatty() and asked["evidence"] and not output:
        _show_with_evidence(links)
    else:
        show_links(links, output)
    if output:
        note(f"Wrote {counted(len(links), 'link')} to {output}.")


def _show_with_evidence(links: Links) -> None:
    """Evidence is too long for a column of a terminal, so it stands under each link."""
    from owlnets.network.evidence import reasons_of
    from owlnets.network.readable import readable_links

    for shown, link in zip(readable_links(links).iter_rows(named=True), links, strict=True):
        score = "" if shown["score"] is None else f"{shown['score']:.3g}"
        said = " ".join(filter(None, (shown[name] for name in ("source", "relation", "target"))))
        known = ", known already" if link.get("known") else ""
        click.secho(printable(f"{score:>6}  {said}{known}"), bold=True)
        for reason in reasons_of(link):
            click.echo(printable(f"          {reason}"))
