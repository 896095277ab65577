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
    If any file is bad, the store stays as it was. A file that it holds already changes nothing.
    """
    from owlnets.errors import counted
    from owlnets.files import path_of
    from owlnets.sources import load
    from owlnets.sources.disk import DiskSource, is_store
    from owlnets.sources.options import Options

    folder = path_of(store)
    before = len(DiskSource(folder, Options()).store()) if is_store(folder) else None
    size = len(load(store, *files, imports=imports).store())
    unchanged = ", none of them new" if size == before else ""
    note(
        f"Loaded {counted(len(files), 'file')}. {store} holds {counted(size, 'triple')}{unchanged}."
    )
