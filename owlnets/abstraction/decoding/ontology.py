"""An ontology's triples, by predicate, and what they declare."""

from collections.abc import Collection
from functools import cached_property

import polars as pl

from owlnets.network.vocabulary import (
    OWL,
    OWLNETS,
    PROMOTION_PREFIX,
    RDF,
    RDFS,
    RUN_PREFIX,
    SKOS,
    XSD,
    owl,
    rdf,
    rdfs,
)
from owlnets.sources.terms import is_iri

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
SWRL = "http://www.w3.org/2003/11/swrl#"
# The languages' own terms are never nodes or relations.
BUILT_IN = tuple(f"<{namespace}" for namespace in (RDF, RDFS, OWL, XSD, SWRL, OWLNETS))
CONNECTIVES = tuple(map(owl, ("intersectionOf", "unionOf", "oneOf", "complementOf")))
# Some stores give every blank node an IRI. Such an IRI names an expression, not a concept.
_SKOLEM = "/.well-known/genid/"
_OBSOLETE = "(?:obsolete|deprecated|retired|inactive)"
_HOLDER = rf"_?{_OBSOLETE}[ _-]?(?:class(?:es)?|terms?|concepts?)(?:[ _]\d{{4}})?"
_RENAMED = r'^"(?:(?i:obsolete|deprecated):|OBSOLETE\.? )'
_NOT_OWN = "^(?:<<|" + "|".join(map(pl.escape_regex, BUILT_IN)) + ")"


def is_own(terms: pl.Expr) -> pl.Expr:
    """Whether a term is an IRI that is not built in."""
    return terms.str.starts_with("<") & ~terms.str.contains(_NOT_OWN)


def names_something(term: str) -> bool:
    """Whether a term is an IRI, and not a blank node, a literal or a triple."""
    return term[0] == "<" and term[1] != "<"


def is_blank(terms: pl.Expr) -> pl.Expr:
    return terms.str.starts_with("_:")


def among(terms: pl.Expr, members: pl.Series | Collection[str]) -> pl.Expr:
    if not len(members):
        return pl.lit(False)
    listed = (
        members if isinstance(members, pl.Series) else pl.Series(list(members), dtype=pl.String)
    )
    return terms.is_in(pl.lit(listed).implode())


def where(rows: pl.DataFrame, *conditions: pl.Expr) -> pl.DataFrame:
    """As `filter`. An ontology lacks most kinds of axiom, and polars takes as long over no rows as
    over a hundred."""
    return rows.filter(*conditions) if rows.height else rows


def distinct(rows: pl.DataFrame) -> pl.DataFrame:
    """Each row once, in order. Comparing 64-bit hashes takes under half the time of comparing
    text."""
    return rows.filter(rows.hash_rows().is_first_distinct()) if rows.height > 1 else rows


def distinct_terms(*columns: pl.Series) -> pl.DataFrame:
    """Each term once, as `subject`."""
    return distinct(pl.concat(columns).to_frame("subject"))


def ends_of(triples: pl.DataFrame) -> list[tuple[str, str]]:
    """The subject and the object of each."""
    return list(zip(triples["subject"].to_list(), triples["object"].to_list(), strict=True))


class Ontology:
    """Terms are in N-Triples syntax throughout. The records of write-back runs are no part of it.

    What may run to millions, such as classes, is a column. What is few, such as properties, is a
    set.
    """

    def __init__(self, triples: pl.DataFrame) -> None:
        starts_with = triples["subject"].str.starts_with
        if (is_record := starts_with(f"<{RUN_PREFIX}") | starts_with(f"<{PROMOTION_PREFIX}")).any():
            triples = triples.filter(~is_record)
        self._none = triples.clear()
        self._by_predicate = {
            key: rows for (key,), rows in triples.partition_by("predicate", as_dict=True).items()
        }

    @property
    def predicates(self) -> list[str]:
        return sorted(self._by_predicate)

    def rows(self, *predicates: str) -> pl.DataFrame:
        """The triples with any of these predicates. They may repeat."""
        found = [self._by_predicate[key] for key in predicates if key in self._by_predicate]
        return pl.concat(found) if found else self._none

    def pairs(self, *predicates: str) -> list[tuple[str, str]]:
        """The subjects and objects of those triples, each pair once."""
        return list(dict.fromkeys(ends_of(self.rows(*predicates))))

    def subjects(self, *predicates: str) -> set[str]:
        return set(self.rows(*predicates)["subject"].to_list())

    def typed(self, *kinds: str) -> set[str]:
        """The terms that are declared with any of these built-in types."""
        return set(self.declarations(*kinds).to_list())

    def declarations(self, *kinds: str) -> pl.Series:
        """The same as a column, in which a term may repeat."""
        return pl.concat(
            [
                self._none["subject"],
                *(self._declared[kind] for kind in kinds if kind in self._declared),
            ]
        )

    @cached_property
    def _declared(self) -> dict[str, pl.Series]:
        typed = self.rows(rdf("type"))
        built_in = [
            kind for kind in typed["object"].unique().to_list() if kind.startswith(BUILT_IN)
        ]
        groups = typed.filter(among(OBJECT, built_in)).partition_by("object", as_dict=True)
        return {kind: rows["subject"] for (kind,), rows in groups.items()}

    @cached_property
    def named_expressions(self) -> pl.Series:
        """The IRIs that are restrictions, or stand in for an expression's blank node.

        One may repeat.
        """
        connected = where(self.rows(*CONNECTIVES), SUBJECT.str.contains(_SKOLEM, literal=True))
        return where(pl.concat([self.rows(owl("onProperty")), connected]), is_iri(SUBJECT))[
            "subject"
        ]

    @cached_property
    def datatypes(self) -> set[str]:
        undeclared = self.subjects(owl("onDatatype"), owl("datatypeComplementOf"))
        return self.typed(rdfs("Datatype"), owl("DataRange")) | undeclared

    @cached_property
    def declared_classes(self) -> pl.Series:
        declared = self.declarations(owl("Class"), rdfs("Class")).to_frame()
        return where(declared, is_own(SUBJECT), ~SUBJECT.str.contains(_SKOLEM, literal=True))[
            "subject"
        ]

    @cached_property
    def classes(self) -> pl.Series:
        """Those that are declared, and those that only a class axiom shows to be classes.

        One may repeat.
        """
        axioms = self.rows(rdfs("subClassOf"), owl("equivalentClass"), owl("disjointWith"))
        ends = distinct_terms(axioms["subject"], axioms["object"])
        known = pl.concat([self.declared_classes, self.named_expressions])
        undeclared = where(
            ends.filter(~among(SUBJECT, known)), is_own(SUBJECT), ~among(SUBJECT, self.datatypes)
        )
        return pl.concat([self.declared_classes, undeclared["subject"]])

    @cached_property
    def individuals(self) -> pl.Series:
        """Those that are declared. One may repeat."""
        return where(
            self.declarations(owl("NamedIndividual"), owl("Thing")).to_frame(), is_own(SUBJECT)
        )["subject"]

    @cached_property
    def object_properties(self) -> set[str]:
        kinds = ("Object", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
        return self.typed(*(owl(f"{kind}Property") for kind in kinds))

    @cached_property
    def annotation_properties(self) -> set[str]:
        return self.typed(owl("AnnotationProperty")) - self.object_properties

    @cached_property
    def data_properties(self) -> set[str]:
        return self.typed(owl("DatatypeProperty"))

    @cached_property
    def inverses(self) -> dict[str, str]:
        """The named inverse of each named property that has one; of several, the first by IRI."""
        pairs = [pair for pair in self.pairs(owl("inverseOf")) if all(map(names_something, pair))]
        return dict(sorted([*pairs, *(pair[::-1] for pair in pairs)], reverse=True))

    @cached_property
    def deprecated(self) -> pl.Series:
        """The obsolete terms, and the classes that only serve to hold them."""
        flagged = where(self.rows(owl("deprecated")), OBJECT.str.contains(r'(?i)^"(true|1)"'))
        # Some ontologies have no flag. They hang a term under a special class, or rename it.
        shelved, renamed = self._shelved, where(self._labels, OBJECT.str.contains(_RENAMED))
        declared = self.declarations(owl("DeprecatedClass"))
        terms = (flagged["subject"], shelved["subject"], shelved["object"], renamed["subject"])
        return distinct_terms(*terms, declared)["subject"]

    @property
    def obsolete_terms(self) -> pl.Series:
        return self.deprecated.filter(~self.deprecated.is_in(self._shelved["object"].implode()))

    @cached_property
    def _shelved(self) -> pl.DataFrame:
        """The subclass axioms that put a term under a class such as `ObsoleteClass`."""
        holders = where(self._labels, OBJECT.str.contains(f'(?i)^"{_HOLDER}"'))["subject"]
        is_holder = OBJECT.str.contains(f"(?i)[/#]{_HOLDER}>$") | among(OBJECT, holders)
        return where(self.rows(rdfs("subClassOf")), is_holder)

    @property
    def _labels(self) -> pl.DataFrame:
        return self.rows(rdfs("label"), f"<{SKOS}prefLabel>")
