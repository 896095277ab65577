"""The part of a decoded ontology that the user asked for."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import polars as pl

from owlnets.abstraction.decoding.forms import INVERSE, EdgeForm
from owlnets.abstraction.decoding.ontology import SUBJECT
from owlnets.errors import InputError, choose, listing
from owlnets.network.names import NodeNames
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import OBO, owl, rdf, rdfs

_BUILT_IN_NAMES = {
    rdfs("subClassOf"): ("is_a", "subclass_of"),
    rdf("type"): ("instance_of", "a"),
    owl("sameAs"): ("same_as",),
    owl("disjointWith"): ("disjoint_with",),
    rdfs("domain"): (),
    rdfs("range"): (),
}


def properties_of(form: EdgeForm) -> set[str]:
    """The properties that an edge of this form rests on."""
    if form.steps:
        return {step.removeprefix(INVERSE) for step in form.steps}
    if form.quantifier in ("domain", "range"):
        return {rdfs(form.quantifier)}
    if form.of_individual:
        return {rdf("type")}
    return {owl("disjointWith") if form.quantifier == "disjoint" else rdfs("subClassOf")}


def chosen_properties(
    names: Iterable[str], properties: Iterable[str], labels: Mapping[str, str], curies: Prefixes
) -> set[str]:
    """The properties that these IRIs, CURIEs, local names or labels mean."""
    meanings: dict[str, set[str]] = {}
    shown = set()
    for term in {*properties, *_BUILT_IN_NAMES}:
        iri = term[1:-1]
        words, curie = (*_BUILT_IN_NAMES.get(term, ()), labels.get(iri)), curies.shorten(iri)
        spellings = (*words, re.split("[/#]", iri)[-1], curie)
        shown.add(next((_folded(word) for word in words if word), curie))
        for spelling in filter(None, (*spellings, iri, term)):
            meanings.setdefault(_folded(spelling), set()).add(term)
    chosen: set[str] = set()
    for name in names:
        meant = meanings.get(_folded(name)) or meanings.get(_folded(curies.expand(name)))
        chosen |= meant or meanings[_folded(choose("relation", name, sorted(shown)))]
    return chosen


def _folded(name: str) -> str:
    return "_".join(name.casefold().split())


def with_prefixes(terms: pl.Series, names: Iterable[str], curies: Prefixes) -> pl.Series:
    """The terms in any of these namespaces, each an OBO prefix, a declared prefix or the start of
    an IRI."""
    kept = [terms.clear()]
    for name in names:
        prefix = name.strip().removesuffix(":")
        declared = [
            iri for short, iri in curies.namespaces.items() if short.casefold() == prefix.casefold()
        ]
        starts = (f"{OBO}{prefix}_", *declared, *([name] if ":" in prefix else []))
        kept.append(
            terms.filter(terms.str.contains(f"(?i)^<(?:{'|'.join(map(pl.escape_regex, starts))})"))
        )
        if kept[-1].is_empty():
            common = terms.str.extract(
                rf"^<({pl.escape_regex(OBO)}[A-Za-z]+_|.*[/#:])"
            ).drop_nulls()
            used = (
                common.value_counts(sort=True)
                .to_series()
                .str.strip_prefix(OBO)
                .str.strip_suffix("_")
            )
            raise InputError(
                f"No node has the prefix {name!r}. These are in use: {listing(used, most=8)}."
            )
    return pl.concat(kept).unique()


def subtrees(
    roots: Sequence[str], names: NodeNames, nodes: pl.DataFrame, hierarchy: pl.DataFrame
) -> Collection[str]:
    """The roots, with their subclasses at any depth and the instances of those."""
    children = dict(hierarchy.group_by("target").agg("source").rows())
    waiting = nodes.select(SUBJECT.gather(names.rows(roots, "term"))).to_series().to_list()
    found = set(waiting)
    while waiting:
        new = set(children.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found
