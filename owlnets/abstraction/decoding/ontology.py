"""An ontology's triples, by predicate, and what they declare."""

from functools import cached_property

import polars as pl

from owlnets.network.vocabulary import OBO_IN_OWL, OWL, OWLNETS, RDF, RDFS, RUN_PREFIX, XSD, owl, rdf, rdfs
from owlnets.sources.terms import is_iri

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
SWRL = "http://www.w3.org/2003/11/swrl#"
# The languages' own terms are never nodes or relations.
BUILT_IN = tuple(f"<{namespace}" for namespace in (RDF, RDFS, OWL, XSD, SWRL, OWLNETS))
CONNECTIVES = tuple(map(owl, ("intersectionOf", "unionOf", "oneOf", "complementOf")))
# Some stores give every blank node an IRI. Such an IRI names an expression, not a concept.
_IS_SKOLEM = SUBJECT.str.contains("/.well-known/genid/", literal=True)


def is_own(terms: pl.Expr) -> pl.Expr:
    """Whether a term is an IRI that is not built in."""
    return terms.str.starts_with("<") & ~terms.str.contains("^(?:<<|" + "|".join(map(pl.escape_regex, BUILT_IN)) + ")")


def is_blank(terms: pl.Expr) -> pl.Expr:
    return terms.str.starts_with("_:")


def among(terms: pl.Expr, members: pl.Series) -> pl.Expr:
    return terms.is_in(members.implode())


def distinct_terms(*columns: pl.Series) -> pl.DataFrame:
    """Each term once, as `subject`. Comparing 64-bit hashes takes half the time of comparing text."""
    return pl.concat(columns).to_frame("subject").filter(SUBJECT.hash().is_first_distinct())


class Ontology:
    """Terms are in N-Triples syntax throughout. The records of write-back runs are no part of it."""

    def __init__(self, triples: pl.DataFrame) -> None:
        if (is_record := triples["subject"].str.starts_with(f"<{RUN_PREFIX}")).any():
            triples = triples.filter(~is_record)
        self._none = triples.clear()
        self._by_predicate = {key: rows for (key,), rows in triples.partition_by("predicate", as_dict=True).items()}

    @property
    def predicates(self) -> list[str]:
        return sorted(self._by_predicate)

    def rows(self, *predicates: str) -> pl.DataFrame:
        """The triples with any of these predicates. They may repeat."""
        found = [self._by_predicate[key] for key in predicates if key in self._by_predicate]
        return pl.concat(found) if found else self._none

    def distinct(self, *predicates: str) -> pl.DataFrame:
        return self.rows(*predicates).unique(maintain_order=True)

    @cached_property
    def named_expressions(self) -> pl.Series:
        """The IRIs that are restrictions, or stand in for an expression's blank node."""
        expressions = pl.concat([self.rows(owl("onProperty")), self.rows(*CONNECTIVES).filter(_IS_SKOLEM)])
        return expressions.filter(is_iri(SUBJECT))["subject"].unique()

    @cached_property
    def datatypes(self) -> pl.Series:
        undeclared = self.rows(owl("onDatatype"), owl("datatypeComplementOf"))["subject"]
        return pl.concat([self.typed(rdfs("Datatype"), owl("DataRange")), undeclared]).unique()

    @cached_property
    def _declared(self) -> dict[str, pl.Series]:
        typed = self.rows(rdf("type"))
        built_in = [kind for kind in typed["object"].unique().to_list() if kind.startswith(BUILT_IN)]
        declarations = typed.filter(OBJECT.is_in(built_in))
        return {kind: rows["subject"] for (kind,), rows in declarations.partition_by("object", as_dict=True).items()}

    def typed(self, *kinds: str) -> pl.Series:
        """The terms that are declared with any of these built-in types."""
        found = (self._declared[kind] for kind in kinds if kind in self._declared)
        return pl.concat([self._none["subject"], *found]).unique()

    @cached_property
    def declared_classes(self) -> pl.Series:
        return self.typed(owl("Class"), rdfs("Class")).to_frame().filter(is_own(SUBJECT), ~_IS_SKOLEM)["subject"]

    @cached_property
    def classes(self) -> pl.Series:
        """Those that are declared, and those that only a class axiom shows to be classes."""
        axioms = self.rows(rdfs("subClassOf"), owl("equivalentClass"), owl("disjointWith"))
        ends = distinct_terms(axioms["subject"], axioms["object"]).filter(~is_blank(SUBJECT))
        known = pl.concat([self.declared_classes, self.named_expressions, self.datatypes])
        undeclared = ends.filter(~among(SUBJECT, known)).filter(is_own(SUBJECT))
        return pl.concat([self.declared_classes, undeclared["subject"]])

    @cached_property
    def individuals(self) -> pl.Series:
        """Those that are declared."""
        return self.typed(owl("NamedIndividual"), owl("Thing")).to_frame().filter(is_own(SUBJECT))["subject"]

    @cached_property
    def object_properties(self) -> pl.Series:
        kinds = ("Object", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
        return self.typed(*(owl(f"{kind}Property") for kind in kinds))

    @cached_property
    def annotation_properties(self) -> pl.Series:
        declared = self.typed(owl("AnnotationProperty"))
        return declared.filter(~declared.is_in(self.object_properties.implode()))

    @cached_property
    def data_properties(self) -> pl.Series:
        return self.typed(owl("DatatypeProperty"))

    @cached_property
    def inverses(self) -> dict[str, str]:
        """The named inverse of each named property that has one; of several, the first by IRI."""
        pairs = self.rows(owl("inverseOf")).filter(is_iri(SUBJECT), is_iri(OBJECT)).select("subject", "object").rows()
        return dict(sorted([*pairs, *(pair[::-1] for pair in pairs)], reverse=True))

    @cached_property
    def deprecated(self) -> pl.Series:
        flagged = self.rows(owl("deprecated")).filter(OBJECT.str.contains(r'(?i)^"(true|1)"'))
        shelved = self.rows(rdfs("subClassOf")).filter(object=f"<{OBO_IN_OWL}ObsoleteClass>")
        terms = pl.concat(
            [flagged["subject"], shelved["subject"], shelved["object"], self.typed(owl("DeprecatedClass"))]
        )
        return terms.unique()
