"""The tokenizer. Each token keeps the user's text and its position, for error messages."""

import bisect
import re
from dataclasses import dataclass

from owlnets.errors import QueryError

MAX_CHARACTERS = 5_000_000
MAX_NESTING = 32

_LETTER = r"[^\W\d]|[\u00b7\u0300-\u036f\u203f\u2040]"
_LOCAL = r"(?:[\w:\u00b7\u0300-\u036f\u203f\u2040-]|%[0-9A-Fa-f]{2}|\\[_~.!$&'()*+,;=/?#@%-])"
_TOKEN = re.compile(
    rf"""(?:\s++|\#[^\n\r]*+)*+(?:
      (?P<iri><(?![?$])(?:[^<>"{{}}|^`\\\x00-\x20]|\\[uU][0-9A-Fa-f]{{4}})*+>)
    | (?P<string>\"\"\"(?:"{{0,2}}(?:[^"\\]|\\[\s\S]))*+\"\"\"
        |'''(?:'{{0,2}}(?:[^'\\]|\\[\s\S]))*+'''
        |"(?:[^"\\\n\r]|\\.)*+"|'(?:[^'\\\n\r]|\\.)*+')
    | (?P<variable>[?$](?:\d|{_LETTER})++)
    | (?P<blank>_:\w(?:\.*+[\w-])*+)
    | (?P<name>(?:[^\W\d_](?:\.?[\w-]){{0,200}}+)?:(?:(?!-){_LOCAL}(?:\.*+{_LOCAL})*+)?)
    | (?P<number>[+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)[eE][+-]?[0-9]++|[0-9]*+\.[0-9]++|[0-9]++))
    | (?P<language>@[A-Za-z]++(?:-[A-Za-z0-9]++)*+)
    | (?P<subquery>%\w++)
    | (?P<word>[A-Za-z]\w*+)
    | (?P<symbol>\^\^|&&|\|\||[<>!]=|[{{}}()\[\].,;=<>!*+/|^?-])
    | (?P<end>\Z)
    | (?P<stray>[\s\S]))""",
    re.VERBOSE,
)
_CLOSERS = {"{": "}", "(": ")", "[": "]"}


@dataclass(frozen=True, slots=True)
class Token:
    """`type` is the name of the group of `_TOKEN` that matched, and `start` the offset."""

    type: str
    text: str
    start: int

    @property
    def key(self) -> str:
        """What the parser compares: a keyword in upper case, or a symbol. Otherwise empty."""
        if self.type == "word":
            return self.text.upper()
        return self.text if self.type == "symbol" else ""


class Tokens:
    """A query's tokens (`items`), with a cursor (`at`).

    Brackets are known to be balanced: `closer` maps the index of each opening bracket to that of
    its closing one.
    """

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name, self.at = text, name, 0
        if len(text) > MAX_CHARACTERS:
            raise QueryError(
                f"{name} has more than {MAX_CHARACTERS:,} characters. Is it really a query?"
            )
        self._line_ends = [match.start() for match in re.finditer("\n", text)]
        self.items = self._tokenize()
        self.closer = self._pair_brackets()

    @property
    def next(self) -> Token:
        return self.items[self.at]

    def replace_all(self, items: list[Token]) -> None:
        self.items = items
        self.closer = self._pair_brackets()

    def take(self) -> Token:
        token = self.next
        if token.type != "end":
            self.at += 1
        return token

    def skip(self, key: str) -> bool:
        """Move past the next token if it is this keyword or symbol."""
        if self.next.key != key:
            return False
        self.at += 1
        return True

    def expect(self, key: str) -> None:
        if not self.skip(key):
            raise self.unexpected(repr(key))

    def expect_type(self, token_type: str, wanted: str) -> Token:
        if self.next.type != token_type:
            raise self.unexpected(wanted)
        return self.take()

    def variable(self, wanted: str = "a variable") -> str:
        """Take a variable. `$x` is returned as `?x`."""
        return "?" + self.expect_type("variable", wanted).text[1:]

    def top_level(self, start: int, end: int) -> list[int]:
        """The indices in this range, without those inside a bracket that opens in it."""
        indices = []
        while start < end:
            indices.append(start)
            start = self.closer.get(start, start) + 1
        return indices

    def line(self, token: Token) -> int:
        return bisect.bisect_left(self._line_ends, token.start) + 1

    def unexpected(self, wanted: str) -> QueryError:
        found = "the end of the query" if self.next.type == "end" else repr(self.next.text[:60])
        return self.error(self.next, f"expected {wanted}, but found {found}.")

    def syntax_error(self, hint: str) -> QueryError:
        return self.error(self.next, f"syntax error at {self.next.text[:60]!r}. {hint}")

    def error(self, token: Token, message: str) -> QueryError:
        line_start = self.text.rfind("\n", 0, token.start) + 1
        shown_from = max(line_start, token.start - 80)
        shown = self.text[shown_from : token.start + 60].split("\n")[0].replace("\t", " ")
        place = f"{self.name}, line {self.line(token)}, column {token.start - line_start + 1}"
        return QueryError(f"{place}: {message}\n  {shown}\n  {' ' * (token.start - shown_from)}^")

    def _tokenize(self) -> list[Token]:
        items = []
        for match in _TOKEN.finditer(self.text):
            token_type = match.lastgroup or ""
            token = Token(token_type, match[token_type], match.start(token_type))
            if token_type == "stray":
                raise self.error(token, _explain_stray(token.text))
            items.append(token)
            if token_type == "end":
                break
        return items

    def _pair_brackets(self) -> dict[int, int]:
        closer, opened = {}, []
        for at, token in enumerate(self.items):
            if token.key in _CLOSERS:
                opened.append(at)
                if len(opened) > MAX_NESTING:
                    raise self.error(
                        token, f"brackets nest more than {MAX_NESTING} deep. Name some inner nodes."
                    )
            elif token.key in _CLOSERS.values():
                if not opened:
                    raise self.error(
                        token, f"this {token.text!r} closes nothing. Remove it, or add its opener."
                    )
                if _CLOSERS[self.items[opened[-1]].key] != token.key:
                    break
                closer[opened.pop()] = at
        if opened:
            token = self.items[opened[-1]]
            raise self.error(
                token, f"this {token.text!r} is never closed. Add {_CLOSERS[token.key]!r}."
            )
        return closer


def _explain_stray(character: str) -> str:
    if character in "\"'":
        return "this string is never closed. Add the closing quotation mark."
    if character in "“”‘’":
        return f"{character} is a typographic quotation mark. Type a plain one."
    return f"{character!r} has no meaning here in SPARQL."
