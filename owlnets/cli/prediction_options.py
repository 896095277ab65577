"""The options of the commands that predict links or evaluate the predictors."""

import click

from owlnets.cli import options


def describe_methods() -> str:
    from owlnets.prediction import predictors

    return f"One of: {', '.join(predictors())}."


method = click.option(
    "--method",
    metavar="M",
    default="auto",
    show_default=True,
    cls=options.LazyHelp,
    describe=describe_methods,
)
top = click.option(
    "--top", metavar="K", type=click.IntRange(min=1), help="How many links to give. [default: 20]"
)
candidates = click.option(
    "--candidates",
    type=click.Choice(["typed", "all"], case_sensitive=False),
    help="Pairs whose roles fit an edge type, or all pairs. [default: typed]",
)
_scoring = (
    click.option(
        "--weighted",
        is_flag=True,
        help="Put edge weights into the formulas; auto always sees them.",
    ),
    click.option(
        "--include-predicted",
        is_flag=True,
        help="Treat edges that were predicted earlier as facts.",
    ),
    click.option("--katz-beta", type=float, metavar="B", help="Katz's damping. [default: 0.001]"),
    click.option(
        "--restart",
        type=float,
        metavar="P",
        help="Rooted PageRank's chance to restart. [default: 0.15]",
    ),
)


def max_per_node(default: object) -> options.Decorator:
    return click.option(
        "--max-per-node",
        metavar="N",
        type=click.IntRange(min=1),
        help=f"The most links of the list that one node may be in. [default: {default}]",
    )


def with_splits(hold_out: str, repeats: int) -> options.Decorator:
    """Adds --hold-out and --repeats, whose help names these defaults."""
    return options.together(
        click.option(
            "--hold-out",
            metavar="F",
            type=float,
            multiple=True,
            help=f"A fraction of the edges to hide; repeatable. [default: {hold_out}]",
        ),
        click.option(
            "--repeats",
            metavar="N",
            type=click.IntRange(min=1),
            help=f"Splits for each fraction. [default: {repeats}]",
        ),
    )


with_scoring_options = options.together(*_scoring, options.seed, options.with_workers)
