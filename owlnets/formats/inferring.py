"""What a list of edges leaves unsaid: edge types, which go both ways, and the roles of nodes."""

from collections.abc import Collection

import polars as pl

from owlnets.network.names import obo_curies
from owlnets.network.vocabulary import LINKED_TO

_ENDS = ("source", "target")


def infer_types(
    rows: pl.DataFrame,
    given: Collection[str],
    *,
    directed: bool | None = None,
    headings: tuple[str, str] | None = _ENDS,
) -> pl.DataFrame:
    """Fill in `edge_type`, `two_way` and the two roles, unless they are among the `given` columns.

    Unless `directed` says, edges with a relation are directed and others are not. `headings` name
    the roles of a bipartite list; None says that the order of the ends tells nothing about roles.
    """
    rows = _with_type_names(rows)
    if "two_way" not in given:
        is_directed = "relation" in given if directed is None else directed
        two_way = pl.col("edge_type").is_in(_symmetric_types(rows)) if is_directed else pl.lit(True)
        rows = rows.with_columns(two_way=two_way)
    if headings and rows.height and not {"source_role", "target_role"} & set(given):
        rows = _with_roles(rows, headings)
    if "mirror" in given:
        return rows
    # Either way of writing an undirected edge gives the same network.
    alike = (
        pl.col("source_role").eq_missing(pl.col("target_role"))
        & pl.col("reverse_relation").is_null()
    )
    backward = pl.col("two_way").fill_null(False) & alike & (pl.col("source") > pl.col("target"))
    return rows.with_columns(
        pl.when(backward).then(other + suffix).otherwise(end + suffix).alias(end + suffix)
        for end, other in (_ENDS, _ENDS[::-1])
        for suffix in ("", "_label")
    )


def _with_type_names(rows: pl.DataFrame) -> pl.DataFrame:
    """A type for each relation and quantifier, named by the relation's last part if that tells."""
    if not rows["edge_type"].has_nulls():
        return rows
    relation, quantifier = pl.col("relation"), pl.col("quantifier")
    short = obo_curies(relation.replace(LINKED_TO, "edge")).str.replace(
        r"^\w+://.*[/#]([^/#]+)$", "$1"
    )
    name = pl.when(relation.n_unique().over("short") == 1).then("short").otherwise(relation)
    names = (
        rows.select(relation, quantifier)
        .unique()
        .with_columns(short=short)
        .select(
            relation,
            quantifier,
            type_name=pl.when(quantifier == "plain").then(name).otherwise(name + " " + quantifier),
        )
    )
    named = rows.join(names, on=["relation", "quantifier"])
    return named.with_columns(pl.col("edge_type").fill_null(pl.col("type_name"))).drop("type_name")


def _symmetric_types(rows: pl.DataFrame) -> list[str]:
    """The types in which every edge has its reverse, of one weight. Self-loops show nothing."""
    edges = rows.select(*_ENDS, "relation", "edge_type", pl.col("weight").fill_null(1))
    edges = edges.filter(pl.col("source") != pl.col("target"))
    reverses = edges.rename({"source": "target", "target": "source"})
    one_way = edges.join(reverses, on=edges.columns, how="anti")
    return list(set(edges["edge_type"].unique()) - set(one_way["edge_type"].unique()))


def _with_roles(rows: pl.DataFrame, headings: tuple[str, str]) -> pl.DataFrame:
    """Each edge type has two sides. Sides that share a node, however indirectly, are one role."""
    types = rows["edge_type"].unique().sort().to_list()
    place = pl.col("edge_type").replace_strict(types, range(len(types)), return_dtype=pl.Int32)
    sides = pl.concat(
        rows.select(node=end, side=2 * place + number) for number, end in enumerate(_ENDS)
    )
    touching = sides.select("side", first=pl.col("side").min().over("node")).unique()
    parents = list(range(2 * len(types)))

    def root(side: int) -> int:
        while parents[side] != side:
            parents[side] = parents[parents[side]]
            side = parents[side]
        return side

    for pair in touching.iter_rows():
        low, high = sorted(map(root, pair))
        parents[high] = low
    groups = [root(side) for side in range(len(parents))]
    if len(set(groups)) < 2:
        return rows
    roles = [
        headings[side] if len(types) == 1 else f"{types[side // 2]} {_ENDS[side % 2]}"
        for side in groups
    ]
    return rows.with_columns(
        pl.col("edge_type").replace_strict(types, roles[number::2]).alias(f"{end}_role")
        for number, end in enumerate(_ENDS)
    )
