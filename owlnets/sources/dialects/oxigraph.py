"""Oxigraph: the embedded store, and `oxigraph serve`."""

import re

from owlnets.sources.dialects.dialect import Dialect


class Oxigraph(Dialect):
    """The planner itself fixes the join order here, with LATERAL."""

    name, title = "oxigraph", "Oxigraph"

    header_pattern = re.compile(r"server: oxigraph", re.IGNORECASE)
    probe = "SELECT ?x WHERE { BIND(1 AS ?y) LATERAL { BIND(1 AS ?x) } }"

    keeps_order = True
    has_lateral = True

    values_per_query = 5_000
    marks_end = True

    lists_graphs = True
    union_parameter = "union-default-graph"
