"""Parse triple patterns and property paths, by recursive descent.

The methods follow the productions of SPARQL 1.1, section 19.8. The tokenizer's limit on nested
brackets bounds the recursion.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from owlnets.errors import QueryError
from owlnets.query import owl
from owlnets.query.constants import Constants
from owlnets.query.syntax import GENERATED, Expression, Filter, Path, Triple
from owlnets.query.tokens import Tokens

MAX_PATTERNS = 2_000
TOO_MANY_PATTERNS = f"more than {MAX_PATTERNS:,} triple patterns. Use VALUES for a long list."
# The tokens that start a group's element other than a triple pattern.
CLAUSE_STARTS = {
    "{",
    "FILTER",
    "OPTIONAL",
    "MINUS",
    "BIND",
    "VALUES",
    "GRAPH",
    "SERVICE",
    "LATERAL",
}

_STATEMENT_ENDS = {".", "}", *CLAUSE_STARTS}
_MAX_STATEMENT_TOKENS = 5 * MAX_PATTERNS


class _PathNode(NamedTuple):
    """One of the operators `|`, `/`, `^`, `*`, `+` and `?`, with its operands."""

    operator: str
    operands: tuple[_Predicate, ...]


# A string is an IRI or a variable. A `Path` is a negated property set.
_Predicate = str | Path | _PathNode
_Pattern = tuple[str, _Predicate, str]


class TripleParser:
    """Blank nodes, and the nodes inside a sequence path, become generated variables."""

    def __init__(self, tokens: Tokens, constants: Constants) -> None:
        self._tokens, self._constants = tokens, constants
        self._generated = 0
        self._labelled_blanks: dict[str, str] = {}
        self._statement_start = 0

    def new_variable(self) -> str:
        self._generated += 1
        return f"{GENERATED}{self._generated}"

    def statement(self) -> list[Triple | Filter]:
        """Parse a subject and its property list.

        `[ ]`, `( )`, sequence paths and inverse paths are expanded into plain triple patterns.
        """
        tokens = self._tokens
        self._statement_start, line = tokens.at, tokens.line(tokens.next)
        subject, patterns = self._node()
        if not patterns or tokens.next.key not in _STATEMENT_ENDS:
            patterns += self._property_list(subject)
        if tokens.next.key not in _STATEMENT_ENDS:
            raise self._syntax_error()
        expanded = (each for pattern in patterns for each in self._expand(*pattern))
        return [replace(each, line=line) for each in expanded]

    def _property_list(self, subject: str) -> list[_Pattern]:
        tokens = self._tokens
        patterns = self._predicate_and_objects(subject)
        while tokens.skip(";"):
            if tokens.next.key not in (";", "]", *_STATEMENT_ENDS):
                patterns += self._predicate_and_objects(subject)
        return patterns

    def _predicate_and_objects(self, subject: str) -> list[_Pattern]:
        tokens = self._tokens
        predicate = tokens.variable() if tokens.next.type == "variable" else self._alternative()
        patterns: list[_Pattern] = []
        while True:
            object_, nested = self._node()
            patterns += [(subject, predicate, object_), *nested]
            if not tokens.skip(","):
                return patterns

    def _node(self) -> tuple[str, list[_Pattern]]:
        """A subject or an object, and the patterns inside it if it is `[ ... ]` or `( ... )`."""
        tokens = self._tokens
        self._check_length()
        if tokens.next.type == "variable":
            return tokens.variable(), []
        if constant := self._constants.take():
            return constant, []
        if tokens.next.type == "blank":
            label = tokens.take().text
            if label not in self._labelled_blanks:
                self._labelled_blanks[label] = self.new_variable()
            return self._labelled_blanks[label], []
        if tokens.skip("["):
            node = self.new_variable()
            patterns = [] if tokens.next.key == "]" else self._property_list(node)
            self._close("]")
            return node, patterns
        if tokens.skip("("):
            return self._collection()
        if tokens.next.key == "!":
            raise tokens.error(
                tokens.next, "a negated property stands here in place of a subject or an object."
            )
        raise self._syntax_error()

    def _collection(self) -> tuple[str, list[_Pattern]]:
        cells, members, nested = [], [], []
        while not self._tokens.skip(")"):
            cells.append(self.new_variable())
            member, patterns = self._node()
            members.append(member)
            nested += patterns
        cells.append(owl.NIL)
        links: list[_Pattern] = []
        for cell, member, rest in zip(cells, members, cells[1:], strict=False):
            links += [(cell, owl.FIRST, member), (cell, owl.REST, rest)]
        return cells[0], links + nested

    def _alternative(self) -> _Predicate:
        return self._separated("|", self._sequence)

    def _sequence(self) -> _Predicate:
        return self._separated("/", self._path_element)

    def _separated(self, operator: str, read: Callable[[], _Predicate]) -> _Predicate:
        operands = [read()]
        while self._tokens.skip(operator):
            operands.append(read())
        return operands[0] if len(operands) == 1 else _PathNode(operator, tuple(operands))

    def _path_element(self) -> _Predicate:
        tokens = self._tokens
        is_inverse = tokens.skip("^")
        path = self._path_primary()
        if tokens.next.key in ("*", "+", "?"):
            path = _PathNode(tokens.take().key, (path,))
        return _PathNode("^", (path,)) if is_inverse else path

    def _path_primary(self) -> _Predicate:
        tokens = self._tokens
        self._check_length()
        if tokens.next.type in ("iri", "name"):
            return self._constants.iri()
        if tokens.next.text == "a":
            tokens.take()
            return owl.TYPE
        if tokens.next.key == "!":
            return self._negated_property_set()
        if not tokens.skip("("):
            raise self._syntax_error()
        path = self._alternative()
        self._close(")")
        return path

    def _negated_property_set(self) -> Path:
        tokens = self._tokens
        sign = tokens.take()
        problem = "'!' needs a property, or several as in !(p|q)."

        def member() -> str:
            inverse = "^" if tokens.skip("^") else ""
            if tokens.next.type in ("iri", "name"):
                return inverse + self._constants.iri()
            if tokens.next.text == "a":
                return inverse + tokens.take().text
            raise tokens.error(sign, problem)

        if not tokens.skip("("):
            return Path(f"(!{member()})", None, ())
        members = [member()]
        while tokens.skip("|"):
            members.append(member())
        if not tokens.skip(")"):
            raise tokens.error(sign, problem)
        return Path(f"(!({'|'.join(members)}))", None, ())

    def _expand(self, start: str, predicate: _Predicate, end: str) -> Iterator[Triple | Filter]:
        match predicate:
            case str() | Path():
                yield Triple(start, predicate, end)
            case _PathNode("^", (inner,)):
                yield from self._expand(end, inner, start)
            case _PathNode("*" | "+" | "?" as operator, (_PathNode("^", operands),)):
                yield Triple(end, _as_path(_PathNode(operator, operands)), start)
            case _PathNode("/", steps):
                nodes = [start, *(self.new_variable() for _ in steps[1:]), end]
                for index, step in enumerate(steps):
                    yield from self._expand(nodes[index], step, nodes[index + 1])
            case _PathNode("|", choices) if all(each in owl.FILLERS for each in choices):
                # The predicate that matched decides the quantifier, so the result must hold it.
                matched = self.new_variable()
                yield Triple(start, matched, end)
                yield Filter(Expression.of(f"( {matched} IN ( {' , '.join(map(str, choices))} ) )"))
            case _:
                yield Triple(start, _as_path(predicate), end)

    def _close(self, bracket: str) -> None:
        if not self._tokens.skip(bracket):
            raise self._syntax_error()

    def _check_length(self) -> None:
        tokens = self._tokens
        if tokens.at - self._statement_start > _MAX_STATEMENT_TOKENS:
            raise tokens.error(tokens.items[self._statement_start], TOO_MANY_PATTERNS)

    def _syntax_error(self) -> QueryError:
        hint = "Is a '.' or ';' missing before it, or part of a triple pattern?"
        return self._tokens.syntax_error(hint)


def _as_path(predicate: _Predicate) -> Path:
    if isinstance(predicate, Path):
        return predicate
    if isinstance(predicate, str):
        return Path(predicate, ((predicate, False),), (predicate,))
    operator, parts = predicate.operator, [_as_path(each) for each in predicate.operands]
    iris = tuple(iri for part in parts for iri in part.iris)
    steps = None
    if operator != "|" and all(part.steps for part in parts):
        steps = tuple(step for part in parts for step in part.steps or ())
    if operator in ("|", "/"):
        return Path(f"({operator.join(part.text for part in parts)})", steps, iris)
    inner = parts[0].text
    if operator == "^":
        backwards = steps and tuple((iri, not back) for iri, back in reversed(steps))
        return Path(f"(^{inner})", backwards, iris)
    if inner[-1] in "*+?":
        inner = f"({inner})"
    return Path(inner + operator, steps, iris)
