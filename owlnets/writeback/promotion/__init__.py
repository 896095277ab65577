"""Accepted links as plain axioms: in a file for an ontology's editors, or in a store."""

from owlnets.writeback.promotion.promoting import Promotion, promote

__all__ = ["Promotion", "promote"]
