"""Step 4a: rewrite the user's query so that its rows hold all that the network needs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from owlnets.query.edges import NetsEdge
from owlnets.query.graph import QueryGraph
from owlnets.query.optionals import split_independent_optionals, without_unread_optionals
from owlnets.query.planner import flatten_groups
from owlnets.query.solutions import FLAG, expose_variables, with_scope_markers
from owlnets.query.syntax import (
    GENERATED,
    Bind,
    Expression,
    Group,
    Union,
    bound,
    is_generated,
    is_variable,
)

# Replaces a blank node in a column of concepts.
BLANK = "<urn:owlnets:blank>"


class SourceTraits(NamedTuple):
    """The properties of a source that change how the query is written."""

    # A triple that is in two graphs matches twice.
    may_repeat: bool = False
    # Results may come in pages, between which a blank node changes its label.
    may_page: bool = False
    # Only Oxigraph is sure to run a sub-select first and to pass its rows to what follows.
    is_oxigraph: bool = False


@dataclass(frozen=True)
class Augmented:
    """A WHERE clause, and the columns to select from it.

    `values` maps a variable to the column of its value. `term_types` maps a variable to a column
    that holds only "iri", "blank", "literal" or nothing, so that no row depends on a blank node's
    label. `scope_markers` maps a scope (see `syntax.Group`) to a variable that is bound in exactly
    the solutions that matched it.
    """

    where: Group
    values: dict[str, str]
    term_types: dict[str, str]
    scope_markers: dict[int, str]

    @property
    def columns(self) -> list[str]:
        return [*self.values.values(), *self.term_types.values()]


def augmented_query(
    graph: QueryGraph,
    edges: Collection[NetsEdge],
    variables: Iterable[str],
    *,
    raw: Iterable[str] = (),
    scopes: Collection[int] = (),
    traits: SourceTraits = SourceTraits(),
) -> Augmented:
    """The query that selects `variables` and whatever else the edges need.

    The variables in `raw` are selected as they are, even if they hold blank nodes. `scopes` get a
    marker, as do the scopes of the edges.
    """
    marked_scopes = {*scopes, *(scope for edge in edges for scope in edge.route.scopes)}
    marked_scopes.update(*(scopes for edge in edges for scopes in edge.route.unless))
    select, scope_markers = with_scope_markers(graph.query.select, marked_scopes)
    edge_variables = [
        name for edge in edges for name in (*edge.relation_variables, *edge.quantifier_variables)
    ]
    values = {name: name for name in (*variables, *edge_variables, *raw) if is_variable(name)}
    inner = sorted({name for edge in edges for name in edge.route.inner} - set(edge_variables))
    flags = [name for name in scope_markers.values() if name.startswith(FLAG)]
    marker_only = [name for name in scope_markers.values() if name not in values]
    term_types = {
        name: name if name in flags else _column("kind", name) for name in (*inner, *marker_only)
    }
    where = flatten_groups(
        expose_variables(select, {*values, *term_types}, may_repeat=traits.may_repeat)
    )
    where = without_unread_optionals(where, {*values, *term_types})
    # Without a path, nothing tells which OPTIONALs an edge needs in one row.
    if traits.is_oxigraph and all(edge.route.path for edge in edges):
        needs = [(edge.route.scopes, edge.terms) for edge in edges]
        where = split_independent_optionals(
            where, needs + [(frozenset({scope}), frozenset()) for scope in scopes]
        )

    subjects = {arc.subject for arc in graph.arcs}
    where = _with_term_types(
        where, term_types.keys() - flags, subjects, in_alternatives=traits.is_oxigraph
    )
    masked = {
        name: _column("value", name) for name in values if traits.may_page and name not in raw
    }
    masks = (
        Bind(Expression.of(f"IF ( isBlank ( {name} ) , {BLANK} , {name} )"), masked[name])
        for name in masked
    )
    return Augmented(Group((where, *masks)), values | masked, term_types, scope_markers)


def _with_term_types(
    group: Group, names: set[str], subjects: set[str], *, in_alternatives: bool
) -> Group:
    """Add a BIND of the term type of each of these variables.

    With `in_alternatives`, a variable that only a final UNION binds gets its BIND inside the
    alternatives that bind it, so that the other rows do not pay for it.
    """
    elements, certain = group.elements, bound(group, always=True)
    if in_alternatives and elements and isinstance(union := elements[-1], Union):
        inside = (names & bound(union)) - bound(Group(elements[:-1]))
        alternatives = (
            _with_term_types(each, inside & bound(each), subjects, in_alternatives=True)
            for each in union.alternatives
        )
        elements, names = (*elements[:-1], Union(tuple(alternatives))), names - inside
    binds = (
        Bind(_term_type_of(name, name in certain, name in subjects), _column("kind", name))
        for name in sorted(names)
    )
    return replace(group, elements=(*elements, *binds))


def _column(what: str, variable: str) -> str:
    return f"{variable}_{what}" if is_generated(variable) else f"{GENERATED}_{variable[1:]}_{what}"


def _term_type_of(variable: str, always_bound: bool, never_literal: bool) -> Expression:
    text = '"iri"' if never_literal else f'IF ( isLiteral ( {variable} ) , "literal" , "iri" )'
    text = f'IF ( isBlank ( {variable} ) , "blank" , {text} )'
    return Expression.of(text if always_bound else f'IF ( BOUND ( {variable} ) , {text} , "" )')
