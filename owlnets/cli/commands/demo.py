import click

from owlnets.cli.commands.run import save_and_show


@click.command("demo")
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    default="owlnets-demo",
    show_default=True,
    type=click.Path(file_okay=False),
    help="The folder for the results.",
)
def command(output: str) -> None:
    """Do the whole job on a bundled example."""
    import owlnets

    save_and_show(owlnets.demo(), output)
