"""What describes nodes, fetched apart from the main query, in which it would multiply the rows."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from owlnets import progress
from owlnets.abstraction.descriptions import Descriptions
from owlnets.abstraction.name_properties import ALTERNATIVE_ID, DEFINITIONS, XREFS, NameProperties
from owlnets.network.edge_types import is_iri
from owlnets.network.vocabulary import DENOTES, rdfs
from owlnets.query.syntax import Bind, Expression, Group, Select, Triple, union_of
from owlnets.sources.source import SelectQuery, Source
from owlnets.sources.terms import iri_of

_DENOTES, _SUBPROPERTY_OF = f"<{DENOTES}>", rdfs("subPropertyOf")
_OPTIONAL_COLUMNS = ("synonyms", "definition", "xrefs")


def describe(
    source: Source, iris: Sequence[str], language: str, properties: NameProperties
) -> pl.DataFrame:
    """A row for each IRI, with `label`, `identifiers`, and what else the source has of these:
    `synonyms`, `translations`, `definition` and `xrefs`."""
    terms = [f"<{iri}>" for iri in iris if is_iri(iri)]
    properties = replace(properties, identifiers=(*properties.identifiers, ALTERNATIVE_ID))
    with progress.task("Fetching labels"):
        properties, used = _properties_in_use(source, properties) if terms else (properties, [])
        parts = [pl.DataFrame(schema=dict.fromkeys(("subject", "predicate", "object"), pl.String))]
        parts += [_fetch(source, terms, predicate) for predicate in used]
    triples = pl.concat(parts)

    def rows(*predicates: str) -> pl.DataFrame:
        return triples.filter(pl.col("predicate").is_in(predicates))

    descriptions = Descriptions(rows, properties, language)
    nodes = pl.DataFrame({"subject": terms}, {"subject": pl.String})
    nodes = nodes.join(descriptions.labels, on="subject", how="left")
    nodes = descriptions.added_to(nodes, ("identifiers", *_OPTIONAL_COLUMNS))
    return nodes.select(iri_of(pl.col("subject")).alias("iri"), pl.exclude("subject"))


def with_descriptions(nodes: pl.DataFrame, described: pl.DataFrame) -> pl.DataFrame:
    """The nodes with the columns of `describe` that any of them fills.

    A column that the query made keeps its values. A label that it displaces becomes a synonym.
    """
    joined = nodes.join(described, on="iri", how="left", suffix=" fetched")
    names = [pl.col("synonyms")]
    if "synonyms" in nodes.columns:
        joined = joined.with_columns(pl.concat_list("synonyms").cast(pl.List(pl.String)))
        names.append(pl.col("synonyms fetched"))
    if "label" in nodes.columns:
        joined = joined.with_columns(pl.coalesce("label", "label fetched"))
        names.append(pl.concat_list("label fetched"))
    if len(names) > 1:
        synonyms = pl.concat_list(name.fill_null([]) for name in names)
        synonyms = synonyms.list.set_difference(pl.concat_list("label")).list.drop_nulls()
        joined = joined.with_columns(synonyms.list.sort())
    joined = joined.with_columns(pl.col(pl.List(pl.String)).exclude(nodes.columns).fill_null([]))
    unused = [
        name
        for name in (*_OPTIONAL_COLUMNS, "translations")
        if name in joined.columns and name not in nodes.columns and _is_empty(joined[name])
    ]
    return joined.drop(*unused, pl.selectors.ends_with(" fetched"))


def _is_empty(column: pl.Series) -> bool:
    return not (column.list.len().sum() if column.dtype == pl.List else column.count())


def _fetch(source: Source, terms: list[str], predicate: str) -> pl.DataFrame:
    """The triples by which this predicate describes these terms."""
    node, value = ("?object", "?subject") if predicate == _DENOTES else ("?subject", "?object")
    rows = source.find("?subject", predicate, "?object", among=(node, terms), named=[value])
    return rows.select("subject", pl.lit(predicate).alias("predicate"), "object")


def _properties_in_use(
    source: Source, properties: NameProperties
) -> tuple[NameProperties, list[str]]:
    """The properties with the source's own subproperties, and those that some triple has."""
    pairs = source.find("?child", _SUBPROPERTY_OF, "?parent", named=["?child", "?parent"]).rows()
    properties = properties.with_subproperties(
        pair for pair in pairs if all(term[0] == "<" and is_iri(term[1:-1]) for term in pair)
    )
    candidates = (*properties.all_labels, *properties.synonyms, *properties.identifiers)
    candidates = tuple(dict.fromkeys((*candidates, *DEFINITIONS, *XREFS, _DENOTES)))
    first_uses = (
        Select(
            Group((Triple("?node", predicate, "?value"),)),
            (Bind(Expression((predicate,)), "?used"),),
            limit=1,
        )
        for predicate in candidates
    )
    query = SelectQuery(("used",), Group((union_of(first_uses),)), most=len(candidates))
    used = source.select(query)["used"].to_list()
    properties.check_used(used, source.name)
    return properties, used
