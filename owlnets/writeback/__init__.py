"""Links to OWL triples, and those into a source: with provenance, undo and a reasoner's check."""

from owlnets.writeback.filling import to_owl
from owlnets.writeback.owl import Owl

__all__ = ["Owl", "to_owl"]
