"""Step 3: the OWL template of a NETS edge, or the reason why it has none.

To write a link, its two ends are put into the template and each inner node is minted afresh.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from pyoxigraph import Store

from owlnets.network.edge_types import RELATION, SOURCE, TARGET, Template, Triple
from owlnets.network.owl_types import inner_node_types
from owlnets.network.vocabulary import MINTED_PREFIX
from owlnets.query import owl
from owlnets.query.edges import NetsEdge
from owlnets.query.graph import Arc, QueryGraph, by_node, restrictions
from owlnets.query.reification import negations
from owlnets.query.syntax import Filter, Group, Path, is_generated, is_variable
from owlnets.query.text import Writer

TermType = Literal["blank", "iri", "literal"]


def why_unwritable(
    edge: NetsEdge, graph: QueryGraph, term_types: Mapping[str, TermType]
) -> str | None:
    """Why the template cannot be filled in from the two ends alone, or None if it can.

    `term_types` says, where known, whether the data binds a variable to IRIs, blank nodes or
    literals.
    """
    route, writer = edge.route, Writer(graph.query.prefixes)
    ends = (route.start.term, route.end.term)
    if not route.path:
        return "no path in the WHERE clause joins its ends"
    if route.others:
        return f"a third NETS node, {route.others[0]}, lies on it"
    for arc in route.arcs:
        if isinstance(arc.predicate, Path) and arc.predicate.steps is None:
            return f"the path {writer.term(arc.predicate)} leaves open which triple to write"
        if isinstance(arc.predicate, Path) and owl.FILLERS.keys() & arc.predicates:
            return (
                f"the path {writer.term(arc.predicate)} passes through restrictions without "
                "naming their property"
            )
    for arc in route.branches:
        if not is_variable(arc.subject) and arc.subject not in ends:
            subject = writer.term(arc.subject)
            return f"it would add a statement about {subject}, which is not one of its ends"
    own_relation = edge.relation_variables if edge.is_one_step else []
    for name in own_relation:
        if not any(name in (arc.predicate, arc.object) for arc in route.arcs):
            return f"its relation, {name}, is not on its path"
    literals = graph.literal_variables | {
        name for name, term_type in term_types.items() if term_type == "literal"
    }
    described = {arc.subject for arc in route.arcs} | {
        end for arc in route.path for end in arc.ends
    }
    fillable = {
        *ends,
        *own_relation,
        *edge.quantifier_variables,
        *(route.inner & described) - literals,
    }
    for term in (term for arc in route.arcs for term in (*arc.ends, arc.predicate)):
        if is_variable(term) and term not in fillable:
            return f"it needs a value for {term}, which a link does not give"
    minted = route.inner - set(edge.quantifier_variables)
    if assigned := minted & graph.assigned:
        variable = min(assigned)
        return (
            f"the query lists or computes the values of {variable}, so a fresh node would not match"
        )
    for each, scopes in graph.filters:
        if (
            scopes <= route.scopes
            and each.condition.variables & minted
            and not _accepts_minted_nodes(each, minted, term_types, graph)
        ):
            return f"a fresh inner node would fail {writer.element(each)}"
    return None


def template(edge: NetsEdge, term_types: Mapping[str, TermType]) -> Template:
    """The triples of the path and its branches.

    An inner node is minted as a blank node or as an IRI, as `term_types` says the data has it.
    """
    route = edge.route
    fresh = (f"_:step{number}" for number in itertools.count(1))
    undecided = [arc for arc in negations(route.branches) if is_variable(arc.object)]
    arcs = [arc for arc in _in_order(edge) if arc not in undecided]
    names = {route.start.term: SOURCE, route.end.term: TARGET}
    names |= dict.fromkeys(edge.relation_variables, RELATION)
    restriction_nodes = restrictions(arcs)
    inner = dict.fromkeys(end for arc in arcs for end in arc.ends if end in route.inner)
    for number, node in enumerate(inner, 1):
        default = "blank" if node in restriction_nodes or is_generated(node) else "iri"
        prefix = "?" if term_types.get(node, default) == "iri" else "_:"
        names[node] = prefix + _inner_name(node, number)
    # A constant end becomes ?source or ?target only on the path. On a branch it stays a constant.
    on_branches = {term: name for term, name in names.items() if is_variable(term)}
    renamed = [arc.with_values(names if arc in route.path else on_branches) for arc in arcs]
    triples = [triple for arc in renamed for triple in _one_step(arc, fresh)]
    triples += _list_completion(triples)
    triples += inner_node_types(Template(tuple(triples)))
    return Template(tuple(dict.fromkeys(triples)))


def _inner_name(variable: str, number: int) -> str:
    """The user's name for it, with `_` added if that could clash with a name of the template's."""
    name = f"node{number}" if is_generated(variable) else variable[1:]
    if f"?{name}" in (SOURCE, TARGET, RELATION) or name.startswith(("step", "node", "other")):
        return f"{name}_"
    return name


def _in_order(edge: NetsEdge) -> list[Arc]:
    """The path, then the branches breadth first. The order of the patterns does not affect it."""

    def sort_key(arc: Arc) -> tuple[str, ...]:
        return str(arc.predicate), *("" if is_generated(end) else end for end in arc.ends)

    arcs = list(edge.route.path)
    touching = by_node(edge.route.branches)
    for arc in arcs:  # the list grows as it is read
        for end in arc.ends:
            if end in edge.route.inner:
                arcs += sorted(
                    (each for each in touching.pop(end, ()) if each not in arcs), key=sort_key
                )
    return list(dict.fromkeys((*arcs, *edge.route.branches)))


def _one_step(arc: Arc, fresh: Iterator[str]) -> Iterator[Triple]:
    """The triples of an arc. A closure such as `p*` or `p+` is written as one step of `p`."""
    steps = (
        arc.predicate.steps or () if isinstance(arc.predicate, Path) else ((arc.predicate, False),)
    )
    stops = [arc.subject, *(next(fresh) for _ in steps[1:]), arc.object]
    for (predicate, backwards), (here, there) in zip(steps, itertools.pairwise(stops), strict=True):
        yield (there, predicate, here) if backwards else (here, predicate, there)


def _is_minted(term: str) -> bool:
    return term.startswith(("?", "_:")) and term not in (SOURCE, TARGET, RELATION)


def _list_completion(triples: list[Triple]) -> list[Triple]:
    """The triples that make each RDF list of the template well formed.

    A cell that the query skips gets a member about which nothing is known, so that `A ≡ (... and
    B)` says no more than that A is a B. That member is anonymous, and so never comes back as a
    node.
    """
    has = {(subject, predicate) for subject, predicate, _ in triples}
    cells = dict.fromkeys(s for s, p, _ in triples if p in (owl.FIRST, owl.REST) and _is_minted(s))
    of_classes = any(predicate in owl.CLASS_LISTS for _, predicate, _ in triples)
    added: list[Triple] = []
    for number, cell in enumerate(cells, 1):
        if (cell, owl.FIRST) not in has:
            added.append((cell, owl.FIRST, f"_:other{number}"))
            if of_classes:
                unknown = f"?other{number}_class"
                added += [
                    (f"_:other{number}", owl.COMPLEMENT_OF, unknown),
                    (unknown, owl.TYPE, owl.CLASS),
                ]
        if (cell, owl.REST) not in has:
            added.append((cell, owl.REST, owl.NIL))
    return added


def _accepts_minted_nodes(
    condition: Filter,
    minted: Collection[str],
    term_types: Mapping[str, TermType],
    graph: QueryGraph,
) -> bool:
    """Whether newly minted nodes pass the filter.

    The filter is run on sample nodes, in both orders of their names. A variable whose term type is
    unknown is tried both as an IRI and as a blank node.
    """
    variables = sorted(condition.condition.variables)
    if any(isinstance(part, Group) for part in condition.condition.parts):
        # A fresh node has no triples but the template's: EXISTS fails on it, and NOT EXISTS holds.
        return bool({"NOT", "!"} & {str(part).upper() for part in condition.condition.parts})
    untyped = [name for name in variables if name in minted and name not in term_types][:4]
    text = Writer(graph.query.prefixes).element(condition)

    def holds(blank: set[str], order: list[str]) -> bool:
        values = (
            ("BNODE()" if name in blank else f"<{MINTED_PREFIX}{n}>", name)
            for n, name in enumerate(order)
        )
        binds = " ".join(f"BIND({value} AS {name})" for value, name in values)
        try:
            return bool(Store().query(f"{graph.query.prologue}\nASK {{ {binds} {text} }}"))
        except (SyntaxError, RuntimeError):  # a function that only the user's server has
            return False

    surely_blank = {name for name in minted if term_types.get(name) == "blank"}
    guesses = (
        set(some)
        for size in range(len(untyped) + 1)
        for some in itertools.combinations(untyped, size)
    )
    return any(
        all(holds(surely_blank | guess, order) for order in (variables, variables[::-1]))
        for guess in guesses
    )
