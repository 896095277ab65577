"""The two patterns that make up most of a big ontology's class expressions, decoded as tables.

They are `A subClassOf r some B` and `A equivalentClass (B and r some C and ...)`, with blank nodes that occur nowhere
else. Whatever does not fit exactly is left to `Expressions`, which gives the same edges one axiom at a time.
"""

import numpy as np
import polars as pl

from owlnets.abstraction.decoding.ontology import BUILT_IN, OBJECT, SUBJECT, Ontology, among, is_blank, is_own
from owlnets.network.vocabulary import owl, rdf, rdfs

_LONGEST_DEFINITION = 12
_NOT_LOGIC = (rdf("type"), rdfs("label"), rdfs("comment"), owl("annotatedSource"), owl("annotatedTarget"))


class Patterns:
    """`existentials` and `definitions` have a row for each edge: `axiom` (a key), `subject`, `predicate` and `object`.

    The predicate is null where the object is a superclass. Blank nodes are joined by their hashes, as `key`.
    """

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._not_classes = pl.concat([ontology.named_expressions, ontology.datatypes])
        mentions = _mentions(ontology)
        self._twice, self._thrice = (mentions.filter(len=times).select("key") for times in (2, 3))
        restrictions = self._restrictions()
        self.existentials = self._axioms(rdfs("subClassOf")).join(restrictions, left_on="axiom", right_on="key")
        self.definitions = self._definitions(self._cells(restrictions))
        inner = (self.definitions[column] for column in ("axiom", "key", "restriction"))
        self._taken = pl.concat([self.existentials["axiom"], *inner]).drop_nulls().to_frame("key")

    def others(self, predicate: str, end: pl.Expr = SUBJECT) -> pl.DataFrame:
        """The predicate's triples, without those whose `end` is a blank node of a pattern."""
        rows = self._ontology.rows(predicate)
        if rows.is_empty():
            return rows
        keyed = rows.with_columns(key=end.hash())
        return keyed.join(self._taken, on="key", how="anti", maintain_order="left").drop("key")

    def _is_class(self, terms: pl.Expr) -> pl.Expr:
        return is_own(terms) & ~among(terms, self._not_classes)

    def _axioms(self, predicate: str) -> pl.DataFrame:
        rows = self._ontology.rows(predicate).filter(is_blank(OBJECT)).filter(self._is_class(SUBJECT))
        return rows.select("subject", axiom=OBJECT.hash())

    def _parts(self, predicate: str) -> pl.DataFrame:
        return self._ontology.rows(predicate).select("object", key=SUBJECT.hash())

    def _restrictions(self) -> pl.DataFrame:
        """`key`, `predicate` and `object` of each `r some B` that is used once."""
        properties = self._parts(owl("onProperty"))
        properties = properties.filter(is_own(OBJECT), ~among(OBJECT, self._ontology.data_properties))
        fillers = self._parts(owl("someValuesFrom")).filter(self._is_class(OBJECT))
        return self._thrice.join(properties.rename({"object": "predicate"}), on="key").join(fillers, on="key")

    def _cells(self, restrictions: pl.DataFrame) -> pl.DataFrame:
        """The list cells that hold a class or such a restriction, and the key of the `next`; null after the last."""
        following = pl.when(rdf("nil") != OBJECT).then(OBJECT.hash())
        rests = self._parts(rdf("rest")).select("key", next=following)
        cells = self._thrice.join(self._parts(rdf("first")), on="key").join(rests, on="key")
        restricted = cells.select("key", "next", restriction=OBJECT.hash())
        restricted = restricted.join(restrictions, left_on="restriction", right_on="key")
        return pl.concat([restricted, cells.filter(self._is_class(OBJECT))], how="diagonal")

    def _definitions(self, cells: pl.DataFrame) -> pl.DataFrame:
        """All lists are walked together. One that meets any other kind of cell never comes to its end."""
        intersections = self._twice.join(self._parts(owl("intersectionOf")), on="key")
        heads = intersections.select(axiom="key", key=OBJECT.hash())
        walking, steps = self._axioms(owl("equivalentClass")).join(heads, on="axiom"), []
        for _ in range(_LONGEST_DEFINITION):
            steps.append(walking.join(cells, on="key"))
            walking = steps[-1].select("subject", "axiom", key="next").drop_nulls()
            if walking.is_empty():
                break
        members = pl.concat(steps)
        return members.join(members.filter(pl.col("next").is_null()), on="axiom", how="semi")


def _mentions(ontology: Ontology) -> pl.DataFrame:
    """How often each blank node occurs in logic. Two with one hash add up to too many for any pattern."""
    predicates = (each for each in ontology.predicates if each.startswith(BUILT_IN) and each not in _NOT_LOGIC)
    logic = ontology.rows(*predicates)
    terms = pl.concat([logic["subject"], logic["object"], ontology.rows(rdf("type"))["object"]]).to_frame()
    keys, counts = np.unique(terms.filter(is_blank(SUBJECT))["subject"].hash().to_numpy(), return_counts=True)
    return pl.DataFrame({"key": keys, "len": counts})
