"""From an edge type's template to all that one link writes: the types that OWL tools need, and the
marks."""

import re
from collections.abc import Iterable, Sequence

from pyoxigraph import RdfFormat, parse

from owlnets.errors import InputError
from owlnets.network import EdgeType, Template
from owlnets.network.edge_types import SOURCE, TARGET, Triple
from owlnets.network.links import SIMILARITY
from owlnets.network.owl_types import CLASS_FILLERS, inner_node_types
from owlnets.network.vocabulary import OWL, RDF, RDFS, SIMILAR_TO, XSD, owl
from owlnets.writeback.terms import (
    BUILDERS,
    MARK,
    METHOD,
    SCORE,
    TYPE,
)

SIMILARITY_TYPE = EdgeType(
    SIMILARITY, relation=SIMILAR_TO, template=Template(((SOURCE, f"<{SIMILAR_TO}>", TARGET),))
)
# Filled in for each link, as the template's own variables are. No variable of a query starts with
# this sign.
RUN_SLOT, SCORE_SLOT, METHOD_SLOT = "$run", "$score", "$method"
_ANNOTATED = [owl(f"annotated{part}") for part in ("Source", "Property", "Target")]


class Unwritable(InputError):
    """An edge type with no template."""


def checked(kind: EdgeType) -> Template:
    """The type's template. It may come from a stranger's file, so each constant must be exactly one
    RDF term."""
    if kind.template is None:
        why = kind.unwritable or (
            "it has no OWL template, which only `abstract` and `decode` give and only .nets keeps"
        )
        raise Unwritable(
            f"The edge type {kind.name!r} cannot be written as OWL: {why.rstrip('.')}."
        )
    for triple in kind.template.triples:
        if not _is_triple(["<urn:x>" if term.startswith(("?", "_:")) else term for term in triple]):
            raise InputError(
                f"The template of the edge type {kind.name!r} is damaged at {' '.join(triple)!r}. "
                "Make the network again."
            )
    return kind.template


def _is_triple(terms: list[str]) -> bool:
    if not all(
        re.fullmatch(
            r'<[^<>\\]*>|"([^"\\\n]|\\[^uU]|\\u00[01].|\\u007F)*"(@[\w-]+|\^\^<[^<>\\]*>)?', t
        )
        for t in terms
    ):
        return False
    try:
        return len(list(parse(" ".join([*terms, "."]), RdfFormat.N_TRIPLES))) == 1
    except SyntaxError:
        return False


def with_types(template: Template) -> Template:
    """Types the inner nodes that are restrictions or classes.

    Queries often leave that out; OWL tools need it.
    """
    # OWL reads an annotated axiom only beside the triple that it annotates.
    template = Template((*_own_axioms(template).values(), *template.triples))
    return _by_subject([*template.triples, *inner_node_types(template)])


def with_blank_restrictions(template: Template) -> Template:
    """Some knowledge bases give restrictions IRIs, which owlready2 takes for plain classes."""
    named = {
        s for s, p, _ in template.triples if p == owl("onProperty") and s in template.inner_nodes
    }
    return Template(
        tuple(template.fill({node: f"_:{node}" for node in named if node.startswith("?")}))
    )


def _by_subject(triples: list[Triple]) -> Template:
    """As Turtle reads best: the triples of each subject together, its type first."""
    order = {
        subject: place for place, subject in enumerate(dict.fromkeys(s for s, _, _ in triples))
    }
    return Template(
        tuple(
            sorted(dict.fromkeys(triples), key=lambda triple: (order[triple[0]], triple[1] != TYPE))
        )
    )


def object_properties(template: Template) -> set[str]:
    """The properties, `?relation` among them, that the template's restrictions show to be object
    properties."""
    filled = {
        s
        for s, p, o in template.triples
        if p in CLASS_FILLERS | {owl("hasValue")}
        and not o.startswith(('"', f"<{XSD}", f"<{RDF}", f"<{RDFS}"))
    }
    return {o for s, p, o in template.triples if p == owl("onProperty") and s in filled}


def with_marks(template: Template, *, known: bool = False) -> Template:
    """Adds the mark of a prediction, the score and the method, where `vocabulary.PREDICTED_BY`
    says.

    For an edge that is `known` already, a triple between existing nodes gets no mark, which would
    disown the fact.
    """
    inner = template.inner_nodes
    marks = [(node, MARK, RUN_SLOT) for node in inner if node.startswith("?")]
    marks += [
        (axiom, MARK, RUN_SLOT)
        for axiom, triple in _axioms(template).items()
        if not known or {axiom, *triple} & set(inner)
    ]
    evidence = [(METHOD, METHOD_SLOT), (SCORE, SCORE_SLOT)]
    return with_annotations(template, evidence, marks)


def with_annotations(
    template: Template, annotations: Sequence[tuple[str, str]], more: Sequence[Triple] = ()
) -> Template:
    """Puts each property and value on the link's axioms, or else on the node that stands for it."""
    axioms = _axioms(template)
    reified = [
        (axiom, *pair)
        for axiom, triple in axioms.items()
        for pair in [(TYPE, owl("Axiom")), *zip(_ANNOTATED, triple, strict=True)]
    ]
    said = [(node, *pair) for node in axioms or [_hub(template)] for pair in annotations]
    return _by_subject([*template.triples, *reified, *more, *said])


def _axioms(template: Template) -> dict[str, Triple]:
    """OWL has no axioms about axioms, so one that is part of the template annotates for itself."""
    own = _own_axioms(template)
    rest = Template(tuple(triple for triple in template.triples if triple[0] not in own))
    tops = [triple for triple in _top_triples(rest) if triple not in own.values()]
    return own | {f"_:axiom-{number}": triple for number, triple in enumerate(tops)}


def _own_axioms(template: Template) -> dict[str, Triple]:
    """The inner nodes that annotate a triple, each with that triple."""
    objects = {(s, p): o for s, p, o in template.triples}
    source, property_, target = _ANNOTATED
    return {
        node: (objects[node, source], objects[node, property_], objects[node, target])
        for node in template.inner_nodes
        if all((node, part) in objects for part in _ANNOTATED)
    }


def _top_triples(template: Template) -> list[Triple]:
    """The triples to annotate: those about existing nodes, and the top of each blank structure that
    hangs from none."""
    triples, inner = template.triples, template.inner_nodes
    tops = [triple for triple in triples if triple[0] not in inner]
    held = _below(triples, {s for s, _, _ in triples if not s.startswith("_:")})
    objects = {o for _, _, o in triples}
    for node in sorted(inner, key=lambda node: node in objects):
        if node.startswith("_:") and node not in held:
            own = [
                (s, p, o)
                for s, p, o in triples
                if s == node and not (p == TYPE and o.startswith(f"<{OWL}"))
            ]
            tops += [triple for triple in own if triple[1] not in BUILDERS] or own
            held |= _below(triples, {node})
    return tops


def _below(triples: Iterable[Triple], nodes: set[str]) -> set[str]:
    found = {o for s, _, o in triples if s in nodes and o.startswith("_:")} - nodes
    return _below(triples, nodes | found) if found else nodes


def _hub(template: Template) -> str:
    """The minted node that stands for the whole link, such as an interaction: one that nothing
    points to."""
    objects = {o for _, _, o in template.triples}
    return min(
        (node for node in template.inner_nodes if node.startswith("?")),
        key=lambda node: node in objects,
    )
