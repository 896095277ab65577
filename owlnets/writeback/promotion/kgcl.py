"""Axioms as commands of the Knowledge Graph Change Language."""

from owlnets.errors import warn
from owlnets.network import Network
from owlnets.network.vocabulary import SUBCLASS_OF
from owlnets.writeback.promotion.axioms import Axiom, obo_curie, unsayable


def as_text(axioms: list[Axiom], network: Network) -> str:
    commands = "".join(map(_command, axioms))
    if any(axiom.reviewers or axiom.references for axiom in axioms):
        warn("KGCL's commands have no place for a reviewer or a reference. The other formats do.")
    return commands


def _command(axiom: Axiom) -> str:
    """An edge is a subclass axiom, to a class or to one existential restriction."""
    quantifiers = [each.quantifier for each in axiom.restrictions]
    if axiom.mints or axiom.predicate != SUBCLASS_OF or quantifiers not in ([], ["some"]):
        raise unsayable(axiom.edge_type, "KGCL")
    relation = _name(axiom.restrictions[0].relation) if quantifiers else "rdfs:subClassOf"
    return f"create edge {_name(axiom.subject)} {relation} {_name(axiom.value)}\n"


def _name(iri: str) -> str:
    return obo_curie(iri) or f"<{iri}>"
