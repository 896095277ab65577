"""What gives a path its direction: a vocabulary for statements, or two legs that differ."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import NamedTuple

from owlnets.network.edge_types import Triple
from owlnets.network.vocabulary import owl, rdf

_OBAN, _BIOLINK = "http://purl.org/oban/", "https://w3id.org/biolink/vocab/"
# OWL needs these on inner nodes, and a query may state them on one leg only.
_DECLARATIONS = {(rdf("type"), owl("Restriction")), (rdf("type"), owl("Class"))}


class Reification(NamedTuple):
    """The properties by which one node describes a statement, in N-Triples syntax."""

    subject: str
    object: str
    predicates: tuple[str, ...]
    negated: str | None = None


OWL_AXIOM = Reification(owl("annotatedSource"), owl("annotatedTarget"), (owl("annotatedProperty"),))
REIFICATIONS = (
    Reification(rdf("subject"), rdf("object"), (rdf("predicate"),)),
    OWL_AXIOM,
    Reification(owl("sourceIndividual"), owl("targetIndividual"), (owl("assertionProperty"),)),
    Reification(
        f"<{_OBAN}association_has_subject>",
        f"<{_OBAN}association_has_object>",
        (f"<{_OBAN}association_has_predicate>", f"<{_OBAN}association_has_object_property>"),
    ),
    Reification(
        f"<{_BIOLINK}subject>",
        f"<{_BIOLINK}object>",
        (f"<{_BIOLINK}predicate>",),
        f"<{_BIOLINK}negated>",
    ),
)


def statement_nodes(arcs: Iterable[tuple[str, object]]) -> dict[str, Reification]:
    """Given subjects with their predicates, those that name a statement's subject and object."""
    stated = set(arcs)
    return {
        node: vocabulary
        for vocabulary in REIFICATIONS
        for node, predicate in stated
        if predicate == vocabulary.subject and (node, vocabulary.object) in stated
    }


def is_symmetric(
    triples: Collection[Triple], start: str, end: str, colours: Mapping[str, Hashable]
) -> bool:
    """Whether the triples look the same from either end, by colour refinement.

    Variables and blank nodes are alike unless `colours` tells them apart.

    >>> is_symmetric([("?x", "<p>", "?a"), ("?x", "<p>", "?b")], "?a", "?b", {})
    True
    >>> is_symmetric([("?x", "<p>", "?a"), ("?x", "<q>", "?b")], "?a", "?b", {})
    False
    """
    neighbours = defaultdict(list)
    for subject, predicate, object_ in triples:
        if (predicate, object_) not in _DECLARATIONS:
            label = colours.get(predicate, predicate)
            neighbours[subject].append(((label, "out"), object_))
            neighbours[object_].append(((label, "in"), subject))
    colour: dict[str, Hashable] = {
        term: colours.get(term, None if term.startswith(("?", "_:")) else term)
        for term in neighbours
    }
    colour[start] = colour[end] = "end"
    while colour[start] == colour[end]:
        numbers: dict[Hashable, int] = {}
        refined: dict[str, Hashable] = {}
        for term, own in colour.items():
            around = frozenset((label, colour[other]) for label, other in neighbours[term])
            refined[term] = numbers.setdefault((own, around), len(numbers))
        if len(numbers) == len(set(colour.values())):
            return True
        colour = refined
    return False
