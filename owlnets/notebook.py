"""`explain` as users call it. In a notebook it draws with `report`, which is above `query`."""

from collections.abc import Sequence
from html import escape

from owlnets.query import explanation


class NotebookExplanation(explanation.Explanation):
    def _repr_html_(self) -> str:
        from owlnets.report import plot_query, style

        picture = f'<img src="{style.figure_address(plot_query(self))}" alt="The query graph">'
        return f"{picture}<pre>{escape(str(self))}</pre>"


def explain(query: explanation.QueryInput, nodes: Sequence[str] = ()) -> NotebookExplanation:
    """Find the NETS nodes and edges of a query, without running it.

    Parameters
    ----------
    query
        A SPARQL SELECT or CONSTRUCT query, as text or as a file.
    nodes
        The variables that stand for concepts, in place of those that the query marks.

    Returns
    -------
    The `nodes` and `edges`. Printing it gives the reason for each and the augmented query, and a
    notebook draws it.

    Examples
    --------
    >>> len(explain("queries/drug-target-pathway.rq").edges)
    3
    """
    found = explanation.explain(query, nodes)
    return NotebookExplanation(
        found.graph, found.nodes, found.edges, found.attributes, found.labels
    )
