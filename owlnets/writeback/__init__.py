"""Links to OWL triples, and those into a source: with provenance, undo and a reasoner's check."""

from owlnets.writeback.filling import to_owl
from owlnets.writeback.owl import Owl
from owlnets.writeback.provenance import Run
from owlnets.writeback.storing import runs, undo
from owlnets.writeback.writing import write_back

__all__ = ["Owl", "Run", "runs", "to_owl", "undo", "write_back"]
