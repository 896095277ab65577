"""Source → Network: by a query, or a whole ontology decoded (`decoding`)."""

from typing import TYPE_CHECKING

from owlnets.lazy import on_first_use

if TYPE_CHECKING:
    from owlnets.abstraction.by_query import abstract
    from owlnets.abstraction.representation import owl_graph

__all__ = ["abstract", "owl_graph"]


# Decoding does not need the SPARQL parser.
__getattr__ = on_first_use(__name__, {"by_query": "abstract", "representation": "owl_graph"})
