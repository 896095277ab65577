"""The node file of KGX TSV."""

from pathlib import Path

import polars as pl

from owlnets import tables


def node_table(nodes: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """KGX's columns for these nodes, and two more that bring the network back."""

    def joined_values(*names: str) -> pl.Expr:
        lists = (
            pl.concat_list(name).cast(pl.List(pl.String)).fill_null([])
            for name in names
            if name in nodes.columns
        )
        # KGX splits a list at each bar, and has no escape for one.
        texts = pl.element().drop_nulls().str.replace_all("|", "/", literal=True)
        empty = pl.lit([], pl.List(pl.String))
        return pl.concat_list(empty, *lists).list.eval(texts.unique(maintain_order=True))

    return nodes.select(
        id=ids,
        category=pl.lit("biolink:NamedThing"),
        name="label",
        iri="iri",
        description="definition" if "definition" in nodes.columns else pl.lit(None, pl.String),
        synonym=joined_values("synonyms"),
        xref=joined_values("identifiers", "xrefs"),
        owlnets_identifiers=joined_values("identifiers"),
        owlnets_roles=joined_values("roles"),
    )


def read_nodes(path: Path) -> pl.DataFrame:
    """`id`, and the columns of a network's nodes. Other tools' cross-references are identifiers."""
    table = tables.read_table(path, tables.TableSchema())

    def cell(*headings: str) -> pl.Expr:
        found = table.column(*headings)
        return pl.col(found) if found else pl.lit(None, pl.String)

    ids = table.filled(table.column("id") or table.cells.columns[0])
    identifiers = cell("owlnets_identifiers", "xref").str.split("|")
    nodes = table.cells.with_columns(id=ids).select(
        "id",
        iri=pl.coalesce(cell("iri"), "id"),
        label=cell("name"),
        identifiers=identifiers,
        roles=cell("owlnets_roles", "category").str.split("|"),
        synonyms=cell("synonym").str.split("|"),
        definition=cell("description"),
        xrefs=cell("xref").str.split("|"),
    )
    nodes = nodes.with_columns(pl.col("identifiers", "synonyms", "xrefs").fill_null([]))
    nodes = nodes.with_columns(pl.col("xrefs").list.set_difference("identifiers").list.sort())
    unused = [name for name in ("synonyms", "xrefs") if not nodes[name].list.len().sum()]
    if not nodes["definition"].count():
        unused.append("definition")
    return nodes.drop(unused).unique("id", keep="first").unique("iri", keep="first")
