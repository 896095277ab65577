"""OBO Graphs JSON, restated as OBO clauses so that one translation to OWL serves both."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from owlnets.errors import InputError
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS
from owlnets.sources.files.json_text import checked_json
from owlnets.sources.files.obo import OboDocument
from owlnets.sources.files.obo_text import escaped, split_lines

Json = dict[str, Any]

_OBO_TERM = re.compile(rf"{re.escape(OBO)}([A-Za-z]+)_([A-Za-z0-9]+)")
_HEADINGS = {"CLASS": "[Term]", "PROPERTY": "[Typedef]", "INDIVIDUAL": "[Instance]"}
# The tag for each built-in predicate of an edge, and what the edge's subject must then be.
_EDGE_TAGS = {
    **dict.fromkeys(("is_a", "rdfs:subClassOf", RDFS + "subClassOf"), ("is_a", "CLASS")),
    **dict.fromkeys(
        ("subPropertyOf", "rdfs:subPropertyOf", RDFS + "subPropertyOf"), ("is_a", "PROPERTY")
    ),
    **dict.fromkeys(("inverseOf", "owl:inverseOf", OWL + "inverseOf"), ("inverse_of", "PROPERTY")),
    **dict.fromkeys(("type", "rdf:type", RDF + "type"), ("instance_of", "INDIVIDUAL")),
}
_VALUE_TAGS = {
    OBO_IN_OWL + "hasOBONamespace": "namespace",
    OBO_IN_OWL + "hasAlternativeId": "alt_id",
    OBO + "IAO_0100001": "replaced_by",
}


class OboGraphsDocument(OboDocument):
    def _lines(self) -> tuple[pl.Series, bool]:
        try:
            graphs = json.loads(checked_json(self.path))["graphs"]
            header = [f"ontology: {_name(graph['id'])}" for graph in graphs[:1] if graph.get("id")]
            text = "\n".join(["", *header, *(line for graph in graphs for line in _stanzas(graph))])
            return split_lines(text.encode(errors="replace")), True
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self.path}, line {error.lineno}: this is not JSON ({error.msg}). "
                "Fix it there, or get a whole copy if the file is cut off."
            ) from None
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            cause = (
                f"an object lacks {error}"
                if isinstance(error, KeyError)
                else "a field holds the wrong kind of value"
            )
            raise InputError(
                f"{self.path} is not OBO Graphs JSON: {cause}. Export the file again."
            ) from None


def _name(iri: str) -> str:
    if not iri.strip():
        raise ValueError
    term = _OBO_TERM.fullmatch(iri)
    return f"{term[1]}:{term[2]}" if term else re.sub(r"\s", r"\\W", escaped(iri))


def _stanzas(graph: Json) -> Iterator[str]:
    edges, nodes = graph.get("edges") or [], graph.get("nodes") or []
    node_types = {
        edge["sub"]: _EDGE_TAGS[edge["pred"]][1] for edge in edges if edge["pred"] in _EDGE_TAGS
    }
    node_types |= {edge["pred"]: "PROPERTY" for edge in edges if edge["pred"] not in _EDGE_TAGS}
    node_types = dict.fromkeys(_annotating(nodes), "PROPERTY") | node_types
    node_types |= {node["id"]: node["type"] for node in nodes if node.get("type") in _HEADINGS}
    clauses = {node["id"]: list(_description(node)) for node in nodes}
    for subject, clause in (
        *_edge_clauses(edges),
        *_property_clauses(graph, node_types),
        *_equivalences(graph),
    ):
        clauses.setdefault(subject, []).append(clause)
    for subject, lines in clauses.items():
        yield from (_HEADINGS[node_types.get(subject, "CLASS")], f"id: {_name(subject)}", *lines)


def _annotating(nodes: list[Json]) -> Iterator[str]:
    """What nodes use to describe themselves. Older files list these as nodes without a type."""
    for meta in (node.get("meta") or {} for node in nodes):
        yield from filter(None, meta.get("subsets") or [])
        yield from (value["pred"] for value in _filled(meta, "basicPropertyValues"))
        yield from filter(None, (each.get("synonymType") for each in _filled(meta, "synonyms")))


def _filled(meta: Json, key: str) -> list[Json]:
    """The entries that have a value. The standard exporter leaves `val` out where it is empty."""
    return [entry for entry in meta.get(key) or [] if entry and entry.get("val") not in (None, "")]


def _description(node: Json) -> Iterator[str]:
    meta = node.get("meta") or {}
    if node.get("lbl"):
        yield f"name: {escaped(node['lbl'])}"
    if node.get("propertyType") == "ANNOTATION":
        yield "is_metadata_tag: true"
    if meta.get("deprecated"):
        yield "is_obsolete: true"
    if definition := (meta.get("definition") or {}).get("val"):
        yield f'def: "{escaped(definition)}"'
    yield from (f"comment: {escaped(comment)}" for comment in meta.get("comments") or [] if comment)
    yield from (f"subset: {_name(subset)}" for subset in meta.get("subsets") or [] if subset)
    yield from (f"xref: {escaped(xref['val'])}" for xref in _filled(meta, "xrefs"))
    for synonym in _filled(meta, "synonyms"):
        scope = re.search("Exact|Narrow|Broad|$", synonym.get("pred") or "")
        yield f'synonym: "{escaped(synonym["val"])}" {scope and scope[0].upper()}'
    for value in _filled(meta, "basicPropertyValues"):
        tag, text = _VALUE_TAGS.get(value["pred"]), escaped(str(value["val"]))
        yield f"{tag}: {text}" if tag else f'property_value: {_name(value["pred"])} "{text}"'


def _edge_clauses(edges: list[Json]) -> Iterator[tuple[str, str]]:
    for edge in edges:
        start = (
            f"{_EDGE_TAGS[edge['pred']][0]}:"
            if edge["pred"] in _EDGE_TAGS
            else f"relationship: {_name(edge['pred'])}"
        )
        yield edge["sub"], f"{start} {_name(edge['obj'])}"


def _property_clauses(graph: Json, node_types: dict[str, str]) -> Iterator[tuple[str, str]]:
    for axiom in graph.get("propertyChainAxioms") or []:
        node_types[axiom["predicateId"]] = "PROPERTY"
        yield (
            axiom["predicateId"],
            f"holds_over_chain: {' '.join(map(_name, axiom['chainPredicateIds']))}",
        )
    for axiom in graph.get("domainRangeAxioms") or []:
        node_types[axiom["predicateId"]] = "PROPERTY"
        for tag in ("domain", "range"):
            yield from (
                (axiom["predicateId"], f"{tag}: {_name(end)}")
                for end in axiom.get(f"{tag}ClassIds") or []
            )
        for edge in axiom.get("allValuesFromEdges") or []:
            yield (
                edge["sub"],
                f'relationship: {_name(edge["pred"])} {_name(edge["obj"])} {{all_only="true"}}',
            )


def _equivalences(graph: Json) -> Iterator[tuple[str, str]]:
    for group in graph.get("equivalentNodesSets") or []:
        first, *others = group["nodeIds"]
        yield from ((first, f"equivalent_to: {_name(other)}") for other in others)
    for axiom in graph.get("logicalDefinitionAxioms") or []:
        restrictions = [
            each if each and each.get("propertyId") and each.get("fillerId") else None
            for each in axiom.get("restrictions") or []
        ]
        parts = [_name(genus) for genus in axiom.get("genusIds") or []]
        parts += [
            f"{_name(each['propertyId'])} {_name(each['fillerId'])}"
            for each in restrictions
            if each
        ]
        # A part that the format could not state is null, and the rest is then necessary but not
        # sufficient.
        whole = all(restrictions) and len(parts) > 1
        for part in parts:
            tag = "intersection_of" if whole else "relationship" if " " in part else "is_a"
            yield axiom["definedClassId"], f"{tag}: {part}"
