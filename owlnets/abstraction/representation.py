"""The OWL representation network: the triples that a query's solutions use, with all their inner nodes."""

from collections.abc import Sequence
from typing import Any

import polars as pl
import pyoxigraph as ox

from owlnets import progress, sources
from owlnets.abstraction.asking import Asker
from owlnets.abstraction.edge_rows import Answer
from owlnets.abstraction.metadata import describe, with_descriptions
from owlnets.abstraction.name_properties import NameProperties
from owlnets.abstraction.node_rows import found_roles
from owlnets.arguments import as_list
from owlnets.network import EdgeType, Network
from owlnets.network.prefixes import Prefixes
from owlnets.query import explain
from owlnets.query.augment import augmented_query
from owlnets.query.edges import relation_text
from owlnets.query.explanation import QueryInput
from owlnets.query.graph import Arc
from owlnets.query.syntax import Path, is_variable
from owlnets.sources.terms import iri_of
from owlnets.version import __version__


def owl_graph(
    query: QueryInput,
    source: Any,
    *,
    nodes: Sequence[str] = (),
    language: str = "en",
    label_properties: str | Sequence[str] = (),
    plan: bool = True,
) -> Network:
    """One edge for each triple that a solution matches, and one edge type for each predicate.

    Literals are left out, and a path such as `p*` is one edge. NETS nodes keep their roles.
    """
    explanation = explain(query, nodes)
    graph = explanation.graph
    asker = Asker(graph.query, sources.open(source), plan=plan)
    arcs = [arc for arc in graph.arcs if not arc.implied]
    variables = sorted(
        {str(term) for arc in arcs for term in (*arc.ends, arc.predicate) if is_variable(term)}
    )
    scopes = {scope for arc in arcs for scope in arc.scopes}
    augmented = augmented_query(graph, (), (), raw=variables, scopes=scopes, traits=asker.traits)
    with progress.task("Running the query for the OWL representation"):
        answer = Answer(augmented, asker.rows(augmented.where, augmented.columns))

    triples = _canonical(pl.concat(_matched(answer, arc) for arc in arcs).unique())
    roles = found_roles(answer, explanation)
    prefixes = {**asker.source.prefixes, **graph.query.prefixes}
    names = {
        relation: Prefixes(prefixes).shorten(relation) for relation in triples["relation"].unique()
    }
    properties = NameProperties.named(as_list(label_properties), prefixes)
    described = describe(asker.source, sorted(roles["iri"]), language, properties)
    return Network(
        triples.with_columns(edge_type=pl.col("relation").replace(names)),
        with_descriptions(roles, described),
        [
            EdgeType(
                name,
                relation=relation,
                unwritable="it belongs to an OWL representation, which is OWL already",
            )
            for relation, name in names.items()
        ],
        prefixes=prefixes,
        about={
            "made_by": "owl_graph",
            "version": __version__,
            "query": graph.query.text,
            "sources": asker.source.name,
        },
    )


def _matched(answer: Answer, arc: Arc) -> pl.DataFrame:
    if isinstance(arc.predicate, Path):
        relation = pl.lit(relation_text(arc.predicate.steps or ((arc.predicate.text, False),)))
    else:
        relation = iri_of(answer.value(arc.predicate))
    rows = answer.through(arc.scopes, (*arc.ends, *arc.predicates)).with_columns(
        source=answer.value(arc.subject), relation=relation, target=answer.value(arc.object)
    )
    no_step = (pl.col("source") == pl.col("target")) & isinstance(arc.predicate, Path)
    literal = pl.any_horizontal(pl.col("source", "target").str.starts_with('"'))
    return (
        rows.select("source", "relation", "target").unique().drop_nulls().filter(~no_step, ~literal)
    )


def _canonical(triples: pl.DataFrame) -> pl.DataFrame:
    """IRIs without brackets, and blank nodes under labels that do not depend on how the source was read."""
    has_blank = pl.any_horizontal(pl.col("source", "target").str.starts_with("_:"))
    ends = pl.col("source", "target")
    blank = triples.filter(has_blank)
    if blank.height:
        relations = {
            relation: f"urn:relation:{n}"
            for n, relation in enumerate(sorted(blank["relation"].unique()))
        }
        lines = blank.select(
            pl.format(
                "{} <{}> {} .\n", "source", pl.col("relation").replace(relations), "target"
            ).str.join()
        )
        dataset = ox.Dataset(ox.parse(lines.item(), ox.RdfFormat.N_TRIPLES, lenient=True))
        dataset.canonicalize(ox.CanonicalizationAlgorithm.RDFC_1_0)
        original = {name: relation for relation, name in relations.items()}
        rows = [
            (str(quad.subject), original[quad.predicate.value], str(quad.object))
            for quad in dataset
        ]
        blank = pl.DataFrame(rows, schema=blank.schema, orient="row")
    return pl.concat([triples.filter(~has_blank), blank]).with_columns(
        ends.str.strip_prefix("<").str.strip_suffix(">")
    )
