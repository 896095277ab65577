"""The options that the sub-commands share."""

from typing import Any

import click

from owlnets.cli.options import Decorator, LazyHelp, pairs, together


def _from_registry(option: str, metavar: str, noun: str, registry: str, default: str) -> Decorator:
    """An option that names an entry of a registry, and is checked before anything is loaded."""

    def entries() -> dict[str, Any]:
        from owlnets import similarity

        return getattr(similarity, registry)

    def check(_context: click.Context, _option: click.Parameter, name: str) -> str:
        from owlnets.errors import choose

        return choose(noun, name, entries())

    return click.option(
        option,
        cls=LazyHelp,
        metavar=metavar,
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
    help="A relation that makes the hierarchy; repeatable. [default: is_a, and part_of too in GO]",
)
all_option = click.option(
    "--all", "everything", is_flag=True, help="Compare all against all, streamed in little memory."
)
min_score_option = click.option(
    "--min-score", type=float, metavar="X", help="Leave out the pairs that score less."
)
from_option = click.option(
    "--from",
    "terms",
    metavar="TERM",
    multiple=True,
    help="List them only for this term; repeatable.",
)


def top_option(what: str, default: int | None = None) -> Decorator:
    return click.option(
        "--top",
        type=click.IntRange(min=1),
        metavar="K",
        default=default,
        show_default=True,
        help=what,
    )


def evidence_options(*dropped: str) -> Decorator:
    return together(
        click.option(
            "--evidence",
            metavar="CODES",
            multiple=True,
            help="Keep only these evidence codes: EXP,IDA.",
        ),
        click.option(
            "--without-evidence",
            metavar="CODES",
            multiple=True,
            default=dropped,
            show_default=bool(dropped),
            help="Drop these evidence codes" + ("; '' keeps all." if dropped else ": IEA."),
        ),
    )


def _only_one(
    _context: click.Context, _option: click.Parameter, paths: tuple[str, ...]
) -> str | None:
    """`across` takes several, and click would keep the last without a word."""
    if len(paths) > 1:
        raise click.BadParameter("this command reads one file. Join the files' rows into one.")
    return paths[0] if paths else None


def ontology_options(*, needs_annotations: bool) -> Decorator:
    """The arguments of `Similarity`, but for the information content."""
    return together(
        click.argument("ontology"),
        click.option(
            "--annotations",
            metavar="FILE",
            multiple=True,
            callback=_only_one,
            required=needs_annotations,
            help="One of HPO's files, GAF, a table of item and term, or a network.",
        ),
        relation_option,
        evidence_options(),
        click.option(
            "--under",
            metavar="TERM",
            multiple=True,
            help="Keep to this branch, such as GO's process; repeatable.",
        ),
    )


def measure_options(default: str = "resnik") -> Decorator:
    return together(
        _from_registry("--measure", "M", "measure", "MEASURES", default),
        click.option(
            "--ic",
            metavar="SOURCE",
            help="Information content: corpus, seco, sanchez, or a table of term and IC. "
            "[default: corpus with annotations, otherwise seco]",
        ),
    )


similarity_option = click.option(
    "--similarity",
    metavar="X",
    type=click.FloatRange(min=0, min_open=True),
    help="How alike terms must be to form one group. [default: 0.5]",
)
combine_option = _from_registry("--combine", "C", "way to combine", "COMBINERS", "bma")
# With the output, these make a `Request`.
request_options = together(
    pairs, all_option, top_option("List each one's K nearest neighbours."), min_score_option
)
