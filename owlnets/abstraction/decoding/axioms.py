"""Every logical axiom as rows: one for each edge that it gives, and one for each reason why it gives less."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations

import polars as pl

from owlnets.abstraction.decoding import reasons
from owlnets.abstraction.decoding.expressions import MAX_CLAIMS, Broken, Claims, Expressions
from owlnets.abstraction.decoding.forms import (
    DIFFERENT,
    DISJOINT,
    INSTANCE,
    INVERSE,
    KEEPABLE,
    SAME,
    SUBCLASS,
    Form,
)
from owlnets.abstraction.decoding.ontology import (
    BUILT_IN,
    CONNECTIVES,
    OBJECT,
    PREDICATE,
    SUBJECT,
    SWRL,
    Ontology,
    among,
    is_own,
)
from owlnets.abstraction.decoding.patterns import Patterns
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, PREDICTED_BY, owl, rdf, rdfs
from owlnets.sources.terms import is_iri

Row = tuple[str, Form | str, str]
Rule = Callable[[str, str], Iterable[Row]]

_SCHEMA = {"axiom": pl.UInt32, "source": pl.String, "form": pl.UInt32, "target": pl.String}
_SOME = Form("some")
# Ontologies use these for annotations, often without declaring them.
_ANNOTATING = (OBO_IN_OWL, OBO + "IAO_", "http://purl.org/dc/", "http://creativecommons.org/ns#")
_NOT_INDIVIDUALS = ("Ontology", "ObjectProperty", "DatatypeProperty", "AnnotationProperty", "Axiom", "Annotation")
_CHARACTERISTICS = ("Functional", "InverseFunctional", "Asymmetric", "Reflexive", "Irreflexive")


@dataclass(frozen=True)
class Axioms:
    """`rows` has `axiom` (a number), `kind`, `source`, `form` and `target`; `form` is a position in `forms`.

    A text in `forms` is a reason, and its rows are not edges.
    """

    rows: pl.DataFrame
    forms: list[Form | str]


def read_axioms(ontology: Ontology, patterns: Patterns, expressions: Expressions, keep: Collection[str]) -> Axioms:
    reader = _Reader(ontology, expressions, keep)
    reader.class_axioms(patterns)
    reader.assertions()
    reader.disjointness()
    reader.property_axioms()
    return reader.result()


class _Reader:
    def __init__(self, ontology: Ontology, expressions: Expressions, keep: Collection[str]) -> None:
        self._ontology, self._expressions = ontology, expressions
        self._left_out = {each: choice for choice in KEEPABLE.keys() - keep for each in KEEPABLE[choice]}
        self._numbers: dict[Form | str, int] = {}
        self._tables = [pl.DataFrame(schema=_SCHEMA | {"kind": pl.String})]
        self._count = 0

    def result(self) -> Axioms:
        def kept(form: Form | str) -> Form | str:
            choice = None if isinstance(form, str) else self._left_out.get(form.quantifier)
            return reasons.not_kept(choice) if choice else form

        return Axioms(pl.concat(self._tables), [kept(form) for form in self._numbers])

    def _number(self, form: Form | str) -> int:
        return self._numbers.setdefault(form, len(self._numbers))

    def _plain(self, kind: str, triples: pl.DataFrame, form: Form | str | pl.Expr, both_ways: bool = False) -> None:
        """Axioms that each give one row of the same form, from subject to object."""
        if triples.is_empty():
            return
        number = form if isinstance(form, pl.Expr) else pl.lit(self._number(form), pl.UInt32)
        numbered = triples.drop("axiom", strict=False).with_row_index("axiom", self._count)
        for source, target in ((SUBJECT, OBJECT), (OBJECT, SUBJECT))[: 1 + both_ways]:
            self._tables.append(numbered.select("axiom", source=source, form=number, target=target, kind=pl.lit(kind)))
        self._count += triples.height

    def _by_predicate(self, triples: pl.DataFrame, form: Form) -> pl.Expr:
        """The number of this form with each row's predicate as its one step; of `SUBCLASS` where it has none."""
        steps = triples["predicate"].drop_nulls().unique()
        numbers = {step: self._number(form._replace(steps=(step,))) for step in steps}
        return PREDICATE.replace_strict(numbers, default=self._number(SUBCLASS), return_dtype=pl.UInt32)

    def _definitions(self, members: pl.DataFrame) -> None:
        """Axioms that each give several rows, which share a key in `axiom`."""
        axiom = (pl.col("axiom").rank("dense") + self._count - 1).cast(pl.UInt32)
        form, kind = self._by_predicate(members, _SOME), pl.lit("equivalent classes")
        self._tables.append(members.select(axiom, source=SUBJECT, form=form, target=OBJECT, kind=kind))
        self._count += members.height

    def _each(self, kind: str, triples: pl.DataFrame, rule: Rule) -> None:
        """Axioms with class expressions, which `rule` turns into rows."""
        if triples.is_empty():
            return
        axioms, sources, forms, targets, numbers = [], [], [], [], self._numbers
        ends = zip(triples["subject"].to_list(), triples["object"].to_list(), strict=True)
        for axiom, (subject, object_) in enumerate(ends, self._count):
            try:
                rows = list(rule(subject, object_)) or [(subject, reasons.GENERAL, "")]
            except Broken as broken:
                rows = [(subject, broken.args[0], "")]
            for source, form, target in rows:
                axioms.append(axiom)
                sources.append(source)
                forms.append(numbers.setdefault(form, len(numbers)))
                targets.append(target or source)
        self._tables.append(pl.DataFrame([axioms, sources, forms, targets], _SCHEMA).with_columns(kind=pl.lit(kind)))
        self._count += triples.height

    def _split(self, kind: str, triples: pl.DataFrame, form: Form, rule: Rule, both_ways: bool = False) -> None:
        """Axioms between two names take no step in Python."""
        if triples.is_empty():
            return
        ends = pl.col("subject", "object")
        is_name = is_own(ends) & ~among(ends, self._ontology.named_expressions)
        simple = triples.select(pl.all_horizontal(is_name)).to_series()
        self._plain(kind, triples.filter(simple), form, both_ways)
        self._each(kind, triples.filter(~simple), rule)

    def _counted(self, kind: str, subjects: pl.Series, reason: str) -> None:
        self._plain(kind, pl.DataFrame({"subject": subjects, "object": subjects}), reason)

    def _subjects(self, *kinds: str) -> pl.DataFrame:
        subjects = self._ontology.typed(*kinds).sort()
        return pl.DataFrame({"subject": subjects, "object": subjects})

    def class_axioms(self, patterns: Patterns) -> None:
        ontology, is_datatype = self._ontology, among(SUBJECT, self._ontology.datatypes)
        self._plain("subclass", patterns.existentials, self._by_predicate(patterns.existentials, _SOME))
        inclusions = patterns.others(rdfs("subClassOf"), OBJECT).unique(maintain_order=True)
        self._split("subclass", inclusions, SUBCLASS, self._subclass)
        self._definitions(patterns.definitions)
        equivalences = patterns.others(owl("equivalentClass"), OBJECT).unique(maintain_order=True)
        self._counted("datatype definition", equivalences.filter(is_datatype)["subject"], reasons.DATA)
        self._split("equivalent classes", equivalences.filter(~is_datatype), SUBCLASS, self._equivalent, both_ways=True)
        # OWL 1 defines a class by hanging the expression's parts on the class itself.
        defined = ontology.rows(*CONNECTIVES, owl("onProperty")).filter(is_own(SUBJECT), ~is_datatype)
        defined = defined.filter(
            among(SUBJECT, ontology.declared_classes) | ~among(SUBJECT, ontology.named_expressions)
        )
        self._each("equivalent classes", defined.unique("subject", maintain_order=True), self._defined)
        self._each("disjoint union", ontology.distinct(owl("disjointUnionOf")), self._disjoint_union)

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
                yield name, Form("union"), member
        yield from self._pairwise(members, DISJOINT)

    def assertions(self) -> None:
        ontology = self._ontology
        records = pl.concat(
            [
                ontology.typed(*map(owl, _NOT_INDIVIDUALS), rdf("Property"), rdf("Statement")),
                ontology.rows(f"<{PREDICTED_BY}>").filter(~is_iri(SUBJECT))["subject"],
            ]
        )
        typed = ontology.rows(rdf("type")).filter(is_own(OBJECT) | ~is_iri(OBJECT) | (owl("Thing") == OBJECT))
        typed = typed.filter(~among(SUBJECT, records)).unique(maintain_order=True)
        self._split("class assertion", typed, INSTANCE, self._instance)
        self._property_assertions(records)
        self._split("same individual", ontology.distinct(owl("sameAs")), SAME, _anonymous, both_ways=True)
        parts = ("sourceIndividual", "assertionProperty", "targetIndividual")
        found = [dict(ontology.rows(owl(part)).select("subject", "object").rows()) for part in parts]

        def denied(node: str, _: str) -> Iterator[Row]:
            source, relation, target = (part.get(node) for part in found)
            if not target:
                raise Broken(reasons.DATA)
            if not (source and self._expressions.is_named(source) and self._expressions.is_named(target)):
                raise Broken(reasons.ANONYMOUS)
            yield source, Form("not value", (self._expressions.step(relation),), of_individual=True), target

        self._each("negative assertion", self._subjects(owl("NegativePropertyAssertion")), denied)

    def _instance(self, individual: str, kind: str) -> Iterable[Row]:
        if not self._expressions.is_named(individual):
            raise Broken(reasons.ANONYMOUS)
        return _said_of([(individual, True)], self._expressions.necessary(kind))

    def _property_assertions(self, records: pl.Series) -> None:
        """A property that is not declared is taken to relate individuals, except where it is used on a class."""
        ontology = self._ontology
        declared, others = set(ontology.object_properties), {*ontology.annotation_properties, *ontology.data_properties}
        not_relations = (*BUILT_IN, *(f"<{namespace}" for namespace in _ANNOTATING))
        undeclared = [
            each for each in ontology.predicates if each not in declared | others and not each.startswith(not_relations)
        ]
        guessed = ontology.rows(*undeclared).filter(~OBJECT.str.starts_with('"'))
        if guessed.height:
            guessed = guessed.filter(
                ~among(SUBJECT, ontology.classes), ~among(OBJECT, ontology.classes), is_own(OBJECT) | ~is_iri(OBJECT)
            )
        stated = ontology.rows(*sorted(each for each in declared if not each.startswith(BUILT_IN)))
        triples = pl.concat([stated, guessed]).filter(~among(SUBJECT, records)).unique(maintain_order=True)
        is_data, is_named = OBJECT.str.starts_with('"'), is_iri(SUBJECT) & is_iri(OBJECT)
        named = triples.filter(is_named)
        self._plain("property assertion", named, self._by_predicate(named, INSTANCE))
        self._plain("property assertion", triples.filter(~is_named, ~is_data), reasons.ANONYMOUS)
        values = pl.concat([ontology.distinct(*ontology.data_properties), triples.filter(is_data)])
        self._plain("data assertion", values.filter(~among(SUBJECT, records)), reasons.DATA)

    def disjointness(self) -> None:
        ontology = self._ontology
        lists = ontology.distinct(owl("members"), owl("distinctMembers"))
        for kind, form, pair, group in (
            ("disjoint classes", DISJOINT, "disjointWith", "AllDisjointClasses"),
            ("different individuals", DIFFERENT, "differentFrom", "AllDifferent"),
        ):
            rule = self._disjoint if form == DISJOINT else _anonymous
            self._split(kind, ontology.distinct(owl(pair)), form, rule, both_ways=True)
            groups = self._subjects(owl(group)).select("subject").join(lists, on="subject", how="left")
            self._each(kind, groups.fill_null("_:"), self._all_apart(form))

    def _all_apart(self, form: Form) -> Rule:
        return lambda _, cell: self._pairwise(self._expressions.items(cell), form)

    def _disjoint(self, left: str, right: str) -> Iterator[Row]:
        for one, other in ((left, right), (right, left)):
            if members := self._expressions.sufficient(one):
                yield from _said_of(members, self._expressions.negated(other))

    def _pairwise(self, members: list[str], form: Form) -> Iterator[Row]:
        if form.quantifier in self._left_out:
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
        ontology = self._ontology
        is_logical, is_data = ~among(SUBJECT, ontology.annotation_properties), among(SUBJECT, ontology.data_properties)
        for end in ("domain", "range"):
            triples = ontology.distinct(rdfs(end)).filter(is_logical)
            self._plain(end, triples.filter(is_data), reasons.DATA)
            self._each(end, triples.filter(~is_data), self._limits(Form(end)))
        for kind, predicate in (
            ("subproperty", rdfs("subPropertyOf")),
            ("equivalent properties", owl("equivalentProperty")),
        ):
            triples = ontology.distinct(predicate).filter(is_logical)
            self._plain(kind, triples.filter(is_data), reasons.DATA)
            self._plain(kind, triples.filter(~is_data), reasons.FOR_ENTAILMENT)
        self._plain(
            "inverse properties", ontology.distinct(owl("inverseOf")).filter(is_iri(SUBJECT)), reasons.FOR_ENTAILMENT
        )
        self._each("property chain", ontology.distinct(owl("propertyChainAxiom")), self._chain)
        for name in ("Transitive", "Symmetric", *_CHARACTERISTICS):
            kind = re.sub(r"\B([A-Z])", r" \1", f"{name}Property").lower()
            reason = reasons.PROPERTIES if name in _CHARACTERISTICS else reasons.FOR_ENTAILMENT
            self._counted(kind, ontology.typed(owl(f"{name}Property")), reason)
        self._plain("disjoint properties", ontology.distinct(owl("propertyDisjointWith")), reasons.PROPERTIES)
        self._counted("disjoint properties", ontology.typed(owl("AllDisjointProperties")), reasons.PROPERTIES)
        self._plain("key", ontology.distinct(owl("hasKey")), reasons.NO_FORM)
        self._counted("rule", ontology.typed(f"<{SWRL}Imp>"), reasons.RULE)

    def _limits(self, form: Form) -> Rule:
        def rule(relation: str, kind: str) -> Iterator[Row]:
            for inner, target in self._expressions.necessary(kind):
                fits = inner == SUBCLASS and self._expressions.is_named(relation)
                yield relation, form if fits else inner if isinstance(inner, str) else reasons.NO_FORM, target

        return rule

    def _chain(self, relation: str, cell: str) -> Iterator[Row]:
        for member in self._expressions.items(cell):
            self._expressions.step(member)
        yield relation, reasons.FOR_ENTAILMENT, ""


def _anonymous(subject: str, _: str) -> list[Row]:
    return [(subject, reasons.ANONYMOUS, "")]


def _said_of(members: Iterable[tuple[str, bool]], claims: Claims) -> list[Row]:
    return [
        _said_of_individual(member, form, target) if is_individual else (member, form, target)
        for member, is_individual in members
        for form, target in claims
    ]


def _said_of_individual(individual: str, form: Form | str, target: str) -> Row:
    if isinstance(form, str):
        return individual, form, target
    if form.quantifier not in ("value", "self") or len(form.steps) > 1:
        return individual, form._replace(of_individual=True), target
    (step,), target = form.steps, target or individual
    assertion = Form("plain", (step.removeprefix(INVERSE),), of_individual=True)
    return (target, assertion, individual) if step.startswith(INVERSE) else (individual, assertion, target)
