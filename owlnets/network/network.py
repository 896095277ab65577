"""The network that every producer yields and every method takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from owlnets.errors import choose, counted, listing
from owlnets.files import FilePath
from owlnets.network.about import About
from owlnets.network.candidates import SIDES, Candidates, Mask, Masks
from owlnets.network.canonical import canonical
from owlnets.network.edge_types import STEP_SEPARATOR, EdgeType, derived_phrase
from owlnets.network.names import NodeNames
from owlnets.network.prefixes import Prefixes
from owlnets.network.relation_names import RELATION_NAMES
from owlnets.network.schema import Schema
from owlnets.network.vocabulary import LINKED_TO, SIMILAR_TO

if TYPE_CHECKING:
    import networkx
    from scipy.sparse import csr_array

_BUILT_IN_LABELS = RELATION_NAMES | {LINKED_TO: "linked to", SIMILAR_TO: "similar to"}
_NO_SCHEMA, _BY_ROLES = Schema(), Candidates()
_RETIRED = {"iri": pl.String, "label": pl.String, "replaced_by": pl.String}


class Network:
    """Nodes, directed edges, and the edge types that tie them to OWL.

    A network is immutable, and the order of its input never shows. Missing mirror rows are added.
    Repeated edges merge, with the greatest weight; a predicted one gives way to a fact. Each end of
    an edge is a node, and holds the role that the edge's type gives it, unless the edge is
    predicted.

    Parameters
    ----------
    edges
        Needs `source` and `target`. The other columns have defaults: `relation`, `edge_type`,
        `weight` (1), `predicted` (false) and `mirror` (false; true on the backward row of a two-way
        edge).
    nodes
        Has `iri`, and may have `label`, `identifiers`, `roles` and more.
    edge_types
        What the names in the column `edge_type` mean.
    relation_labels
        The label of each relation's IRI.
    prefixes
        The namespace of each CURIE prefix.
    retired
        Identifiers that are not nodes any more: `iri`, `label` and `replaced_by`, which may be
        null.
    about
        How the network was made, as JSON values.
    schema
        The axioms that are no edges.
    candidates
        Which nodes a new link may join, where the roles do not say.

    Examples
    --------
    >>> import polars as pl
    >>> print(Network(pl.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})))
    3 nodes, 2 edges, 1 edge type
    """

    def __init__(
        self,
        edges: pl.DataFrame,
        nodes: pl.DataFrame | None = None,
        edge_types: Iterable[EdgeType] = (),
        *,
        relation_labels: Mapping[str, str] | None = None,
        prefixes: Mapping[str, str] | None = None,
        retired: pl.DataFrame | None = None,
        about: About | None = None,
        schema: Schema | None = None,
        candidates: Candidates | None = None,
    ) -> None:
        self._indexed, self._nodes, self._edge_types = canonical(
            edges, nodes, {edge_type.name: edge_type for edge_type in edge_types}
        )
        self._retired = (
            pl.DataFrame(schema=_RETIRED)
            if retired is None
            else retired.select(*_RETIRED).cast(pl.String)
        )
        self._retired = self._retired.sort(*_RETIRED)
        self._relation_labels = dict(sorted((relation_labels or {}).items()))
        self._prefixes = dict(sorted((prefixes or {}).items()))
        self._about: About = {**about} if about else {}
        self._schema = schema or _NO_SCHEMA
        self._candidates = candidates or _BY_ROLES

    @property
    def nodes(self) -> pl.DataFrame:
        """`iri`, `label`, `identifiers`, `roles` and any more, sorted by IRI. Matrices use this
        order."""
        return self._nodes.clone()

    @property
    def edges(self) -> pl.DataFrame:
        """`source`, `relation`, `target`, `edge_type`, `weight`, `predicted` and `mirror`."""
        return self._indexed.drop("source_row", "target_row")

    @property
    def indexed_edges(self) -> pl.DataFrame:
        """`edges`, with each end's row in `nodes` as `source_row` and `target_row`."""
        return self._indexed.clone()

    @property
    def edge_types(self) -> Mapping[str, EdgeType]:
        """Each `EdgeType` by its name."""
        return MappingProxyType(self._edge_types)

    @property
    def relation_labels(self) -> Mapping[str, str]:
        """The label of each relation's IRI."""
        return MappingProxyType(self._relation_labels)

    @property
    def prefixes(self) -> Mapping[str, str]:
        """The namespace of each CURIE prefix."""
        return MappingProxyType(self._prefixes)

    @property
    def retired(self) -> pl.DataFrame:
        """Identifiers that are not nodes any more: `iri`, `label` and `replaced_by`."""
        return self._retired.clone()

    @property
    def about(self) -> About:
        """How the network was made: the query, the sources and the options."""
        return self._about.copy()

    @property
    def schema(self) -> Schema:
        """What `owlnets.network.entailment.Entailment` reasons with, beside the edges."""
        return self._schema

    @property
    def candidates(self) -> Candidates:
        """What `allowed_ends` and `with_unlinked` go by."""
        return self._candidates

    @cached_property
    def masks(self) -> Masks:
        """The Boolean arrays behind `allowed_ends`, cached."""
        return Masks(self._candidates, self._nodes)

    @cached_property
    def curies(self) -> Prefixes:
        """Expands CURIEs and shortens IRIs with the network's `prefixes`."""
        return Prefixes(self._prefixes)

    @cached_property
    def names(self) -> NodeNames:
        """Finds a node by IRI, CURIE, identifier or label: `names.row("heart")` is its row."""
        return NodeNames(self._nodes, self._retired, self.curies)

    def facts(self, *, include_predicted: bool = False) -> pl.DataFrame:
        """The edges that say that a relation holds: none of `only` or negation.

        Parameters
        ----------
        include_predicted
            Whether predicted edges count too.

        Returns
        -------
        Those rows of `indexed_edges`.

        Examples
        --------
        >>> import polars as pl
        >>> edges = pl.DataFrame({"source": "a", "target": ["b", "c"], "predicted": [False, True]})
        >>> Network(edges).facts()["target"].to_list()
        ['b']
        """
        positive = [name for name, edge_type in self._edge_types.items() if edge_type.positive]
        return self._indexed.filter(
            pl.col("edge_type").is_in(positive), ~pl.col("predicted") | include_predicted
        )

    def adjacency(self, *, weighted: bool = False, include_predicted: bool = False) -> csr_array:
        """The symmetric adjacency matrix of `facts`, without self-loops.

        Parameters
        ----------
        weighted
            Whether an entry is the greatest weight of the pair's edges, and not 1.
        include_predicted
            Whether predicted edges count too.

        Returns
        -------
        A sparse matrix with rows and columns in the order of `nodes`.

        Examples
        --------
        >>> import polars as pl
        >>> Network(pl.DataFrame({"source": ["a"], "target": ["b"]})).adjacency().toarray().tolist()
        [[0.0, 1.0], [1.0, 0.0]]
        """
        from scipy.sparse import csr_array

        pairs = (
            self.facts(include_predicted=include_predicted)
            .filter(pl.col("source_row") != pl.col("target_row"))
            .group_by(
                low=pl.min_horizontal("source_row", "target_row"),
                high=pl.max_horizontal("source_row", "target_row"),
            )
            .agg(pl.col("weight").max())
        )
        low, high = pairs["low"].to_numpy(), pairs["high"].to_numpy()
        values = pairs["weight"].to_numpy() if weighted else np.ones(len(low))
        size = self._nodes.height
        return csr_array(
            (np.tile(values, 2), (np.r_[low, high], np.r_[high, low])), shape=(size, size)
        )

    def edge_type(self, name: str) -> EdgeType:
        """Look up an edge type.

        Parameters
        ----------
        name
            Its name, in any letter case.

        Returns
        -------
        The edge type. An unknown name is an `InputError` that lists the known ones.

        Examples
        --------
        >>> import polars as pl
        >>> edges = pl.DataFrame({"source": ["aspirin"], "target": ["pain"], "edge_type": "treats"})
        >>> Network(edges).edge_type("Treats").name
        'treats'
        """
        return self._edge_types[choose("edge type", name, self._edge_types)]

    def allowed_ends(self, edge_type: str, *, alike: bool = False) -> tuple[Mask, Mask]:
        """Which nodes may be the source, and which the target, of a new link.

        After `abstract` they are those for which the query would give the link back once written,
        and after `decode` any class or any individual. Otherwise they hold the type's roles. A link
        of a two-way type may also be given from its target to its source.

        Parameters
        ----------
        edge_type
            The name of the link's edge type.
        alike
            Leave out a node unless it has no role, or one that some node at that end also has.
            Otherwise a query that asks nothing of an end allows any node there, a drug as a pathway
            too.

        Returns
        -------
        Two Boolean arrays over the rows of `nodes`.

        Examples
        --------
        >>> import polars as pl
        >>> edges = pl.DataFrame({"source": ["aspirin"], "target": ["pain"], "edge_type": "treats"})
        >>> network = Network(edges, edge_types=[EdgeType("treats", "drug", "disease")])
        >>> network.allowed_ends("treats")
        (array([ True, False]), array([False,  True]))
        """
        definition = self.edge_type(edge_type)
        sources, targets = (self.masks.allowed(definition, side, alike=alike) for side in SIDES)
        return sources, targets

    def with_unlinked(self) -> Network:
        """Add a node for each concept that may stand at an end but is in no solution.

        A drug with no target so far is one. These nodes have no edge and no role.

        Returns
        -------
        A network with the same edges.

        Examples
        --------
        >>> import owlnets
        >>> query = "queries/protein-localisation.rq"
        >>> network = owlnets.abstract(query, "fixtures/protein-localisation.ttl")
        >>> network.nodes.height, network.with_unlinked().nodes.height
        (13, 14)
        """
        added = self._candidates.unlinked.join(self._nodes, on="iri", how="anti")
        if added.is_empty():
            return self
        return self.replace(nodes=pl.concat([self._nodes, added], how="diagonal_relaxed"))

    def relation_label(self, relation: str, edge_type: str | None = None) -> str:
        """What people read for a relation.

        Parameters
        ----------
        relation
            The IRI of a property, or a chain of them as the edge table has it.
        edge_type
            The name of the edge's type.

        Returns
        -------
        The edge type's derived name, or else the property's label, or else its CURIE, or
        else the last part of its address.

        Examples
        --------
        >>> import owlnets
        >>> network = owlnets.decode("fixtures/heart.ttl")
        >>> network.relation_label("http://purl.obolibrary.org/obo/BFO_0000050")
        'part of'
        """
        definition = self._edge_types.get(edge_type or "")
        if definition and definition.derived_name:
            return definition.derived_name
        labels = _BUILT_IN_LABELS | self._relation_labels
        return STEP_SEPARATOR.join(
            labels.get(step) or derived_phrase(step) or self._short_name(step)
            for step in relation.split(STEP_SEPARATOR)
        )

    def _short_name(self, relation: str) -> str:
        # A plain name may hold slashes too, as Freebase's do.
        return self.curies.brief(relation) if "://" in relation else self.curies.shorten(relation)

    def labelled(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Add labels to a table of edges or links.

        Parameters
        ----------
        pairs
            A table with `source`, `relation`, `target` and `edge_type`.

        Returns
        -------
        Its rows in order, with `source_label`, `relation_label` and `target_label`.

        Examples
        --------
        >>> import owlnets
        >>> network = owlnets.decode("fixtures/heart.ttl", relations="part of")
        >>> network.labelled(network.edges).select("^.*_label$").row(0)
        ('atrium', 'part of', 'heart')
        """
        relation_types = pairs.select("relation", "edge_type").unique()
        phrases = [
            None if relation is None else self.relation_label(relation, type_name)
            for relation, type_name in relation_types.rows()
        ]
        relation_types = relation_types.with_columns(
            relation_label=pl.Series(phrases, dtype=pl.String)
        )
        for end, labels, on in (
            ("source", self._nodes.select(source="iri", source_label="label"), ["source"]),
            ("relation", relation_types, ["relation", "edge_type"]),
            ("target", self._nodes.select(target="iri", target_label="label"), ["target"]),
        ):
            pairs = pairs.drop(f"{end}_label", strict=False)
            pairs = pairs.join(labels, on=on, how="left", maintain_order="left", nulls_equal=True)
        return pairs

    def replace(self, **changes: Any) -> Network:
        """Copy the network with some parts changed.

        Parameters
        ----------
        changes
            Arguments of `Network`.

        Returns
        -------
        A new network.

        Examples
        --------
        >>> import owlnets
        >>> network = owlnets.decode("fixtures/heart.ttl")
        >>> network.replace(edges=network.edges.head(2)).edges.height
        2
        """
        kept = ("edges", "nodes", "relation_labels", "prefixes", "retired", "about", "schema")
        arguments: dict[str, Any] = {name: getattr(self, name) for name in kept}
        arguments |= {"edge_types": self._edge_types.values(), "candidates": self._candidates}
        return Network(**arguments | changes)

    def with_derived_names(self, names: Mapping[str, str]) -> Network:
        """Choose how edge types are read, and exported as RDF or KGX.

        Parameters
        ----------
        names
            A phrase or an IRI for each edge type to rename.

        Returns
        -------
        A new network.

        Examples
        --------
        >>> import polars as pl
        >>> network = Network(pl.DataFrame({"source": ["a"], "target": ["b"], "edge_type": "ppi"}))
        >>> network.with_derived_names({"ppi": "interacts with"}).edge_type("ppi").derived_name
        'interacts with'
        """
        chosen = {self.edge_type(name).name: phrase for name, phrase in names.items()}
        return self.replace(
            edge_types=[
                replace(edge_type, derived_name=chosen.get(name, edge_type.derived_name))
                for name, edge_type in self._edge_types.items()
            ]
        )

    def write(self, path: FilePath) -> None:
        """Save the network.

        Parameters
        ----------
        path
            The file. Its extension names the format; only `.nets` keeps everything.

        Examples
        --------
        >>> import owlnets
        >>> network = owlnets.decode("fixtures/heart.ttl")
        >>> network.write("heart.nets")
        >>> owlnets.read_network("heart.nets") == network
        True
        """
        from owlnets.formats import write_network

        write_network(self, path)

    def to_networkx(self) -> networkx.MultiDiGraph:
        """Convert to networkx.

        Returns
        -------
        A graph whose nodes are the IRIs, with the tables' columns as attributes.

        Examples
        --------
        >>> import polars as pl
        >>> list(Network(pl.DataFrame({"source": ["a"], "target": ["b"]})).to_networkx().edges())
        [('a', 'b')]
        """
        from owlnets.formats.graphs import to_networkx

        return to_networkx(self)

    @classmethod
    def from_networkx(cls, graph: networkx.Graph) -> Network:
        """Convert from networkx.

        Parameters
        ----------
        graph
            Any kind of graph. The edges of an undirected one become two-way.

        Returns
        -------
        The network.

        Examples
        --------
        >>> import networkx
        >>> print(Network.from_networkx(networkx.path_graph("abc")))
        3 nodes, 4 edges, 1 edge type
        """
        from owlnets.formats.graphs import from_networkx

        return from_networkx(graph)

    def __eq__(self, other: object) -> bool:
        """The same nodes, edges and edge types, however they were made."""
        return (
            isinstance(other, Network)
            and self._edge_types == other._edge_types
            and self._nodes.equals(other._nodes)
            and self._indexed.equals(other._indexed)
        )

    def __str__(self) -> str:
        predicted = int(self._indexed["predicted"].sum())
        edges = counted(self._indexed.height, "edge") + (
            f" ({predicted:,} predicted)" if predicted else ""
        )
        return (
            f"{counted(self._nodes.height, 'node')}, {edges}, "
            f"{counted(len(self._edge_types), 'edge type')}"
        )

    def __repr__(self) -> str:
        return f"<Network: {self}: {listing(self._edge_types)}>"

    def _repr_html_(self) -> str:
        from owlnets.network.notebook import network_html

        return network_html(self)
