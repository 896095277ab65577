"""An ontology's triples, by predicate, and what they declare."""

from functools import cached_property

import polars as pl

from owlnets.network.vocabulary import OBO_IN_OWL, OWL, RDF, RDFS, RUN_PREFIX, XSD
from owlnets.sources.terms import is_iri

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
SWRL = "http://www.w3.org/2003/11/swrl#"
# The languages' own terms are never nodes or relations.
BUILT_IN = tuple(f"<{namespace}" for namespace in (RDF, RDFS, OWL, XSD, SWRL, "urn:owlnets:vocabulary#"))


def owl(name: str) -> str:
    return f"<{OWL}{name}>"


def rdfs(name: str) -> str:
    return f"<{RDFS}{name}>"


def rdf(name: str) -> str:
    return f"<{RDF}{name}>"


def is_own(terms: pl.Expr) -> pl.Expr:
    """Whether a term is an IRI that is not built in."""
    return terms.str.starts_with("<") & ~terms.str.contains("^(?:<<|" + "|".join(map(pl.escape_regex, BUILT_IN)) + ")")


def is_blank(terms: pl.Expr) -> pl.Expr:
    return terms.str.starts_with("_:")


def among(terms: pl.Expr, members: pl.Series) -> pl.Expr:
    return terms.is_in(members.implode())


class Ontology:
    """Terms are in N-Triples syntax throughout. The records of write-back runs are no part of it."""

    def __init__(self, triples: pl.DataFrame) -> None:
        triples = triples.filter(~SUBJECT.str.starts_with(f"<{RUN_PREFIX}"))
        self._none = triples.clear()
        self._by_predicate = {key: rows for (key,), rows in triples.partition_by("predicate", as_dict=True).items()}

    @property
    def predicates(self) -> list[str]:
        return sorted(self._by_predicate)

    def rows(self, *predicates: str) -> pl.DataFrame:
        """The triples with any of these predicates. They may repeat."""
        return pl.concat([self._none, *(self._by_predicate[key] for key in predicates if key in self._by_predicate)])

    def distinct(self, *predicates: str) -> pl.DataFrame:
        return self.rows(*predicates).unique(maintain_order=True)

    @cached_property
    def existentials(self) -> pl.DataFrame:
        """`subject`, `node`, `predicate` and `object` of each `A subClassOf r some B` whose blank node is nothing more.

        Most of a big ontology's restrictions are these, and they are decoded as a table.
        """
        names = pl.concat([self.rows(owl("onProperty"))["subject"], self.datatypes]).to_frame().filter(is_iri(SUBJECT))
        is_class = {end: is_own(pl.col(end)) & ~among(pl.col(end), names["subject"]) for end in ("subject", "object")}
        axioms = self.rows(rdfs("subClassOf")).filter(is_blank(OBJECT)).filter(is_class["subject"])
        fillers = self.rows(owl("someValuesFrom")).filter(is_class["object"])
        properties = self.rows(owl("onProperty")).filter(is_own(OBJECT), ~among(OBJECT, self.data_properties))
        not_logic = (rdf("type"), owl("annotatedSource"), owl("annotatedTarget"))
        logic = self.rows(*(each for each in self.predicates if each.startswith(BUILT_IN) and each not in not_logic))
        mentions = pl.concat([logic["subject"], logic["object"], self.rows(rdf("type"))["object"]]).to_frame()
        # Two nodes with one hash only add up to more than three, and are then decoded one by one.
        private = mentions.filter(is_blank(SUBJECT)).group_by(key=SUBJECT.hash()).len().filter(len=3)
        return (
            axioms.select("subject", node=OBJECT, key=OBJECT.hash())
            .join(private, on="key", how="semi")
            .drop("key")
            .join(properties.select(node=SUBJECT, predicate=OBJECT), on="node")
            .join(fillers.select("object", node=SUBJECT), on="node")
        )

    @cached_property
    def datatypes(self) -> pl.Series:
        return self.typed(rdfs("Datatype"), owl("DataRange"))

    @cached_property
    def _declared(self) -> dict[str, pl.Series]:
        declarations = self.rows(rdf("type")).filter(~is_own(OBJECT), is_iri(OBJECT))
        return {kind: rows["subject"] for (kind,), rows in declarations.partition_by("object", as_dict=True).items()}

    def typed(self, *kinds: str) -> pl.Series:
        """The terms that are declared with any of these built-in types."""
        found = (self._declared[kind] for kind in kinds if kind in self._declared)
        return pl.concat([self._none["subject"], *found]).unique()

    @cached_property
    def classes(self) -> pl.Series:
        declared = self.typed(owl("Class"), rdfs("Class")).to_frame()
        return declared.filter(is_own(SUBJECT), ~SUBJECT.str.contains("/.well-known/genid/", literal=True))["subject"]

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
