"""From links as a curator left them to links that each fit one template: full IRIs, a relation and
an edge type."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from pyoxigraph import NamedNode

from owlnets.errors import InputError, counted, listing, warn
from owlnets.network import EdgeType, Links, Network
from owlnets.network.candidates import SIDES, Mask, role_of
from owlnets.network.identifiers import CURIE, well_known_iri
from owlnets.network.links import LINK_COLUMNS, SIMILARITY, link_key
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import OBO, SIMILAR_TO
from owlnets.writeback.templates import SIMILARITY_TYPE

_FULL_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|urn:|tag:|mailto:")
_OBO_NAMESPACE = rf"^({re.escape(OBO)}\w+)_"
_STANDARD = Prefixes({})
_Roles = tuple[list[str], list[str]]


def is_similarity() -> pl.Expr:
    """Rows that say so in their edge type or, having none, in their relation or their method."""
    by_method = pl.col("relation").is_null() & pl.col("method").str.starts_with(f"{SIMILARITY}:")
    by_relation = pl.col("relation").is_in([SIMILAR_TO, _STANDARD.shorten(SIMILAR_TO)])
    return pl.coalesce(
        pl.col("edge_type").str.to_lowercase() == SIMILARITY, by_relation | by_method, False
    )


def edge_types_of(network: Network | None) -> Mapping[str, EdgeType]:
    return {**(network.edge_types if network else {}), SIMILARITY: SIMILARITY_TYPE}


def fit(links: Links, network: Network | None) -> pl.DataFrame:
    """The columns of `Links`, each link once for each method, in an order that the input's does not
    change."""
    best_first = fit_rows(links, network).drop("row")
    best_first = best_first.sort("score", "source", descending=[True, False], nulls_last=True)
    kept = best_first.filter(pl.struct(identity(network), "method").is_first_distinct())
    return kept.sort("edge_type", "source", "target", "relation", "method")


def identity(network: Network | None) -> pl.Expr:
    """The same for the fitted rows of one link."""
    return link_key([name for name, kind in edge_types_of(network).items() if kind.two_way])


def fit_rows(links: Links, network: Network | None) -> pl.DataFrame:
    """The columns of `Links` for every row, in any order, and its place in `links` as `row`."""
    table = _as_meant(links.table).with_row_index("row")
    if table["source"].has_nulls() or table["target"].has_nulls():
        raise InputError("A link has no source or no target. Fill it in or delete the row.")
    for source, target, score in (
        table.filter(~pl.col("score").is_finite()).select("source", "target", "score").rows()
    ):
        raise InputError(
            f"The link from {source} to {target} has the score {score}. Scores must be finite."
        )
    similar = _with_iris(table.filter(is_similarity()), network, similarities=True)
    parts = [similar.with_columns(relation=pl.lit(SIMILAR_TO), edge_type=pl.lit(SIMILARITY))]
    others = table.filter(~is_similarity())
    if not others.is_empty():
        if network is None:
            raise InputError(
                f"The link from {others['source'][0]} to {others['target'][0]} is not a "
                "similarity, so it needs the network (.nets) that holds its template."
            )
        parts.append(_Fitter(network).fit(_with_iris(others, network, similarities=False)))
    return pl.concat(parts).select(*LINK_COLUMNS, "row")


def _as_meant(table: pl.DataFrame) -> pl.DataFrame:
    """A similarity keeps its names as they were typed, and says in `source_id` and `target_id` what
    they meant."""
    ends = [end for end in ("source", "target") if f"{end}_id" in table.columns]
    table = table.select(*LINK_COLUMNS, *(pl.col(f"{end}_id").cast(pl.String) for end in ends))
    table = table.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    meant = (
        pl.coalesce(pl.when(is_similarity()).then(f"{end}_id"), end).alias(end) for end in ends
    )
    return table.with_columns(meant).select(LINK_COLUMNS)


def _with_iris(links: pl.DataFrame, network: Network | None, *, similarities: bool) -> pl.DataFrame:
    nodes = network.nodes["iri"] if network else pl.Series(dtype=pl.String)
    names = pl.concat([links["source"], links["target"]]).unique(maintain_order=True)
    ontologies = set(nodes.str.extract(_OBO_NAMESPACE).drop_nulls().unique())

    def iri(name: str) -> str:
        """A short name that the network lacks is most likely a typing mistake, while a full IRI is
        taken as meant."""
        bare = name.removeprefix("<").removesuffix(">")
        if similarities and not (network and network.names.matches(name)):
            bare = _expanded(bare, network, ontologies)
        if network and (network.names.matches(name) or not _FULL_IRI.match(bare)):
            return nodes[network.names.row(name)]
        if not _FULL_IRI.match(bare):
            raise InputError(
                f"{name!r} is neither an IRI nor a CURIE. Give one, or give the ontology that "
                "names it."
            )
        require_iri(bare)
        return bare

    iris = {name: iri(name) for name in names.filter(~names.is_in(nodes.implode()))}
    found = pl.Series(list(iris.values()), dtype=pl.String)
    if not similarities and len(strangers := found.filter(~found.is_in(nodes.implode()))):
        warn(
            f"The links name {counted(len(strangers), 'node')} that the network lacks: "
            f"{listing(strangers)}."
        )
    return links.with_columns(pl.col("source", "target").replace(iris))


def _expanded(name: str, network: Network | None, ontologies: set[str]) -> str:
    """The IRI of a CURIE. One of the network's own `ontologies` is left as it is, for the network
    to look up."""
    declared = (network.curies if network else _STANDARD).expand(name)
    curie = CURIE.fullmatch(name)
    if declared != name or not curie:
        return declared
    iri = well_known_iri(name)
    if OBO + curie[1] in ontologies or (iri and iri.rpartition("_")[0] in ontologies):
        return name
    if iri is None:
        raise InputError(
            f"The IRI of {name!r} is not known, and is not guessed. Put full IRIs in the links, "
            f"or give as NET an ontology that has this term or declares the prefix {curie[1]}:."
        )
    return iri


def require_iri(name: str) -> None:
    try:
        NamedNode(name)
    except ValueError as error:
        raise InputError(
            f"{name!r} cannot be written as OWL, since it is not a valid IRI ({error})."
        ) from None


class _Misfit(Exception):
    """Why some links fit no template; the caller names one of them."""


class _Fitter:
    """Links with the same edge type, relation and roles are decided together."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def fit(self, links: pl.DataFrame) -> pl.DataFrame:
        nodes = self._network.nodes.select("iri", "roles").with_row_index("row")
        for end in SIDES:
            held = nodes.rename({"iri": end, "roles": f"{end}_roles", "row": f"{end}_row"})
            links = links.join(held, on=end, how="left", maintain_order="left")
        parts = []
        for group in links.partition_by("edge_type", "relation", "source_roles", "target_roles"):
            first = group.row(0, named=True)
            roles = (first["source_roles"] or [], first["target_roles"] or [])
            for part, kinds in self._with_types(
                group, first["edge_type"], first["relation"], roles
            ):
                parts.append(self._fitted(part, kinds, first["relation"], roles))
        return pl.concat(parts).select("row", *LINK_COLUMNS)

    def _with_types(
        self, links: pl.DataFrame, name: str | None, typed: str | None, roles: _Roles
    ) -> Iterator[tuple[pl.DataFrame, list[EdgeType]]]:
        """The links in parts, each with the edge types that fit it best."""
        if name:
            yield links, [self._network.edge_type(name)]
            return
        # A link that names no type claims that its relation holds, unlike `only` and negation.
        kinds = [kind for kind in self._network.edge_types.values() if kind.positive]
        if typed:
            seen = [kind for kind in kinds if self._seen_relation(kind, typed)]
            kinds = seen or [kind for kind in kinds if self._relation(kind, typed)]
        by_roles = [
            kind
            for kind in kinds
            if _holds(kind, *roles) or (kind.two_way and _holds(kind, roles[1], roles[0]))
        ]
        if by_roles or not kinds:
            yield links, by_roles
            return
        fits = np.array([self._may_join(kind, links, alike=True) for kind in kinds])
        patterns, which = np.unique(fits.T, axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            part, fitting = links.filter(which.ravel() == number), list(compress(kinds, pattern))
            if not fitting and (typed or not all(roles)):
                fitting = kinds
            yield part, fitting or self._as_given(part, kinds)

    def _as_given(self, links: pl.DataFrame, kinds: list[EdgeType]) -> list[EdgeType]:
        """The network's one type, if its query takes these links for all their unusual ends."""
        if len(kinds) > 1 or not self._may_join(kinds[0], links, alike=False).all():
            return []
        warn(
            f"{counted(links.height, 'link')} will be written as given, although no edge so far "
            f"leads from such a source to such a target. Check the direction {self._shown(links)}."
        )
        return kinds

    def _may_join(self, kind: EdgeType, links: pl.DataFrame, *, alike: bool) -> Mask:
        """An end that the network lacks may be anything."""
        masks = self._network.masks
        if alike and not masks.is_recorded(kind):
            ends = [masks.alike(role_of(kind, side)) for side in SIDES]
        else:
            ends = [masks.allowed(kind, side, alike=alike) for side in SIDES]
        sources, targets = (np.append(mask, True) for mask in ends)
        one, other = (
            links[f"{side}_row"].cast(pl.Int64).fill_null(-1).to_numpy() for side in SIDES
        )
        return (sources[one] & targets[other]) | (kind.two_way & sources[other] & targets[one])

    def _fitted(
        self, links: pl.DataFrame, kinds: list[EdgeType], typed: str | None, roles: _Roles
    ) -> pl.DataFrame:
        try:
            kind = self._only(kinds, typed)
            relation, swap = self._decide(kind, typed, roles)
        except _Misfit as why:
            raise InputError(f"The link {self._shown(links)} {why}") from None
        links = links.with_columns(source="target", target="source") if swap else links
        return links.with_columns(relation=pl.lit(relation), edge_type=pl.lit(kind.name))

    def _shown(self, links: pl.DataFrame) -> str:
        source, target = (self._network.curies.brief(links[side][0]) for side in SIDES)
        return f"from {source} to {target}"

    def _decide(self, kind: EdgeType, typed: str | None, roles: _Roles) -> tuple[str, bool]:
        """The relation, and whether a two-way link is to be written from its other end."""
        relation = self._relation(kind, typed)
        if relation is None:
            has = listing(self._network.relation_label(each) for each in self._relations[kind.name])
            what = (
                f"the relation {typed!r}, which does not fit"
                if typed
                else "no relation, which it needs for"
            )
            raise _Misfit(f"has {what} the edge type {kind.name!r}. That type has: {has}.")
        if kind.two_way and kind.reverse_relation not in (None, kind.relation):
            if kind.relation and relation == kind.reverse_relation:
                return kind.relation, True
            if typed and typed != kind.derived_name:
                return relation, False
        is_backwards = not _holds(kind, *roles) and _holds(kind, roles[1], roles[0])
        return relation, kind.two_way and is_backwards

    def _only(self, fitting: list[EdgeType], typed: str | None) -> EdgeType:
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            names = listing(kind.name for kind in fitting)
            raise _Misfit(f"fits several edge types: {names}. Name one in an 'edge_type' column.")
        what = f"the relation {typed!r}" if typed else "this direction between these nodes"
        raise _Misfit(
            f"fits no edge type: none has {what}. The network has: "
            f"{listing(self._network.edge_types)}. To write it anyway, give its 'edge_type'."
        )

    def _relation(self, kind: EdgeType, typed: str | None) -> str | None:
        seen = self._relations[kind.name]
        if typed is None or typed == kind.derived_name:
            return kind.relation or (seen[0] if len(seen) == 1 else None)
        if found := self._seen_relation(kind, typed):
            return found
        iri = self._network.curies.expand(typed.removeprefix("<").removesuffix(">"))
        return iri if kind.relation is None and _FULL_IRI.match(iri) else None

    def _seen_relation(self, kind: EdgeType, typed: str) -> str | None:
        network, seen = self._network, self._relations[kind.name]
        bare = network.curies.expand(typed.removeprefix("<").removesuffix(">"))
        if bare in seen:
            return bare
        if typed in (kind.derived_name, kind.derived_iri):
            return kind.relation
        spellings = {
            each: (network.curies.shorten(each), network.relation_label(each)) for each in seen
        }
        found = [each for each in seen if typed.casefold() in map(str.casefold, spellings[each])]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _relations(self) -> dict[str, list[str]]:
        found = {
            name: {kind.relation, kind.reverse_relation}
            for name, kind in self._network.edge_types.items()
        }
        for name, relation in self._network.edges.select("edge_type", "relation").unique().rows():
            found[name].add(relation)
        return {name: sorted(filter(None, relations)) for name, relations in found.items()}


def _holds(kind: EdgeType, source_roles: list[str], target_roles: list[str]) -> bool:
    return kind.source_role in source_roles and kind.target_role in target_roles
