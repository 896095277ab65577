"""Parse a query's prologue (BASE and PREFIX), and its IRIs and literals."""

import re
from urllib.parse import urljoin

from pyoxigraph import Literal, NamedNode

from owlnets.network.vocabulary import STANDARD_PREFIXES, XSD
from owlnets.query.tokens import Token, Tokens
from owlnets.query.wikidata import built_in_prefixes

_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|[\s\S])")
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\"}


class Constants:
    """Reads constants at the cursor, as N-Triples terms. The constructor reads the prologue."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._base = ""
        self._built_in = STANDARD_PREFIXES | built_in_prefixes(tokens)
        self.prefixes: dict[str, str] = {}
        while tokens.next.key in ("BASE", "PREFIX"):
            if tokens.take().key == "BASE":
                self._base = self._bracketed_iri()
            else:
                if not tokens.next.text.endswith(":"):
                    raise tokens.unexpected("a prefix that ends in a colon")
                prefix = tokens.take().text[:-1]
                self.prefixes[prefix] = self._bracketed_iri()

    @property
    def prologue(self) -> str:
        """The declarations, with those of the built-in prefixes that were used undeclared."""
        lines = [f"BASE <{self._base}>"] if self._base else []
        return "\n".join(
            lines
            + [f"PREFIX {prefix}: <{namespace}>" for prefix, namespace in self.prefixes.items()]
        )

    def take(self) -> str | None:
        """Take the constant at the cursor. Returns None, and does not move, if there is none."""
        token = self._tokens.next
        if token.type in ("iri", "name"):
            return self.iri()
        if token.type == "string":
            return self._literal()
        if token.type == "number":
            return f'"{self._tokens.take().text}"^^<{XSD}{_numeric_datatype(token.text)}>'
        if token.key in ("TRUE", "FALSE"):
            return f'"{self._tokens.take().text.lower()}"^^<{XSD}boolean>'
        return None

    def iri(self) -> str:
        token = self._tokens.next
        if token.type != "name":
            return f"<{self._bracketed_iri()}>"
        prefix, local = self._tokens.take().text.split(":", 1)
        if prefix not in self.prefixes:
            if prefix not in self._built_in:
                raise self._tokens.error(
                    token, f"the prefix '{prefix}:' is not declared. Add PREFIX {prefix}: <...>."
                )
            self.prefixes[prefix] = self._built_in[prefix]
        iri = self.prefixes[prefix] + local.replace("\\", "")
        return f"<{self._checked(iri, token)}>"

    def _bracketed_iri(self) -> str:
        token = self._tokens.expect_type("iri", "an IRI in angle brackets, with no space in it")
        iri = self._unescaped(token.text[1:-1], token)
        if not re.match(r"[A-Za-z][\w+.-]*:", iri):
            if not self._base:
                raise self._tokens.error(
                    token, "this IRI is relative. Write it in full, or add a BASE."
                )
            empty_fragment = "#" if iri.endswith("#") else ""  # `urljoin` may drop it
            iri = urljoin(self._base, iri).removesuffix("#") + empty_fragment
        return self._checked(iri, token)

    def _checked(self, iri: str, token: Token) -> str:
        try:
            return NamedNode(iri).value
        except ValueError as error:
            raise self._tokens.error(token, f"{iri!r} is not a valid IRI: {error}.") from None

    def _literal(self) -> str:
        tokens = self._tokens
        token = tokens.take()
        quotes = 3 if token.text[:3] in ('"""', "'''") else 1
        text = self._unescaped(token.text[quotes:-quotes], token)
        datatype = NamedNode(self.iri()[1:-1]) if tokens.skip("^^") else None
        language = tokens.take().text[1:] if tokens.next.type == "language" else None
        try:
            return str(Literal(text, datatype=datatype, language=language))
        except (ValueError, TypeError) as error:
            raise tokens.error(token, f"this is not a valid literal: {error}.") from None

    def _unescaped(self, text: str, token: Token) -> str:
        def character(escape: re.Match[str]) -> str:
            code = int(escape[1][1:], 16) if len(escape[1]) > 1 else -1
            if escape[1] in _ESCAPED:
                return _ESCAPED[escape[1]]
            if 0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF:
                return chr(code)
            raise self._tokens.error(
                token, f"{escape[0]} is not an escape in SPARQL. Write a backslash as \\\\."
            )

        return _ESCAPE.sub(character, text)


def _numeric_datatype(number: str) -> str:
    if "e" in number.lower():
        return "double"
    return "decimal" if "." in number else "integer"
