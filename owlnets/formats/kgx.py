"""KGX TSV: a file of edges, and beside it a file of nodes."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from owlnets import files, tables
from owlnets.files import FilePath
from owlnets.formats import edge_tables
from owlnets.formats.kgx_nodes import node_table, read_nodes
from owlnets.formats.rows import COLUMNS, edge_rows
from owlnets.formats.statements import each_distinct, with_predicates
from owlnets.network.edge_types import STEP_SEPARATOR
from owlnets.network.links import Links
from owlnets.network.network import Network
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import LINKED_TO, OBO, OWL, SIMILAR_TO, SUBCLASS_OF

# Columns that KGX does not define, and that bring the network back.
_OWN = "owlnets_"
_KEPT = tuple(
    name for name in COLUMNS if name not in ("source", "target", "source_label", "target_label")
)
_SAY_APART = [OWL + name for name in ("disjointWith", "differentFrom", "propertyDisjointWith")]
# KGX's validator takes only Biolink's predicates. These relations have one that means the same.
_BIOLINK = {
    SUBCLASS_OF: "subclass_of",
    OWL + "sameAs": "same_as",
    LINKED_TO: "related_to",
    SIMILAR_TO: "similar_to",
    OBO + "BFO_0000050": "part_of",
    OBO + "BFO_0000051": "has_part",
    OBO + "BFO_0000066": "occurs_in",
    OBO + "RO_0000056": "participates_in",
    OBO + "RO_0000057": "has_participant",
    OBO + "RO_0001000": "derives_from",
    OBO + "RO_0001025": "located_in",
    OBO + "RO_0002200": "has_phenotype",
    OBO + "RO_0002202": "develops_from",
    OBO + "RO_0002233": "has_input",
    OBO + "RO_0002234": "has_output",
    OBO + "RO_0002333": "enabled_by",
}


def write(network: Network, path: FilePath) -> None:
    rows = _with_negation(with_predicates(edge_rows(network), network), network)
    _write_pair(
        network.nodes,
        rows,
        [pl.col(name).alias(_OWN + name) for name in _KEPT],
        network.curies,
        path,
    )


def write_links(links: Links, path: FilePath, network: Network | None) -> None:
    rows = with_predicates(labelled_links(links, network), network).with_columns(predicted=True)
    rows = _with_negation(rows, network)
    ends = pl.concat(rows.select(iri=end, label=f"{end}_label") for end in ("source", "target"))
    nodes = ends.group_by("iri").agg(pl.col("label").min()).sort("iri")
    more = [
        pl.col(name).alias(_OWN + name)
        for name in ("relation", "edge_type", "predicted", "score", "method")
    ]
    _write_pair(nodes, rows, more, network.curies if network else Prefixes({}), path)


def _with_negation(rows: pl.DataFrame, network: Network | None) -> pl.DataFrame:
    """An edge that denies one relation has that relation as its `predicate`, and is `negated`."""
    edge_types = network.edge_types.values() if network else ()
    denying = [
        edge_type.name for edge_type in edge_types if edge_type.negative and not edge_type.two_way
    ]
    relation = pl.col("relation")
    is_negated = pl.all_horizontal(
        pl.col("edge_type").is_in(denying),
        ~relation.is_in(_SAY_APART),
        ~relation.str.contains(STEP_SEPARATOR, literal=True),
        ~relation.str.starts_with("^"),
    )
    return rows.with_columns(
        predicate=pl.when(is_negated).then(relation).otherwise("predicate"),
        # The kgx package takes any text for true, even "False".
        negated=pl.when(is_negated).then(pl.lit("True")),
    )


def labelled_links(links: Links, network: Network | None) -> pl.DataFrame:
    """The links' table, sure to have a relation and the two ends' label columns."""
    table = links.table.with_columns(pl.col("relation").fill_null(LINKED_TO))
    if network and "source_label" not in table.columns:
        return network.labelled(table)
    absent = [name for name in ("source_label", "target_label") if name not in table.columns]
    return table.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)


def read_if_kgx(path: FilePath, weight: str | None) -> Network:
    """Other tools name KGX files `*edges.tsv`, as people name any edge table; the headings tell
    them apart."""
    table, beside = edge_tables.read_cells(path, weight), _nodes_path(path)
    if table.format != "KGX":
        return edge_tables.from_table(table)
    own = {name.removeprefix(_OWN): name for name in table.free if name.startswith(_OWN)}
    table = table.with_roles(
        {role: name for role, name in own.items() if not (weight and role == "weight")}
    )
    if not (beside and beside.exists()):
        return edge_tables.from_table(table)
    nodes = read_nodes(beside)
    cells = table.cells.with_columns(pl.col("source", "target").replace(nodes["id"], nodes["iri"]))
    return edge_tables.from_table(replace(table, cells=cells), nodes.drop("id"))


def _nodes_path(path: FilePath) -> Path | None:
    """`a_nodes.tsv` for `a_edges.tsv`, and `a.kgx_nodes.tsv` for `a.kgx.tsv`."""
    named = files.path_of(path)
    name, found = re.subn(r"(?i)(?:edges|(\.kgx))(\.tsv(?:\.gz)?)$", _nodes_ending, named.name)
    return named.with_name(name) if found else None


def _nodes_ending(found: re.Match[str]) -> str:
    return f"{found[1]}_nodes{found[2]}" if found[1] else f"nodes{found[2]}"


def _write_pair(
    nodes: pl.DataFrame, rows: pl.DataFrame, more: list[pl.Expr], prefixes: Prefixes, path: FilePath
) -> None:
    def short(name: str) -> str:
        # A CURIE needs a prefix, and `:local` has none.
        return name if (curie := prefixes.shorten(name)).startswith(":") else curie

    ids = each_distinct(nodes["iri"], short)
    ids = ids.zip_with(ids.is_unique(), nodes["iri"])
    predicted = pl.when("predicted")
    edge_table = rows.select(
        pl.format("urn:owlnets:edge:{}", pl.int_range(pl.len())).alias("id"),
        pl.col("source").replace(nodes["iri"], ids).alias("subject"),
        each_distinct(
            rows["predicate"],
            lambda iri: f"biolink:{_BIOLINK[iri]}" if iri in _BIOLINK else short(iri),
        ),
        pl.col("target").replace(nodes["iri"], ids).alias("object"),
        "negated",
        predicted.then(pl.lit("prediction"))
        .otherwise(pl.lit("not_provided"))
        .alias("knowledge_level"),
        predicted.then(pl.lit("computational_model"))
        .otherwise(pl.lit("not_provided"))
        .alias("agent_type"),
        *more,
    )
    # Neither file takes its place until both are written.
    with files.writing(path) as edge_file, files.writing(_nodes_path(path) or path) as node_file:
        for table, file in ((edge_table, edge_file), (node_table(nodes, ids), node_file)):
            # KGX splits at every tab and line end, whatever the quotation marks.
            tables.write_delimited(
                table.with_columns(pl.col(pl.String).str.replace_all(r"[\t\r\n]", " ")), file
            )
