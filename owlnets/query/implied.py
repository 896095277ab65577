"""Add OPTIONAL patterns for the parts of a restriction or statement that a query leaves out.

A query may match `?r owl:someValuesFrom ?x` and never mention the `owl:onProperty` of `?r`. The
edge needs that property, and likewise a cardinality, or a statement's predicate and negation.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from owlnets.network.direction import Reification, statement_nodes
from owlnets.query import owl
from owlnets.query.syntax import (
    GENERATED,
    Clause,
    Element,
    Expression,
    Filter,
    Group,
    Select,
    Triple,
    Union,
    Values,
    children,
    is_variable,
    with_children,
)

# The (subject, predicate) pairs that the query's patterns have.
Stated = set[tuple[str, object]]
_EQUALITY_TOKENS = {"(", ")", ",", "=", "||", "IN", "SAMETERM"}


def with_implied_patterns(select: Select) -> Select:
    numbers = itertools.count(1)
    elements = list(_outside_minus(select))
    allowed = (pair for element in elements for pair in _allowed_values(element))
    filler_predicates = {
        *owl.FILLERS,
        *(name for name, values in allowed if values and values <= owl.OF_RESTRICTION),
    }
    restrictions = {
        each.subject
        for each in elements
        if isinstance(each, Triple) and owl.marks_restriction(each.predicate, each.object)
    }
    statements = statement_nodes(
        (each.subject, each.predicate) for each in elements if isinstance(each, Triple)
    )

    def is_filler(triple: Triple) -> bool:
        has_variable_predicate = is_variable(triple.predicate) and triple.subject in restrictions
        return is_variable(triple.subject) and (
            triple.predicate in filler_predicates or has_variable_predicate
        )

    def missing(triple: Triple, stated: Stated) -> Iterator[Group]:
        vocabulary = statements.get(triple.subject)
        if vocabulary and triple.predicate == vocabulary.object:
            yield from _missing_of_statement(triple.subject, vocabulary, stated, numbers)
        elif is_filler(triple):
            yield from _missing_of_restriction(triple, stated, numbers)

    def rewrite(element: Element, stated: Stated) -> Element:
        if isinstance(element, Clause) and (
            element.keyword == "MINUS" or _asks_for_property(element)
        ):
            # Without a scope, this OPTIONAL acts like an implied one: its property belongs to the
            # restriction's edges, and a solution that lacks it still gives them.
            return replace(element, group=replace(element.group, scope=None))
        if not isinstance(element, Group):
            return with_children(element, lambda child: rewrite(child, stated))
        stated = stated | _stated(element)
        triples = (each for each in element.elements if isinstance(each, Triple))
        added = [Clause("OPTIONAL", group) for each in triples for group in missing(each, stated)]
        return replace(
            element, elements=(*(rewrite(each, stated) for each in element.elements), *added)
        )

    return with_children(select, lambda where: rewrite(where, set()))


def _missing_of_statement(
    node: str, vocabulary: Reification, stated: Stated, numbers: Iterator[int]
) -> Iterator[Group]:
    if stated.isdisjoint((node, name) for name in vocabulary.predicates):
        predicate = f"{GENERATED}_property{next(numbers)}"
        yield Group((Triple(node, vocabulary.predicates[0], predicate, implied=True),))
    if vocabulary.negated and (node, vocabulary.negated) not in stated:
        flag = f"{GENERATED}_negated{next(numbers)}"
        is_true = Expression.of(f'( LCASE ( STR ( {flag} ) ) IN ( "true" , "1" ) )')
        yield Group((Triple(node, vocabulary.negated, flag, implied=True), Filter(is_true)))


def _missing_of_restriction(
    filler: Triple, stated: Stated, numbers: Iterator[int]
) -> Iterator[Group]:
    node = filler.subject
    if (node, owl.ON_PROPERTY) not in stated:
        yield Group(
            (Triple(node, owl.ON_PROPERTY, f"{GENERATED}_property{next(numbers)}", implied=True),)
        )
    if filler.predicate not in owl.UNCOUNTED and stated.isdisjoint(
        (node, predicate) for predicate in owl.COUNTS
    ):
        predicate, count = (f"{GENERATED}_{name}{next(numbers)}" for name in ("bound", "count"))
        yield Group(
            (
                Values((predicate,), tuple((iri,) for iri in owl.COUNTS)),
                Triple(node, predicate, count, implied=True),
            )
        )


def _stated(element: Element) -> Stated:
    """The (subject, predicate) pairs that every solution of the element matches."""
    match element:
        case Triple():
            return {(element.subject, element.predicate)}
        case Union():
            return set.intersection(*map(_stated, element.alternatives))
        case Clause(keyword="OPTIONAL" | "MINUS") if not _asks_for_property(element):
            return set()
    return set().union(*map(_stated, children(element)))


def _asks_for_property(clause: Clause) -> bool:
    """Whether the clause is like `OPTIONAL { ?r owl:onProperty ?p }`."""
    match clause:
        case Clause("OPTIONAL", Group((Triple(predicate=predicate, object=term),))):
            return predicate in owl.NAMING_A_PROPERTY and is_variable(term)
    return False


def _outside_minus(element: Element) -> Iterator[Element]:
    """The element and its descendants, without those under MINUS."""
    if not (isinstance(element, Clause) and element.keyword == "MINUS"):
        yield element
        yield from (each for child in children(element) for each in _outside_minus(child))


def _allowed_values(element: Element) -> Iterator[tuple[str, set[str | None]]]:
    """Each variable that VALUES or an equality FILTER limits to a few constants, and those."""
    if isinstance(element, Values):
        yield from (
            (name, {row[column] for row in element.rows})
            for column, name in enumerate(element.variables)
        )
    elif isinstance(element, Filter) and len(names := element.condition.variables) == 1:
        parts = (part for part in map(str, element.condition.parts) if part not in names)
        yield min(names), {part for part in parts if part.upper() not in _EQUALITY_TOKENS}
