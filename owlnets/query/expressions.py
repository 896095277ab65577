"""Check an expression's syntax, by recursive descent, and keep its tokens.

The source evaluates expressions, so no tree is built and precedence hardly matters.
"""

import math
from collections.abc import Callable

from owlnets.query.constants import Constants
from owlnets.query.scoping import AGGREGATES
from owlnets.query.syntax import Expression, Group
from owlnets.query.tokens import Token, Tokens

# The time that Oxigraph's parser takes doubles with each level of these functions.
MAX_SLOW_CALLS = 16
_SLOW_CALLS = {"REPLACE", "REGEX", "SUBSTR"}

# The functions of SPARQL 1.1, by the least and the most arguments that they take.
_FUNCTIONS = {
    (0, 0): "RAND NOW UUID STRUUID",
    (0, 1): "BNODE",
    (0, math.inf): "CONCAT COALESCE",
    (1, 1): "STR LANG DATATYPE IRI URI ABS CEIL FLOOR ROUND STRLEN UCASE LCASE ENCODE_FOR_URI "
    "YEAR MONTH DAY HOURS MINUTES SECONDS TIMEZONE TZ MD5 SHA1 SHA256 SHA384 SHA512 "
    "ISIRI ISURI ISBLANK ISLITERAL ISNUMERIC",
    (2, 2): "LANGMATCHES CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER STRLANG STRDT SAMETERM",
    (2, 3): "SUBSTR REGEX",
    (3, 3): "IF",
    (3, 4): "REPLACE",
}
_ARITIES = {name: arity for arity, names in _FUNCTIONS.items() for name in names.split()}
_HINT = "Check the expression's operators and function names."


class ExpressionParser:
    """Parses one expression, from the cursor to the token at index `end`.

    `read_group` parses the pattern of an EXISTS. Each function that is called by its IRI is added
    to `calls`.
    """

    def __init__(
        self,
        tokens: Tokens,
        constants: Constants,
        end: int,
        read_group: Callable[[], Group],
        calls: dict[str, Token],
    ) -> None:
        self._tokens, self._constants, self._end = tokens, constants, end
        self._read_group, self._calls = read_group, calls
        self._parts: list[str | Group] = []
        self._slow_calls = 0

    def parse(self) -> Expression:
        self._expression()
        if self._tokens.at != self._end:
            raise self._tokens.syntax_error(_HINT)
        return Expression(tuple(self._parts))

    def _expression(self) -> None:
        self._comparison()
        while self._accept("&&", "||"):
            self._comparison()

    def _comparison(self) -> None:
        self._arithmetic()
        if self._accept("=", "!=", "<", ">", "<=", ">="):
            self._arithmetic()
        elif self._accept("NOT") or self._tokens.next.key == "IN":
            self._expect("IN")
            self._arguments()

    def _arithmetic(self) -> None:
        self._operand()
        while self._accept("+", "-", "*", "/") or self._is_at_signed_number():
            self._operand()

    def _is_at_signed_number(self) -> bool:
        """In `?x -1`, the tokenizer makes the operator a part of the number."""
        token = self._tokens.next
        return token.type == "number" and token.text[0] in "+-" and self._tokens.at < self._end

    def _operand(self) -> None:
        self._accept("!", "+", "-")
        tokens = self._tokens
        token = tokens.next
        if token.type == "variable":
            self._parts.append(tokens.variable())
        elif token.type in ("iri", "name"):
            self._iri_or_call()
        elif token.type in ("string", "number") or token.key in ("TRUE", "FALSE"):
            self._literal()
        elif token.type == "word":
            self._built_in_call()
        else:
            self._expect("(")
            self._expression()
            self._expect(")")

    def _literal(self) -> None:
        """It is checked, but kept as the user wrote it."""
        tokens, start = self._tokens, self._tokens.at
        self._constants.take()
        self._parts.append("".join(token.text for token in tokens.items[start : tokens.at]))

    def _iri_or_call(self) -> None:
        token, iri = self._tokens.next, self._constants.iri()
        self._parts.append(iri)
        if self._tokens.next.key == "(":
            self._calls.setdefault(iri, token)
            self._arguments(may_be_distinct=True)

    def _built_in_call(self) -> None:
        tokens = self._tokens
        if self._accept("NOT") or tokens.next.key == "EXISTS":
            self._expect("EXISTS")
            self._parts.append(self._read_group())
        elif self._accept("BOUND"):
            self._expect("(")
            self._parts.append(tokens.variable())
            self._expect(")")
        elif tokens.next.key in AGGREGATES:
            self._aggregate()
        elif tokens.next.key in _ARITIES:
            self._function()
        else:
            raise tokens.syntax_error(_HINT)

    def _function(self) -> None:
        tokens, name = self._tokens, self._tokens.next
        self._accept(name.key)
        outer_slow_calls = self._slow_calls
        if name.key in _SLOW_CALLS:
            self._slow_calls += 1
        if self._slow_calls > MAX_SLOW_CALLS:
            raise tokens.error(
                name, f"{name.key} nests more than {MAX_SLOW_CALLS} deep. Split it with BIND."
            )
        given = self._arguments()
        self._slow_calls = outer_slow_calls
        least, most = _ARITIES[name.key]
        if not least <= given <= most:
            wanted = f"{least}" if least == most else f"{least} or {most}"
            noun = "argument" if wanted == "1" else "arguments"
            raise tokens.error(name, f"{name.text} takes {wanted} {noun}, not {given}.")

    def _aggregate(self) -> None:
        name = self._tokens.next.key
        self._accept(name)
        self._expect("(")
        self._accept("DISTINCT")
        if not (name == "COUNT" and self._accept("*")):
            self._expression()
        if name == "GROUP_CONCAT" and self._accept(";"):
            self._expect("SEPARATOR")
            self._expect("=")
            if self._tokens.next.type != "string":
                raise self._tokens.unexpected("a string")
            self._literal()
        self._expect(")")

    def _arguments(self, *, may_be_distinct: bool = False) -> int:
        """Parse a bracketed list of expressions, and count them."""
        self._expect("(")
        if self._accept(")"):
            return 0
        if may_be_distinct:
            self._accept("DISTINCT")
        self._expression()
        count = 1
        while self._accept(","):
            self._expression()
            count += 1
        self._expect(")")
        return count

    def _accept(self, *keys: str) -> bool:
        """Keep the next token and move past it, if it is one of these keywords or symbols."""
        tokens = self._tokens
        if tokens.at >= self._end or tokens.next.key not in keys:
            return False
        self._parts.append(tokens.take().text)
        return True

    def _expect(self, key: str) -> None:
        if not self._accept(key):
            raise self._tokens.syntax_error(_HINT)
