"""What a source is as a whole: what it holds, and whether it is a plain ontology."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

from owlnets.abstraction.suggesting.graph import INSTANCE
from owlnets.abstraction.suggesting.nodes import Nodes
from owlnets.abstraction.suggesting.paths import LinkType
from owlnets.abstraction.suggesting.sampling import Sample
from owlnets.errors import counted, listing
from owlnets.network import vocabulary
from owlnets.network.prefixes import Prefixes
from owlnets.query import owl

MAX_LINK_TYPES = 100
_OBJECT_PROPERTIES = [
    vocabulary.owl(f"{name}Property")
    for name in ("Object", "Functional", "InverseFunctional", "Transitive", "Symmetric")
]


def is_plain_ontology(read: Sample, nodes: Nodes, links: Mapping[LinkType, int]) -> bool:
    """Whether it is mostly axioms, and hardly any link would be lost or left in pieces by `decode`.

    `links` counts the kinds that are picked by default.
    """
    graph, triples = nodes.graph, read.triples
    declared = set(triples.filter(pl.col("object").is_in(_OBJECT_PROPERTIES))["subject"])
    axioms = triples.filter(pl.col("predicate").is_in(owl.BETWEEN_PROPERTIES)).height
    axioms += sum(step != INSTANCE for n in nodes.concepts for step, _ in graph.parents.get(n, ()))
    assertions = undeclared = through_helpers = 0
    for link_type, count in links.items():
        shape = link_type.shape
        if all(step.restriction or step.is_a for step, _ in shape.hops):
            if shape.turn or any(node.startswith("<") for node in link_type.inner):
                through_helpers += count
            elif not shape.steps[0].is_a:
                axioms += count
        elif len(shape.hops) > 1:
            through_helpers += count
        elif shape.steps[0].predicate in declared:
            assertions += count
        else:
            undeclared += count
    return axioms > assertions / 2 + 5 * undeclared and through_helpers < min(axioms / 50, 50)


def what_was_found(
    name: str, read: Sample, nodes: Nodes, type_count: int, prefixes: Prefixes
) -> str:
    triples = read.triples
    if triples.is_empty():
        return f"{name} holds no triple."
    part = name if read.is_whole else f"A sample of {name}"
    start = f"{part} has {counted(triples.height, 'triple')}"
    if type_count:
        shown = f", of which {MAX_LINK_TYPES} are shown" if type_count > MAX_LINK_TYPES else ""
        concepts = counted(len(nodes.concepts), "concept")
        return f"{start}, with {concepts} and {counted(type_count, 'kind')} of link{shown}."
    uses = sorted(Counter(triples["predicate"]).items(), key=lambda use: (-use[1], use[0]))
    properties = listing(f"{prefixes.shorten(iri[1:-1])} ({count:,})" for iri, count in uses)
    subjects = counted(triples["subject"].n_unique(), "thing")
    literals = triples["object"].str.starts_with('"').sum()
    return (
        f"{start} about {subjects}, and {literals:,} of them only give text or a number. "
        f"The properties are {properties}."
    )
