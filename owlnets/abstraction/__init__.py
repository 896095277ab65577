"""Source → Network: by a query, or a whole ontology decoded (`decoding`)."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from owlnets.abstraction.by_query import abstract
    from owlnets.abstraction.representation import owl_graph

__all__ = ["abstract", "owl_graph"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that decoding does not pay for the SPARQL parser."""
    if name == "abstract":
        from owlnets.abstraction.by_query import abstract

        return abstract
    if name == "owl_graph":
        from owlnets.abstraction.representation import owl_graph

        return owl_graph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
