"""The logical forms that an edge can have, and the edge type that each becomes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from owlnets.network.candidates import SIDES, Candidates, End
from owlnets.network.edge_types import (
    POSITIVE,
    SOURCE,
    STEP_SEPARATOR,
    TARGET,
    EdgeType,
    Template,
    Triple,
)
from owlnets.network.prefixes import Prefixes, last_part
from owlnets.network.reasoning.properties import INVERSE as INVERSE
from owlnets.network.reasoning.properties import inverted as inverted
from owlnets.network.vocabulary import OBO, XSD, owl, rdf, rdfs

CLASS, INDIVIDUAL = "class", "individual"

# What `keep` can ask for, and the quantifiers that each choice covers.
KEEPABLE = {
    "only": ("only", "only one of", "only value"),
    "union": ("union", "one of"),
    "negation": ("not", "not value"),
    "max": ("max", "max 0"),
    "disjoint": ("disjoint",),
    "domain": ("domain",),
    "range": ("range",),
}


class EdgeForm(NamedTuple):
    """`source steps quantifier target`.

    Each step is a property's term, after `^` if it is followed backwards.

    With no steps the target is a class that the source is in ("plain"), may be in ("union") or is
    not in ("disjoint").
    """

    quantifier: str
    steps: tuple[str, ...] = ()
    number: int = 0
    of_individual: bool = False
    entailed: bool = False

    @property
    def positive(self) -> bool:
        return self.quantifier in POSITIVE

    @property
    def to_individual(self) -> bool:
        asserts = self.quantifier in ("plain", "disjoint") and bool(self.steps)
        return asserts or self.quantifier in ("value", "not value", "only value", "one of")


# The edges of each form, as `source` and `target`.
Edges = dict[EdgeForm, pl.DataFrame]

SUBCLASS, INSTANCE = EdgeForm("plain"), EdgeForm("plain", of_individual=True)
SAME = EdgeForm("plain", (owl("sameAs"),), of_individual=True)
DIFFERENT = EdgeForm("disjoint", (owl("differentFrom"),), of_individual=True)
DISJOINT = EdgeForm("disjoint")

_FIXED = {
    SUBCLASS: ("subclass of", rdfs("subClassOf"), CLASS, "superclass"),
    INSTANCE: ("instance of", rdf("type"), INDIVIDUAL, "class with instances"),
    SAME: ("same as", owl("sameAs"), "aliased individual", "aliased individual"),
    DISJOINT: ("disjoint with", owl("disjointWith"), CLASS, CLASS),
    DIFFERENT: ("different from", owl("differentFrom"), INDIVIDUAL, INDIVIDUAL),
    EdgeForm("domain"): ("domain", rdfs("domain"), "property", CLASS),
    EdgeForm("range"): ("range", rdfs("range"), "property", CLASS),
}
BUILT_IN_LABELS = {predicate[1:-1]: name for name, predicate, *_ in _FIXED.values()}
_QUANTIFIERS = {"only one of": "only", "only value": "only", "one of": "union", "not value": "not"}
_FILLERS = {"some": "someValuesFrom", "value": "hasValue", "only": "allValuesFrom"}
_FILLERS |= {"not": "someValuesFrom", "not value": "hasValue"}
_COUNTS = {
    "min": "minQualifiedCardinality",
    "exactly": "qualifiedCardinality",
    "max": "maxQualifiedCardinality",
}
_COUNTS["max 0"] = _COUNTS["max"]
_PHRASES = {
    "plain": "{}",
    "min": "{} min {number}",
    "exactly": "{} exactly {number}",
    "max": "{} max {number}",
    "union": "{} possibly",
    "not": "not {} some",
    "not value": "not {} value",
    "inverse": "inverse of {}",
}
_CLASS_PHRASES = {"union": "possibly", "one of": "one of", "disjoint": "not"}


def bare(step: str) -> str:
    """A term or a step without its angle brackets."""
    return step.replace("<", "", 1).removesuffix(">")


class EdgeTypes:
    """Names forms after the labels of their properties.

    Properties that share a label are told apart by IRI.
    """

    def __init__(
        self, forms: Iterable[EdgeForm], labels: Mapping[str, str], inverses: Mapping[str, str]
    ) -> None:
        self._inverses = inverses
        properties = {step.removeprefix(INVERSE) for form in forms for step in form.steps}
        words = {
            term: " ".join(labels.get(bare(term), "").split()) or _short(bare(term))
            for term in properties
        }
        uses = Counter([*words.values(), *(name for name, *_ in _FIXED.values())])
        self._words = {
            term: word if uses[word] == 1 else f"{word} {term}" for term, word in words.items()
        }

    def of(self, form: EdgeForm) -> EdgeType:
        base = form._replace(entailed=False)
        suffix = " (entailed)" if form.entailed else ""
        if base in _FIXED:
            name, predicate, source_role, target_role = _FIXED[base]
            template = Template(((SOURCE, predicate, TARGET),))
            return EdgeType(
                name + suffix,
                source_role,
                target_role,
                bare(predicate),
                quantifier=form.quantifier,
                template=template,
            )
        name, triples = self._phrase(base), _triples(base)
        states = form.positive and len(form.steps) == 1 and not form.steps[0].startswith(INVERSE)
        return EdgeType(
            name + suffix,
            *_roles(base, name),
            relation=self._relation(base),
            quantifier=_QUANTIFIERS.get(form.quantifier, form.quantifier),
            derived_name=None if states else name,
            template=Template(triples) if triples else None,
            unwritable=None if triples else _why_unwritable(base),
        )

    def _phrase(self, form: EdgeForm) -> str:
        if not form.steps:
            return (
                f"{'instance' if form.of_individual else 'subclass'} of "
                f"{_CLASS_PHRASES[form.quantifier]}"
            )
        words = [self._words.get(step) or f"inverse {self._words[step[1:]]}" for step in form.steps]
        phrase = _PHRASES.get(form.quantifier, f"{{}} {form.quantifier}").format(
            " some ".join(words), number=form.number
        )
        return (
            f"individual {phrase}" if form.of_individual and form.quantifier != "plain" else phrase
        )

    def _relation(self, form: EdgeForm) -> str:
        if not form.steps:
            return bare(rdf("type") if form.of_individual else rdfs("subClassOf"))
        steps: Iterable[str] = form.steps
        if form.quantifier == "inverse":
            steps = (self._inverses.get(step) or inverted(step) for step in reversed(form.steps))
        return STEP_SEPARATOR.join(map(bare, steps))


def _short(iri: str) -> str:
    if iri.startswith(OBO) and "#" not in iri:
        return Prefixes({}).shorten(iri)
    return last_part(iri)


def _roles(form: EdgeForm, name: str) -> tuple[str, str]:
    """A relation's roles are held by the nodes that it leaves, and by those that it reaches."""
    if form.positive:
        return f"source of {name}", f"target of {name}"
    if form.quantifier == "inverse":
        return "node", "node"
    return _sorts(form)


def _sorts(form: EdgeForm) -> tuple[str, str]:
    return INDIVIDUAL if form.of_individual else CLASS, INDIVIDUAL if form.to_individual else CLASS


def candidates_of(types: Mapping[EdgeForm, EdgeType]) -> Candidates:
    """Any class may get a relation between classes, and any individual one between individuals."""
    return Candidates.of(
        End(kind.name, side, role)
        for form, kind in types.items()
        if form.positive and form.quantifier != "self"
        for side, role in zip(SIDES, _sorts(form), strict=True)
    )


def _why_unwritable(form: EdgeForm) -> str:
    reasons = {
        "self": "a Self restriction joins a class only to itself",
        "inverse": "the inverse is not stated in OWL",
    }
    return reasons.get(form.quantifier, "the edge stands for one of several alternatives")


def _triples(form: EdgeForm) -> tuple[Triple, ...]:
    if form.quantifier == "plain":
        return ((SOURCE, form.steps[0], TARGET),)
    triples: list[Triple] = []
    subject, predicate = SOURCE, rdf("type") if form.of_individual else rdfs("subClassOf")
    if form.quantifier in ("not", "not value", "disjoint"):
        triples += [(subject, predicate, "_:not"), ("_:not", rdf("type"), owl("Class"))]
        subject, predicate = "_:not", owl("complementOf")
    elif form.quantifier not in _FILLERS | _COUNTS:
        return ()
    for position, step in enumerate(form.steps):
        node = f"_:restriction{position}"
        triples += [(subject, predicate, node), (node, rdf("type"), owl("Restriction"))]
        if step.startswith(INVERSE):
            triples.append((f"_:inverse{position}", owl("inverseOf"), step[1:]))
        triples.append(
            (node, owl("onProperty"), f"_:inverse{position}" if step.startswith(INVERSE) else step)
        )
        subject, predicate = node, owl("someValuesFrom")
    if form.quantifier in _COUNTS:
        triples.append(
            (subject, owl(_COUNTS[form.quantifier]), f'"{form.number}"^^<{XSD}nonNegativeInteger>')
        )
    last = owl(_FILLERS.get(form.quantifier, "onClass")) if form.steps else predicate
    return (*triples, (subject, last, TARGET))
