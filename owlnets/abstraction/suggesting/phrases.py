"""A kind of link in words: what its ends are, what its relation is, and an example."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.categories import Categories
from owlnets.abstraction.suggesting.graph import INTERSECTION, MEMBER, SUBCLASS
from owlnets.abstraction.suggesting.nodes import Nodes
from owlnets.abstraction.suggesting.paths import LinkType, Marks
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import DERIVED_RELATION_PREFIX

_IDENTIFIER = re.compile(r"[/#]([A-Za-z][A-Za-z0-9]*)[_:][A-Za-z]*\d+>$")


@dataclass(frozen=True)
class LinkPhrase:
    """`nouns` has one for each node of the path. `predicate` is the relation's IRI, as a term."""

    nouns: tuple[str, ...]
    relation: str
    predicate: str
    example: tuple[str, str]
    through: str


class Phrases:
    def __init__(self, nodes: Nodes, categories: Categories, prefixes: Prefixes) -> None:
        self._nodes, self._graph = nodes, nodes.graph
        self._categories, self._prefixes = categories, prefixes

    def of(self, link_type: LinkType) -> LinkPhrase:
        inner = [self._inner(link_type, place) for place in range(1, len(link_type.shape.hops))]
        relation, predicate = self._relation(link_type, inner)
        source, target = min(link_type.pairs, key=self._as_example)
        return LinkPhrase(
            (self._end(link_type, 0), *inner, self._end(link_type, -1)),
            relation,
            predicate,
            (self._name(source), self._name(target)),
            self._through(link_type, inner),
        )

    def _name(self, term: str) -> str:
        return self._nodes.name(term) or self._graph.label(term) or self._short(term)

    def _short(self, term: str) -> str:
        short = self._prefixes.shorten(term[1:-1]).removeprefix(":")
        last = re.split("[/#]", short.rstrip("/#"))[-1]
        return short if last.isdecimal() else last

    def _as_example(self, pair: tuple[str, str]) -> tuple[int, int, tuple[str, str]]:
        """Names, and none so long as to fill the table."""
        names = [self._nodes.name(end) for end in pair]
        return names.count(None), sum(len(name or "") > 30 for name in names), pair

    def _words(self, term: str) -> str:
        """For a class or a property."""
        if term.startswith('"'):
            return term.split('"')[1]
        label = self._nodes.name(term) or self._graph.label(term)
        if label and not re.fullmatch(r"[a-z]+([A-Z_][a-z]+)+", label):
            return label
        return self._graph.phrase(term) or self._short(term)

    def _end(self, link_type: LinkType, place: int) -> str:
        ends = link_type.at(place)
        if category := self._categories.narrowest(ends):
            return self._words(category)
        if len(ends) == 1 and (name := self._nodes.name(min(ends))):
            return name
        nouns = Counter(map(self._noun, sorted(ends)))
        if len(nouns) <= 2 and None not in nouns:
            return " or ".join(str(noun) for noun, _ in nouns.most_common())
        commonest, count = nouns.most_common(1)[0]
        return commonest if commonest and count >= 0.8 * len(ends) else self._role(link_type, place)

    def _role(self, link_type: LinkType, place: int) -> str:
        """A connector's leg, such as "has gene", tells what is at its end."""
        step, ahead = link_type.shape.hops[place]
        noun = self._graph.phrase(step.predicate).removeprefix("has ")
        is_leg = len(link_type.shape.core) > 1 and ahead == (place != 0) and not step.is_a
        return (
            noun
            if is_leg and noun.isalpha() and len(noun) > 3 and noun not in words.FROM | words.TO
            else "thing"
        )

    def _noun(self, concept: str) -> str | None:
        if category := self._categories.of(concept):
            return self._words(category)
        found = _IDENTIFIER.search(concept)
        return f"{found[1]} term" if found and found[1].lower() != found[1] else None

    def _inner(self, link_type: LinkType, place: int) -> str:
        shape = link_type.shape
        if link_type.paths[0][place] in self._nodes.stand_ins:
            step = shape.hops[0 if place == 1 and shape.core[0] else -1][0]
            return "subclass" if step == SUBCLASS else "instance"
        marks = shape.marks[place - 1]
        if name := self._class(marks):
            return name
        if self._is_interaction(link_type):
            return "interaction"
        return "statement" if marks.relation or len(shape.core) == 2 else "node"

    def _class(self, marks: Marks) -> str | None:
        """The rarest, which tells an inhibition from the other interactions."""
        classes = [end for step, end in marks.constants if step.is_a]
        sizes = {
            self._words(end): len(self._graph.children.get(end, ()))
            for end in classes
            if not words.is_built_in(end)
        }
        return min(sizes, key=lambda name: (sizes[name], -len(name)), default=None)

    def _is_interaction(self, link_type: LinkType) -> bool:
        said = self._graph.words(link_type.shape.steps[0].predicate)
        return link_type.is_two_way and bool(said & words.PARTICIPANT)

    def _relation(self, link_type: LinkType, inner: list[str]) -> tuple[str, str]:
        """The property that the link states, or else words for a relation that the data lacks."""
        shape = link_type.shape
        predicates = [step.predicate for step in shape.steps]
        named = [relation for marks in shape.marks for _, relation in marks.relation]
        if len(named) == 1 and self._is_between_sides(link_type):
            phrase = self._words(named[0])
            return (phrase, named[0]) if named[0].startswith("<") else _made_up(phrase)
        if not shape.turn:
            if len(set(map(words.local_name, predicates))) == 1 and not shape.steps[-1].restriction:
                predicates = predicates[-1:]
            if len(predicates) == 1:
                return self._words(predicates[0]), predicates[0]
            return _made_up(" → ".join(map(self._words, predicates)))
        hub = inner[shape.turn - 1]
        if shape == shape.reversed():
            if not link_type.is_two_way and hub != "statement":
                return _made_up(hub)
            is_plain = self._is_interaction(link_type) and "interaction" in hub.lower()
            return _made_up("interacts with" if is_plain else f"shares {hub} with")
        if shape.turn == shape.core[0] + 2 and _are_wrapped(predicates):
            own = (self._words(each).removeprefix(f"{hub} ") for each in predicates[1:3])
            return _made_up(f"{hub}: {' → '.join(own)}")
        legs = [self._words(each).removeprefix("has ") for each in predicates]
        said = set(" ".join(legs).split())
        are_sides = {"subject", "object"} <= said or legs in (["source", "target"], ["from", "to"])
        adds_nothing = are_sides or said <= set(words.split(hub))
        if len(legs) == 2 and adds_nothing and hub != "statement":
            return _made_up(hub)
        if len(legs) > 2:
            # A step between two inner nodes of one class, such as sides, is what the link says.
            for place in shape.core[1:-1]:
                if inner[place - 1] == inner[place] != "node":
                    return _made_up(f"{inner[place]}: {legs[place - shape.core[0]]}")
            passed = [noun for noun in inner[shape.turn - 1 : shape.core[-1]] if noun != "node"]
            return _made_up(" → ".join([*passed, legs[-1]]))
        route = " → ".join(legs)
        return _made_up(route if hub == "statement" else f"{hub}: {route}")

    def _is_between_sides(self, link_type: LinkType) -> bool:
        """False for a path that leaves a statement by a leg beside its subject and object."""
        hub = link_type.paths[0][link_type.shape.hub or 0]
        said = [self._graph.words(step.predicate) for step, _ in self._nodes.legs(hub)]
        if not any("subject" in each or "object" in each for each in said):
            return True
        sides = words.FROM | words.TO
        return all(self._graph.words(step.predicate) & sides for step in link_type.shape.steps)

    def _through(self, link_type: LinkType, inner: list[str]) -> str:
        """How the data says it."""
        parts = [f"helper {noun}" if noun == "subclass" else noun for noun in inner]
        for step in link_type.shape.steps:
            if MEMBER in step.path:
                parts.append("intersection" if INTERSECTION in step.path else "list")
            if step.restriction:
                parts.append("restriction")
        return ", ".join(dict.fromkeys(parts)) or "one triple"


def _are_wrapped(predicates: list[str]) -> bool:
    """Whether two different legs reach their ends by the same last step, which says nothing."""
    return len(predicates) == 4 and predicates[0] == predicates[3] and len(set(predicates)) == 3


def _made_up(phrase: str) -> tuple[str, str]:
    name = "_".join(re.findall(r"[^\W_]+", phrase.replace("→", "to")))
    return phrase, f"<{DERIVED_RELATION_PREFIX}{quote(name)}>"
