"""A fitted predictor, and the four types of request that it answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from owlnets import tables
from owlnets.arguments import as_list, check_top
from owlnets.errors import InputError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.formats import NetworkLike, as_network
from owlnets.network import Links, Network, as_links
from owlnets.network.evidence import EVIDENCE_DATA
from owlnets.prediction import requests
from owlnets.prediction.accuracy import Accuracy, HeldOutTest
from owlnets.prediction.exclusion import excluding
from owlnets.prediction.facts import graph_of
from owlnets.prediction.graph import Nodes, Settings, is_among, rank_within_groups
from owlnets.prediction.link_tables import described, numbered, oriented, parameters_of
from owlnets.prediction.methods import (
    AUTO,
    Method,
    checked_method,
    repeatable_arithmetic,
    scorer_for,
)
from owlnets.prediction.novelty import with_reasoning
from owlnets.prediction.pairs.formulas import FORMULAS
from owlnets.prediction.scoring import Scored, StatementScorer
from owlnets.prediction.top_links import TopLinks

if TYPE_CHECKING:
    from owlnets.prediction.statements.model import StatementModel

DEFAULT_TOP, DEFAULT_TOP_OF_A_TERM = 20, 5
_ENDS = ("source", "target")
_ANSWERS = ("score", "method", "evidence", "known")
LinksLike = Links | pl.DataFrame | FilePath | Iterable[Sequence[str | None]]
NamesLike = pl.DataFrame | FilePath | Iterable[str]


class Model:
    """A predictor and the network that it is fitted to.

    Parameters
    ----------
    network, method, exclude, candidates, settings
        As in `fit`, which makes one.

    Attributes
    ----------
    network
        The network.

    Examples
    --------
    >>> from owlnets import fit
    >>> model = fit([("a", "b"), ("b", "c"), ("c", "d")], "common-neighbors")
    >>> model.score([("a", "c"), ("a", "d")]).tolist()
    [1.0, 0.0]
    """

    def __init__(
        self,
        network: NetworkLike,
        method: Method = AUTO,
        *,
        exclude: LinksLike | None = None,
        candidates: str = "typed",
        **settings: Any,
    ) -> None:
        self._method, chosen = checked_method(method), Settings(**settings)
        self.network: Network = as_network(network)
        self._options = {"method": self._method, "candidates": candidates, **vars(chosen)}
        self._graph = with_reasoning(graph_of(self.network.with_unlinked(), chosen, candidates))
        self._excluded = None if exclude is None else self._table(exclude)
        if self._excluded is not None:
            self._graph = excluding(self._graph, self._excluded)

    # Fitting is lazy, so that a bad request is reported before the slow part.
    @cached_property
    def _scorer(self) -> StatementScorer:
        return scorer_for(self._method, self._graph)

    @cached_property
    def _top_links(self) -> TopLinks:
        return TopLinks(self._scorer)

    @cached_property
    def _held_out(self) -> HeldOutTest:
        return HeldOutTest(self._method, self._graph)

    @repeatable_arithmetic()
    def predict(
        self,
        top: int | None = None,
        *,
        from_nodes: Iterable[str] | str | None = None,
        pairs: LinksLike | None = None,
        complete: LinksLike | None = None,
        new_terms: NamesLike | None = None,
        edge_type: Iterable[str] | str | None = None,
        exclude: LinksLike | None = None,
        max_per_node: int | None = None,
        evidence: bool = True,
        **settings: Any,
    ) -> Links:
        """Rank links, without fitting again.

        Parameters
        ----------
        top, from_nodes, pairs, complete, new_terms, edge_type, max_per_node, evidence
            As in `owlnets.predict`.
        exclude
            Links to keep out of the list. Give them to `fit` to learn from them.
        settings
            A method or a setting other than the model's own makes it fit again.

        Returns
        -------
        The links that `owlnets.predict` gives with these options.

        Examples
        --------
        >>> from owlnets import fit
        >>> model = fit([("a", "b"), ("b", "c")], "common-neighbors")
        >>> model.predict(top=1).table.select("source", "target").rows()
        [('a', 'c')]
        """
        asked: dict[str, Any] = {
            "from_nodes": as_list(from_nodes) or None,
            "pairs": pairs,
            "complete": complete,
            "new_terms": new_terms,
        }
        if self._options | settings != self._options:
            other = Model(self.network, exclude=self._excluded, **self._options | settings)
            return other.predict(
                top,
                edge_type=edge_type,
                exclude=exclude,
                max_per_node=max_per_node,
                evidence=evidence,
                **asked,
            )
        _check_request(
            [name for name, value in asked.items() if value is not None], top, max_per_node
        )
        relations = self._relations(edge_type)
        if pairs is not None:
            return self._score_rows(self._table(pairs), relations, evidence)
        if new_terms is not None:
            return self._place(
                tables.read_names(new_terms), relations, top or DEFAULT_TOP_OF_A_TERM, evidence
            )
        graph, top = self._graph, top or DEFAULT_TOP
        barred = None if exclude is None else excluding(graph, self._table(exclude)).barred
        if complete is not None:
            return self._complete(
                self._table(complete, open_ends=True), relations, top, barred, evidence
            )
        names = asked["from_nodes"]
        around = np.unique([graph.numbering.node(str(name)) for name in names]) if names else None
        found = self._top_links(
            min(top, graph.size**2 * len(relations)), relations, around, barred, max_per_node
        )
        _warn_of_empty_ranking(found, self._scorer)
        return self._links(
            described(self._scorer, self._method, oriented(graph, found, around), evidence)
        )

    def score(self, statements: LinksLike) -> np.ndarray:
        """Score given links.

        Parameters
        ----------
        statements
            The links, as `pairs` of `predict` takes them.

        Returns
        -------
        The score of each, or NaN where it names no two nodes.

        Examples
        --------
        >>> from owlnets import fit
        >>> fit([("a", "b"), ("b", "c")], "jaccard").score([("a", "c")]).tolist()
        [1.0]
        """
        return self.predict(pairs=statements, evidence=False).table["score"].to_numpy()

    @repeatable_arithmetic()
    def accuracy(
        self,
        top: int = DEFAULT_TOP,
        *,
        edge_type: Iterable[str] | str | None = None,
        max_per_node: int | None = None,
    ) -> Accuracy:
        """Test the method with a tenth of the edges hidden.

        The first call fits the method again, without those edges.

        Parameters
        ----------
        top
            How many of the best links to look at, from 10 to 100.
        edge_type, max_per_node
            As in `predict`.

        Returns
        -------
        How many of those links are right.

        Examples
        --------
        >>> import networkx
        >>> from owlnets import fit
        >>> fit(networkx.karate_club_graph(), "jaccard").accuracy(top=10).hidden
        8
        """
        return self._held_out.accuracy(top, self._relations(edge_type), max_per_node)

    def _table(self, links: LinksLike, *, open_ends: bool = False) -> pl.DataFrame:
        return as_links(links, self._graph.numbering.network, open_ends=open_ends).table

    def _relations(self, edge_types: Iterable[str] | str | None) -> Nodes:
        types = np.array([relation.edge_type for relation in self._graph.relations])
        names = [self.network.edge_type(name).name for name in as_list(edge_types)]
        if unusable := sorted(set(names) - set(types)):
            raise InputError(
                f"The edge type {unusable[0]!r} has no edge that says a relation holds, so it "
                "cannot be predicted."
            )
        return np.flatnonzero(np.isin(types, names) | (not names))

    def _score_rows(self, rows: pl.DataFrame, relations: Nodes, evidence: bool) -> Links:
        """The user's own names and columns, beside the answers.

        Their `score` becomes `given_score`.
        """
        found, known = requests.score_rows(self._scorer, rows, relations)
        own = [name for name in _ANSWERS if name in rows.columns and rows[name].is_not_null().any()]
        rows = rows.with_columns(pl.col(own).name.prefix("given_")).drop(
            EVIDENCE_DATA, strict=False
        )
        links = described(self._scorer, self._method, found, evidence)
        links = links.with_columns(
            known, *rows.select(_ENDS), source_id="source", target_id="target"
        )
        return self._links(links.with_columns(rows.drop(links.columns, strict=False)))

    def _complete(
        self, rows: pl.DataFrame, relations: Nodes, top: int, barred: Nodes | None, evidence: bool
    ) -> Links:
        graph = self._graph
        spare = (
            0
            if barred is None
            else int(np.bincount(np.concatenate(graph.ends(barred))).max(initial=0))
        )
        found = requests.complete(self._scorer, rows, relations, min(top + spare, graph.size))
        if barred is not None:
            found = found[
                ~is_among(graph.keys(found.statements.source, found.statements.target), barred)
            ]
            found = found[rank_within_groups(found.query) < top]
        return self._links(numbered(described(self._scorer, self._method, found, evidence), found))

    def _place(self, terms: pl.DataFrame, relations: Nodes, top: int, evidence: bool) -> Links:
        from owlnets.prediction.statements.new_terms import place

        if known := [name for name in terms["name"] if self.network.names.matches(name)]:
            warn(f"The network has a node of this name already: {listing(known)}.")
        found, reasons = place(
            self._new_term_model, terms.rename({"name": "label"}), relations, top, evidence
        )
        names = terms["name"].gather(found.query)
        links = described(self._scorer, self._method, found, evidence, reasons).with_columns(
            source=names, source_label=names
        )
        return self._links(numbered(links, found))

    @cached_property
    def _new_term_model(self) -> StatementModel:
        from owlnets.prediction.statements.new_terms import model_for_terms

        if self._method != AUTO:
            raise InputError("Only the method auto reads words, so only it can place new terms.")
        return model_for_terms(self._graph, self._scorer)

    def _links(self, table: pl.DataFrame) -> Links:
        return Links(table, parameters_of(self._scorer, self._method), self.network)


def _check_request(asked: list[str], top: int | None, max_per_node: int | None) -> None:
    if "pairs" in asked and ("from_nodes" in asked or top is not None):
        raise InputError(
            "A list of pairs is scored whole and in order, so it goes with neither --from nor "
            "--top."
        )
    if len(asked) > 1:
        raise InputError("Give only one of --from, --pairs, --complete and --new-terms.")
    if max_per_node is not None and (max_per_node < 1 or set(asked) - {"from_nodes"}):
        raise InputError("--max-per-node is at least 1, and is for a list of the best links only.")
    if top is not None:
        check_top(top)


def _warn_of_empty_ranking(found: Scored, scorer: StatementScorer) -> None:
    if not len(found):
        warn("There is nothing to propose: every candidate has its edge already, or is ruled out.")
    elif scorer.name in FORMULAS and (zeros := int((found.scores == 0).sum())):
        is_local = FORMULAS[scorer.name].local
        advice = (
            " For pairs with no common neighbour, as in a bipartite network, try l3 or auto."
            if is_local
            else ""
        )
        warn(
            f"{scorer.name} gives {counted(zeros, 'link')} here a score of 0, which is no support "
            f"at all.{advice}"
        )
