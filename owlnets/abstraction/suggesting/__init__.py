"""Find the kinds of link in a source, and write the query for them.

`sampling` reads a part of the source, `graph` folds OWL's syntax into single steps, `nodes` tells
concepts from inner nodes, `paths` groups the paths between concepts, and `ranking` picks
among them. `patterns`, `phrases` and `query_text` put each kind in SPARQL and in words.
"""

from owlnets.abstraction.suggesting.suggestions import Suggestion, Suggestions, suggest

__all__ = ["Suggestion", "Suggestions", "suggest"]
