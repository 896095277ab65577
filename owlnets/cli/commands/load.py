import click

from owlnets.cli import source_options
from owlnets.cli.output import note


@click.command()
@click.argument("store")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@source_options.imports
def command(store: str, files: tuple[str, ...], imports: bool) -> None:
    """Build or extend a store on disk from RDF or OBO files.

    STORE is a folder. It then serves as a SOURCE, with no parsing, and as a TARGET for write-back.
    If any file is bad, the store stays as it was.
    """
    from owlnets.errors import counted
    from owlnets.sources import load

    loaded = load(store, *files, imports=imports)
    note(
        f"Loaded {counted(len(files), 'file')}. {store} holds {counted(len(loaded.store()), 'triple')}."
    )
