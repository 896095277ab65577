"""A whole ontology as a network."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import polars as pl

from owlnets import sources
from owlnets.abstraction.decoding import filters, reasons
from owlnets.abstraction.decoding.axioms import read_axioms
from owlnets.abstraction.decoding.expressions import Expressions
from owlnets.abstraction.decoding.forms import (
    BUILT_IN_LABELS,
    CLASS,
    INDIVIDUAL,
    INSTANCE,
    INVERSE,
    KEEPABLE,
    SAME,
    SUBCLASS,
    EdgeForm,
    Edges,
    EdgeTypes,
    candidates_of,
)
from owlnets.abstraction.decoding.nodes import descriptions_of, retired_terms, unread_properties
from owlnets.abstraction.decoding.ontology import SUBJECT, Ontology, among, distinct_terms
from owlnets.abstraction.decoding.patterns import CommonAxioms
from owlnets.abstraction.decoding.schema import property_axioms, schema_of
from owlnets.abstraction.decoding.spelling import warn_of_misspellings
from owlnets.abstraction.decoding.summary import account, warn_of_malformed
from owlnets.abstraction.descriptions import METADATA, Descriptions
from owlnets.abstraction.name_properties import NameProperties
from owlnets.errors import choose, warn
from owlnets.network import EdgeType, Network
from owlnets.network.about import About
from owlnets.network.names import NodeNames
from owlnets.network.predictions import with_predictions
from owlnets.network.prefixes import Prefixes
from owlnets.network.reasoning.properties import Properties
from owlnets.network.relation_names import RELATION_NAMES
from owlnets.network.vocabulary import MINTED_PREFIX, SIGNS_OF_RUNS
from owlnets.progress import task
from owlnets.sources.terms import iri_of

Names = str | Iterable[str]

_ENDS = ["source", "target"]


@dataclass(frozen=True)
class _Options:
    keep: list[str]
    entailed: bool
    prune: bool
    inverses: bool
    relations: list[str]
    prefixes: list[str]
    under: list[str]
    language: str
    label_properties: list[str]


def decode(
    source: sources.SourceLike,
    *,
    keep: Names = (),
    entailed: bool = False,
    prune: bool = False,
    inverses: bool = False,
    relations: Names = (),
    prefixes: Names = (),
    under: Names = (),
    language: str = "en",
    label_properties: Names = (),
    metadata: bool | Names = True,
    imports: bool = True,
) -> Network:
    """Build the network of a whole ontology, with no query.

    Parameters
    ----------
    source
        Anything that `owlnets.open` takes, or a list of files.
    keep
        Adds edges that are not plain facts, marked by their type's quantifier: "only", "union",
        "negation", "max", "disjoint", "domain", "range" or "all".
    entailed
        Adds what follows from the hierarchies, transitivity, symmetry, inverses and chains.
    prune
        Does so too, and then drops each edge that the others imply.
    inverses
        Adds each relation's edges backwards.
    relations
        Keeps only these relations: `is_a`, labels, CURIEs or IRIs.
    prefixes
        Keeps only the nodes in these namespaces.
    under
        Keeps only these terms, with their subclasses and instances.
    language
        The preferred language of labels, synonyms and definitions.
    label_properties
        IRIs or CURIEs of properties that hold labels. They come before the usual ones.
    metadata
        What nodes get beside their labels: all, nothing, or any of "identifiers", "synonyms",
        "definition", "namespace" and "xrefs".
    imports
        Follows `owl:imports` to local files. A source that is already open keeps its own setting.

    Returns
    -------
    The live classes and individuals, and the edges between them that the ontology entails.
    `about["axioms"]` accounts for every logical axiom.

    Examples
    --------
    >>> network = decode("fixtures/heart.ttl", relations="develops from")
    >>> network.labelled(network.edges).select("source_label", "target_label").rows()
    [('heart', 'heart tube'), ('ventricle', 'heart tube')]
    """
    choices = {choose("kind to keep", name, [*KEEPABLE, "all"]) for name in _listed(keep)}
    kept = sorted(KEEPABLE if "all" in choices else choices)
    chosen = _listed(relations), _listed(prefixes), _listed(under)
    options = _Options(
        kept, entailed or prune, prune, inverses, *chosen, language, _listed(label_properties)
    )
    named = [*METADATA] if metadata is True else _listed(metadata or ())
    columns = [choose("kind of metadata", name, METADATA) for name in named]
    opened = (
        sources.open(source)
        if isinstance(source, sources.Source)
        else sources.open(source, imports=imports)
    )
    with task(f"Decoding {opened.name}"):
        network = _decoded(opened, options, columns)
    if network.nodes.is_empty():
        warn(
            f"{opened.name} gives no class and no individual. Check that it is the ontology, and "
            "is not empty."
        )
    return network


def _decoded(source: sources.Source, options: _Options, metadata: list[str]) -> Network:
    """The network of the source's facts, with the edges that its predictions add."""
    finds_names = options.under or options.label_properties
    triples = source.needed_triples(() if finds_names else unread_properties(metadata))
    # Asking first would load files into a store, which decoding does not otherwise need.
    has_runs = triples["predicate"].is_in([f"<{sign}>" for sign in SIGNS_OF_RUNS]).any()
    whole = Ontology(triples)
    del triples
    asserted = source.asserted() if has_runs else None
    ontology = Ontology(asserted.triples()) if asserted else whole
    facts = _Decoding(ontology, source.prefixes, options)
    warn_of_misspellings(ontology, source.name)
    warn_of_malformed(facts.rows, source.name)
    network = facts.network(source.name, None, metadata)
    if asserted is None:
        return network
    flagged = _Decoding(whole, source.prefixes, options).network(
        source.name, facts.all_edges, metadata
    )
    predicted = flagged.replace(edges=flagged.edges.filter("predicted"))
    # The account covers the predicted axioms too.
    return with_predictions(network, predicted).replace(about=flagged.about)


def _listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _is_minted(terms: pl.Expr) -> pl.Expr:
    """Write-back makes these as the inner nodes of a query's pattern.

    They are no terms of the ontology.
    """
    return terms.str.starts_with(f"<{MINTED_PREFIX}")


class _Decoding:
    def __init__(self, ontology: Ontology, prefixes: Mapping[str, str], options: _Options) -> None:
        self._ontology, self._prefixes, self._options = ontology, prefixes, options
        patterns = CommonAxioms(ontology)
        self._expressions = Expressions(ontology, patterns)
        self._axioms = axioms = read_axioms(ontology, patterns, self._expressions, options.keep)
        self._forms = axioms.forms
        ends = pl.col(*_ENDS)
        given = pl.Series(
            [form if isinstance(form, str) else None for form in self._forms], dtype=pl.String
        )
        tests = {
            reasons.DEPRECATED: pl.any_horizontal(among(ends, ontology.deprecated)),
            reasons.MINTED: pl.any_horizontal(_is_minted(ends)),
            reasons.TRIVIAL: self._has_form((SUBCLASS, SAME).__contains__)
            & (pl.col("source") == pl.col("target")),
        }
        found = (pl.when(test).then(pl.lit(reason)) for reason, test in tests.items())
        self.rows = axioms.rows.with_columns(
            reason=pl.coalesce(given.gather(axioms.rows["form"]), *found)
        )

    def _has_form(self, test: Callable[[EdgeForm], bool]) -> pl.Expr:
        numbers = [
            number
            for number, form in enumerate(self._forms)
            if isinstance(form, EdgeForm) and test(form)
        ]
        return pl.col("form").is_in(numbers)

    @cached_property
    def _stated(self) -> Edges:
        edges = (
            self.rows.filter(pl.col("reason").is_null())
            .select("form", *_ENDS)
            .sort("form", maintain_order=True)
        )
        counts, ends = (
            np.bincount(edges["form"].to_numpy(), minlength=len(self._forms)),
            edges.select(_ENDS),
        )
        places = zip(self._forms, (counts.cumsum() - counts).tolist(), counts.tolist(), strict=True)
        return {
            form: ends.slice(start, count)
            for form, start, count in places
            if count and isinstance(form, EdgeForm)
        }

    @cached_property
    def _properties(self) -> Properties:
        return Properties(property_axioms(self._ontology, self._expressions, name=str))

    @cached_property
    def all_edges(self) -> Edges:
        """Stated and entailed, before any filter."""
        options = self._options
        if not options.entailed:
            return self._stated
        from owlnets.abstraction.decoding.entailment import entailed_edges

        # An edge by way of a node that is filtered out is implied by none that stay.
        whole = not options.prune or bool(options.under or options.prefixes)
        return self._stated | entailed_edges(self._stated, self._properties, whole=whole)

    @cached_property
    def _name_properties(self) -> NameProperties:
        return NameProperties.named(self._options.label_properties, self._prefixes)

    @cached_property
    def _descriptions(self) -> Descriptions:
        return descriptions_of(self._ontology, self._name_properties, self._options.language)

    @property
    def _labels(self) -> pl.DataFrame:
        return self._descriptions.labels

    @cached_property
    def _all_nodes(self) -> pl.DataFrame:
        """`subject`, `iri`, `label` and `roles` of all that is declared and live, or is the end of
        an edge."""
        ontology = self._ontology
        held = {CLASS: [ontology.classes], INDIVIDUAL: [ontology.individuals], "property": []}
        for form, rows in self._stated.items():
            is_property = form.quantifier in ("domain", "range")
            held["property" if is_property else INDIVIDUAL if form.of_individual else CLASS].append(
                rows["source"]
            )
            if form.quantifier != "self":
                held[INDIVIDUAL if form.to_individual else CLASS].append(rows["target"])
        terms = pl.concat(
            distinct_terms(*ends).with_columns(roles=pl.lit(role))
            for role, ends in held.items()
            if ends
        )
        live = terms.filter(~among(SUBJECT, ontology.deprecated), ~_is_minted(SUBJECT))
        nodes = live.group_by("subject").agg("roles").join(self._labels, on="subject", how="left")
        return nodes.with_columns(iri=iri_of(SUBJECT))

    @cached_property
    def _retired(self) -> pl.DataFrame:
        return retired_terms(
            self._ontology, self._labels, self._all_nodes["subject"], self._prefixes
        )

    def _chosen_nodes(self) -> pl.DataFrame:
        nodes, curies, options = self._all_nodes, Prefixes(self._prefixes), self._options
        if options.under:
            names = NodeNames(self._descriptions.added_to(nodes, METADATA), self._retired, curies)
            hierarchy = self.rows.filter(
                self._has_form(lambda form: form in (SUBCLASS, INSTANCE)),
                pl.col("reason").is_null(),
            )
            nodes = nodes.filter(
                SUBJECT.is_in(filters.subtrees(options.under, names, nodes, hierarchy))
            )
        if options.prefixes:
            nodes = nodes.filter(
                among(
                    SUBJECT,
                    filters.with_prefixes(self._all_nodes["subject"], options.prefixes, curies),
                )
            )
        return nodes

    def _property_labels(self, labels: pl.DataFrame) -> dict[str, str]:
        used = {step.removeprefix(INVERSE) for form in self.all_edges for step in form.steps}
        properties = {*used, *self._ontology.object_properties, *self._ontology.inverses}
        usual = {iri: name for iri, name in RELATION_NAMES.items() if f"<{iri}>" in properties}
        own = labels.filter(among(SUBJECT, properties)).select(iri_of(SUBJECT), "label")
        return usual | dict(own.rows())

    def _chosen_forms(self) -> set[EdgeForm]:
        forms = set(self.all_edges)
        if not self._options.relations:
            return forms
        known = {
            *self._ontology.object_properties,
            *(each for form in forms for each in filters.properties_of(form)),
        }
        labels = self._property_labels(self._labels)
        chosen = filters.chosen_properties(
            self._options.relations, known, labels, Prefixes(self._prefixes)
        )
        return {form for form in forms if filters.properties_of(form) <= chosen}

    def _is_inside(self, nodes: pl.DataFrame) -> pl.Expr | None:
        """Whether both ends are among the nodes; None if no node was left out."""
        is_filtered = self._options.under or self._options.prefixes
        return pl.all_horizontal(among(pl.col(*_ENDS), nodes["subject"])) if is_filtered else None

    def _chosen_edges(
        self, forms: set[EdgeForm], inside: pl.Expr | None, asserted: Edges | None
    ) -> Edges:
        # Pruning reads the class hierarchy even where the user does not want its edges.
        hierarchy = {
            form
            for form in self.all_edges
            if form.positive and not form.steps and self._options.prune
        }
        edges = {form: self.all_edges[form] for form in forms | hierarchy}
        if inside is not None:
            edges = {form: rows.filter(inside) for form, rows in edges.items()}
        if self._options.prune:
            from owlnets.abstraction.decoding.pruning import pruned

            edges = pruned(edges, self._properties)
        edges = {form: rows for form, rows in edges.items() if form in forms and rows.height}
        if asserted is not None:
            edges = {form: _flagged(form, rows, asserted) for form, rows in edges.items()}
        return _with_inverses(edges, self._ontology.inverses) if self._options.inverses else edges

    def _edge_types(self, edges: Edges, labels: dict[str, str]) -> dict[EdgeForm, EdgeType]:
        """Named in English, so that the names do not change with the language of the labels."""
        english = (
            labels
            if self._options.language == "en"
            else self._property_labels(
                descriptions_of(self._ontology, self._name_properties, "en").labels
            )
        )
        naming = EdgeTypes([*self.all_edges, *edges], english, self._ontology.inverses)
        return {form: naming.of(form) for form in sorted(edges)}

    def _about(self, name: str, is_chosen: pl.Expr) -> About:
        rows = self.rows.with_columns(
            reason=pl.coalesce("reason", pl.when(~is_chosen).then(pl.lit(reasons.FILTERED)))
        )
        return {
            "made_by": "decode",
            "source": name,
            "options": asdict(self._options),
            "axioms": account(rows, self._options.entailed),
            "deprecated_terms": len(self._ontology.obsolete_terms),
        }

    def network(self, name: str, asserted: Edges | None, metadata: list[str]) -> Network:
        self._name_properties.check_used(self._ontology.predicates, name)
        nodes, forms, labels = (
            self._chosen_nodes(),
            self._chosen_forms(),
            self._property_labels(self._labels),
        )
        inside, is_chosen = self._is_inside(nodes), self._has_form(forms.__contains__)
        edges = self._chosen_edges(forms, inside, asserted)
        types = self._edge_types(edges, labels)
        is_chosen = is_chosen if inside is None else is_chosen & inside
        is_edge = self.rows.select(pl.col("reason").is_null() & is_chosen).to_series()
        terms = None if inside is None else nodes["subject"]
        return Network(
            _edge_table(edges, types),
            self._descriptions.added_to(nodes, metadata).drop("subject"),
            types.values(),
            relation_labels=BUILT_IN_LABELS | labels,
            prefixes=self._prefixes,
            retired=self._retired,
            about=self._about(name, is_chosen),
            schema=schema_of(self._ontology, self._expressions, self._axioms, is_edge, terms),
            candidates=candidates_of(types),
        )


def _edge_table(edges: Edges, types: Mapping[EdgeForm, EdgeType]) -> pl.DataFrame:
    if not types:
        return pl.DataFrame(schema=dict.fromkeys(_ENDS, pl.String))
    kinds = pl.DataFrame(
        [(kind.relation, kind.name) for kind in types.values()],
        ["relation", "edge_type"],
        orient="row",
    )
    kind_of_row = np.repeat(np.arange(len(types)), [edges[form].height for form in types])
    table = pl.concat((edges[form] for form in types), rechunk=True).hstack(kinds[kind_of_row])
    return table.with_columns(pl.col(*_ENDS).str.head(-1).str.slice(1))


def _flagged(form: EdgeForm, rows: pl.DataFrame, asserted: Edges) -> pl.DataFrame:
    """The rows with `predicted`: true for those that the source does not give without its
    predictions."""
    known = _stated_or_entailed(asserted, form, rows).unique().with_columns(predicted=False)
    return rows.join(known, on=_ENDS, how="left").with_columns(pl.col("predicted").fill_null(True))


def _stated_or_entailed(edges: Edges, form: EdgeForm, alike: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        edges.get(form._replace(entailed=entailed), alike.clear()) for entailed in (False, True)
    )


def _with_inverses(edges: Edges, named: Mapping[str, str]) -> Edges:
    """An assertion entails that of its named inverse.

    Any other edge's inverse is only a convenience, and is marked.
    """
    parts = {form: [rows] for form, rows in edges.items()}
    for form, rows in edges.items():
        if not form.positive or not form.steps or form.steps == SAME.steps:
            continue
        backwards = rows.with_columns(source="target", target="source")
        inverse = EdgeForm("inverse", form.steps, entailed=form.entailed)
        if form.quantifier == "plain" and form.steps[0] in named:
            inverse = form._replace(steps=(named[form.steps[0]],), entailed=True)
            backwards = backwards.join(
                _stated_or_entailed(edges, inverse, rows), on=_ENDS, how="anti"
            )
        parts.setdefault(inverse, []).append(backwards)
    return {form: table for form, tables in parts.items() if (table := pl.concat(tables)).height}
