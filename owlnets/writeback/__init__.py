"""Links to OWL triples, and those into a source: with provenance, undo and a reasoner's check."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from owlnets.writeback.filling import to_owl
    from owlnets.writeback.owl import Owl
    from owlnets.writeback.records import Run, runs, undo
    from owlnets.writeback.writing import write_back

__all__ = ["Owl", "Run", "runs", "to_owl", "undo", "write_back"]

# Listing and undoing runs need neither networks nor tables.
_MODULE_OF = {"to_owl": "filling", "Owl": "owl", "write_back": "writing"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF.get(name, 'records')}"), name)
