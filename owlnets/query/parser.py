"""Parse SPARQL text into a `syntax.Query`.

This module reads clauses and groups. `triples` and `expressions` read what is inside them.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from owlnets.errors import QueryError
from owlnets.query.constants import Constants
from owlnets.query.construct import check_head, read_head
from owlnets.query.expressions import ExpressionParser
from owlnets.query.label_service import with_lookups
from owlnets.query.scoping import AGGREGATES, rename_shadowed_variables, unaggregated
from owlnets.query.syntax import (
    Bind,
    Clause,
    Element,
    Expression,
    Filter,
    From,
    Group,
    Query,
    Select,
    Triple,
    Union,
    Values,
    bound,
    is_variable,
    variable_of,
    walk_all,
)
from owlnets.query.tokens import Token, Tokens
from owlnets.query.triples import MAX_PATTERNS, TOO_MANY_PATTERNS, TripleParser
from owlnets.query.wikidata import inline_named_subqueries, without_hints

_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_MODIFIERS = {"GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES", "}"}
Item = TypeVar("Item")


def parse(text: str, name: str = "The query") -> Query:
    tokens = Tokens(text, name)
    inline_named_subqueries(tokens)
    rename_shadowed_variables(tokens)
    return _Parser(tokens).query()


class _Parser:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._constants = Constants(tokens)
        self._triples = TripleParser(tokens, self._constants)
        self._scopes = itertools.count(1)
        self._dataset: list[From] = []
        self._pattern_count = self._other_count = 0
        self._calls: dict[str, Token] = {}

    def query(self) -> Query:
        tokens = self._tokens
        if tokens.next.key in _UPDATES:
            raise tokens.error(
                tokens.next, "this is an update, not a query. Give a SELECT query; nothing was run."
            )
        if tokens.next.key in ("ASK", "DESCRIBE"):
            raise tokens.error(
                tokens.next,
                f"{tokens.next.key} gives no rows. Use SELECT with the same WHERE clause.",
            )
        if tokens.next.type == "end":
            raise QueryError(
                f"{tokens.name} has no SELECT in it. Give a SELECT or CONSTRUCT query."
            )
        head, select = self._construct() if tokens.skip("CONSTRUCT") else ((), self._select())
        tokens.expect_type("end", "the end of the query")
        select = with_lookups(without_hints(select), tokens.name)
        check_head(head, select, tokens.name)
        clauses = (each for each in walk_all(select) if isinstance(each, Clause))
        uses_service = any(clause.keyword.startswith("SERVICE") for clause in clauses)
        prologue, prefixes = self._constants.prologue, self._constants.prefixes
        dataset = tuple(self._dataset)
        calls = {iri: tokens.line(token) for iri, token in self._calls.items()}
        return Query(
            tokens.text, tokens.name, prologue, prefixes, dataset, select, uses_service, calls, head
        )

    def _construct(self) -> tuple[tuple[Triple, ...], Select]:
        tokens = self._tokens
        start = tokens.at
        is_short = tokens.next.key != "{"
        # In `CONSTRUCT WHERE { ... }` the patterns are the head as well.
        while is_short and tokens.next.key != "{" and tokens.next.type != "end":
            tokens.take()
        head = read_head(tokens, self._triples)
        if is_short:
            tokens.at = start
        variables = tuple(dict.fromkeys(name for triple in head for name in triple.variables))
        return head, self._where_and_modifiers(variables, distinct=False)

    def _select(self) -> Select:
        tokens = self._tokens
        tokens.expect("SELECT")
        distinct = tokens.skip("DISTINCT") or tokens.skip("REDUCED")
        start = tokens.at
        projection = None if tokens.skip("*") else self._projection()
        end = tokens.at
        select = self._where_and_modifiers(projection, distinct=distinct)
        if select.aggregated:
            self._check_grouped(select, start, end)
        return select

    def _where_and_modifiers(
        self, projection: tuple[str | Bind, ...] | None, *, distinct: bool
    ) -> Select:
        """All that follows the SELECT list or the head."""
        tokens = self._tokens
        while tokens.skip("FROM"):
            keyword = "FROM NAMED" if tokens.skip("NAMED") else "FROM"
            self._dataset.append(From(keyword, self._constants.iri()[1:-1]))
        tokens.skip("WHERE")
        select = self._modifiers(Select(self._group(), projection, distinct))
        if tokens.skip("VALUES"):
            select = replace(select, where=Group((select.where, self._values())))
        return select

    def _projection(self) -> tuple[str | Bind, ...]:
        tokens = self._tokens
        items: dict[str, str | Bind] = {}
        while (start := tokens.next).key not in ("FROM", "WHERE", "{") or not items:
            if start.key == ",":
                raise tokens.error(start, "a SELECT list has no commas. Remove them.")
            if start.key in AGGREGATES:
                raise tokens.error(start, f"this needs the form ({start.key}(...) AS ?name).")
            wanted = "a variable, '(', WHERE or '{'" if items else "a variable, '(' or '*'"
            item = self._bind() if start.key == "(" else tokens.variable(wanted)
            if items.setdefault(variable_of(item), item) != item:
                raise tokens.error(start, f"{variable_of(item)} is selected twice. Use a new name.")
        return tuple(items.values())

    def _check_grouped(self, select: Select, start: int, end: int) -> None:
        tokens = self._tokens
        if select.projection is None:
            raise tokens.error(
                tokens.items[start],
                "* is selected but not grouped. List the variables of GROUP BY.",
            )
        aliases = (item for item in select.projection if isinstance(item, Bind))
        known = set(map(variable_of, (*select.group_by, *aliases)))
        for token in (tokens.items[at] for at in unaggregated(tokens, start, end)):
            if "?" + token.text[1:] not in known:
                raise tokens.error(
                    token, f"{token.text} is selected but not grouped. Add it to GROUP BY."
                )

    def _modifiers(self, select: Select) -> Select:
        tokens = self._tokens
        group_by = self._clause_items(("GROUP", "BY"), self._group_key)
        having = self._clause_items(("HAVING",), self._constraint)
        order_by = self._clause_items(("ORDER", "BY"), self._order_key)
        bounds: dict[str, int] = {}
        while tokens.next.key in {"LIMIT", "OFFSET"} - bounds.keys():
            keyword = tokens.take().key
            number = tokens.next.text
            if not (number.isascii() and number.isdigit() and len(number) < 19):
                raise tokens.unexpected("a whole number")
            bounds[keyword] = int(tokens.take().text)
        computed = [
            item.expression for item in select.projection or () if isinstance(item, Bind)
        ] + order_by
        return replace(
            select,
            aggregated=bool(group_by or having or any(map(_has_aggregate, computed))),
            group_by=tuple(group_by),
            having=tuple(having),
            order_by=tuple(order_by),
            limit=bounds.get("LIMIT"),
            offset=bounds.get("OFFSET", 0),
        )

    def _clause_items(self, keywords: tuple[str, ...], read: Callable[[], Item]) -> list[Item]:
        tokens = self._tokens
        if tokens.next.key != keywords[0]:
            return []
        for keyword in keywords:
            tokens.expect(keyword)
        items = [read()]
        while tokens.next.key not in _MODIFIERS and tokens.next.type != "end":
            items.append(read())
        return items

    def _group_key(self) -> str | Bind:
        tokens = self._tokens
        if tokens.next.type == "variable":
            return tokens.variable()
        if tokens.next.key == "(" and tokens.items[tokens.closer[tokens.at] - 2].key == "AS":
            return self._bind()
        key = self._constraint()
        inner = key.parts[1] if len(key.parts) == 3 and key.parts[0] == "(" else None
        return str(inner) if is_variable(inner) else Bind(key, self._triples.new_variable())

    def _order_key(self) -> Expression:
        if self._tokens.next.type == "variable":
            return Expression((self._tokens.variable(),))
        direction = (self._tokens.take().key,) if self._tokens.next.key in ("ASC", "DESC") else ()
        return Expression(direction + self._constraint().parts)

    def _group(self, scope: int | None = None) -> Group:
        tokens = self._tokens
        tokens.expect("{")
        elements: list[Element] = []
        if tokens.next.key == "SELECT":
            elements.append(self._select())
        else:
            while tokens.next.key != "}":
                start, added = tokens.next, self._element(elements)
                self._check_size(start, added)
                elements += added
                tokens.skip(".")
        tokens.expect("}")
        return Group(tuple(elements), scope)

    def _check_size(self, start: Token, added: list[Element]) -> None:
        patterns = sum(isinstance(each, Triple) for each in added)
        self._pattern_count += patterns
        self._other_count += len(added) - patterns
        if self._pattern_count > MAX_PATTERNS:
            raise self._tokens.error(start, TOO_MANY_PATTERNS)
        if self._other_count > MAX_PATTERNS:
            raise self._tokens.error(
                start, f"more than {MAX_PATTERNS:,} groups and filters. Use VALUES for a long list."
            )

    def _element(self, before: list[Element]) -> list[Element]:
        tokens = self._tokens
        start = tokens.next
        if start.key == "{":
            groups = [self._group()]
            while tokens.skip("UNION"):
                groups.append(self._group())
            scoped = tuple(replace(group, scope=next(self._scopes)) for group in groups)
            return [Union(scoped) if len(groups) > 1 else groups[0]]
        if tokens.skip("FILTER"):
            filters = self._filters(tokens.line(start))
            if any(_has_aggregate(each.condition) for each in filters):
                raise tokens.error(
                    start, "a FILTER cannot hold an aggregate. Use HAVING, after GROUP BY."
                )
            return list(filters)
        if tokens.skip("VALUES"):
            return [self._values()]
        if tokens.skip("BIND"):
            bind = self._bind()
            if _has_aggregate(bind.expression):
                raise tokens.error(
                    start, "a BIND cannot hold an aggregate. Move it to the SELECT list."
                )
            if bind.variable in bound(Group(tuple(before))):
                raise tokens.error(
                    start,
                    f"BIND cannot set {bind.variable}, which is already bound. Use a new name.",
                )
            return [bind]
        if start.key in ("OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE"):
            return [self._clause()]
        if start.key == "SELECT":
            raise tokens.error(start, "a sub-select needs braces of its own: { SELECT ... }.")
        return list(self._triples.statement())

    def _clause(self) -> Clause:
        tokens = self._tokens
        line, keyword, term = tokens.line(tokens.next), tokens.take().key, ""
        if keyword == "SERVICE" and tokens.skip("SILENT"):
            keyword = "SERVICE SILENT"
        if keyword.startswith(("GRAPH", "SERVICE")):
            term = tokens.variable() if tokens.next.type == "variable" else self._constants.iri()
        scope = next(self._scopes) if keyword == "OPTIONAL" else None
        return Clause(keyword, self._group(scope), term, line)

    def _filters(self, line: int) -> list[Filter]:
        """Split a FILTER at each top-level `&&`, so that the planner can place each part."""
        tokens = self._tokens
        start = tokens.at
        whole = self._constraint()
        end = tokens.at
        outermost = tokens.top_level(start + 1, end - 1) if tokens.items[start].key == "(" else []
        conjunctions = [at for at in outermost if tokens.items[at].key == "&&"]
        if not conjunctions or any(tokens.items[at].key == "||" for at in outermost):
            return [Filter(whole, line, self._fixed_by(start, end))]
        filters = []
        for before, after in itertools.pairwise([start, *conjunctions, end - 1]):
            tokens.at = before + 1
            side = Expression(("(", *self._expression(after).parts, ")"))
            filters.append(Filter(side, line, self._fixed_by(before + 1, after)))
        tokens.at = end
        return filters

    def _fixed_by(self, start: int, end: int) -> tuple[str, str] | None:
        """The variable and the constant of `?x = c`, `sameTerm(?x, c)` or `?x IN (c)`."""
        tokens, resume = self._tokens, self._tokens.at
        tokens.at = start
        pieces: list[str] = []
        while tokens.at < end and len(pieces) < 4:
            piece = (
                tokens.variable()
                if tokens.next.type == "variable"
                else self._constants.take() or tokens.take().key
            )
            if piece not in ("(", ")", ","):
                pieces.append(piece)
        tokens.at = resume
        variables = [piece for piece in pieces if is_variable(piece)]
        constants = [piece for piece in pieces if piece.startswith(("<", '"'))]
        is_fixed = (
            len(pieces) == 3
            and variables
            and constants
            and {"=", "SAMETERM", "IN"}.intersection(pieces)
        )
        return (variables[0], constants[0]) if is_fixed else None

    def _constraint(self) -> Expression:
        """A bracketed expression, a call, or EXISTS."""
        tokens = self._tokens
        opener = tokens.at
        while opener < tokens.at + 2 and tokens.items[opener].type in ("word", "iri", "name"):
            opener += 1
        if tokens.items[opener].key not in ("(", "{"):
            raise tokens.unexpected("an expression in round brackets")
        return self._expression(tokens.closer[opener] + 1)

    def _bind(self) -> Bind:
        tokens = self._tokens
        end = tokens.closer.get(tokens.at, 0) - 2
        tokens.expect("(")
        if end <= tokens.at or tokens.items[end].key != "AS":
            raise tokens.error(tokens.next, "this needs the form (expression AS ?name).")
        start = tokens.at
        term = tokens.variable() if tokens.next.type == "variable" else self._constants.take()
        if tokens.at != end:
            term = None  # the expression is more than one term
        tokens.at = start
        expression = self._expression(end)
        tokens.expect("AS")
        variable = tokens.variable()
        tokens.expect(")")
        return Bind(expression, variable, term)

    def _expression(self, end: int) -> Expression:
        return ExpressionParser(
            self._tokens, self._constants, end, self._group, self._calls
        ).parse()

    def _values(self) -> Values:
        tokens = self._tokens
        line, bracketed = tokens.line(tokens.next), tokens.skip("(")
        variables = [] if bracketed else [tokens.variable()]
        while bracketed and not tokens.skip(")"):
            variables.append(tokens.variable())
        if len(set(variables)) < len(variables):
            raise tokens.error(
                tokens.items[tokens.at - 1], "this VALUES lists a variable twice. List each once."
            )
        tokens.expect("{")
        rows = []
        while not tokens.skip("}"):
            if bracketed:
                tokens.expect("(")
            rows.append(tuple(self._value() for _ in variables))
            if bracketed:
                tokens.expect(")")
        return Values(tuple(variables), tuple(rows), line)

    def _value(self) -> str | None:
        term = self._constants.take()
        if term is None and not self._tokens.skip("UNDEF"):
            raise self._tokens.unexpected("an IRI, a literal or UNDEF")
        return term


def _has_aggregate(expression: Expression) -> bool:
    return any(isinstance(part, str) and part.upper() in AGGREGATES for part in expression.parts)
