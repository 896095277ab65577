"""Find a network's nodes by a part of their names, and list what is next to each."""

from functools import cached_property
from typing import Any

import polars as pl

from owlnets.errors import counted
from owlnets.network.links import link_key
from owlnets.network.names import obo_curies
from owlnets.network.network import Network

_MOST_WORDS = 12


class Explorer:
    """Indexes a network once, so that a search or a neighbourhood can follow typing."""

    def __init__(self, network: Network) -> None:
        self.network = network
        network.names.matches("")  # indexes the names now, and not at the first keystroke
        self._edges = network.indexed_edges
        self.two_way = [
            edge_type.name for edge_type in network.edge_types.values() if edge_type.two_way
        ]
        pairs = [self._edges.select(row=a, other=b) for a, b in (_ROWS, _ROWS[::-1])]
        degrees = (
            pl.concat(pairs)
            .filter(pl.col("row") != pl.col("other"))
            .unique()
            .group_by("row")
            .len("neighbours")
        )
        former = network.retired.group_by("replaced_by").agg(former_iris=pl.col("iri").sort())
        self._nodes = (
            network.nodes.with_row_index("row")
            .cast({"row": pl.Int32})
            .join(degrees, on="row", how="left", maintain_order="left")
            .join(former, left_on="iri", right_on="replaced_by", how="left", maintain_order="left")
            .with_columns(
                pl.col("neighbours").fill_null(0),
                curie=pl.Series(map(network.curies.shorten, network.nodes["iri"]), dtype=pl.String),
            )
            .with_columns(label=pl.coalesce("label", "curie"))
        )
        self._index = self._nodes.select(
            "row", "neighbours", label=_folded(pl.col("label")), names=_folded(self._all_names())
        )

    def _all_names(self) -> pl.Expr:
        """Each node's names and identifiers, one a line. An IRI counts by its last part."""
        last_part = r"([^/#]*)$"
        identifiers = obo_curies(pl.element()).str.extract(last_part)
        lists = [pl.col(name).list.eval(identifiers) for name in ("identifiers", "former_iris")]
        lists += [
            pl.concat_list(name).cast(pl.List(pl.String))
            for name in ("synonyms", "translations", "xrefs")
            if name in self._nodes.columns
        ]
        return pl.concat_str(
            "label",
            pl.col("curie").str.extract(last_part),
            *(names.list.join("\n") for names in lists),
            separator="\n",
            ignore_nulls=True,
        )

    def search(self, text: str, most: int | None = 20) -> pl.DataFrame:
        """`iri`, `curie`, `label`, `roles` and `neighbours` of the nodes with each word in a name.

        A node that the text names comes first, then labels that begin with it, then labels that
        hold it; among equals, the best connected. So no text at all gives the hubs.
        """
        typed = pl.select(_folded(pl.lit(" ".join(text.split())))).item()
        label, named = (
            pl.col("label"),
            pl.col("row").is_in(self.network.names.matches(text) if typed else []),
        )
        words = (
            pl.col("names").str.contains(word, literal=True) for word in typed.split()[:_MOST_WORDS]
        )
        found = self._index.filter(named | pl.all_horizontal(True, *words)).sort(
            named,
            label.str.starts_with(typed),
            label.str.contains(typed, literal=True),
            "neighbours",
            descending=True,
            maintain_order=True,
        )
        return self._nodes.select(_SHOWN)[found["row"][:most]]

    def node(self, name: str) -> dict[str, Any]:
        """All that the network holds on a node, with its `curie` and its number of `neighbours`."""
        return self._nodes.row(self.network.names.row(name), named=True)

    def neighbourhood(self, name: str) -> pl.DataFrame:
        """A row for each edge of a node, grouped by relation, and best connected neighbour first.

        `direction` is `out`, `both` or `in`, in that order, so that a term's parents lead. The
        columns of `search` describe the neighbour.
        """
        row, edges = self.network.names.row(name), self._edges.filter(~pl.col("mirror"))
        two_way = pl.col("edge_type").is_in(self.two_way)
        outward = pl.col("source_row") == row
        own = edges.filter(outward | (pl.col("target_row") == row))
        return (
            self.network.labelled(own)
            .with_columns(
                row=pl.when(outward).then("target_row").otherwise("source_row"),
                direction=pl.when(two_way)
                .then(pl.lit("both"))
                .when(outward)
                .then(pl.lit("out"))
                .otherwise(pl.lit("in")),
            )
            # A query can find a two-way edge from each of its ends.
            .sort("predicted", "weight", "relation", descending=[False, True, False])
            .unique(["row", "direction", "relation_label", "edge_type"], keep="first")
            .join(self._nodes.select("row", *_SHOWN), on="row")
            .sort(
                pl.col("direction").cast(pl.Enum(["out", "both", "in"])),
                "relation_label",
                -pl.col("neighbours").cast(int),
                "iri",
                "edge_type",
            )
            .select(
                "direction",
                "relation_label",
                *_SHOWN,
                "relation",
                "edge_type",
                "weight",
                "predicted",
            )
        )

    def roles(self) -> dict[str, int]:
        """How many nodes have each role as their first, which gives their colour; most first."""
        held = self._nodes.select(pl.col("roles").list.first()).drop_nulls()
        return dict(
            held.group_by("roles").len().sort("len", "roles", descending=[True, False]).rows()
        )

    @cached_property
    def _each_once(self) -> pl.DataFrame:
        """A two-way edge is one, as in a neighbourhood, though it has two rows."""
        edges = self._edges.filter(~pl.col("mirror"))
        return edges.filter(link_key(self.two_way).is_first_distinct()) if self.two_way else edges

    @cached_property
    def size(self) -> str:
        """The numbers of nodes and edges in words, with a two-way edge counted once."""
        edges = self._each_once
        counts = {
            "two-way": edges["edge_type"].is_in(self.two_way).sum(),
            "predicted": edges["predicted"].sum(),
        }
        among = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        whole = f"{counted(self._nodes.height, 'node')}, {counted(edges.height, 'edge')}"
        return f"{whole} ({among})" if among else whole

    def relations(self) -> pl.DataFrame:
        """The number of `edges` of each `edge_type` and `relation_label`, most first."""
        counts = self._each_once.group_by("relation", "edge_type").len("edges")
        labels = [
            self.network.relation_label(relation, type_name)
            for relation, type_name, _ in counts.rows()
        ]
        return counts.with_columns(relation_label=pl.Series(labels, dtype=pl.String)).sort(
            "edges", "edge_type", "relation", descending=[True, False, False]
        )


_ROWS = ("source_row", "target_row")
_SHOWN = ("iri", "curie", "label", "roles", "neighbours")


def _folded(text: pl.Expr) -> pl.Expr:
    """Without case or accents, so that "sjogren" finds Sjögren."""
    return text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase()
