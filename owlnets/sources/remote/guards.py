"""Filters that keep a pattern off the predicted triples that a server's chosen graphs hold.

They say in SPARQL what `sources.marks` finds in a store. The server is first asked which properties
the predicted triples have, so that most patterns need no filter.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import count, pairwise

from owlnets.network.vocabulary import OWL, OWLNETS, PREDICTED_BY, RUN_PREFIX, RUN_VERSION, rdf

Ask = Callable[[str], set[str]]
# Writes one triple pattern.
Match = Callable[[str, str, str], str]
# Writes a group that matches if this triple is predicted in one particular way.
Shape = Callable[[Match, str, str, str], str]

# Blank nodes that nest deeper, or in a circle, are left to a local copy.
MOST_NESTED_BLANKS = 12

_MARK = f"<{PREDICTED_BY}>"
_ONE_STEP = re.compile(r"<[^<>]*>|[?$]?[\w:.%-]+")
_CLOSURE = re.compile(r"\(?\s*(<[^<>]*>)\s*\)?\s*[*+?]")
_IRI = re.compile(r"<[^<>]*>")
_fresh = (f"?owlnets_guard_{number}" for number in count())


def is_path(predicate: str) -> bool:
    return not _ONE_STEP.fullmatch(predicate)


def _plain_match(subject: str, predicate: str, object_: str) -> str:
    return f"{subject} {predicate} {object_} ."


def _annotated(match: Match, subject: str, predicate: str, object_: str) -> str:
    """A marked axiom annotates the triple."""
    axiom = next(_fresh)
    parts = {"Source": subject, "Target": object_, "Property": predicate}
    stated = [match(axiom, f"<{OWL}annotated{part}>", term) for part, term in parts.items()]
    return " ".join([*stated, match(axiom, _MARK, next(_fresh))])


def _hanging(depth: int, match: Match, subject: str, *_: str) -> str:
    """The subject is marked, or is the last of `depth` blank nodes below a marked node."""
    nodes = [subject, *(next(_fresh) for _ in range(depth))]
    steps = [match(above, next(_fresh), below) for below, above in pairwise(nodes)]
    blanks = [f"FILTER (isBlank({node}))" for node in nodes[:-1]]
    return " ".join([match(nodes[-1], _MARK, next(_fresh)), *reversed(steps), *blanks])


def _describes_run(match: Match, subject: str, *_: str) -> str:
    version = match(subject, f"<{RUN_VERSION}>", next(_fresh))
    return f'{version} FILTER (STRSTARTS(STR({subject}), "{RUN_PREFIX}"))'


def _declares_own(match: Match, subject: str, *_: str) -> str:
    declaration = match(subject, rdf("type"), f"<{OWL}AnnotationProperty>")
    return f'{declaration} FILTER (STRSTARTS(STR({subject}), "{OWLNETS}"))'


class Guards:
    """`properties` asks the server for the values of `?p` in a group, written with `match`.

    `in_default` asks the same of the default graph alone, where the server keeps one apart.
    """

    def __init__(
        self, properties: Ask, in_default: Ask | None, match: Match, *, is_virtuoso: bool
    ) -> None:
        self._properties, self._in_default = properties, in_default
        self._match, self._is_virtuoso = match, is_virtuoso
        self._shapes: dict[Shape, set[str]] = {}
        for shape in (_annotated, _describes_run, _declares_own):
            self._survey(shape)
        depths = range(MOST_NESTED_BLANKS + 1)
        self._is_too_deep = all(self._survey(partial(_hanging, depth)) for depth in depths)

    def _survey(self, shape: Shape) -> bool:
        self._shapes[shape] = self._properties(self._triples_of(shape))
        return bool(self._shapes[shape])

    def _triples_of(self, shape: Shape) -> str:
        return f"{shape(self._match, '?s', '?p', '?o')} {self._match('?s', '?p', '?o')}"

    def filters(self, match: Match, subject: str, predicate: str, object_: str) -> str | None:
        """What to put after the pattern, or None if no filter would be exact."""
        predicate = rdf("type") if predicate == "a" else predicate
        if self._is_too_deep or _may_match(predicate, self._confirmed):
            return None
        if is_path(predicate):
            return self._path_filters(match, subject, predicate, object_)
        return self._step_filters(match, subject, predicate, object_)

    def _step_filters(self, match: Match, subject: str, predicate: str, object_: str) -> str:
        return "".join(
            self._unless(shape(match, subject, predicate, object_))
            for shape, properties in self._shapes.items()
            if _may_match(predicate, properties)
        )

    def _path_filters(self, match: Match, subject: str, path: str, object_: str) -> str | None:
        """No filter sees a path's inner steps, so these must be free of predictions."""
        filters = ""
        if _may_match(path, set().union(*self._shapes.values())):
            if not _CLOSURE.fullmatch(path) or _may_match(path, self._leading_through):
                return None
            filters = "".join(
                self._unless(shape(match, end, "", ""))
                for shape in self._shapes_of_nodes()
                for end in (subject, object_)
            )
        # By no step, a path leads from every node to itself, even from one that only a run names.
        # Virtuoso follows no path without a start, which another pattern gives.
        is_open = subject.startswith("?") and object_.startswith("?") and not self._is_virtuoso
        if is_open and {"*", "?"} & set(_IRI.sub("", path)):
            facts = " || ".join(self._facts_about(match, subject))
            filters += f" FILTER (!sameTerm({subject}, {object_}) || {facts})"
        return filters

    def _facts_about(self, match: Match, node: str) -> Iterator[str]:
        for triple in ((node, next(_fresh), next(_fresh)), (next(_fresh), next(_fresh), node)):
            yield f"EXISTS {{ {match(*triple)}{self._step_filters(match, *triple)} }}"

    def _unless(self, group: str) -> str:
        # Beside a bare NOT EXISTS, Virtuoso can get other filters wrong.
        absent = f"NOT EXISTS {{ {group} }}"
        return f" FILTER (IF({absent}, 1, 0))" if self._is_virtuoso else f" FILTER {absent}"

    def _shapes_of_nodes(self) -> list[Shape]:
        """Those that tell a node that a run made, all of whose triples are predicted."""
        return [shape for shape, held in self._shapes.items() if held and shape is not _annotated]

    @cached_property
    def _leading_through(self) -> set[str]:
        """The properties by which predicted steps can lie inside a route, or join two old nodes."""
        to_old_node = (
            self._unless(self._match("?o", _MARK, next(_fresh))) + " FILTER (!isBlank(?o))"
        )
        groups = [self._triples_of(_annotated) + to_old_node]
        groups += [
            f"{self._triples_of(shape)} {self._match('?before', '?p', '?s')}"
            for shape in self._shapes_of_nodes()
        ]
        return set().union(*map(self._properties, groups))

    @cached_property
    def _confirmed(self) -> set[str]:
        """The properties of predicted triples that some other graph states with no mark."""
        found: set[str] = set()
        for shape in (_annotated, partial(_hanging, 0)):
            marked = shape(_plain_match, "?s", "?p", "?o")
            in_graph = f"GRAPH ?g {{ {marked} }}"
            found |= self._properties(
                f"{self._triples_of(shape)} GRAPH ?g {{ ?s ?p ?o }}{self._unless(in_graph)}"
            )
            if self._in_default:
                found |= self._in_default(f"{in_graph} ?s ?p ?o .{self._unless(marked)}")
        return found


def _may_match(predicate: str, properties: set[str]) -> bool:
    """A variable, a prefixed name or a negated set may stand for any property."""
    is_spelled_out = not _IRI.sub("", predicate).strip("()|/^*+? ")
    return bool(properties & set(_IRI.findall(predicate)) if is_spelled_out else properties)
