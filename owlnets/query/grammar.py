"""Triples, property paths and expressions, read by rdflib's SPARQL grammar.

rdflib gets one statement at a time, with each term masked. So the length of a query does not meet
Python's recursion limit, constants stay as the user wrote them, and statements of one shape are
parsed once.
"""

import bisect
import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pyparsing import ParseBaseException
from rdflib import BNode, URIRef, Variable
from rdflib.plugins.sparql import parser as sparql
from rdflib.plugins.sparql.parserutils import CompValue

from owlnets.query import owl
from owlnets.query.constants import Constants
from owlnets.query.syntax import GENERATED, Expression, Filter, Path, Triple
from owlnets.query.tokens import Token, Tokens

MAX_PATTERNS = 2_000
TOO_MANY_PATTERNS = f"more than {MAX_PATTERNS:,} triple patterns. Use VALUES for a long list."

# pyparsing learns each parse action's signature on first use, which is not safe across threads.
_LOCK = threading.Lock()
_STATEMENT_ENDS = {
    ".",
    "{",
    "}",
    "FILTER",
    "OPTIONAL",
    "MINUS",
    "BIND",
    "VALUES",
    "GRAPH",
    "SERVICE",
    "LATERAL",
}
_NEGATED_SET = re.compile(r"!({0}|\({0}(\|{0})*\))".format(r"\^?(<[^>]*>|a)"))


class Grammar:
    def __init__(self, tokens: Tokens, constants: Constants) -> None:
        self._tokens, self._constants = tokens, constants
        self._made_up = 0
        self._parsed: dict[tuple[int, str], list[Any]] = {}
        self._labelled_blanks: dict[str, str] = {}
        # These two are about the statement at hand.
        self._masked: list[str] = []
        self._brackets: dict[BNode, str] = {}

    def new_variable(self) -> str:
        self._made_up += 1
        return f"{GENERATED}{self._made_up}"

    def statement(self) -> list[Triple | Filter]:
        """The patterns of the statement at the cursor, with `[ ]`, `( )`, sequences and inverses
        spelled out."""
        tokens = self._tokens
        line, pieces = tokens.line(tokens.next), []
        self._masked, self._brackets = [], {}
        while tokens.next.key not in _STATEMENT_ENDS and tokens.next.kind != "end":
            pieces.append((tokens.next, self._mask()))
            if len(pieces) > 5 * MAX_PATTERNS:
                raise tokens.error(pieces[0][0], TOO_MANY_PATTERNS)
        mend = "Is a '.' or ';' missing before it, or part of a triple pattern?"
        terms = self._parse(sparql.TriplesSameSubjectPath, pieces, mend)
        if any(self._term(end).startswith("!") for end in (*terms[::3], *terms[2::3])):
            raise tokens.error(
                pieces[0][0], "a negated property stands here in place of a subject or an object."
            )
        triples = zip(terms[::3], terms[1::3], terms[2::3], strict=True)
        spelled = (
            each for s, p, o in triples for each in self._spell_out(self._term(s), p, self._term(o))
        )
        return [replace(each, line=line) for each in spelled]

    def check_expression(self, pieces: list[tuple[Token, str]]) -> None:
        kept: list[tuple[Token, str]] = []
        for piece in pieces:
            kept.append(piece)
            # A long list of constants has the shape of a short one.
            if [text for _, text in kept[-10:]] == [",", "<x>"] * 5:
                del kept[-2:]
        self._parse(sparql.Expression, kept, "Check the expression's operators and function names.")

    def _mask(self) -> str:
        tokens = self._tokens
        start = tokens.at
        if tokens.skip("!"):
            end = (
                tokens.closer[tokens.at] + 1
                if tokens.next.key == "("
                else tokens.at + 1 + (tokens.next.key == "^")
            )
            parts = ["!"]
            while tokens.at < end and tokens.next.kind != "end":
                parts.append(self._constants.take() or tokens.take().text)
            if not _NEGATED_SET.fullmatch("".join(parts)):
                raise tokens.error(
                    tokens.items[start], "'!' needs a property, or several as in !(p|q)."
                )
            return self._stand_in("".join(parts))
        if term := self._constants.take():
            return self._stand_in(term, '"{}"' if term.startswith('"') else "<{}>")
        token = tokens.take()
        if token.kind == "variable":
            return self._stand_in("?" + token.text[1:], "?{}")
        if token.kind == "blank":
            return self._stand_in(self._variable_for(token.text, self._labelled_blanks), "_:{}")
        return token.text

    def _stand_in(self, term: str, form: str = "<{}>") -> str:
        self._masked.append(term)
        return form.format(len(self._masked) - 1)

    def _variable_for(self, blank: Any, known: dict[Any, str]) -> str:
        if blank not in known:
            known[blank] = self.new_variable()
        return known[blank]

    def _parse(self, rule: Any, pieces: list[tuple[Token, str]], mend: str) -> list[Any]:
        text, starts = "", []
        for _, piece in pieces:
            text += "" if piece in ("*", "+", "?") else " "
            starts.append(len(text))
            text += piece
        key = (id(rule), text)
        try:
            if key not in self._parsed:
                with _LOCK:
                    self._parsed[key] = list(rule.parse_string(text, parse_all=True))
            return self._parsed[key]
        except RecursionError:
            raise self._tokens.error(
                pieces[0][0], "this nests too deeply. Split it into steps."
            ) from None
        except ParseBaseException as error:
            at = bisect.bisect_left(starts, error.loc)
            # An unknown function is noticed only at its bracket.
            at -= 0 < at < len(pieces) and pieces[at][1] == "(" and pieces[at - 1][0].kind == "word"
            token = pieces[at][0] if at < len(pieces) else self._tokens.next
            raise self._tokens.error(
                token, f"syntax error at {token.text[:60]!r}. {mend}"
            ) from None

    def _term(self, node: Any) -> str:
        if not isinstance(node, URIRef | Variable | BNode):
            return self._masked[int(node["string"])]
        if node.isdigit():
            return self._masked[int(node)]
        # rdflib's own: a node for `[ ]` or a list's cell, and the IRIs behind `a` and `( )`.
        return self._variable_for(node, self._brackets) if isinstance(node, BNode) else f"<{node}>"

    def _spell_out(self, start: str, node: Any, end: str) -> Iterator[Triple | Filter]:
        node = _bare(node)
        name = None if isinstance(node, URIRef | Variable) else node.name
        if name == "PathEltOrInverse":
            yield from self._spell_out(end, node.part, start)
        elif (
            name == "PathElt"
            and getattr(inner := _bare(node.part), "name", None) == "PathEltOrInverse"
        ):
            yield Triple(
                end, self._path(CompValue("PathElt", part=inner.part, mod=node.mod)), start
            )
        elif name == "PathSequence":
            stops = [start, *(self.new_variable() for _ in node.part[1:]), end]
            for place, part in enumerate(node.part):
                yield from self._spell_out(stops[place], part, stops[place + 1])
        elif name is None and not self._term(node).startswith("!"):
            yield Triple(start, self._term(node), end)
        elif name == "PathAlternative" and set(
            (path := self._path(node)).text[1:-1].split("|")
        ) <= {*owl.FILLERS}:
            # Which of them matched decides the quantifier, so it has to be in the answer.
            which = self.new_variable()
            yield Triple(start, which, end)
            yield Filter(Expression.of(f"( {which} IN ( {' , '.join(path.iris)} ) )"))
        else:
            yield Triple(start, self._path(node), end)

    def _path(self, node: Any) -> Path:
        node = _bare(node)
        if isinstance(node, URIRef):
            term = self._term(node)
            return (
                Path(term, ((term, False),), (term,))
                if term.startswith("<")
                else Path(f"({term})", None, ())
            )
        parts = [
            self._path(part) for part in (node.part if isinstance(node.part, list) else [node.part])
        ]
        iris = tuple(iri for part in parts for iri in part.iris)
        known = node.name != "PathAlternative" and all(part.steps for part in parts)
        steps = tuple(step for part in parts for step in part.steps or ()) if known else None
        if node.name == "PathEltOrInverse":
            backwards = steps and tuple((iri, not back) for iri, back in reversed(steps))
            return Path(f"(^{parts[0].text})", backwards, iris)
        if node.name == "PathElt":
            inner = parts[0].text
            return Path((f"({inner})" if inner[-1] in "*+?" else inner) + node.mod, steps, iris)
        separator = "|" if node.name == "PathAlternative" else "/"
        return Path(f"({separator.join(part.text for part in parts)})", steps, iris)


def _bare(node: Any) -> Any:
    """A path without the wrappers that rdflib puts around a single part."""
    while not isinstance(node, URIRef | Variable):
        if node.name in ("PathAlternative", "PathSequence") and len(node.part) == 1:
            node = node.part[0]
        elif node.name == "PathElt" and not node.mod:
            node = node.part
        else:
            break
    return node
