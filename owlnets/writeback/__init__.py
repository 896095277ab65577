"""Links to OWL triples, and those into a source: with provenance, undo and a reasoner's check."""

from typing import TYPE_CHECKING

from owlnets.lazy import on_first_use

if TYPE_CHECKING:
    from owlnets.writeback.filling import to_owl
    from owlnets.writeback.owl import Owl
    from owlnets.writeback.records import Run, runs, undo
    from owlnets.writeback.writing import write_back

__all__ = ["Owl", "Run", "runs", "to_owl", "undo", "write_back"]

# Listing and undoing runs need neither networks nor tables.
__getattr__ = on_first_use(
    __name__, {"filling": "to_owl", "owl": "Owl", "records": "Run runs undo", "writing": "write_back"}
)
