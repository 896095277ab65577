"""The properties that give a node its names, identifiers and definition."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from owlnets.errors import InputError
from owlnets.formats.statements import NAME_PREFIX, as_iri
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import (
    IDENTIFIER_PREDICATES,
    LABEL_PREDICATES,
    OBO,
    OBO_IN_OWL,
    SKOS,
)

_BIOLINK = "https://w3id.org/biolink/vocab/"
_BIOPAX_2 = "http://www.biopax.org/release/biopax-level2.owl#"
_BIOPAX_3 = "http://www.biopax.org/release/biopax-level3.owl#"
_EFO = "http://www.ebi.ac.uk/efo/"
_FMA = "http://purl.org/sig/ont/fma/"
_NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
_SCHEMA = ("http://schema.org/", "https://schema.org/")
_UNIPROT = "http://purl.uniprot.org/core/"


def _terms(*iris: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"<{iri}>" for iri in iris))


# Each of these marks one name as the one to show.
PREFERRED_LABELS = _terms(
    SKOS + "prefLabel",
    OBO + "IAO_0000111",  # editor preferred term
    _BIOPAX_3 + "displayName",
    _BIOPAX_2 + "SHORT-NAME",
    _FMA + "preferred_name",
    _NCIT + "P108",  # preferred name
)
# In order of preference, as are the definitions.
LABELS = _terms(
    *LABEL_PREDICATES,
    *(term[1:-1] for term in PREFERRED_LABELS),
    *(_BIOPAX_3 + name for name in ("standardName", "name", "term", "title")),
    *(_BIOPAX_2 + name for name in ("NAME", "TERM", "TITLE")),
    *(_BIOLINK + name for name in ("name", "symbol")),
    *(_UNIPROT + name for name in ("mnemonic", "scientificName", "commonName")),
    "http://rs.tdwg.org/dwc/terms/scientificName",
    "http://www.geonames.org/ontology#name",
    "http://www.w3.org/2006/vcard/ns#fn",
    "http://usefulinc.com/ns/doap#name",
)
SYNONYMS = _terms(
    *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Narrow", "Broad", "Related", "")),
    SKOS + "altLabel",
    SKOS + "hiddenLabel",
    OBO + "IAO_0000118",  # alternative label
    *(schema + "alternateName" for schema in _SCHEMA),
    _BIOLINK + "synonym",
    _BIOPAX_2 + "SYNONYMS",
    _EFO + "alternative_term",
    _FMA + "synonym",
    _NCIT + "P90",  # full synonym
)
DEFINITIONS = _terms(
    OBO + "IAO_0000115",
    SKOS + "definition",
    _EFO + "definition",
    _FMA + "definition",
    _NCIT + "P97",  # definition
    "http://purl.org/dc/terms/description",
    "http://purl.org/dc/elements/1.1/description",
    *(schema + "description" for schema in _SCHEMA),
    _BIOLINK + "description",
)
IDENTIFIERS = _terms(*IDENTIFIER_PREDICATES)
XREFS = _terms(OBO_IN_OWL + "hasDbXref")
ALTERNATIVE_ID = f"<{OBO_IN_OWL}hasAlternativeId>"
NAMESPACE = f"<{OBO_IN_OWL}hasOBONamespace>"


@dataclass(frozen=True)
class NameProperties:
    """Terms in N-Triples syntax. `chosen` are the user's own, and come before `labels`."""

    chosen: tuple[str, ...] = ()
    labels: tuple[str, ...] = LABELS
    synonyms: tuple[str, ...] = SYNONYMS
    identifiers: tuple[str, ...] = IDENTIFIERS

    @classmethod
    def named(cls, names: Iterable[str], prefixes: Mapping[str, str]) -> "NameProperties":
        """With the label properties that a user gives as IRIs or CURIEs."""
        curies = Prefixes(prefixes)
        return cls(_terms(*(_property_iri(name, curies) for name in names)))

    @property
    def all_labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.chosen + self.labels))

    def with_subproperties(self, pairs: Iterable[tuple[str, str]]) -> "NameProperties":
        """With the properties that a source declares under these, given as child and parent."""
        children: dict[str, list[str]] = {}
        for child, parent in sorted(pairs):
            children.setdefault(parent, []).append(child)
        seen = {*self.all_labels, *self.synonyms, *DEFINITIONS}

        def extended(parents: tuple[str, ...]) -> tuple[str, ...]:
            found = list(parents)
            for parent in found:
                new = [child for child in children.get(parent, ()) if child not in seen]
                seen.update(new)
                found += new
            return tuple(found)

        # Synonyms go first, since SKOS declares its own under rdfs:label.
        return replace(self, synonyms=extended(self.synonyms), labels=extended(self.labels))

    def check_used(self, used: Collection[str], source: str) -> None:
        for term in self.chosen:
            if term not in used:
                raise InputError(
                    f"{source} has no triple with the label property {term[1:-1]}. "
                    "Check its spelling and its namespace."
                )


def _property_iri(name: str, curies: Prefixes) -> str:
    iri = as_iri(name.strip().removeprefix("<").removesuffix(">"), curies)
    if iri.startswith(NAME_PREFIX):
        raise InputError(
            f"Unknown label property {name!r}. "
            "Give its full IRI, or a CURIE whose prefix the source declares."
        )
    return iri
