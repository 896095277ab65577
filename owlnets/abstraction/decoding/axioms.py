"""What each kind of logical axiom gives."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import permutations

import polars as pl

from owlnets.abstraction.decoding import reasons
from owlnets.abstraction.decoding.expressions import MAX_CLAIMS, Broken, Claims, Expressions
from owlnets.abstraction.decoding.forms import (
    DIFFERENT,
    DISJOINT,
    INSTANCE,
    INVERSE,
    SAME,
    SUBCLASS,
    EdgeForm,
)
from owlnets.abstraction.decoding.ledger import Axioms, Ledger, Row, Rule
from owlnets.abstraction.decoding.ontology import (
    BUILT_IN,
    CONNECTIVES,
    OBJECT,
    PREDICATE,
    SUBJECT,
    SWRL,
    Ontology,
    among,
    distinct,
    ends_of,
    is_own,
    names_something,
    where,
)
from owlnets.abstraction.decoding.patterns import CommonAxioms
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, PREDICTED_BY, owl, rdf, rdfs
from owlnets.sources.terms import is_iri

_SOME = EdgeForm("some")
_IS_DATA = OBJECT.str.starts_with('"')
# Ontologies use these for annotations, often without declaring them.
_ANNOTATING = (OBO_IN_OWL, OBO + "IAO_", "http://purl.org/dc/", "http://creativecommons.org/ns#")
_NOT_INDIVIDUALS = (
    "Ontology",
    "ObjectProperty",
    "DatatypeProperty",
    "AnnotationProperty",
    "Axiom",
    "Annotation",
)
_CHARACTERISTICS = ("Functional", "InverseFunctional", "Asymmetric", "Reflexive", "Irreflexive")


def read_axioms(
    ontology: Ontology, patterns: CommonAxioms, expressions: Expressions, keep: Collection[str]
) -> Axioms:
    ledger = Ledger(keep)
    reader = _Reader(ontology, expressions, ledger)
    reader.class_axioms(patterns)
    reader.assertions()
    reader.disjointness()
    reader.property_axioms()
    return ledger.axioms()


class _Reader:
    def __init__(self, ontology: Ontology, expressions: Expressions, ledger: Ledger) -> None:
        self._ontology, self._expressions, self._ledger = ontology, expressions, ledger

    def _split(
        self,
        kind: str,
        triples: pl.DataFrame,
        form: EdgeForm,
        rule: Rule,
        *,
        both_ways: bool = False,
    ) -> None:
        """An axiom between two names gives `form`, with no step in Python.

        Any other goes through `rule`.
        """
        if triples.is_empty():
            return
        triples, named = distinct(triples), self._ontology.named_expressions
        is_simple = (
            is_own(SUBJECT) & is_own(OBJECT) & ~among(SUBJECT, named) & ~among(OBJECT, named)
        )
        simple = triples.select(is_simple).to_series()
        self._ledger.table(kind, triples.filter(simple), form, both_ways=both_ways)
        if not simple.all():
            self._ledger.each(kind, ends_of(triples.filter(~simple)), rule)

    def class_axioms(self, patterns: CommonAxioms) -> None:
        ontology, ledger, is_datatype = (
            self._ontology,
            self._ledger,
            among(SUBJECT, self._ontology.datatypes),
        )
        ledger.by_predicate("subclass", patterns.existentials, _SOME)
        self._split(
            "subclass", patterns.others(rdfs("subClassOf"), OBJECT), SUBCLASS, self._subclass
        )
        ledger.by_predicate("equivalent classes", patterns.definitions, _SOME, keyed=True)
        equivalences = patterns.others(owl("equivalentClass"), OBJECT)
        ledger.table(
            "datatype definition", distinct(where(equivalences, is_datatype)), reasons.DATA
        )
        self._split(
            "equivalent classes",
            where(equivalences, ~is_datatype),
            SUBCLASS,
            self._equivalent,
            both_ways=True,
        )
        # OWL 1 defines a class by hanging the expression's parts on the class itself.
        defined = where(
            ontology.rows(*CONNECTIVES, owl("onProperty")), is_own(SUBJECT), ~is_datatype
        )
        is_class = among(SUBJECT, ontology.declared_classes) | ~among(
            SUBJECT, ontology.named_expressions
        )
        ledger.each(
            "equivalent classes", dict(ends_of(where(defined, is_class))).items(), self._defined
        )
        ledger.each("disjoint union", ontology.pairs(owl("disjointUnionOf")), self._disjoint_union)

    def _subclass(self, left: str, right: str) -> Iterable[Row]:
        members = self._expressions.sufficient(left)
        return _said_of(members, self._expressions.necessary(right)) if members else ()

    def _equivalent(self, left: str, right: str) -> Iterable[Row]:
        return [*self._subclass(left, right), *self._subclass(right, left)]

    def _defined(self, name: str, _: str) -> Iterator[Row]:
        yield from _said_of([(name, False)], self._expressions.necessary_from_parts(name))
        yield from _said_of(self._expressions.sufficient_for_parts(name), ((SUBCLASS, name),))

    def _disjoint_union(self, name: str, cell: str) -> Iterator[Row]:
        members = self._expressions.items(cell)
        for member in members:
            yield from self._subclass(member, name)
            if self._expressions.is_named(member) and self._expressions.is_named(name):
                yield name, EdgeForm("union"), member
        yield from self._pairwise(members, DISJOINT)

    def assertions(self) -> None:
        ontology = self._ontology
        records = pl.concat(
            [
                ontology.declarations(
                    *map(owl, _NOT_INDIVIDUALS), rdf("Property"), rdf("Statement")
                ),
                where(ontology.rows(f"<{PREDICTED_BY}>"), ~is_iri(SUBJECT))["subject"],
            ]
        )
        is_individual = ~among(SUBJECT, records)
        typed = where(
            ontology.rows(rdf("type")), is_own(OBJECT) | ~is_iri(OBJECT) | (owl("Thing") == OBJECT)
        )
        self._split("class assertion", where(typed, is_individual), INSTANCE, self._instance)
        self._property_assertions(is_individual)
        self._split(
            "same individual", ontology.rows(owl("sameAs")), SAME, _anonymous, both_ways=True
        )
        self._negative_assertions()

    def _negative_assertions(self) -> None:
        parts = ("sourceIndividual", "assertionProperty", "targetIndividual")
        found = [dict(self._ontology.pairs(owl(part))) for part in parts]

        def denied(node: str, _: str) -> Iterator[Row]:
            source, relation, target = (part.get(node) for part in found)
            if not target:
                raise Broken(reasons.DATA)
            if not (
                source and self._expressions.is_named(source) and self._expressions.is_named(target)
            ):
                raise Broken(reasons.ANONYMOUS)
            yield (
                source,
                EdgeForm("not value", (self._expressions.step(relation),), of_individual=True),
                target,
            )

        nodes = self._ontology.typed(owl("NegativePropertyAssertion"))
        self._ledger.each("negative assertion", ((node, "") for node in nodes), denied)

    def _instance(self, individual: str, kind: str) -> Iterable[Row]:
        if not self._expressions.is_named(individual):
            raise Broken(reasons.ANONYMOUS)
        return _said_of([(individual, True)], self._expressions.necessary(kind))

    def _property_assertions(self, is_individual: pl.Expr) -> None:
        ontology, ledger = self._ontology, self._ledger
        stated = ontology.rows(
            *(each for each in ontology.object_properties if not each.startswith(BUILT_IN))
        )
        # A property that is declared as both kinds annotates a class, and relates individuals.
        if both := ontology.object_properties & ontology.typed(owl("AnnotationProperty")):
            on_class = among(SUBJECT, ontology.classes) & ~among(SUBJECT, ontology.individuals)
            stated = where(stated, ~(among(PREDICATE, both) & on_class))
        triples = distinct(where(pl.concat([stated, self._undeclared_relations()]), is_individual))
        is_named = is_iri(SUBJECT) & is_iri(OBJECT)
        ledger.by_predicate("property assertion", where(triples, is_named), INSTANCE)
        ledger.table("property assertion", where(triples, ~is_named, ~_IS_DATA), reasons.ANONYMOUS)
        values = distinct(where(ontology.rows(*ontology.data_properties), is_individual))
        ledger.table("data assertion", pl.concat([values, where(triples, _IS_DATA)]), reasons.DATA)

    def _undeclared_relations(self) -> pl.DataFrame:
        """A property that is not declared is taken to relate individuals, except where it is used
        on a class."""
        ontology = self._ontology
        declared = (
            ontology.object_properties | ontology.annotation_properties | ontology.data_properties
        )
        not_relations = (*BUILT_IN, *(f"<{namespace}" for namespace in _ANNOTATING))
        undeclared = (
            each
            for each in set(ontology.predicates) - declared
            if not each.startswith(not_relations)
        )
        triples = where(ontology.rows(*undeclared), ~_IS_DATA)
        if triples.is_empty():
            return triples
        on_class = among(SUBJECT, ontology.classes) | among(OBJECT, ontology.classes)
        return triples.filter(~on_class, is_own(OBJECT) | ~is_iri(OBJECT))

    def disjointness(self) -> None:
        ontology = self._ontology
        lists = ontology.pairs(owl("members"), owl("distinctMembers"))
        for kind, form, rule, pair, group in (
            ("disjoint classes", DISJOINT, self._disjoint, "disjointWith", "AllDisjointClasses"),
            ("different individuals", DIFFERENT, _anonymous, "differentFrom", "AllDifferent"),
        ):
            self._split(kind, ontology.rows(owl(pair)), form, rule, both_ways=True)
            groups = ontology.typed(owl(group))
            listed = [(node, cell) for node, cell in lists if node in groups]
            self._ledger.each(kind, listed, self._all_apart(form))
            self._ledger.skip(kind, groups.difference(dict(listed)), reasons.BROKEN_LIST)

    def _all_apart(self, form: EdgeForm) -> Rule:
        return lambda _, cell: self._pairwise(self._expressions.items(cell), form)

    def _disjoint(self, left: str, right: str) -> Iterator[Row]:
        for one, other in ((left, right), (right, left)):
            if members := self._expressions.sufficient(one):
                yield from _said_of(members, self._expressions.negated(other))

    def _pairwise(self, members: list[str], form: EdgeForm) -> Iterator[Row]:
        if form.quantifier in self._ledger.left_out:
            yield from ((member, reasons.not_kept("disjoint"), "") for member in members[:1])
            return
        if len(members) ** 2 > 10 * MAX_CLAIMS:
            raise Broken(reasons.TOO_LARGE)
        for one, other in permutations(members, 2):
            if self._expressions.is_named(one) and self._expressions.is_named(other):
                yield one, form, other
            else:
                yield from (self._disjoint if form == DISJOINT else _anonymous)(one, other)

    def property_axioms(self) -> None:
        ontology, ledger = self._ontology, self._ledger
        for kind, predicate, rule in (
            ("domain", rdfs("domain"), self._limits(EdgeForm("domain"))),
            ("range", rdfs("range"), self._limits(EdgeForm("range"))),
            ("subproperty", rdfs("subPropertyOf"), _for_entailment),
            ("equivalent properties", owl("equivalentProperty"), _for_entailment),
        ):
            pairs = [
                pair
                for pair in ontology.pairs(predicate)
                if pair[0] not in ontology.annotation_properties
            ]
            ledger.skip(
                kind,
                (subject for subject, _ in pairs if subject in ontology.data_properties),
                reasons.DATA,
            )
            ledger.each(
                kind, (pair for pair in pairs if pair[0] not in ontology.data_properties), rule
            )
        inverses = (pair for pair in ontology.pairs(owl("inverseOf")) if names_something(pair[0]))
        ledger.each("inverse properties", inverses, _for_entailment)
        ledger.each("property chain", ontology.pairs(owl("propertyChainAxiom")), self._chain)
        for name in ("Transitive", "Symmetric", *_CHARACTERISTICS):
            kind = re.sub(r"\B([A-Z])", r" \1", f"{name}Property").lower()
            reason = reasons.PROPERTIES if name in _CHARACTERISTICS else reasons.FOR_ENTAILMENT
            ledger.skip(kind, ontology.typed(owl(f"{name}Property")), reason)
        ledger.table(
            "disjoint properties",
            distinct(ontology.rows(owl("propertyDisjointWith"))),
            reasons.PROPERTIES,
        )
        ledger.skip(
            "disjoint properties", ontology.typed(owl("AllDisjointProperties")), reasons.PROPERTIES
        )
        ledger.table("key", distinct(ontology.rows(owl("hasKey"))), reasons.NO_FORM)
        ledger.skip("rule", ontology.typed(f"<{SWRL}Imp>"), reasons.RULE)

    def _limits(self, form: EdgeForm) -> Rule:
        def rule(relation: str, kind: str) -> Iterator[Row]:
            for inner, target in self._expressions.necessary(kind):
                fits = inner == SUBCLASS and self._expressions.is_named(relation)
                yield (
                    relation,
                    form if fits else inner if isinstance(inner, str) else reasons.NO_FORM,
                    target,
                )

        return rule

    def _chain(self, relation: str, cell: str) -> Iterator[Row]:
        for member in self._expressions.items(cell):
            self._expressions.step(member)
        yield relation, reasons.FOR_ENTAILMENT, ""


def _anonymous(subject: str, _: str) -> list[Row]:
    return [(subject, reasons.ANONYMOUS, "")]


def _for_entailment(subject: str, _: str) -> list[Row]:
    return [(subject, reasons.FOR_ENTAILMENT, "")]


def _said_of(members: Iterable[tuple[str, bool]], claims: Claims) -> list[Row]:
    return [
        _said_of_individual(member, form, target) if is_individual else (member, form, target)
        for member, is_individual in members
        for form, target in claims
    ]


def _said_of_individual(individual: str, form: EdgeForm | str, target: str) -> Row:
    if isinstance(form, str):
        return individual, form, target
    if form.quantifier not in ("value", "self") or len(form.steps) > 1:
        return individual, form._replace(of_individual=True), target
    (step,), target = form.steps, target or individual
    assertion = EdgeForm("plain", (step.removeprefix(INVERSE),), of_individual=True)
    return (
        (target, assertion, individual)
        if step.startswith(INVERSE)
        else (individual, assertion, target)
    )
