"""Questions about one link, put as new classes, so that one run of the reasoner answers them for
all links.

A link states axioms of the form "each L is an R". The ontology entails one if nothing can be an L
and not an R. It contradicts one if an L can exist, but nothing can be both.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from owlnets.network.edge_types import Triple
from owlnets.network.vocabulary import MINTED_PREFIX, owl, rdf, rdfs
from owlnets.writeback.terms import BUILDERS, TYPE

_SUBCLASS = rdfs("subClassOf")


@dataclass
class Probes:
    """For each axiom of a link: the name of its L, of "L and not R", and of "L and R"."""

    prefix: str
    triples: list[Triple] = field(default_factory=list)
    axioms: list[tuple[str, str, str]] = field(default_factory=list)

    def entailed(self, unsatisfiable: Collection[str]) -> bool:
        return all(exception in unsatisfiable for _, exception, _ in self.axioms)

    def contradicted(self, unsatisfiable: Collection[str]) -> str | None:
        """The named class that the link would leave without members, or owl:Thing if that is an
        individual's."""
        for left, exception, both in self.axioms:
            if both in unsatisfiable and exception not in unsatisfiable and left.startswith("<"):
                return left
        return None

    def add(self, left: str, right: str, name: str | None = None) -> None:
        exception, both = (
            f"<{MINTED_PREFIX}{self.prefix}-{len(self.axioms)}-{kind}>" for kind in ("not", "and")
        )
        for probe, other in ((exception, self.complement(right)), (both, right)):
            self.triples += [(probe, _SUBCLASS, left), (probe, _SUBCLASS, other)]
        self.axioms.append((name or left, exception, both))

    def complement(self, of: str) -> str:
        return self.blank((TYPE, owl("Class")), (owl("complementOf"), of))

    def only(self, individual: str) -> str:
        members = self.blank((rdf("first"), individual), (rdf("rest"), rdf("nil")))
        self.triples.append((individual, TYPE, owl("NamedIndividual")))
        return self.blank((TYPE, owl("Class")), (owl("oneOf"), members))

    def blank(self, *facts: tuple[str, str]) -> str:
        node = f"_:{self.prefix}-{len(self.triples)}"
        self.triples += [(node, *fact) for fact in facts]
        return node


def probes_for(
    link: int, triples: list[Triple], object_properties: Collection[str]
) -> Probes | None:
    """None if the link mints a class or an individual, which nothing can entail, or states another
    kind of axiom."""
    expressions = {s for s, p, _ in triples if p in BUILDERS}
    probes = Probes(
        f"probe{link}",
        [triple for triple in triples if triple[1] in BUILDERS or _is_typing(triple)],
    )
    for s, p, o in triples:
        if {term for term in (s, o) if term.startswith(("_:", f"<{MINTED_PREFIX}"))} - expressions:
            return None
        if p in BUILDERS or _is_typing((s, p, o)):
            continue
        if p in (_SUBCLASS, owl("equivalentClass")):
            probes.add(s, o)
            if p != _SUBCLASS:
                probes.add(o, s)
        elif p == owl("disjointWith"):
            probes.add(s, probes.complement(o))
        elif p == TYPE:
            probes.add(probes.only(s), o, owl("Thing"))
        elif p in object_properties:
            probes.triples.append((o, TYPE, owl("NamedIndividual")))
            probes.add(
                probes.only(s),
                probes.blank((owl("onProperty"), p), (owl("hasValue"), o)),
                owl("Thing"),
            )
        else:
            return None
    return probes if probes.axioms else None


def _is_typing(triple: Triple) -> bool:
    return triple[1] == TYPE and triple[2] in (owl("Restriction"), owl("Class"), rdf("List"))
