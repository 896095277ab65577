"""Step 4b: read the edges out of the augmented query's rows."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import polars as pl

from owlnets.network.edge_types import STEP_SEPARATOR
from owlnets.network.vocabulary import LINKED_TO
from owlnets.query.augment import BLANK, Augmented
from owlnets.query.edges import NetsEdge, nets_edge, relation_text
from owlnets.query.reification import WIKIBASE_DIRECT, WIKIBASE_VALUE, wikibase_variables
from owlnets.query.syntax import is_variable
from owlnets.query.templates import TermType
from owlnets.sources.terms import iri_of

KEY = ["source", "relation", "target"]


def concept_of(terms: pl.Expr) -> pl.Expr:
    """The bare IRI; null where the term is unbound, blank or a literal."""
    return pl.when(terms != BLANK).then(iri_of(terms))


@dataclass(frozen=True)
class QueryResult:
    augmented: Augmented
    rows: pl.DataFrame

    def value(self, term: str) -> pl.Expr:
        return pl.col(self.augmented.values[term]) if is_variable(term) else pl.lit(term)

    def concept(self, term: str) -> pl.Expr:
        return concept_of(self.value(term))

    def columns_for(self, terms: Iterable[str]) -> pl.DataFrame:
        """The values and kinds of these terms.

        An answer can have thousands of columns, and each would cost time.
        """
        known = (self.augmented.values, self.augmented.term_types)
        names = sorted({columns[term] for term in terms for columns in known if term in columns})
        return pl.DataFrame([self.rows.get_column(name) for name in names], height=self.rows.height)

    def through(
        self,
        scopes: frozenset[int],
        terms: Iterable[str],
        *conditions: pl.Expr,
        unless: Collection[frozenset[int]] = (),
    ) -> pl.DataFrame:
        """The `columns_for` the terms, in the rows that passed through these OPTIONALs and
        alternatives, and not through all of any set in `unless`."""
        scope_markers = [self.augmented.scope_markers[scope] for scope in scopes.union(*unless)]
        others = (~self._passed(each) for each in unless)
        columns = self.columns_for([*terms, *scope_markers])
        return columns.filter(self._passed(scopes), *others, *conditions)

    def _passed(self, scopes: frozenset[int]) -> pl.Expr:
        names, term_types = (
            [self.augmented.scope_markers[scope] for scope in scopes],
            self.augmented.term_types,
        )
        passed = (
            pl.col(term_types[name]) != '""'
            if name in term_types
            else self.value(name).is_not_null()
            for name in names
        )
        return pl.all_horizontal(True, *(each.fill_null(False) for each in passed))


@dataclass(frozen=True)
class Found:
    """The rows of one edge type, with `source`, `relation` and `target` added.

    An end is null if it has no IRI.
    """

    edge: NetsEdge
    rows: pl.DataFrame
    term_types: dict[str, TermType]


def found_edges(
    answer: QueryResult, edges: Iterable[NetsEdge], also: Collection[str] = ()
) -> list[Found]:
    """The rows keep the values of the variables in `also`."""
    return [found for edge in edges for found in _by_quantifier(answer, edge, also)]


def _by_quantifier(answer: QueryResult, edge: NetsEdge, also: Collection[str]) -> Iterator[Found]:
    """One for each quantifier that the data gives the edge; at least one."""
    ends = (edge.route.start.term, edge.route.end.term)
    whole = [answer.value(end).is_not_null() for end in ends]
    if edge.head:
        whole += [answer.concept(name).is_not_null() for name in edge.relation_variables]
    rows = answer.through(edge.route.scopes, {*edge.terms, *also}, *whole, unless=edge.route.unless)
    columns = [answer.augmented.values[name] for name in edge.quantifier_variables]
    parts = rows.partition_by(columns, as_dict=True) if columns and rows.height else {(): rows}
    for values, part in parts.items():
        decided = dict(zip(edge.quantifier_variables, values, strict=False))
        special = _specialised(edge, decided)
        route = special.route
        table = part.with_columns(
            source=answer.concept(route.start.term),
            relation=_relation(answer, special),
            target=answer.concept(route.end.term),
        )
        term_types = {
            name: _usual_term_type(part[answer.augmented.term_types[name]])
            for name in route.inner
            if name in answer.augmented.term_types
        }
        yield Found(
            special, table, {name: term_type for name, term_type in term_types.items() if term_type}
        )


def _specialised(edge: NetsEdge, values: dict[str, str | None]) -> NetsEdge:
    if not values:
        return edge
    unbound = {name for name, value in values.items() if value is None}
    branches = tuple(
        arc for arc in edge.route.branches if unbound.isdisjoint((arc.predicate, arc.object))
    )
    route = replace(edge.route, branches=branches, inner=edge.route.inner - unbound)
    known = {name: value for name, value in values.items() if value}
    head = edge.head
    if head and head.predicate in known:
        head = replace(head, predicate=known[str(head.predicate)])
    return nets_edge(route.with_values(known), head)


def _relation(answer: QueryResult, edge: NetsEdge) -> pl.Expr:
    steps = []
    for term, backwards in edge.relation:
        if not is_variable(term):
            steps.append(pl.lit(relation_text(((term, backwards),))))
            continue
        iri = answer.concept(term).fill_null(LINKED_TO)
        if term in wikibase_variables(edge.route) and len(edge.route.path) > len(edge.relation):
            iri = iri.str.replace(WIKIBASE_VALUE, WIKIBASE_DIRECT, literal=True)
        steps.append(pl.lit("^") + iri if backwards else iri)
    return pl.concat_str(steps, separator=STEP_SEPARATOR)


def _usual_term_type(column: pl.Series) -> TermType | None:
    """Any blank node makes the template mint blank nodes: a rule that no order of rows can
    change."""
    seen = set(column.unique())
    term_types: tuple[TermType, ...] = ("blank", "iri", "literal")
    return next((term_type for term_type in term_types if f'"{term_type}"' in seen), None)
