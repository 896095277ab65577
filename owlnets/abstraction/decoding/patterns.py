"""The two patterns that make up most of a big ontology's class expressions, decoded as tables.

They are `A subClassOf r some B` and `A equivalentClass (B and r some C and ...)`, with blank nodes
that occur nowhere else. Whatever does not fit exactly is left to `Expressions`, which gives the
same edges one axiom at a time.
"""

import numpy as np
import polars as pl

from owlnets.abstraction.decoding.ontology import (
    BUILT_IN,
    OBJECT,
    SUBJECT,
    Ontology,
    among,
    is_blank,
    is_own,
    where,
)
from owlnets.network.vocabulary import owl, rdf, rdfs

_LONGEST_DEFINITION = 12
_DEFINITIONS = {
    **dict.fromkeys(("axiom", "key", "restriction"), pl.UInt64),
    **dict.fromkeys(("subject", "predicate", "object"), pl.String),
}
_NOT_LOGIC = (
    rdf("type"),
    rdfs("label"),
    rdfs("comment"),
    owl("annotatedSource"),
    owl("annotatedTarget"),
)


class CommonAxioms:
    """`existentials` and `definitions` have a row for each edge: `axiom` (a key), `subject`,
    `predicate` and `object`.

    The predicate is null where the object is a superclass. Blank nodes are joined by their hashes,
    as `key`.
    """

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._mentioned, self._times = _mentions(ontology)
        restrictions = self._restrictions()
        self.existentials = self._axioms(rdfs("subClassOf")).join(
            restrictions, left_on="axiom", right_on="key"
        )
        self.definitions = self._definitions(restrictions)
        inner = (self.definitions[column] for column in ("axiom", "key", "restriction"))
        self._taken = pl.concat([self.existentials["axiom"], *inner]).drop_nulls()

    def others(self, predicate: str, end: pl.Expr = SUBJECT) -> pl.DataFrame:
        """The predicate's triples, without those whose `end` is a blank node of a pattern."""
        return where(self._ontology.rows(predicate), ~among(end.hash(), self._taken))

    def _is_class(self, terms: pl.Expr) -> pl.Expr:
        ontology = self._ontology
        return (
            is_own(terms)
            & ~among(terms, ontology.named_expressions)
            & ~among(terms, ontology.datatypes)
        )

    def _occurring(self, times: int) -> pl.DataFrame:
        return pl.DataFrame({"key": self._mentioned[self._times == times]})

    def _axioms(self, predicate: str) -> pl.DataFrame:
        rows = where(
            where(self._ontology.rows(predicate), is_blank(OBJECT)), self._is_class(SUBJECT)
        )
        return rows.select("subject", axiom=OBJECT.hash())

    def _parts(self, predicate: str) -> pl.DataFrame:
        return self._ontology.rows(predicate).select("object", key=SUBJECT.hash())

    def _restrictions(self) -> pl.DataFrame:
        """`key`, `predicate` and `object` of each `r some B` that is used once."""
        properties = self._parts(owl("onProperty"))
        properties = where(
            properties, is_own(OBJECT), ~among(OBJECT, self._ontology.data_properties)
        )
        fillers = where(self._parts(owl("someValuesFrom")), self._is_class(OBJECT))
        return (
            self._occurring(3)
            .join(properties.rename({"object": "predicate"}), on="key")
            .join(fillers, on="key")
        )

    def _cells(self, restrictions: pl.DataFrame) -> pl.DataFrame:
        """The list cells that hold a class or such a restriction, and the key of the `next`; null
        after the last."""
        following = pl.when(rdf("nil") != OBJECT).then(OBJECT.hash())
        rests = self._parts(rdf("rest")).select("key", next=following)
        cells = self._occurring(3).join(self._parts(rdf("first")), on="key").join(rests, on="key")
        restricted = cells.select("key", "next", restriction=OBJECT.hash())
        restricted = restricted.join(restrictions, left_on="restriction", right_on="key")
        return pl.concat([restricted, cells.filter(self._is_class(OBJECT))], how="diagonal")

    def _definitions(self, restrictions: pl.DataFrame) -> pl.DataFrame:
        """All lists are walked together.

        One that meets any other kind of cell never comes to its end.
        """
        if self._ontology.rows(owl("intersectionOf")).is_empty():
            return pl.DataFrame(schema=_DEFINITIONS)
        cells = self._cells(restrictions)
        intersections = self._occurring(2).join(self._parts(owl("intersectionOf")), on="key")
        heads = intersections.select(axiom="key", key=OBJECT.hash())
        walking, steps = self._axioms(owl("equivalentClass")).join(heads, on="axiom"), []
        for _ in range(_LONGEST_DEFINITION):
            steps.append(walking.join(cells, on="key"))
            walking = steps[-1].select("subject", "axiom", key="next").drop_nulls()
            if walking.is_empty():
                break
        members = pl.concat(steps)
        return members.join(members.filter(pl.col("next").is_null()), on="axiom", how="semi")


def _mentions(ontology: Ontology) -> tuple[np.ndarray, np.ndarray]:
    """The key of each blank node, and how often it occurs in logic.

    Two with one key then fit no pattern.
    """
    predicates = (
        each for each in ontology.predicates if each.startswith(BUILT_IN) and each not in _NOT_LOGIC
    )
    logic = ontology.rows(*predicates)
    terms = pl.concat(
        [logic["subject"], logic["object"], ontology.rows(rdf("type"))["object"]]
    ).to_frame()
    return np.unique(
        terms.filter(is_blank(SUBJECT))["subject"].hash().to_numpy(), return_counts=True
    )
