"""The options of every command that takes a QUERY."""

import click

from owlnets.cli.options import together


def _names(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    names = {
        name.strip(): phrase.strip() for name, _, phrase in (pair.partition("=") for pair in pairs)
    }
    if not (all(names) and all(names.values())):
        raise click.BadParameter(
            "write it as TYPE=PHRASE, such as 'drug-otherDrug=interacts with'."
        )
    return names


nodes = click.option(
    "--node",
    "nodes",
    metavar="VARIABLE",
    multiple=True,
    help="A variable that stands for a concept; repeatable. [default: those that the query marks]",
)
names = click.option(
    "--name",
    "names",
    metavar="TYPE=PHRASE",
    multiple=True,
    callback=_names,
    help="The phrase or IRI by which an edge type is read and exported; repeatable.",
)
_weight = click.option(
    "--weight",
    metavar="VARIABLE|support",
    help=(
        "Weigh edges by a variable of the query, or by the number of OWL structures that support "
        "each."
    ),
)
language = click.option(
    "--language", metavar="TAG", default="en", show_default=True, help="The language of the labels."
)
label_properties = click.option(
    "--label-property",
    "label_properties",
    metavar="PROPERTY",
    multiple=True,
    help="The IRI or CURIE of a property that holds labels, before the usual ones; repeatable.",
)
_plan = click.option(
    "--plan/--no-plan", default=True, help="With --no-plan, the patterns run in the order written."
)

# The keyword arguments of `owlnets.abstract`.
with_abstraction_options = together(nodes, _weight, names, language, label_properties, _plan)
