"""Serialize the syntax tree as SPARQL text."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from owlnets.network.vocabulary import RDF, XSD
from owlnets.query.syntax import (
    Bind,
    Clause,
    Element,
    Expression,
    Filter,
    From,
    Group,
    Path,
    Select,
    Triple,
    Union,
    Values,
    is_generated,
    walk,
)

_BARE_LITERAL = re.compile(
    rf'"([0-9]+)"\^\^<{re.escape(XSD)}integer>|"(true|false)"\^\^<{re.escape(XSD)}boolean>'
)


@dataclass(frozen=True)
class Writer:
    """Serializes terms and elements, and shortens IRIs with `prefixes`."""

    prefixes: Mapping[str, str]

    def term(self, term: str | Path) -> str:
        if isinstance(term, Path):
            return self.path(term.text)
        if bare := _BARE_LITERAL.fullmatch(term):
            return bare[1] or bare[2]
        if term.startswith("<"):
            for prefix, namespace in self.prefixes.items():
                local = term[len(namespace) + 1 : -1]
                if term.startswith(namespace, 1) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", local):
                    return f"{prefix}:{local}"
        return term

    def path(self, text: str) -> str:
        return re.sub(r"<[^>]*>", lambda iri: self.term(iri[0]), text)

    def body(self, group: Group) -> str:
        return "\n".join(self.element(element) for element in group.elements)

    def element(self, element: Element) -> str:
        match element:
            case Triple():
                predicate = (
                    "a" if element.predicate == f"<{RDF}type>" else self.term(element.predicate)
                )
                return f"{self.term(element.subject)} {predicate} {self.term(element.object)} ."
            case Filter():
                return f"FILTER {self.expression(element.condition)}"
            case Bind():
                return f"BIND {self._item(element)}"
            case Values():
                rows = (
                    " ".join(self.term(value or "UNDEF") for value in row) for row in element.rows
                )
                table = " ".join(f"({row})" for row in rows)
                return f"VALUES ({' '.join(element.variables)}) {{ {table} }}"
            case Group():
                only_select = len(element.elements) == 1 and isinstance(element.elements[0], Select)
                return self.body(element) if only_select else _braced(self.body(element))
            case Clause():
                words = (element.keyword, self.term(element.term), self.element(element.group))
                return " ".join(word for word in words if word)
            case Union():
                return "\nUNION\n".join(self.element(group) for group in element.alternatives)
        return _braced(self._select(element))

    def expression(self, expression: Expression) -> str:
        text, previous = "", "("
        for part in expression.parts:
            piece = self.element(part) if isinstance(part, Group) else self._token(part)
            tight = (
                previous == "(" or piece in (")", ",") or (piece == "(" and previous[0].isalpha())
            )
            text += piece if tight else f" {piece}"
            previous = piece
        return text

    def _token(self, token: str) -> str:
        return self.term(token) if token.startswith("<") else token

    def _item(self, item: str | Bind) -> str:
        return (
            item
            if isinstance(item, str)
            else f"({self.expression(item.expression)} AS {item.variable})"
        )

    def _select(self, select: Select) -> str:
        items = " ".join(map(self._item, select.projection or select.selected)) or "*"
        keyword = "SELECT DISTINCT" if select.distinct else "SELECT"
        lines = [f"{keyword} {items} WHERE {_braced(self.body(select.where))}"]
        for keyword, keys in (
            ("GROUP BY", [self._item(key) for key in select.group_by]),
            ("HAVING", [self.expression(condition) for condition in select.having]),
            ("ORDER BY", [self.expression(key) for key in select.order_by]),
            ("LIMIT", [] if select.limit is None else [str(select.limit)]),
            ("OFFSET", [str(select.offset)] if select.offset else []),
        ):
            if keys:
                lines.append(f"{keyword} {' '.join(keys)}")
        return "\n".join(lines)


def dataset_text(dataset: Iterable[From]) -> str:
    return "\n".join(f"{keyword} <{graph}>" for keyword, graph in dataset)


def quoted(element: Element, prefixes: Mapping[str, str]) -> str:
    """The element as an error message quotes it: on one line, shortened, with its line number."""
    line = next((line for each in walk(element) if (line := getattr(each, "line", 0))), 0)
    words = Writer(prefixes).element(element).removesuffix(" .").split()
    text = " ".join("[]" if is_generated(word) else word for word in words)
    if len(text) > 300:
        text = f"{text[:300]}..."
    return f"{text} (line {line})" if line else text


def _braced(text: str) -> str:
    if "\n" not in text:
        return f"{{ {text} }}"
    # Indenting would change a long string that spans lines.
    return (
        f"{{\n{text}\n}}"
        if '"""' in text or "'''" in text
        else "{\n  " + text.replace("\n", "\n  ") + "\n}"
    )
