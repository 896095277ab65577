"""What an edge of some type and relation says, in the terms that the rules use."""

from dataclasses import dataclass, replace
from typing import Literal

from owlnets.network.edge_types import SOURCE, STEP_SEPARATOR, TARGET, EdgeType, Template
from owlnets.network.reasoning.common_relations import HierarchyRole, hierarchy_role
from owlnets.network.reasoning.properties import INVERSE
from owlnets.network.vocabulary import LINKED_TO, SIMILAR_TO, owl, rdf, rdfs

# Whether an edge still holds with an end's superclasses, with its subclasses, or with neither.
Direction = Literal["up", "down", "fixed"]
Meaning = HierarchyRole | Literal["property", "pattern", "negation", "disjoint", "only", "other"]

_FILLERS = tuple(map(owl, ("someValuesFrom", "hasValue", "onClass", "allValuesFrom")))
_MAXIMA = tuple(map(owl, ("maxQualifiedCardinality", "qualifiedCardinality")))


@dataclass(frozen=True)
class EdgeMeaning:
    """A "property" states its `steps`, and the property axioms hold of it.

    A "pattern" is any other positive edge, such as two participants of one interaction. Only edges
    of its own type entail it. `at_most` is the upper bound of a cardinality restriction.
    """

    edge_type: EdgeType
    relation: str
    meaning: Meaning
    source: Direction = "down"
    target: Direction = "up"
    at_most: int | None = None

    @property
    def steps(self) -> list[str]:
        return self.relation.split(STEP_SEPARATOR)

    @property
    def joins_individuals(self) -> bool:
        """Whether the edge also holds backwards, by the inverse property."""
        return self.edge_type.quantifier == "plain"

    @property
    def mirror(self) -> "EdgeMeaning":
        """The reading of the backward row of a two-way edge."""
        edge_type = self.edge_type
        is_forward = self.relation != edge_type.reverse_relation
        relation = edge_type.reverse_relation if is_forward else edge_type.relation
        return replace(
            self, relation=relation or self.relation, source=self.target, target=self.source
        )


def reading_of(edge_type: EdgeType, relation: str) -> EdgeMeaning:
    """The edge type's quantifier and template decide, and then the relation's name."""
    source, target = _direction(edge_type, SOURCE), _direction(edge_type, TARGET)
    if not edge_type.positive:
        meaning = _non_positive_meaning(edge_type, source)
        return EdgeMeaning(edge_type, relation, meaning, "fixed", "fixed", _maximum(edge_type))
    role = hierarchy_role(relation) if STEP_SEPARATOR not in relation else None
    if role == "equivalent" and edge_type.quantifier == "plain":
        return EdgeMeaning(edge_type, relation, role)
    if (
        edge_type.two_way
        or relation in (LINKED_TO, SIMILAR_TO)
        or (source, target) != ("down", "up")
    ):
        return EdgeMeaning(edge_type, relation, "pattern", source, target)
    if role and edge_type.quantifier == "plain" and not relation.startswith(INVERSE):
        return EdgeMeaning(edge_type, relation, role)
    return EdgeMeaning(edge_type, relation, "property", at_most=_maximum(edge_type))


def _direction(edge_type: EdgeType, end: str) -> Direction:
    """Subclasses inherit what is said of a class. What is said of some form of it holds upwards."""
    if edge_type.template is None:
        return "down" if end == SOURCE and not edge_type.two_way else "up"
    return "down" if any(subject == end for subject, _, _ in edge_type.template.triples) else "up"


def _non_positive_meaning(edge_type: EdgeType, source: Direction) -> Meaning:
    if edge_type.quantifier == "disjoint":
        return "disjoint"
    if edge_type.negative:
        return "negation"
    # With no template, an `only` edge is one of several alternatives. The schema has them whole.
    is_whole = edge_type.template is not None and _restricts_source(edge_type.template)
    return "only" if edge_type.quantifier == "only" and source == "down" and is_whole else "other"


def _restricts_source(template: Template) -> bool:
    """Whether the source is under one restriction whose filler is the target."""
    is_in = (rdfs("subClassOf"), rdf("type"), owl("equivalentClass"))
    held = {node for subject, p, node in template.triples if subject == SOURCE and p in is_in}
    return any(node in held and p in _FILLERS and o == TARGET for node, p, o in template.triples)


def _maximum(edge_type: EdgeType) -> int | None:
    if edge_type.template is None or not _restricts_source(edge_type.template):
        return None
    literals = (value for _, predicate, value in edge_type.template.triples if predicate in _MAXIMA)
    digits = (literal.split('"')[1] for literal in literals if literal.startswith('"'))
    return next((int(text) for text in digits if text.isdecimal()), None)
