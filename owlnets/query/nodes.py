"""Step 1b: the NETS nodes, which are the variables that stand for concepts."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from owlnets.errors import QueryError, choose, listing
from owlnets.network.prefixes import Prefixes
from owlnets.query import owl
from owlnets.query.graph import Arc, QueryGraph, by_node, leads_to_filler, properties, restrictions
from owlnets.query.syntax import LabelLookup, bound, is_generated, is_variable, variable_of
from owlnets.query.text import Writer


@dataclass(frozen=True)
class NetsNode:
    """A variable or a constant that stands for concepts. `role` is its name in the network.

    A constant may occur in many patterns, and counts as this node only in the arcs of `anchors`.
    """

    term: str
    role: str
    reason: str
    anchors: frozenset[Arc] = frozenset()


def nets_nodes(
    graph: QueryGraph, named: Sequence[str] = (), literals: Collection[str] = ()
) -> list[NetsNode]:
    """Find the NETS nodes, in an order that does not depend on the order of the patterns.

    They are the `named` variables if there are any. Otherwise they are the variables that are
    selected or have a label or an identifier, and if those are fewer than two, the ends of the
    restrictions too. `literals` are variables that are known to hold only literals.
    """
    if named:
        nodes = [node for node in _named(graph, named) if node.term not in literals]
    else:
        excluded = never_concepts(graph) | set(literals)
        found = {
            node.term: node
            for node in reversed(list(_marked_as_concepts(graph)))
            if node.term not in excluded
        }
        if len(found) < 2:
            found = _restriction_ends(graph, excluded) | found
        positions = {term: index for index, term in enumerate(listed_variables(graph))}
        nodes = sorted(
            found.values(), key=lambda node: (positions.get(node.term, len(positions)), node.role)
        )
    if len(nodes) < 2:
        has = f"only one NETS node, {nodes[0].term}" if nodes else "no NETS node"
        values = f" ({listing(sorted(literals))}: bound only to literals)" if literals else ""
        raise QueryError(
            f"{graph.query.name} gives no edge type: it has {has}{values}. "
            f"{how_to_name(graph, literals)}"
        )
    return nodes


def how_to_name(graph: QueryGraph, literals: Collection[str] = ()) -> str:
    names = [term for term in candidates(graph) if term not in literals]
    if len(names) < 2:
        return (
            "An edge needs two concepts: add a pattern that joins two variables, and name them "
            "with --node."
        )
    return (
        f"Name the variables that stand for concepts with --node, such as --node {names[0][1:]} "
        f"--node {names[1][1:]} (in Python, nodes=[...]). Candidates: {listing(names, 20)}."
    )


def candidates(graph: QueryGraph) -> list[str]:
    """The variables that the user may choose as nodes. A CONSTRUCT query leaves no choice."""
    if graph.query.head:
        return []
    excluded = never_concepts(graph)
    ends = dict.fromkeys(end for arc in graph.arcs for end in arc.ends)
    return [
        end for end in ends if is_variable(end) and not is_generated(end) and end not in excluded
    ]


def never_concepts(graph: QueryGraph) -> set[str]:
    """Properties, restrictions, identifiers and labels."""
    identifiers = {arc.subject for arc in graph.arcs if arc.predicate == owl.DENOTES}
    return properties(graph.arcs) | restrictions(graph.arcs) | identifiers | graph.literal_variables


def attributes(
    graph: QueryGraph, nodes: Sequence[NetsNode], literals: Collection[str]
) -> dict[str, str]:
    """Maps each selected variable that holds a literal value of one node to that node."""
    terms = {node.term for node in nodes}
    values = graph.literal_variables | set(literals)
    owners = {arc.object: arc.subject for arc in graph.arcs if arc.object in values}
    select = graph.query.select
    for bind, _ in graph.binds:
        grouped = select.aggregated and bind in (select.projection or ())
        inputs = set(map(variable_of, select.group_by)) if grouped else bind.expression.variables
        if len(sources := {owners.get(variable, variable) for variable in inputs}) == 1:
            owners[bind.variable] = sources.pop()
    # A separate query fetches labels and identifiers, since they would multiply the rows.
    labels_and_identifiers = {
        arc.object for arc in graph.arcs if arc.predicate in (*owl.LABELS, *owl.IDENTIFIERS)
    }
    return {
        name: owners[name]
        for name in listed_variables(graph)
        if owners.get(name) in terms and name not in terms | labels_and_identifiers
    }


def chosen_labels(graph: QueryGraph, nodes: Sequence[NetsNode]) -> dict[str, str]:
    """Maps each label variable that the query filters, say by language, to its node.

    The network then takes its labels from these variables.
    """
    filtered = {variable for each, _ in graph.filters for variable in each.condition.variables}
    terms = {node.term for node in nodes}
    labelled = (arc for arc in graph.arcs if arc.predicate in owl.LABELS and arc.subject in terms)
    chosen = {arc.object: arc.subject for arc in labelled if arc.object in filtered}
    return chosen | {name: node for name, node in _looked_up_labels(graph).items() if node in terms}


def _looked_up_labels(graph: QueryGraph) -> dict[str, str]:
    """The variables that Wikidata's label service binds to a label, each with its subject."""
    lookups = (bind for bind, _ in graph.binds if isinstance(bind, LabelLookup))
    return {each.variable: each.subject for each in lookups if each.predicate in owl.LABELS}


def listed_variables(graph: QueryGraph) -> tuple[str, ...]:
    """The variables of an explicit SELECT list, in order."""
    select = graph.query.select
    labelled = _looked_up_labels(graph)
    # `SELECT ?geneLabel ?diseaseLabel` lists the gene and the disease, in that order.
    listed = select.selected if select.projection else ()
    return tuple(dict.fromkeys(labelled.get(name, name) for name in listed))


def _named(graph: QueryGraph, named: Sequence[str]) -> list[NetsNode]:
    ends = dict.fromkeys(end for arc in graph.arcs for end in arc.ends)
    choices = [end[1:] for end in ends if is_variable(end) and not is_generated(end)]
    for name in named:
        if name[1:] not in choices and name in bound(graph.query.select):
            raise QueryError(
                f"{name} is neither the subject nor the object of a pattern, so it cannot be a "
                "node."
            )
    roles = dict.fromkeys(choose("variable", name[1:], choices) for name in named)
    return [NetsNode(f"?{role}", role, "named with --node") for role in roles]


def _marked_as_concepts(graph: QueryGraph) -> Iterator[NetsNode]:
    writer = Writer(graph.query.prefixes)
    reasons = []
    for arc in graph.arcs:
        if arc.predicate == owl.DENOTES:
            reasons.append((arc.object, f"an identifier denotes it ({writer.term(arc.predicate)})"))
        elif arc.predicates and set(arc.predicates) <= {*owl.LABELS, *owl.IDENTIFIERS}:
            what = "an identifier" if arc.predicate in owl.IDENTIFIERS else "a label"
            reasons.append((arc.subject, f"it has {what} ({writer.term(arc.predicate)})"))
    ends = {end for arc in graph.arcs for end in arc.ends}
    reasons += [
        (term, "it is in the SELECT list") for term in listed_variables(graph) if term in ends
    ]
    labelled = _looked_up_labels(graph).values()
    reasons += [(term, "the label service names it") for term in labelled if term in ends]
    return (
        NetsNode(term, term[1:], why)
        for term, why in reasons
        if is_variable(term) and not is_generated(term)
    )


def _restriction_ends(graph: QueryGraph, excluded: set[str]) -> dict[str, NetsNode]:
    """The named terms that are nearest to each restriction: above it, and on its filler's side."""
    restriction_nodes, touching = restrictions(graph.arcs), by_node(graph.arcs)
    list_cells = {arc.subject for arc in graph.arcs if {owl.FIRST, owl.REST} & set(arc.predicates)}
    expressions = {arc.subject for arc in graph.arcs if arc.predicate in owl.OF_CLASS_EXPRESSION}
    # A class expression is anonymous only where something else refers to it.
    structure = restriction_nodes | list_cells | (expressions & {arc.object for arc in graph.arcs})

    def is_onward(arc: Arc, node: str, upward: bool) -> bool:
        if upward:
            return arc.object == node
        inside = (
            leads_to_filler(arc, restriction_nodes) and not arc.implied
            if node in restriction_nodes
            else arc.predicate != owl.TYPE
        )
        return arc.subject == node and inside

    anchors: dict[str, set[Arc]] = {}
    stack = [(node, upward) for node in restriction_nodes for upward in (True, False)]
    seen = set(stack)
    while stack:
        node, upward = stack.pop()
        for arc in (arc for arc in touching[node] if is_onward(arc, node, upward)):
            end = arc.other(node)
            if end not in structure and not is_generated(end):
                anchors.setdefault(end, set()).add(arc)
            elif (end, upward) not in seen:
                seen.add((end, upward))
                stack.append((end, upward))
    ends = [
        end for end in anchors if end not in excluded and end != owl.NIL and not end.startswith('"')
    ]
    return {end: _end_node(graph, end, anchors[end]) for end in ends}


def constant_role(graph: QueryGraph, term: str) -> str:
    return re.sub(r"\W+", "_", Prefixes(graph.query.prefixes).shorten(term[1:-1])).strip("_")


def _end_node(graph: QueryGraph, end: str, anchors: set[Arc]) -> NetsNode:
    if is_variable(end):
        return NetsNode(end, end[1:], "it is an end of a restriction")
    role = constant_role(graph, end)
    return NetsNode(end, role, "it is a constant at an end of a restriction", frozenset(anchors))
