"""`owlnets similarity`. Each module here that has a `command` is one of its sub-commands."""

import pkgutil
from importlib import import_module

import click


@click.group("similarity")
def command() -> None:
    """Compare terms, genes and diseases by an ontology."""


for _found in pkgutil.iter_modules(__path__):
    _module = import_module(f"{__name__}.{_found.name}")
    if hasattr(_module, "command"):
        command.add_command(_module.command, _found.name)
