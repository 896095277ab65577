"""Eclipse RDF4J, and GraphDB, which is built on it."""

import re
from dataclasses import replace

from owlnets.query.syntax import (
    Element,
    Filter,
    Group,
    Select,
    Triple,
    Union,
    bound,
    with_children,
)
from owlnets.sources.dialects.dialect import Dialect

# Its parser and its optimizer recurse once for each level. Later patterns are left to the latter.
MAX_NESTED_JOINS = 60


class Rdf4j(Dialect):
    name, title = "rdf4j", "RDF4J"

    header_pattern = re.compile(r"server: .*\b(rdf4j|graphdb)\b", re.IGNORECASE)
    error_pattern = re.compile(r"\s*MALFORMED QUERY:|.*\borg\.eclipse\.rdf4j\.", re.DOTALL)
    # Its parser declares this prefix by itself.
    probe = "SELECT ?x WHERE { BIND(rdf4j:nil AS ?x) }"

    keeps_order = True
    suits_long_exists = False
    marks_end = True

    default_is_union = True
    may_ignore_from = False

    def with_fixed_order(self, planned: Group) -> Group:
        """Its optimizer sorts all joins of a group but sub-selects, which it runs first.

        So the plan so far becomes a sub-select before each further pattern. That is done only
        where a group runs once, since a sub-select does not see the row that it is run for.
        """
        filters = [each for each in planned.elements if isinstance(each, Filter)]
        done: list[Element] = []
        levels = 0
        for element in (each for each in planned.elements if not isinstance(each, Filter)):
            so_far = Group(tuple(done))
            if isinstance(element, Triple) and bound(so_far) and levels < MAX_NESTED_JOINS:
                ready = _decided_by(so_far, filters)
                filters = [each for each in filters if each not in ready]
                done = [Select(Group((*done, *ready)), tuple(sorted(bound(so_far))))]
                levels += 1
            runs_once = not done or isinstance(element, Select)
            done.append(self._fix_order_within(element) if runs_once else element)
        return replace(planned, elements=(*done, *filters))

    def _fix_order_within(self, element: Element) -> Element:
        if isinstance(element, Group):
            return self.with_fixed_order(element)
        if isinstance(element, Union | Select):
            return with_children(element, self.with_fixed_order)
        return element


def _decided_by(group: Group, filters: list[Filter]) -> list[Filter]:
    """It moves no filter into a sub-select, so those that can run early are put there."""
    certain = bound(group, always=True)
    return [
        each for each in filters if each.condition.variables and each.condition.variables <= certain
    ]
