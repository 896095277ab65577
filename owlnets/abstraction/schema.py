"""The axioms that bear on an abstraction network, asked for by the names that it has."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise

import polars as pl

from owlnets import progress
from owlnets.errors import SourceError, warn
from owlnets.network import Network
from owlnets.network.edge_types import STEP_SEPARATOR, is_iri
from owlnets.network.reaching import is_reached
from owlnets.network.reasoning.properties import INVERSE
from owlnets.network.schema import ANTISYMMETRIC, CHARACTERISTICS, Chain, Group, Pair, Schema
from owlnets.network.vocabulary import OWL, RDF, RDFS, SKOS, owl, rdf, rdfs
from owlnets.sources import Source

_TYPE, _WIKIDATA = rdf("type"), "http://www.wikidata.org/prop/direct/"
_SUBPROPERTY, _SAME, _INVERSE = rdfs("subPropertyOf"), owl("equivalentProperty"), owl("inverseOf")
_CHAIN, _MEMBERS, _ANTISYMMETRIC = owl("propertyChainAxiom"), owl("members"), f"<{ANTISYMMETRIC}>"
_DISJOINT, _APART = owl("disjointWith"), owl("propertyDisjointWith")
_UNION, _DIFFERENT = owl("disjointUnionOf"), owl("differentFrom")
_DOMAIN, _RANGE = rdfs("domain"), rdfs("range")
# Each predicate of a hierarchy, and the end of its triples that is the lower one.
_MEMBERSHIP = [(_TYPE, "?s"), (f"<{_WIKIDATA}P31>", "?s")]
_HIERARCHY = [
    *((predicate, "?s") for predicate in (rdfs("subClassOf"), f"<{_WIKIDATA}P279>")),
    (f"<{SKOS}broader>", "?s"),
    (f"<{SKOS}narrower>", "?o"),
    *((owl("equivalentClass"), end) for end in ("?s", "?o")),
]
_PREDICATES = (
    *(_SUBPROPERTY, _SAME, _INVERSE, _CHAIN, _ANTISYMMETRIC, _DOMAIN, _RANGE),
    *(_DISJOINT, _APART, _MEMBERS, _UNION, _DIFFERENT),
    *dict.fromkeys(predicate for predicate, _ in (*_MEMBERSHIP, *_HIERARCHY)),
)
# These bound the queries. What lies beyond is left out, which loses inferences and adds none.
MAX_LEVELS, MAX_LIST_ROWS, MAX_CHAIN = 100, 5_000, 4


def with_schema(network: Network, source: Source) -> Network:
    """The network with the axioms about its relations, and the hierarchy above its nodes."""
    if network.nodes.is_empty():
        return network
    try:
        with progress.task("Fetching axioms"):
            schema = _Fetcher(source).schema(network)
    except SourceError as error:
        warn(
            f"The network has no axioms, since {source.name} would not give them: {error} "
            "Predictions may then be entailed by it, or contradict it."
        )
        return network
    return network if schema == network.schema else network.replace(schema=schema)


class _Fetcher:
    def __init__(self, source: Source) -> None:
        self._source = source
        patterns = {predicate: f"?s {predicate} ?o" for predicate in _PREDICATES}
        patterns |= {kind: f"?s {_TYPE} {kind}" for kind in CHARACTERISTICS.values()}
        first_uses = " UNION ".join(
            f"{{ SELECT ({term} AS ?used) {{ {pattern} }} LIMIT 1 }}"
            for term, pattern in patterns.items()
        )
        query = f"SELECT ?used {{ {first_uses} }} LIMIT {len(patterns)}"
        self._used = set(source.select(query)["used"])

    def schema(self, network: Network) -> Schema:
        schema, nodes = self._of_properties(_relations(network)), network.nodes["iri"]
        steps = self._hierarchy(nodes, schema.classes())
        classes = {*nodes, *schema.classes(), *steps["source"], *steps["target"]}
        listed = (*self._lists(_MEMBERS, "AllDisjointClasses"), *self._lists(_UNION))
        schema = replace(
            schema,
            disjoint_classes=_within(classes, [*self._pairs(_DISJOINT, classes), *listed]),
            different_individuals=_within(classes, self._pairs(_DIFFERENT, classes)),
        )
        # A class that leads to no node and to no axiom tells nothing.
        lower, upper = _lower_and_upper(steps)
        wanted = pl.concat([nodes, pl.Series(schema.classes(), dtype=pl.String)])
        steps = steps.filter(is_reached(upper, lower, wanted))
        edges = network.facts().select("source", "relation", "target")
        steps = steps.join(edges, on=edges.columns, how="anti")
        return replace(schema, statements=steps.with_columns(quantifier=pl.lit("plain")))

    def _of_properties(self, relations: set[str]) -> Schema:
        found: dict[str, list[Pair]] = defaultdict(list)
        chains, known, new = self._chains(), set(relations), relations
        for _ in range(MAX_LEVELS):
            for predicate in (_SUBPROPERTY, _SAME, _INVERSE):
                found[predicate] += self._pairs(predicate, new)
            for predicate in (_SAME, _INVERSE):
                found[predicate] += self._pairs(predicate, new, "?o")
            new = {name for pairs in found.values() for pair in pairs for name in pair}
            new |= {result for steps, result in chains if known.issuperset(steps)}
            if not (new := new - known):
                break
            known |= new
        same, lists = found[_SAME], self._lists(_MEMBERS, "AllDisjointProperties")
        flags = self._find(_ANTISYMMETRIC, known, "?s").filter(pl.col("o").str.contains("true|1"))
        return Schema(
            subproperties=(*found[_SUBPROPERTY], *same, *((other, one) for one, other in same)),
            inverses=tuple(found[_INVERSE]),
            chains=tuple(chain for chain in chains if known.issuperset(chain.steps)),
            antisymmetric=tuple(term[1:-1] for term in flags["s"]),
            domains=tuple(self._pairs(_DOMAIN, known)),
            ranges=tuple(self._pairs(_RANGE, known)),
            disjoint_properties=_within(known, [*self._pairs(_APART, known), *lists]),
            **self._characteristics(known),  # type: ignore[arg-type]
        )

    def _characteristics(self, relations: set[str]) -> dict[str, Group]:
        if self._used.isdisjoint(CHARACTERISTICS.values()):
            return {}
        types = self._find(_TYPE, relations, "?s").rows()
        return {
            field: tuple(term[1:-1] for term, each in types if each == kind)
            for field, kind in CHARACTERISTICS.items()
        }

    def _hierarchy(self, nodes: pl.Series, classes: list[str]) -> pl.DataFrame:
        """`source`, `relation` and `target` of each step upwards, found level by level."""
        tables = [pl.DataFrame(schema=dict.fromkeys(("source", "target", "relation"), pl.String))]
        known = new = {*nodes, *classes}
        for level in range(MAX_LEVELS):
            ways = _HIERARCHY if level else (*_MEMBERSHIP, *_HIERARCHY)
            found = [
                self._named(predicate, new, end).with_columns(relation=pl.lit(predicate[1:-1]))
                for predicate, end in ways
                if predicate in self._used
            ]
            tables += found
            new = {name for table in found for end in ("source", "target") for name in table[end]}
            if not (new := new - known):
                break
            known = known | new
        return pl.concat(tables)

    def _find(self, predicate: str, names: Collection[str], end: str) -> pl.DataFrame:
        terms = [f"<{name}>" for name in sorted(names) if is_iri(name)]
        among = (end, terms if predicate in self._used else [])
        other = "?o" if end == "?s" else "?s"
        return self._source.find("?s", predicate, "?o", among=among, named=[other])

    def _named(self, predicate: str, names: Collection[str], end: str) -> pl.DataFrame:
        """`source` and `target` of the triples between two IRIs, with one of the names at `end`."""
        if predicate not in self._used:
            return pl.DataFrame(schema={"source": pl.String, "target": pl.String})
        ends = pl.col("source", "target")
        rows = self._find(predicate, names, end).select(source="s", target="o")
        rows = rows.filter(pl.all_horizontal(ends.str.contains("^<[^<]")))
        rows = rows.select(ends.str.head(-1).str.slice(1))
        is_built_in = (pl.col("target").str.starts_with(each) for each in (OWL, RDF, RDFS))
        return rows.filter(~pl.any_horizontal(is_built_in))

    def _pairs(self, predicate: str, names: Collection[str], end: str = "?s") -> list[Pair]:
        return self._named(predicate, names, end).rows()

    def _chains(self) -> list[Chain]:
        """A pattern for each length: a path would not give the order of the steps."""
        found = []
        for length in range(2, MAX_CHAIN + 1) if _CHAIN in self._used else ():
            steps = [f"?step{place}" for place in range(length)]
            cells = [*(f"?cell{place}" for place in range(length)), rdf("nil")]
            links = " ".join(
                f"{cell} {rdf('first')} {step} ; {rdf('rest')} {rest} . FILTER isIRI({step})"
                for step, (cell, rest) in zip(steps, pairwise(cells), strict=True)
            )
            body = f"?result {_CHAIN} ?cell0 . {links} FILTER isIRI(?result)"
            for result, *names in self._listed(f"?result {' '.join(steps)}", body):
                found.append(Chain(tuple(name[1:-1] for name in names), result[1:-1]))
        return found

    def _lists(self, predicate: str, kind: str | None = None) -> list[Group]:
        if predicate not in self._used:
            return []
        typed = f"?group {_TYPE} {owl(kind)} ." if kind else ""
        body = f"""{typed} ?group {predicate} ?list . ?list {rdf("rest")}* ?cell .
            ?cell {rdf("first")} ?member FILTER isIRI(?member)"""
        groups = defaultdict(list)
        for cell, member in self._listed("?list ?member", body):
            groups[cell].append(member[1:-1])
        return list(map(tuple, groups.values()))

    def _listed(self, variables: str, body: str) -> list[tuple[str, ...]]:
        return self._source.select(f"SELECT {variables} {{ {body} }} LIMIT {MAX_LIST_ROWS}").rows()


def _relations(network: Network) -> set[str]:
    declared = (kind.relation for kind in network.edge_types.values() if kind.relation)
    relations = {*network.edges["relation"].unique(), *declared}
    return {step.removeprefix(INVERSE) for each in relations for step in each.split(STEP_SEPARATOR)}


def _within(names: set[str], groups: Iterable[Group]) -> tuple[Group, ...]:
    return tuple(tuple(names.intersection(group)) for group in groups)


def _lower_and_upper(steps: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    is_downward = pl.col("relation") == SKOS + "narrower"
    lower = pl.when(is_downward).then("target").otherwise("source")
    upper = pl.when(is_downward).then("source").otherwise("target")
    ends = steps.select(lower=lower, upper=upper)
    return ends["lower"], ends["upper"]
