"""From triples as knowledge bases hold them to triples that HermiT reads as they were meant."""

import polars as pl

from owlnets.network.owl_types import CLASS_AXIOMS, CLASS_FILLERS, CLASS_OPERATORS
from owlnets.network.vocabulary import MINTED_PREFIX, owl, rdfs
from owlnets.writeback.owl import TRIPLE_COLUMNS
from owlnets.writeback.terms import BUILT_IN, TYPE

SUBJECT, PREDICATE, OBJECT = map(pl.col, TRIPLE_COLUMNS)


def for_reasoner(triples: pl.DataFrame) -> pl.DataFrame:
    """Only the logic: no annotation, and no `owl:imports`, which HermiT would fetch."""
    return _declared(_well_formed(_without_annotations(triples.select(TRIPLE_COLUMNS)))).unique(
        maintain_order=True
    )


def class_name(node: str) -> str:
    """What the reasoner calls a class; `_well_formed` names the blank ones."""
    return f"<{MINTED_PREFIX}{node[2:]}>" if node.startswith("_:") else node


def of_type(triples: pl.DataFrame, *types: str) -> pl.Series:
    return triples.filter(PREDICATE.eq(TYPE), OBJECT.is_in(types))["subject"]


def _among(column: pl.Expr, *groups: pl.Series) -> pl.Expr:
    return column.is_in(pl.concat(groups).implode())


def _built_in(column: pl.Expr) -> pl.Expr:
    return pl.any_horizontal(column.str.starts_with(namespace) for namespace in BUILT_IN)


def _without_annotations(triples: pl.DataFrame) -> pl.DataFrame:
    records = of_type(triples, owl("Axiom"), owl("Annotation"), owl("Ontology"))
    annotations = of_type(triples, owl("AnnotationProperty"))
    logical = _built_in(PREDICATE) & ~PREDICATE.is_in(
        [rdfs("label"), rdfs("comment"), owl("imports")]
    )
    with_values = _among(
        PREDICATE, of_type(triples, owl("DatatypeProperty"))
    ) | ~OBJECT.str.starts_with('"')
    return triples.filter(
        ~_among(SUBJECT, records),
        ~OBJECT.str.starts_with("<<"),
        owl("imports") != PREDICATE,
        logical | (with_values & ~_among(PREDICATE, annotations)),
    )


def _well_formed(triples: pl.DataFrame) -> pl.DataFrame:
    """OWL wants restrictions blank and other classes named; KaBOB names the former, and some leave
    the latter blank."""
    restrictions = triples.filter(PREDICATE.eq(owl("onProperty")))["subject"].unique(
        maintain_order=True
    )
    expressions = triples.filter(
        PREDICATE.is_in([*CLASS_OPERATORS, owl("onDatatype"), owl("datatypeComplementOf")])
    )
    blank_classes = set(_classes(triples).filter(_classes(triples).str.starts_with("_:")))
    names = {
        node: class_name(node) for node in blank_classes - {*restrictions, *expressions["subject"]}
    }
    names |= {
        node: f"_:named{number}" for number, node in enumerate(restrictions) if node.startswith("<")
    }
    typed = pl.concat([triples, _typed(restrictions, "Restriction")])
    return typed.with_columns(pl.col("subject", "object").replace(names))


def _classes(triples: pl.DataFrame) -> pl.Series:
    subjects = triples.filter(PREDICATE.is_in(CLASS_AXIOMS))["subject"]
    objects = triples.filter(
        PREDICATE.is_in([*CLASS_AXIOMS, *CLASS_FILLERS, owl("complementOf"), TYPE])
    )["object"]
    found = pl.concat([subjects, objects]).unique(maintain_order=True).to_frame()
    return found.filter(~_built_in(SUBJECT), ~_among(SUBJECT, of_type(triples, rdfs("Datatype"))))[
        "subject"
    ]


def _declared(triples: pl.DataFrame) -> pl.DataFrame:
    """HermiT's parser drops an axiom, in silence, if it cannot tell what kind of thing a name
    is."""
    classes = _classes(triples)
    fillers = PREDICATE.is_in([*CLASS_FILLERS, owl("hasValue")]) & ~OBJECT.str.starts_with('"')
    on_objects = triples.filter(fillers, ~_built_in(OBJECT) | OBJECT.eq(owl("Thing")))["subject"]
    restricted = triples.filter(PREDICATE.eq(owl("onProperty")), _among(SUBJECT, on_objects))[
        "object"
    ]
    ranged = triples.filter(
        PREDICATE.eq(rdfs("range")), _among(OBJECT, classes, of_type(triples, owl("Class")))
    )
    others = of_type(triples, owl("DatatypeProperty"), owl("AnnotationProperty"))
    properties = _typed(pl.concat([restricted, ranged["subject"]]), "ObjectProperty").filter(
        ~_among(SUBJECT, others)
    )
    declarations = pl.concat([_typed(classes, "Class"), properties]).filter(
        SUBJECT.str.starts_with("<")
    )
    return pl.concat([declarations, triples])


def _typed(nodes: pl.Series, kind: str) -> pl.DataFrame:
    return nodes.to_frame("subject").with_columns(predicate=pl.lit(TYPE), object=pl.lit(owl(kind)))
