"""`explain` as users call it: its result draws itself in a notebook, with `report`, which `query` may not import."""

from collections.abc import Sequence
from html import escape

from owlnets.query import explanation


class Explanation(explanation.Explanation):
    def _repr_html_(self) -> str:
        from owlnets.report import plot_query, style

        picture = f'<img src="{style.figure_address(plot_query(self))}" alt="The query graph">'
        return f"{picture}<pre>{escape(str(self))}</pre>"


def explain(query: explanation.QueryInput, nodes: Sequence[str] = ()) -> Explanation:
    """Find the NETS nodes and edges of a query, given as text or as a file.

    `nodes` names the variables that stand for concepts, in place of those that the query marks.
    """
    found = explanation.explain(query, nodes)
    return Explanation(found.graph, found.nodes, found.edges, found.attributes, found.labels)
