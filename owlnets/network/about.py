"""The record of how a network was made."""

from typing import Any, Literal, TypedDict


class AxiomCount(TypedDict):
    """How many axioms of one kind `decode` met with one outcome, and why if they gave no edge."""

    axiom: str
    outcome: str
    reason: str | None
    count: int


class About(TypedDict, total=False):
    """JSON values, which a `.nets` file keeps. A network from a table or a graph has none.

    Write-back makes the network again from `made_by`, `query`, `options` and `literals`, to see
    which links come back. Wang's measure learns from `axioms` whether there are definitions.
    """

    made_by: Literal["abstract", "decode", "owl_graph"]
    # The keyword arguments of that function.
    options: dict[str, Any]

    # From a query:
    version: str
    query: str
    sources: str
    # The variables that held only literals, and so are no NETS nodes.
    literals: list[str]

    # From `decode`:
    source: str
    axioms: list[AxiomCount]
    deprecated_terms: int
