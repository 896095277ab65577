"""SPARQL text → query graph → NETS nodes and edge types → augmented query. Nothing here reads data."""

from owlnets.query.explanation import Explanation, explain, read_query

__all__ = ["Explanation", "explain", "read_query"]
