"""Apache Jena, the engine of Fuseki."""

import re
from dataclasses import replace

from owlnets.query.syntax import (
    Clause,
    Element,
    Filter,
    Group,
    Select,
    Triple,
    Values,
    with_inner_groups,
)
from owlnets.sources.dialects.dialect import Dialect

_BARRIER = Clause("OPTIONAL", Group(()))


class Jena(Dialect):
    name, title = "jena", "Jena"

    header_pattern = re.compile(r"fuseki-request-id:|server: .*\b(fuseki|jena)\b", re.IGNORECASE)
    probe = "SELECT ?x WHERE { BIND(<http://jena.apache.org/ARQ/function#pi>() AS ?x) }"

    keeps_order = True
    marks_end = True

    lists_graphs = True
    may_ignore_from = False
    default_graph = "urn:x-arq:DefaultGraph"

    def with_fixed_order(self, planned: Group) -> Group:
        """Jena reorders a run of triple patterns with no statistics. `OPTIONAL {}` ends a run."""
        return with_inner_groups(_with_barriers(planned), self._fix_order_within)

    def _fix_order_within(self, element: Element) -> Element:
        if isinstance(element, Group):
            return self.with_fixed_order(element)
        if isinstance(element, Clause) and element.keyword.startswith("SERVICE"):
            return element
        return with_inner_groups(element, self._fix_order_within)

    def update_url(self, url: str, *, has_login: bool) -> str:
        """Fuseki takes them beside `/DATASET/sparql`, and at `/DATASET` itself."""
        dataset, _, last = url.rstrip("/").rpartition("/")
        return f"{dataset}/update" if last == "sparql" else url


def _with_barriers(group: Group) -> Group:
    elements: list[Element] = []
    in_run = False
    for element in group.elements:
        if in_run and isinstance(element, Triple):
            elements.append(_BARRIER)
        if elements and isinstance(element, Values) and element.rows:
            # Jena moves a bare table to the front, and runs all before it for each of its rows.
            # With a LIMIT, which cuts nothing here, the table is joined where it stands.
            element = Select(Group((element,)), element.variables, limit=len(element.rows))
        elements.append(element)
        in_run = isinstance(element, Triple) or (in_run and isinstance(element, Filter))
    return replace(group, elements=tuple(elements))
