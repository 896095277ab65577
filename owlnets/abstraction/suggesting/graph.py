"""A sample as a graph in which a restriction, an intersection or a list is a single step."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import polars as pl

from owlnets.abstraction.descriptions import best_labels
from owlnets.abstraction.name_properties import LABELS
from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.sampling import Sample
from owlnets.network import vocabulary
from owlnets.query import owl
from owlnets.sources.terms import language_rank, text_of

MEMBER = f"{owl.REST}*/{owl.FIRST}"
INTERSECTION, _EQUIVALENT = vocabulary.owl("intersectionOf"), vocabulary.owl("equivalentClass")
_IS_A = {owl.TYPE, owl.SUBCLASS_OF, INTERSECTION}
_ANNOTATED = [vocabulary.owl(f"annotated{part}") for part in ("Source", "Property", "Target")]
# The only terms of OWL, RDF and RDFS that say that two things are linked.
_BUILT_IN_LINKS = {
    *_IS_A,
    *_ANNOTATED,
    _EQUIVALENT,
    vocabulary.owl("sameAs"),
    *map(vocabulary.rdf, ("subject", "predicate", "object", "value")),
    *map(vocabulary.rdfs, ("seeAlso", "member", "isDefinedBy")),
}
_SCHEMA_TYPE = re.compile(
    r"<http://(www\.w3\.org|wikiba\.se)/.*#"
    r"(\w*Property|Ontology|NegativePropertyAssertion|Datatype)>"
)
_LONGEST_STEP, _DEEPEST_VALUE = 6, 3
# In a step's path, for a predicate that differs from one link to the next.
ANY = "?property"
PROVENANCE = "provenance"
_POSITION = f"<{vocabulary.RDF}_"


class SampledRestriction(NamedTuple):
    """`filler` is the predicate that leads on, and `cardinality` stands beside owl:onClass."""

    on_property: str
    filler: str
    cardinality: tuple[str, ...] = ()


class SampleStep(NamedTuple):
    """A sequence of predicates, which may end in a restriction.

    Where each link has a property of its own, `family` is how that points to the general one.
    """

    path: tuple[str, ...]
    restriction: tuple[SampledRestriction, ...] = ()
    family: tuple[str, ...] = ()

    @property
    def is_a(self) -> bool:
        return not self.restriction and (self.path[0] in _IS_A or INTERSECTION in self.path)

    @property
    def predicate(self) -> str:
        if self.restriction:
            return self.restriction[0].on_property
        if self.path == (ANY,):
            return self.family[1] if self.family else vocabulary.rdfs("member")
        return owl.SUBCLASS_OF if INTERSECTION in self.path else self.path[0]


Arc = tuple[SampleStep, str]
INSTANCE, SUBCLASS = SampleStep((owl.TYPE,)), SampleStep((owl.SUBCLASS_OF,))


def _is_expression(node: str, arcs: dict[str, list[str]]) -> bool:
    """Not the left side of a general class axiom, which is a helper class."""
    is_intersection = node.startswith("_:") and INTERSECTION in arcs
    return owl.ON_PROPERTY in arcs or (is_intersection and owl.SUBCLASS_OF not in arcs)


def _best_first(literals: pl.DataFrame, language: str) -> list[tuple[str, str, str, str]]:
    """Each triple with its text. Of a node's labels, the one that its network shows comes first."""
    term = pl.col("object")
    literals = literals.with_columns(text=text_of(term), rank=language_rank(term, language))
    labels = literals.filter(pl.col("predicate").is_in(LABELS)).drop_nulls("text")
    labels = labels.filter(pl.col("rank") == pl.col("rank").min().over("subject"))
    best = best_labels(labels.filter(pl.col("subject").is_duplicated())).with_columns(is_best=True)
    literals = literals.join(best, on=["subject", "text"], how="left")
    return (
        literals.sort("rank", "is_best", "object", nulls_last=True).drop("rank", "is_best").rows()
    )


class SampleGraph:
    """For each node: its `links` and `parents` with their reverses, and its literal `values`.

    `facts` go in a node's pattern, and no path follows them: OWL's types, and cardinalities.
    `schema` holds the properties and the ontology's header, which are never concepts.
    """

    def __init__(self, sample: Sample, language: str) -> None:
        self.unseen, self.is_whole = sample.unseen, sample.is_whole
        self.links: dict[str, list[Arc]] = defaultdict(list)
        self.incoming: dict[str, list[Arc]] = defaultdict(list)
        self.parents: dict[str, list[Arc]] = defaultdict(list)
        self.children: dict[str, list[Arc]] = defaultdict(list)
        self.facts: dict[str, list[Arc]] = defaultdict(list)
        self.values: dict[str, dict[str, str]] = defaultdict(dict)
        self.literals: dict[tuple[str, str], str] = {}
        self.identifiers: dict[str, str] = {}
        self.schema = set(sample.triples["predicate"])
        self._raw: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._nested: set[str] = set()
        self._pending: list[tuple[str, SampleStep, str]] = []
        self._added: set[tuple[str, SampleStep, str]] = set()
        self._read(sample.triples, language)
        for node, arcs in self._raw.items():
            if not self._is_syntax(node, arcs):
                self._fold(node, arcs)
        for arc in self._pending:
            self._add(*arc)
        self.words, self.phrase = cache(self._words), cache(self._phrase)

    def held_values(self) -> dict[str, dict[str, str]]:
        """By path, such as `<name>/<text>`: each node's text in a leaf that is its alone."""
        held: dict[str, dict[str, str]] = defaultdict(dict)
        for leaf, values in self.values.items():
            node, path = leaf, ""
            for _ in range(_DEEPEST_VALUE):
                if len(self.incoming.get(node, ())) != 1 or not self._is_leafy(node):
                    break
                ((step, node),) = self.incoming[node]
                if step != SampleStep((step.predicate,)):
                    break
                path = f"{step.predicate}/{path}"
                for predicate, text in values.items():
                    held[path + predicate].setdefault(node, text)
        return held

    def _is_leafy(self, node: str, depth: int = _DEEPEST_VALUE) -> bool:
        """Whether it leads to nothing but values, if need be through blank nodes."""
        return depth > 0 and all(
            end.startswith("_:") and self._is_leafy(end, depth - 1)
            for _, end in self.links.get(node, ())
        )

    def _read(self, triples: pl.DataFrame, language: str) -> None:
        term = pl.col("object")
        is_literal = term.str.starts_with('"')
        for subject, predicate, literal, text in _best_first(triples.filter(is_literal), language):
            if text and text.strip() and predicate not in self.values[subject]:
                self.values[subject][predicate] = " ".join(text.split())
                self.literals[subject, predicate] = literal
        for subject, predicate, object_ in triples.filter(~is_literal).sort(pl.all()).rows():
            if predicate == owl.DENOTES:
                self.identifiers.setdefault(object_, subject)
                self.schema.add(subject)
                continue
            self._raw[subject].setdefault(predicate, []).append(object_)
            if predicate == owl.ON_PROPERTY:
                self.schema.add(object_)
            elif predicate == owl.TYPE and _SCHEMA_TYPE.fullmatch(object_):
                self.schema.add(subject)

    def _is_syntax(self, node: str, arcs: dict[str, list[str]]) -> bool:
        if node in self.schema or owl.FIRST in arcs or _is_expression(node, arcs):
            return True
        if not all(part in arcs for part in _ANNOTATED[:2]):
            return False
        # An owl:Axiom repeats a triple in order to annotate it.
        source, predicate, target = (arcs.get(part, ["_:"])[0] for part in _ANNOTATED)
        return target.startswith("_:") or target in self._raw.get(source, {}).get(predicate, ())

    def _fold(self, node: str, arcs: dict[str, list[str]]) -> None:
        for predicate, objects in arcs.items():
            family = self._family(predicate)
            if family or predicate.startswith(_POSITION):
                for object_ in objects:
                    self._add(node, SampleStep((ANY,), family=family), object_)
            elif predicate in _BUILT_IN_LINKS or not words.is_built_in(predicate):
                for object_ in objects:
                    for step, end in self._steps((predicate,), object_):
                        self._add(node, step, end)

    def _family(self, predicate: str) -> tuple[str, ...]:
        for link, general in self._raw.get(predicate, {}).items():
            if link != owl.TYPE and "singleton" in words.of_iri(link):
                return link, general[0]
        return ()

    def _add(self, node: str, step: SampleStep, end: str) -> None:
        if end.startswith('"') or (step.is_a and words.is_built_in(end)):
            self.facts[node].append((step, end))
        elif end != node:
            forward, backward = (
                (self.parents, self.children) if step.is_a else (self.links, self.incoming)
            )
            if (node, step, end) not in self._added:
                self._added.add((node, step, end))
                forward[node].append((step, end))
                backward[end].append((step, node))
            if end not in self._nested and _is_expression(end, self._raw.get(end, {})):
                self._fold_nested(end)

    def _fold_nested(self, filler: str) -> None:
        """A class expression is a node of its own only as the filler of a restriction."""
        self._nested.add(filler)
        if owl.ON_PROPERTY in self._raw[filler]:
            self._pending += [(filler, *arc) for arc in self._restricted((), filler)]
        for members in self._raw[filler].get(INTERSECTION, ()):
            self._pending += [(filler, *arc) for arc in self._steps((INTERSECTION,), members)]

    def _steps(self, path: tuple[str, ...], node: str) -> Iterator[Arc]:
        arcs = self._raw.get(node, {})
        is_axiom = path[0] in _IS_A or path[0] == _EQUIVALENT
        if len(path) > _LONGEST_STEP or node == owl.NIL:
            return
        if owl.ON_PROPERTY in arcs:
            if is_axiom:
                yield from self._restricted(path, node)
        elif owl.FIRST in arcs:
            for member in self._members(node):
                yield from self._steps((*path, MEMBER), member)
        elif is_axiom and node.startswith("_:"):
            # A union or a complement says of no one class that it holds.
            for members in arcs.get(INTERSECTION, ()):
                yield from self._steps((*path, INTERSECTION), members)
        else:
            yield SampleStep(path), node

    def _members(self, cell: str) -> Iterator[str]:
        seen = set()
        while cell not in seen and owl.FIRST in (arcs := self._raw.get(cell, {})):
            seen.add(cell)
            yield arcs[owl.FIRST][0]
            cell = arcs.get(owl.REST, [owl.NIL])[0]

    def _restricted(self, path: tuple[str, ...], node: str) -> Iterator[Arc]:
        """Only a restriction that says that the link holds: never `only`, `max` or `min 0`."""
        arcs, values = self._raw[node], self.values.get(node, {})
        name = arcs[owl.ON_PROPERTY][0]
        if not name.startswith("<"):
            return
        counts = [
            (predicate, self.literals[node, predicate])
            for predicate, text in values.items()
            if owl.COUNTS.get(predicate, "max") != "max" and text.strip("+0")
        ]
        for filler, quantifier in owl.FILLERS.items():
            if filler in arcs and quantifier != "only" and (counts or quantifier != "count"):
                count = counts[0] if quantifier == "count" else ()
                yield SampleStep(path, (SampledRestriction(name, filler, count),)), arcs[filler][0]
        if counts and not arcs.keys() & owl.FILLERS.keys():
            yield SampleStep(path, (SampledRestriction(name, counts[0][0]),)), counts[0][1]

    def label(self, term: str) -> str | None:
        """By the usual label properties."""
        for node in (term, words.wikibase_entity(term)):
            values = self.values.get(node or "", {})
            if found := next((values[each] for each in LABELS if each in values), None):
                return found
        return words.KNOWN_LABELS.get(term)

    def _phrase(self, term: str) -> str:
        """The words of a property or a class, in lower case."""
        label = self.label(term)
        if label is None and words.is_opaque(term):
            return ""
        return " ".join(words.split(label or words.local_name(term)))

    def last_word(self, term: str) -> str:
        return self.phrase(term).rpartition(" ")[2]

    def _words(self, term: str) -> frozenset[str]:
        return frozenset(self.phrase(term).split())

    def bookkeeping(self, predicate: str) -> str | None:
        """Why a link by this predicate is about the records and not about the world, if it is."""
        said = self.words(predicate)
        if said & words.CROSS_REFERENCE or words.CROSS_REFERENCE_PHRASE.search(
            self.phrase(predicate)
        ):
            return "a cross-reference"
        is_editing = words.EDITING_PHRASE.search(self.phrase(predicate))
        if said & words.PROVENANCE or is_editing or words.is_provenance(predicate):
            return PROVENANCE
        return None
