"""What follows from being in a class expression, and which named things are certainly in one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import polars as pl

from owlnets.abstraction.decoding import reasons
from owlnets.abstraction.decoding.forms import DISJOINT, SUBCLASS, EdgeForm, inverted
from owlnets.abstraction.decoding.ontology import (
    BUILT_IN,
    CONNECTIVES,
    SUBJECT,
    Ontology,
    ends_of,
    names_something,
    where,
)
from owlnets.abstraction.decoding.patterns import CommonAxioms
from owlnets.network.vocabulary import owl, rdf
from owlnets.sources.terms import is_iri

MAX_DEPTH = 100
MAX_CLAIMS = 100_000

# A form with its target, or a reason why there is no edge, with an empty one.
Claim = tuple[EdgeForm | str, str]
Claims = tuple[Claim, ...]

_AND, _OR, _ONE_OF, _NOT = CONNECTIVES
_SOME, _ONLY, _VALUE, _SELF = map(owl, ("someValuesFrom", "allValuesFrom", "hasValue", "hasSelf"))
_COUNTS = {
    **dict.fromkeys(map(owl, ("minCardinality", "minQualifiedCardinality")), "min"),
    **dict.fromkeys(map(owl, ("cardinality", "qualifiedCardinality")), "exactly"),
    **dict.fromkeys(map(owl, ("maxCardinality", "maxQualifiedCardinality")), "max"),
}
_RESTRICTIONS = (_SOME, _ONLY, _VALUE, _SELF, *_COUNTS)
_NIL, _THING = rdf("nil"), owl("Thing")
_BUILT_IN_CLASS = re.compile(
    "(?:[Tt]hing|Resource|Class|Property|Restriction|Ontology|Statement|List|Container)>$"
)
_THE_ONE = EdgeForm("one of", number=1)
_AMBIGUOUS = ""


class Broken(Exception):
    """An expression that cannot be read. Its argument is the reason."""


def _is_built_in_class(term: str) -> bool:
    return term.startswith(BUILT_IN) and _BUILT_IN_CLASS.search(term) is not None


def _lookup(rows: pl.DataFrame) -> dict[str, str]:
    """Each subject's object; `_AMBIGUOUS` where it has several."""
    objects = dict(ends_of(rows))
    if len(objects) < rows.height:
        objects |= dict.fromkeys(
            rows.unique().filter(SUBJECT.is_duplicated())["subject"], _AMBIGUOUS
        )
    return objects


class Expressions:
    def __init__(self, ontology: Ontology, patterns: CommonAxioms) -> None:
        self._property = _lookup(patterns.others(owl("onProperty")))
        self._on_class = _lookup(ontology.rows(owl("onClass")))
        self._first, self._rest = (
            _lookup(patterns.others(rdf("first"))),
            _lookup(patterns.others(rdf("rest"))),
        )
        self._inverse_of = _lookup(where(ontology.rows(owl("inverseOf")), ~is_iri(SUBJECT)))
        self._inverses = ontology.inverses
        self._data_properties = ontology.data_properties
        self._datatypes = ontology.datatypes
        self._data_restrictions = ontology.subjects(owl("onDataRange"), owl("onProperties"))
        self._parts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for predicate in (*CONNECTIVES, *_RESTRICTIONS):
            rows = (
                patterns.others(predicate)
                if predicate in (_AND, _SOME)
                else ontology.rows(predicate)
            )
            for subject, object_ in ends_of(rows):
                self._parts[subject].append((predicate, object_))
        self._expanded = set(ontology.named_expressions.to_list())
        self._anonymous = self._expanded.difference(
            ontology.declared_classes.to_list() if self._expanded else ()
        )
        self._known: dict[str, Claims] = {}
        self._depth = 0

    def is_named(self, term: str) -> bool:
        return names_something(term) and term not in self._anonymous

    def items(self, cell: str) -> list[str]:
        """The members of an RDF list."""
        members: dict[str, str] = {}
        while cell != _NIL:
            if cell in members:
                raise Broken(reasons.CYCLIC_LIST)
            if not self._first.get(cell) or not self._rest.get(cell):
                raise Broken(reasons.BROKEN_LIST)
            members[cell], cell = self._first[cell], self._rest[cell]
        return list(members.values())

    def step(self, term: str | None) -> str:
        """A property expression as a step.

        The inverse of a property is its named inverse, if it has one.
        """
        if term and term[0] == "<":
            return term
        inner = self._inverse_of.get(term or "", "")
        if not inner.startswith("<"):
            raise Broken(reasons.NO_PROPERTY)
        return self._inverses.get(inner) or inverted(inner)

    def sufficient(self, term: str) -> list[tuple[str, bool]]:
        """The named classes and individuals that are wholly in the expression, and whether each is
        an individual."""
        if self.is_named(term):
            return [] if term.startswith(BUILT_IN) else [(term, False)]
        return self.sufficient_for_parts(term)

    def sufficient_for_parts(self, term: str) -> list[tuple[str, bool]]:
        found, waiting, seen = [], [term], {term}
        while waiting:
            for predicate, value in self._parts.get(waiting.pop(), ()):
                if predicate == _ONE_OF:
                    found += [
                        (member, True) for member in self.items(value) if self.is_named(member)
                    ]
                elif predicate == _OR:
                    members = set(self.items(value)) - seen
                    seen |= members
                    found += [
                        (one, False)
                        for one in members
                        if self.is_named(one) and not one.startswith(BUILT_IN)
                    ]
                    waiting += [member for member in members if not self.is_named(member)]
        return found

    def necessary(self, term: str) -> Claims:
        """What holds of every member of the expression."""
        if term[0] != "<":
            return self.necessary_from_parts(term)
        if term in self._expanded:
            return self.necessary_from_parts(term) + (
                () if term in self._anonymous else ((SUBCLASS, term),)
            )
        if term in self._datatypes or term.startswith(BUILT_IN):
            return ((reasons.NO_CLASS if _is_built_in_class(term) else reasons.DATA, ""),)
        return ((SUBCLASS, term),) if term[1] != "<" else ((reasons.NO_EXPRESSION, ""),)

    def necessary_from_parts(self, term: str) -> Claims:
        if (known := self._known.get(term)) is not None:
            return known
        if self._depth >= MAX_DEPTH:
            return ((reasons.TOO_DEEP, ""),)
        self._known[term] = ((reasons.CYCLIC_EXPRESSION, ""),)
        self._depth += 1
        claims: Claims = ()
        try:
            if term in self._datatypes or term in self._data_restrictions:
                raise Broken(reasons.DATA)
            for predicate, value in self._parts.get(term, ()):
                claims += self._part(term, predicate, value)
            if len(claims) > MAX_CLAIMS:
                raise Broken(reasons.TOO_LARGE)
        except Broken as broken:
            claims = ((broken.args[0], ""),)
        self._depth -= 1
        claims = claims or (
            (reasons.NO_FILLER if term in self._property else reasons.NO_EXPRESSION, ""),
        )
        self._known[term] = claims
        return claims

    def _part(self, term: str, predicate: str, value: str) -> Claims:
        if predicate in CONNECTIVES:
            return tuple(dict.fromkeys(self._connected(predicate, value))) or (
                (reasons.NO_CLASS, ""),
            )
        step = self.step(self._property.get(term))
        if step in self._data_properties:
            raise Broken(reasons.DATA)
        if predicate == _SOME:
            return self._through(_some, step, value)
        if predicate == _ONLY:
            return self._through(_only, step, value)
        if predicate == _VALUE:
            return (self._individual(EdgeForm("value", (step,)), value),)
        if predicate == _SELF:
            return (
                (
                    EdgeForm("self", (step,))
                    if re.match(r'(?i)"(true|1)"', value)
                    else reasons.NO_FILLER,
                    "",
                ),
            )
        return self._counted(term, step, predicate, value)

    def _through(
        self, rule: Callable[[str, EdgeForm | str], EdgeForm | str], step: str, filler: str
    ) -> Claims:
        return tuple([(rule(step, form), target) for form, target in self.necessary(filler)])

    def _individual(self, form: EdgeForm, term: str) -> Claim:
        return (
            (form, term)
            if self.is_named(term)
            else (reasons.DATA if term[0] == '"' else reasons.ANONYMOUS, "")
        )

    def _connected(self, connective: str, value: str) -> Iterable[Claim]:
        if connective == _NOT:
            return self.negated(value)
        members = list(dict.fromkeys(self.items(value)))
        if connective == _ONE_OF:
            form = _THE_ONE if len(members) == 1 else EdgeForm("one of")
            return [self._individual(form, member) for member in members]
        claims: list[Claim] = []
        for member in members:
            claims += self.necessary(member)
            if len(claims) > MAX_CLAIMS:
                raise Broken(reasons.TOO_LARGE)
        if connective == _AND or len(members) == 1:
            return claims
        return [(_possibly(form), target) for form, target in claims]

    def negated(self, term: str) -> Claims:
        """Outside an expression is outside all that is wholly in it."""
        claims = list(self._bounded(DISJOINT, term)) if term not in self._property else []
        for predicate, value in self._parts.get(term, ()) if not claims else ():
            if predicate == _SOME:
                claims += self._bounded(
                    EdgeForm("not", (self.step(self._property.get(term)),)), value
                )
            elif predicate == _VALUE:
                claims.append(
                    self._individual(
                        EdgeForm("not value", (self.step(self._property.get(term)),)), value
                    )
                )
        return tuple(claims) or ((reasons.NO_FORM, ""),)

    def _bounded(self, form: EdgeForm, filler: str) -> Iterator[Claim]:
        """An upper bound on the members of a class also bounds each named class in it."""
        if filler in self._datatypes or filler.startswith(BUILT_IN):
            return iter(self.necessary(filler))
        return (
            (reasons.NO_FORM if individual else form, name)
            for name, individual in self.sufficient(filler)
        )

    def _counted(self, term: str, step: str, predicate: str, value: str) -> Claims:
        digits = re.match(r'"\s*\+?(\d{1,18})\s*"', value)
        filler = self._on_class.get(term, _AMBIGUOUS if "ualified" in predicate else _THING)
        if not digits or not filler:
            raise Broken(reasons.NO_FILLER)
        quantifier, number = _COUNTS[predicate], int(digits[1])
        if quantifier == "min" and number == 0:
            return ((reasons.TRIVIAL, ""),)
        if quantifier == "max" or number == 0:
            form = EdgeForm("max" if number else "max 0", (step,), number)
            return tuple(self._bounded(form, filler)) or ((reasons.NO_FORM, ""),)
        # Exactly n of an intersection are only at least n of each of its parts.
        form = EdgeForm(quantifier if self.is_named(filler) else "min", (step,), number)
        return tuple(
            (form if inner == SUBCLASS else _some(step, inner), end)
            for inner, end in self.necessary(filler)
        )


@lru_cache(maxsize=1 << 12)
def _some(step: str, inner: EdgeForm | str) -> EdgeForm | str:
    """What `step some X` gives, where `inner` holds of X."""
    if isinstance(inner, str):
        return inner
    if inner == _THE_ONE:
        return EdgeForm("value", (step,))
    if inner.quantifier in ("value", "union", "one of"):
        return EdgeForm(inner.quantifier, (step, *inner.steps))
    return (
        EdgeForm("some", (step, *inner.steps))
        if inner.positive and inner.quantifier != "self"
        else reasons.NO_FORM
    )


def _only(step: str, inner: EdgeForm | str) -> EdgeForm | str:
    if isinstance(inner, str):
        return inner
    quantifier = {
        "plain": "only",
        "union": "only one of",
        "one of": "only value",
        "disjoint": "not",
    }.get(inner.quantifier)
    return EdgeForm(quantifier, (step,)) if quantifier and not inner.steps else reasons.NO_FORM


def _possibly(inner: EdgeForm | str) -> EdgeForm | str:
    """What a union gives, where `inner` holds of one of its alternatives."""
    if isinstance(inner, str):
        return inner
    if inner.quantifier in ("value", "one of"):
        return EdgeForm("one of", inner.steps)
    may_hold = inner.quantifier == "union" or (inner.positive and inner.quantifier != "self")
    return EdgeForm("union", inner.steps) if may_hold else reasons.NO_FORM
