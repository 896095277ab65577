"""OWL/XML as triples, after the W3C mapping of OWL 2 to RDF. A SWRL rule leaves only its type.

owlready2's reader is not used: it gives an outer cardinality the number of an inner one, and keeps
only the last two members of an equivalence. Nor is horned-owl's, which misreads relative IRIs.
"""

import io
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from urllib.parse import urljoin
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import polars as pl
import pyoxigraph as ox

from owlnets.errors import InputError
from owlnets.files import reading
from owlnets.network.vocabulary import OWL, RDF, RDFS, STANDARD_PREFIXES, XSD, owl, rdf, rdfs
from owlnets.sources.files.document import TRIPLE, Document
from owlnets.sources.files.xml_text import checked_xml

MAX_DEPTH = 300

Triple = tuple[str, str, str]

_XML = "{http://www.w3.org/XML/1998/namespace}"
_TYPE = rdf("type")
_ENTITIES = {
    name: OWL + name
    for name in ("Class", "ObjectProperty", "AnnotationProperty", "NamedIndividual")
}
_ENTITIES |= {"DataProperty": OWL + "DatatypeProperty", "Datatype": RDFS + "Datatype"}
_CONNECTIVES = {"IntersectionOf": "intersectionOf", "UnionOf": "unionOf", "OneOf": "oneOf"}
_RESTRICTIONS = {
    "SomeValuesFrom": "someValuesFrom",
    "AllValuesFrom": "allValuesFrom",
    "HasValue": "hasValue",
}
_COUNTS = {
    "MinCardinality": ("minCardinality", "minQualifiedCardinality"),
    "MaxCardinality": ("maxCardinality", "maxQualifiedCardinality"),
    "ExactCardinality": ("cardinality", "qualifiedCardinality"),
}
# Axioms are named here without the Object, Data or Annotation before Property.
_BINARY = {
    "SubClassOf": RDFS + "subClassOf",
    "SubPropertyOf": RDFS + "subPropertyOf",
    "PropertyDomain": RDFS + "domain",
    "PropertyRange": RDFS + "range",
    "InverseProperties": OWL + "inverseOf",
    "DatatypeDefinition": OWL + "equivalentClass",
    "EquivalentClasses": OWL + "equivalentClass",
    "EquivalentProperties": OWL + "equivalentProperty",
    "SameIndividual": OWL + "sameAs",
}
_APART = {
    "DisjointClasses": ("disjointWith", "AllDisjointClasses"),
    "DisjointProperties": ("propertyDisjointWith", "AllDisjointProperties"),
    "DifferentIndividuals": ("differentFrom", "AllDifferent"),
}
_UNORDERED = (*_APART, "InverseProperties", "SameIndividual")
_LISTED = {"DisjointUnion": "disjointUnionOf", "HasKey": "hasKey"}
_CHARACTERISTICS = (
    "Functional",
    "InverseFunctional",
    "Reflexive",
    "Irreflexive",
    "Symmetric",
    "Asymmetric",
    "Transitive",
)


class OwlXmlDocument(Document):
    def triples(self) -> pl.DataFrame:
        with reading(self.path) as file:
            data = checked_xml(self.path, file.read())
        try:
            triples, self.prefixes = translated(data, self.base, str(self.path), "OWL/XML")
        except ElementTree.ParseError as error:
            raise InputError(
                f"{self.path} is not well-formed XML: {error}. Export the file again."
            ) from None
        return triples


def translated(
    data: bytes, base: str, name: str, syntax: str
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The triples and the prefixes of OWL/XML. `name` and `syntax` are the user's file's."""
    writer, tag = _Writer(base), "Ontology"
    try:
        for element in _top_level(data):
            tag = _name(element)
            writer.add(element)
    except (ValueError, KeyError, IndexError) as error:
        is_explained = type(error) is ValueError and "unpack" not in str(error)
        cause = error if is_explained else "a part is missing or extra"
        raise InputError(
            f"{name}: cannot read this as {syntax}: in a {tag} element, {cause}. "
            "Export it again as RDF/XML."
        ) from None
    triples = pl.DataFrame(writer.triples, dict.fromkeys(TRIPLE, pl.String), orient="row")
    return triples, writer.prefixes


def _top_level(data: bytes) -> Iterator[Element]:
    """The root as it opens, then each of its children whole."""
    open_elements: list[Element] = []
    for event, element in ElementTree.iterparse(io.BytesIO(data), ("start", "end")):
        if event == "start":
            open_elements.append(element)
            if len(open_elements) > MAX_DEPTH:
                raise ValueError(f"elements nest more than {MAX_DEPTH} deep")
        else:
            open_elements.pop()
        if len(open_elements) == 1:
            yield element
            if event == "end":
                element.clear()


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _parts(element: Element) -> list[Element]:
    return [child for child in element if _name(child) != "Annotation"]


class _Writer:
    def __init__(self, base: str) -> None:
        self.triples: list[Triple] = []
        self.prefixes: dict[str, str] = {}
        self._base, self._ontology = base, ""
        self._blanks = (f"_:x{number}" for number in count())
        self._anonymous: dict[str, str] = {}

    def add(self, element: Element) -> None:
        name = _name(element)
        if name == "Ontology":
            iri = element.get("ontologyIRI")
            self._base = element.get(_XML + "base") or iri or self._base
            self._ontology = self._iri(iri) if iri else next(self._blanks)
            self.triples.append((self._ontology, _TYPE, owl("Ontology")))
            if version := element.get("versionIRI"):
                self.triples.append((self._ontology, owl("versionIRI"), self._iri(version)))
        elif name == "Prefix":
            self.prefixes[element.attrib["name"]] = element.attrib["IRI"]
        elif name == "Import":
            self.triples.append((self._ontology, owl("imports"), self._iri(element.text or "")))
        elif name == "Annotation":
            self._annotate(self._ontology, [element])
        else:
            annotations = [child for child in element if _name(child) == "Annotation"]
            for triple in self._axiom(name, _parts(element)):
                self.triples.append(triple)
                if annotations:
                    parts = zip(
                        ("annotatedSource", "annotatedProperty", "annotatedTarget"),
                        triple,
                        strict=True,
                    )
                    self._annotate(self._node(owl("Axiom"), **dict(parts)), annotations)

    def _annotate(self, subject: str, annotations: list[Element]) -> None:
        for annotation in annotations:
            predicate, value = map(self._term, _parts(annotation))
            self.triples.append((subject, predicate, value))

    def _axiom(self, full_name: str, parts: list[Element]) -> list[Triple]:
        name = (
            full_name.replace("Object", "")
            .replace("DataProp", "Prop")
            .replace("AnnotationProp", "Prop")
        )
        if name in ("DLSafeRule", "DescriptionGraphRule"):
            return [(next(self._blanks), _TYPE, "<http://www.w3.org/2003/11/swrl#Imp>")]
        terms, first = [self._term(part) for part in parts], _name(parts[0])
        if name in _UNORDERED:
            # Manchester syntax states such an axiom in the frame of each of its members.
            terms.sort()
        if name == "Declaration":
            return [(terms[0], _TYPE, f"<{_ENTITIES[first]}>")]
        if first == "ObjectPropertyChain":
            return [(terms[1], owl("propertyChainAxiom"), terms[0])]
        if name in _BINARY:
            return [
                (one, f"<{_BINARY[name]}>", other)
                for one, other in [terms[:2], *pairwise(terms[1:])]
            ]
        if name in _APART and len(terms) == 2:
            return [(terms[0], owl(_APART[name][0]), terms[1])]
        if name in _APART:
            return [(self._node(None, members=self._list(terms)), _TYPE, owl(_APART[name][1]))]
        if name in _LISTED:
            return [(terms[0], owl(_LISTED[name]), self._list(terms[1:]))]
        if name.removesuffix("Property") in _CHARACTERISTICS:
            return [(terms[0], _TYPE, owl(name))]
        return [self._assertion(name, parts, terms)]

    def _assertion(self, name: str, parts: list[Element], terms: list[str]) -> Triple:
        if name == "ClassAssertion":
            return terms[1], _TYPE, terms[0]
        if name not in ("PropertyAssertion", "AnnotationAssertion", "NegativePropertyAssertion"):
            raise ValueError("which is no OWL 2 axiom")
        relation, source, target = terms
        if _name(parts[0]) == "ObjectInverseOf":
            relation, source, target = self._term(parts[0][0]), target, source
        if name != "NegativePropertyAssertion":
            return source, relation, target
        end = {"targetValue" if target.startswith('"') else "targetIndividual": target}
        return (
            self._node(None, sourceIndividual=source, assertionProperty=relation, **end),
            _TYPE,
            owl(name),
        )

    def _term(self, element: Element) -> str:
        name, text = _name(element), element.text or ""
        if name in _ENTITIES:
            if "IRI" in element.attrib:
                return self._iri(element.attrib["IRI"])
            return self._iri(self._expanded(element.attrib["abbreviatedIRI"]))
        if name in ("IRI", "AbbreviatedIRI"):
            return self._iri(text if name == "IRI" else self._expanded(text))
        if name == "AnonymousIndividual":
            return self._anonymous.setdefault(element.attrib["nodeID"], next(self._blanks))
        if name == "Literal":
            language, datatype = (
                element.get(_XML + "lang") or None,
                element.get("datatypeIRI", RDF + "PlainLiteral"),
            )
            is_plain = language or datatype == RDF + "PlainLiteral"
            return str(
                ox.Literal(
                    text, language=language, datatype=None if is_plain else ox.NamedNode(datatype)
                )
            )
        return self._expression(element, [self._term(child) for child in element])

    def _expression(self, element: Element, terms: list[str]) -> str:
        full_name = _name(element)
        name, is_data = (
            full_name.removeprefix("Object").removeprefix("Data"),
            full_name.startswith("Data"),
        )
        rdf_type, restriction = rdfs("Datatype") if is_data else owl("Class"), owl("Restriction")
        if name in _CONNECTIVES:
            return self._node(rdf_type, **{_CONNECTIVES[name]: self._list(terms)})
        if name in _RESTRICTIONS:
            return self._node(
                restriction, onProperty=terms[0], **{_RESTRICTIONS[name]: terms[1:][-1]}
            )
        if name in _COUNTS:
            number = f'"{int(element.attrib["cardinality"])}"^^<{XSD}nonNegativeInteger>'
            # The OWL API writes no filler where it is the class of everything.
            fillers = [term for term in terms[1:] if term not in (owl("Thing"), rdfs("Literal"))]
            filler = {"onDataRange" if is_data else "onClass": term for term in fillers}
            return self._node(
                restriction, onProperty=terms[0], **{_COUNTS[name][len(filler)]: number}, **filler
            )
        if name == "HasSelf":
            return self._node(restriction, onProperty=terms[0], hasSelf=f'"true"^^<{XSD}boolean>')
        if name == "ComplementOf":
            return self._node(
                rdf_type, **{"datatypeComplementOf" if is_data else "complementOf": terms[0]}
            )
        if name == "InverseOf":
            return self._node(None, inverseOf=terms[0])
        if name == "PropertyChain":
            return self._list(terms)
        if full_name == "DatatypeRestriction":
            return self._node(rdf_type, onDatatype=terms[0], withRestrictions=self._list(terms[1:]))
        if name != "FacetRestriction":
            raise ValueError(f"{full_name} is no OWL 2 expression")
        self.triples.append(
            (facet := next(self._blanks), self._iri(element.attrib["facet"]), terms[0])
        )
        return facet

    def _node(self, rdf_type: str | None, **values: str) -> str:
        node = next(self._blanks)
        self.triples += [(node, _TYPE, rdf_type)] if rdf_type else []
        self.triples += [(node, owl(name), value) for name, value in values.items()]
        return node

    def _list(self, members: Sequence[str]) -> str:
        cell = rdf("nil")
        for member in reversed(members):
            cell, rest = next(self._blanks), cell
            self.triples += [(cell, rdf("first"), member), (cell, rdf("rest"), rest)]
        return cell

    def _expanded(self, abbreviated: str) -> str:
        prefix, _, local = abbreviated.strip().partition(":")
        if not (namespace := self.prefixes.get(prefix) or STANDARD_PREFIXES.get(prefix)):
            raise ValueError(f"the prefix {prefix}: is not declared")
        return namespace + local

    def _iri(self, text: str) -> str:
        text = text.strip()
        prefix, colon, local = text.partition(":")
        if colon and prefix in self.prefixes and not local.startswith("//"):
            # horned-owl, and so fastobo, writes an abbreviated IRI where a full one belongs.
            text = self.prefixes[prefix] + local
        elif not text:
            text = self._base
        elif text.startswith("#"):
            text = self._base.partition("#")[0] + text
        elif ":" not in text.partition("/")[0]:
            # The OWL API shortens an IRI by cutting off the base, which is not how IRIs resolve.
            text = (
                self._base + text
                if text.startswith("/") or self._base.endswith("#")
                else urljoin(self._base, text)
            )
        try:
            return str(ox.NamedNode(text))
        except ValueError as error:
            raise ValueError(f"{text!r} is not an IRI ({error})") from None
