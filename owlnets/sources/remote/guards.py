"""FILTERs that stop a pattern from matching the predicted triples in a server's graphs.

They say in SPARQL what `sources.marks` finds in a store. The server is first asked which properties
the predicted triples have, so that most patterns need no filter.
"""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import count, pairwise

from owlnets.network.vocabulary import OWLNETS, PREDICTED_BY, RUN_PREFIX, RUN_VERSION, owl, rdf
from owlnets.query.syntax import (
    Element,
    Expression,
    Filter,
    Group,
    Path,
    Triple,
    in_graph,
    is_variable,
    with_patterns,
)
from owlnets.sources.dialects import Dialect

# Gives the values of `?p` in the solutions of these elements.
PropertyFinder = Callable[[list[Element]], set[str]]
# Returns the elements that match if the triple is predicted in one particular way. Any filter on
# the triple's own subject comes first.
PredictionPattern = Callable[[Triple], list[Element]]

# Blank nodes that nest deeper, or in a circle, are left to a local copy.
MAX_NESTED_BLANKS = 12

_MARK = f"<{PREDICTED_BY}>"
_ANY = Triple("?s", "?p", "?o")
_fresh = (f"?owlnets_guard_{number}" for number in count())


class _Unguardable(Exception):
    """No filter would be exact."""


def _annotated(triple: Triple) -> list[Element]:
    """A marked axiom annotates the triple."""
    axiom = next(_fresh)
    return [*_axiom_of(triple, axiom), Triple(axiom, _MARK, next(_fresh))]


def _axiom_of(triple: Triple, axiom: str) -> list[Element]:
    parts = {"Source": triple.subject, "Target": triple.object, "Property": str(triple.predicate)}
    return [Triple(axiom, owl(f"annotated{part}"), term) for part, term in parts.items()]


def _below_marked_node(depth: int, triple: Triple) -> list[Element]:
    """The subject is marked, or is the last of `depth` blank nodes below a marked node."""
    nodes = [triple.subject, *(next(_fresh) for _ in range(depth))]
    steps = [Triple(above, next(_fresh), below) for below, above in pairwise(nodes)]
    blanks = [Filter(Expression(("isBlank", "(", node, ")"))) for node in nodes[:-1]]
    return [*blanks, Triple(nodes[-1], _MARK, next(_fresh)), *reversed(steps)]


def _describes_run(triple: Triple) -> list[Element]:
    version = Triple(triple.subject, f"<{RUN_VERSION}>", next(_fresh))
    return [_starts_with(triple.subject, RUN_PREFIX), version]


def _declares_own(triple: Triple) -> list[Element]:
    declaration = Triple(triple.subject, rdf("type"), owl("AnnotationProperty"))
    return [_starts_with(triple.subject, OWLNETS), declaration]


def _starts_with(term: str, prefix: str) -> Filter:
    return Filter(Expression(("STRSTARTS", "(", "STR", "(", term, ")", ",", f'"{prefix}"', ")")))


class Guards:
    """`properties` asks the server, in all the graphs that a query searches.

    `in_default` asks the default graph alone, where the server keeps one apart.
    """

    def __init__(
        self, properties: PropertyFinder, in_default: PropertyFinder | None, dialect: Dialect
    ) -> None:
        self._properties, self._in_default, self._dialect = properties, in_default, dialect
        self._properties_by_pattern: dict[PredictionPattern, set[str]] = {}
        for pattern in (_annotated, _describes_run, _declares_own):
            self._survey(pattern)
        depths = range(MAX_NESTED_BLANKS + 1)
        self._is_too_deep = all(
            self._survey(partial(_below_marked_node, depth)) for depth in depths
        )

    def _survey(self, pattern: PredictionPattern) -> bool:
        self._properties_by_pattern[pattern] = self._properties([*pattern(_ANY), _ANY])
        return bool(self._properties_by_pattern[pattern])

    def guarded(self, where: Group) -> Group | None:
        """The group with its filters after each pattern, or None if no filter would be exact."""
        try:
            return with_patterns(where, lambda triple: [triple, *self._filters(triple)])
        except _Unguardable:
            return None

    def _filters(self, triple: Triple) -> list[Filter]:
        if self._is_too_deep or _may_match(triple.predicate, self._also_asserted_properties):
            raise _Unguardable
        if isinstance(triple.predicate, Path):
            return self._path_filters(triple.subject, triple.predicate, triple.object)
        return self._step_filters(triple)

    def _step_filters(self, triple: Triple) -> list[Filter]:
        return [
            self._unless(*pattern(triple))
            for pattern, properties in self._properties_by_pattern.items()
            if _may_match(triple.predicate, properties)
        ]

    def _path_filters(self, subject: str, path: Path, object_: str) -> list[Filter]:
        """No filter sees a path's inner steps, so these must be free of predictions."""
        filters = []
        if _may_match(path, set().union(*self._properties_by_pattern.values())):
            if not path.repeats_one_property or _may_match(path, self._path_interior_properties):
                raise _Unguardable
            filters = [
                self._unless(*pattern(Triple(end, "", "")))
                for pattern in self._minted_node_patterns()
                for end in (subject, object_)
            ]
        # By no step, a path leads from every node to itself, even from one that only a run names.
        has_variable_ends = (
            is_variable(subject) and is_variable(object_) and self._dialect.has_open_paths
        )
        if has_variable_ends and {"*", "?"} & path.operators:
            differ = Expression.of(f"! sameTerm ( {subject} , {object_} )").parts
            filters.append(Filter(Expression(("(", *differ, *self._or_facts_about(subject), ")"))))
        return filters

    def _or_facts_about(self, node: str) -> list[str | Group]:
        parts: list[str | Group] = []
        for ends in ((node, next(_fresh)), (next(_fresh), node)):
            triple = Triple(ends[0], next(_fresh), ends[1])
            parts += ["||", "EXISTS", Group((triple, *self._step_filters(triple)))]
        return parts

    def _unless(self, first: Element, *others: Element) -> Filter:
        if not isinstance(first, Filter):
            return self._dialect.safe_filter(Filter.not_exists(first, *others))
        # Outside NOT EXISTS it spares most look-ups. Inside, Virtuoso applies it to the whole row.
        absent = Filter.not_exists(*others).condition.parts
        disjunction = Expression(("(", "!", *first.condition.parts, "||", *absent, ")"))
        return self._dialect.safe_filter(Filter(disjunction))

    def _minted_node_patterns(self) -> list[PredictionPattern]:
        """The patterns that detect a node minted by a run, all of whose triples are predicted."""
        return [
            pattern
            for pattern, held in self._properties_by_pattern.items()
            if held and pattern is not _annotated
        ]

    @cached_property
    def _path_interior_properties(self) -> set[str]:
        """The properties of predicted triples that can lie inside a path or join asserted nodes."""
        to_old_node = (
            self._unless(Triple("?o", _MARK, next(_fresh))),
            Filter.of("! isBlank ( ?o )"),
        )
        groups = [[*_annotated(_ANY), _ANY, *to_old_node]]
        groups += [
            [*pattern(_ANY), _ANY, Triple("?before", "?p", "?s")]
            for pattern in self._minted_node_patterns()
        ]
        return set().union(*map(self._properties, groups))

    @cached_property
    def _also_asserted_properties(self) -> set[str]:
        """The properties of predicted triples that another graph or axiom states with no mark."""
        axiom = next(_fresh)
        unmarked = self._unless(Triple(axiom, _MARK, next(_fresh)))
        found = self._properties([*_annotated(_ANY), *_axiom_of(_ANY, axiom), unmarked])
        for pattern in (_annotated, partial(_below_marked_node, 0)):
            marked = pattern(_ANY)
            marked_there = in_graph("?g", *marked)
            found |= self._properties(
                [*pattern(_ANY), _ANY, in_graph("?g", _ANY), self._unless(marked_there)]
            )
            if self._in_default:
                found |= self._in_default([marked_there, _ANY, self._unless(*marked)])
        return found


def _may_match(predicate: str | Path, properties: set[str]) -> bool:
    """A variable or a negated set may stand for any property."""
    if isinstance(predicate, Path):
        return bool(properties if "!" in predicate.operators else properties & set(predicate.iris))
    return bool(properties) if is_variable(predicate) else predicate in properties
