"""Decode a whole ontology into a network, with no query."""

from owlnets.abstraction.decoding.decoder import decode
from owlnets.abstraction.decoding.summary import summary_text

__all__ = ["decode", "summary_text"]
