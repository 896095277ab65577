"""Edges as plain statements: N-Triples, and the three columns that embedding libraries take."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote

import polars as pl

from owlnets import files, tables
from owlnets.errors import InputError, counted, warn
from owlnets.files import FilePath
from owlnets.formats.markup import around, write_lines
from owlnets.formats.rows import FULL_IRI
from owlnets.network.edge_types import STEP_SEPARATOR, EdgeType
from owlnets.network.identifiers import well_known_iri
from owlnets.network.network import Network
from owlnets.network.predictions import without_predictions
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import OBO, OWL, RDFS

NAME_PREFIX = "urn:owlnets:name:"
# Edges of these are no positive facts, and yet true as plain statements.
_SAY_WHAT_THEY_ARE = (OWL + "disjointWith", OWL + "differentFrom", RDFS + "domain", RDFS + "range")
_LITERAL_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}


def write_ntriples(network: Network, path: FilePath) -> None:
    edges = _stated(network, network.edges.filter(~pl.col("predicted")), path, "are predicted")

    def term(name: str) -> str:
        return (
            name if re.fullmatch(r"_:[A-Za-z0-9]+", name) else f"<{as_iri(name, network.curies)}>"
        )

    triples = pl.DataFrame([each_distinct(column, term) for column in edges])
    labelled = without_predictions(network).nodes.drop_nulls("label")
    labels = pl.DataFrame(
        [each_distinct(labelled["iri"], term), labelled["label"].str.replace_many(_LITERAL_ESCAPES)]
    )
    with files.writing(path) as file:
        write_lines(file, triples, pl.concat_str(pl.all(), separator=" "), " .")
        write_lines(
            file, labels, pl.col("iri"), around(f' <{RDFS}label> "', pl.col("label"), '" .')
        )


def write_triples(network: Network, path: FilePath) -> None:
    triples = _stated(
        network, network.facts(), path, "are predicted or do not say that their relation holds"
    )
    with files.writing(path) as file:
        tables.write_delimited(triples, file, header=False)


def with_predicates(pairs: pl.DataFrame, network: Network | None) -> pl.DataFrame:
    """Adds `predicate`: the relation, or a derived IRI where the relation would say something
    false."""
    relation_types = pairs.select("relation", "edge_type").unique()
    predicates = pl.Series(
        [_predicate(relation, name, network) for relation, name in relation_types.rows()],
        dtype=pl.String,
    )
    return pairs.join(
        relation_types.with_columns(predicate=predicates),
        on=relation_types.columns,
        maintain_order="left",
        nulls_equal=True,
    )


def as_iri(name: str, prefixes: Prefixes) -> str:
    """An IRI as it is, a CURIE expanded, and any other name under a prefix of owlnets."""
    expanded = prefixes.expand(name)
    if re.fullmatch(FULL_IRI, expanded):
        return expanded
    if known := well_known_iri(name):
        return known
    if term := re.fullmatch(r"([A-Za-z]+):(\d+)", name):
        return f"{OBO}{term[1]}_{term[2]}"
    return (
        quote(name, safe="%/:?#=&;+,@")
        if re.match(r"https?://", name)
        else NAME_PREFIX + quote(name, safe="")
    )


def each_distinct(column: pl.Series, change: Callable[[str], str]) -> pl.Series:
    distinct = column.drop_nulls().unique()
    changed = pl.Series([change(value) for value in distinct.to_list()], dtype=pl.String)
    return column.replace_strict(distinct, changed, default=None, return_dtype=pl.String)


def _predicate(relation: str | None, name: str | None, network: Network | None) -> str | None:
    edge_type = (network.edge_types.get(name or "") if network else None) or EdgeType(name or "")
    if relation is None or edge_type.derived_name or relation in _SAY_WHAT_THEY_ARE:
        return edge_type.derived_iri or relation
    if edge_type.positive and STEP_SEPARATOR not in relation:
        return relation
    phrase = network.relation_label(relation) if network else relation
    return replace(
        edge_type, derived_name=phrase if edge_type.positive else f"{edge_type.quantifier} {phrase}"
    ).derived_iri


def _stated(network: Network, kept: pl.DataFrame, path: FilePath, reason: str) -> pl.DataFrame:
    if network.edges.height and network.edges["predicted"].all():
        raise InputError(
            f"{path} would state predicted links as facts, since its format cannot mark them. "
            "Write KGX (.kgx.tsv) or a table, or get marked RDF with `owlnets to-owl NET LINKS`."
        )
    if lost := network.edges.height - kept.height:
        warn(f"{path} cannot mark edges that {reason}, so it leaves out {counted(lost, 'edge')}.")
    return (
        with_predicates(kept, network)
        .select("source", "predicate", "target")
        .unique(maintain_order=True)
    )
