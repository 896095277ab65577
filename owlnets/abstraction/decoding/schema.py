"""The axioms that a decoded network keeps beside its edges."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import polars as pl

from owlnets.abstraction.decoding.expressions import Broken, Expressions
from owlnets.abstraction.decoding.forms import DIFFERENT, EdgeForm, bare
from owlnets.abstraction.decoding.ledger import Axioms
from owlnets.abstraction.decoding.ontology import Ontology, among, names_something
from owlnets.network.edge_types import STEP_SEPARATOR
from owlnets.network.reaching import is_reached
from owlnets.network.schema import (
    ANTISYMMETRIC,
    CHARACTERISTICS,
    AtMost,
    Chain,
    Group,
    Only,
    Pair,
    Schema,
)
from owlnets.network.vocabulary import RDF, SUBCLASS_OF, owl, rdfs

T = TypeVar("T")

_ONLY = ("only", "only one of", "only value")
# What a statement keeps of each quantifier.
_QUANTIFIERS = {
    **{each: each for each in ("plain", "some", "value")},
    **dict.fromkeys(("min", "exactly", "self"), "some"),
    **dict.fromkeys(("not", "not value", "max 0"), "not"),
}


def property_axioms(
    ontology: Ontology, expressions: Expressions, name: Callable[[str], str] = bare
) -> Schema:
    """The axioms between properties. `name` turns a step into what the schema calls it."""
    ignored = ontology.annotation_properties | ontology.data_properties

    def step(term: str) -> str:
        return name(expressions.step(term))

    def pairs(predicate: str) -> list[Pair]:
        # A blank node's inverseOf is an expression, and no axiom.
        is_axiom = names_something if predicate == owl("inverseOf") else bool
        stated = (pair for pair in ontology.pairs(predicate) if is_axiom(pair[0]))
        return list(_readable(lambda pair: (step(pair[0]), step(pair[1])), stated, ignored))

    def chain(pair: Pair) -> Chain:
        return Chain(tuple(map(step, expressions.items(pair[1]))), step(pair[0]))

    def typed(kind: str) -> Group:
        terms = ((term, "") for term in ontology.typed(kind))
        return tuple(_readable(lambda pair: step(pair[0]), terms, ignored))

    same = pairs(owl("equivalentProperty"))
    flags = ontology.pairs(f"<{ANTISYMMETRIC}>")
    groups = _groups(ontology, expressions, "AllDisjointProperties")
    return Schema(
        subproperties=(*pairs(rdfs("subPropertyOf")), *same, *((b, a) for a, b in same)),
        inverses=tuple(pairs(owl("inverseOf"))),
        chains=tuple(_readable(chain, ontology.pairs(owl("propertyChainAxiom")), set())),
        antisymmetric=tuple(name(term) for term, flag in flags if flag.startswith('"true"')),
        disjoint_properties=(*pairs(owl("propertyDisjointWith")), *groups),
        **{field: typed(kind) for field, kind in CHARACTERISTICS.items()},  # type: ignore[arg-type]
    )


def schema_of(
    ontology: Ontology,
    expressions: Expressions,
    axioms: Axioms,
    is_edge: pl.Series,
    nodes: pl.Series | None,
) -> Schema:
    """`is_edge` marks the rows of the axioms that are edges of the network.

    `nodes` are its nodes' terms if it has only some, and then only what they lead to is kept.
    """
    pairs = _pairs(axioms, lambda form: form.quantifier == "disjoint" and form != DIFFERENT)
    unions = (cell for _, cell in ontology.pairs(owl("disjointUnionOf")))
    groups = _groups(ontology, expressions, "AllDisjointClasses", *unions)
    different = _groups(ontology, expressions, "AllDifferent")
    schema = replace(
        property_axioms(ontology, expressions),
        domains=_pairs(axioms, EdgeForm("domain").__eq__),
        ranges=_pairs(axioms, EdgeForm("range").__eq__),
        disjoint_classes=(*pairs, *groups),
        different_individuals=(*_pairs(axioms, DIFFERENT.__eq__), *different),
        only=tuple(_universals(axioms)),
        at_most=tuple(
            AtMost(source, bare(form.steps[0]), target, form.number)
            for _, source, form, target in _rows(axioms, _is_maximum)
        ),
    )
    statements = _statements(axioms, is_edge, ontology.deprecated)
    if nodes is not None and statements.height:
        named = pl.Series(schema.classes(), dtype=pl.String)
        starts = pl.concat([nodes.str.head(-1).str.slice(1), named])
        reached = is_reached(statements["source"], statements["target"], starts)
        statements = statements.filter(reached)
    return replace(schema, statements=statements)


def _readable(read: Callable[[Pair], T], pairs: Iterable[Pair], ignored: set[str]) -> Iterator[T]:
    """The account of the axioms has reported those that are broken."""
    for pair in pairs:
        if pair[0] not in ignored:
            with suppress(Broken):
                yield read(pair)


def _groups(ontology: Ontology, expressions: Expressions, kind: str, *more: str) -> list[Group]:
    """The named members of each list of this kind, and of those that begin at `more`."""

    def members(pair: Pair) -> Group:
        return tuple(map(bare, filter(expressions.is_named, expressions.items(pair[1]))))

    nodes = ontology.typed(owl(kind))
    lists = ontology.pairs(owl("members"), owl("distinctMembers")) if nodes else []
    chosen = [*(pair for pair in lists if pair[0] in nodes), *(("", cell) for cell in more)]
    return list(_readable(members, chosen, set()))


def _rows(axioms: Axioms, test: Callable[[EdgeForm], bool]) -> list[tuple[int, str, EdgeForm, str]]:
    """The axiom's number, the source, the form and the target of each row of such a form."""
    forms = {
        number: form
        for number, form in enumerate(axioms.all_forms)
        if isinstance(form, EdgeForm) and test(form)
    }
    if not forms:
        return []
    rows = axioms.rows.filter(pl.col("form").is_in(list(forms)))
    return [
        (axiom, bare(source), forms[form], bare(target))
        for axiom, source, form, target in rows.select("axiom", "source", "form", "target").rows()
    ]


def _pairs(axioms: Axioms, test: Callable[[EdgeForm], bool]) -> tuple[Pair, ...]:
    return tuple((source, target) for _, source, _, target in _rows(axioms, test))


def _is_maximum(form: EdgeForm) -> bool:
    return form.quantifier in ("max", "exactly") and len(form.steps) == 1


def _universals(axioms: Axioms) -> Iterator[Only]:
    """Alternatives count only where all were read: leaving one out would forbid too much."""
    alternatives: dict[tuple[int, str, str], set[str]] = defaultdict(set)
    for axiom, source, form, target in _rows(axioms, lambda form: form.quantifier in _ONLY):
        if form.quantifier == "only":
            yield Only(source, bare(form.steps[0]), (target,))
        else:
            alternatives[axiom, source, bare(form.steps[0])].add(target)
    if not alternatives:
        return
    unread = [number for number, form in enumerate(axioms.all_forms) if isinstance(form, str)]
    partial = set(axioms.rows.filter(pl.col("form").is_in(unread))["axiom"])
    for (axiom, source, relation), fillers in alternatives.items():
        if axiom not in partial:
            yield Only(source, relation, tuple(sorted(fillers)))


def _statements(axioms: Axioms, is_edge: pl.Series, deprecated: pl.Series) -> pl.DataFrame:
    kinds = [
        (number, _relation(form), _QUANTIFIERS[form.quantifier])
        for number, form in enumerate(axioms.all_forms)
        if isinstance(form, EdgeForm) and form.quantifier in _QUANTIFIERS
    ]
    columns = {"form": pl.UInt32, "relation": pl.String, "quantifier": pl.String}
    ends = pl.col("source", "target")
    return (
        axioms.rows.filter(~is_edge)
        .join(pl.DataFrame(kinds, columns, orient="row"), on="form")
        .filter(~pl.any_horizontal(among(ends, deprecated)))
        .select(ends.str.head(-1).str.slice(1), "relation", "quantifier")
    )


def _relation(form: EdgeForm) -> str:
    if form.steps:
        return STEP_SEPARATOR.join(map(bare, form.steps))
    return RDF + "type" if form.of_individual else SUBCLASS_OF
