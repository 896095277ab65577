"""Where the parts of the clickable drawings go. The template `drawings.html` turns them into SVG."""

from owlnets.web.drawings.query_graph import query_graph
from owlnets.web.drawings.star import star

__all__ = ["query_graph", "star"]
