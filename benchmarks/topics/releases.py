"""`auto` on three ontologies, against hidden edges and against what their curators added later.

"Top 100" hides a tenth of the old release's edges, and counts them among the best 100 links. "Later
edges" are those that the new release adds between old terms and that the old one does not entail;
each is asked for as (source, relation, ?), leaving out the other right answers. "New terms" are
those that the new release adds under an old term: from the name, synonyms and definition, does one
of those parents come first? These three ontologies were in view while `auto` was designed, so they
are no untouched test.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

import owlnets
from benchmarks.harness import Figure, shared
from owlnets import Model, Network
from owlnets.network.vocabulary import SUBCLASS_OF

STATEMENT = ["source", "relation", "target"]
TARGETS = {
    "hidden edges in the top 100": 80,
    "later edges, hits@10": 0.55,
    "new terms, right parent first": 0.55,
}


def measure(quick: bool) -> Iterator[Figure]:
    warnings.simplefilter("ignore", owlnets.OwlnetsWarning)
    results = defaultdict(list)
    for name in ("so",) if quick else ("cl", "xao", "so"):
        old, new = (
            owlnets.decode(shared(f"releases/{name}/{age}.obo.gz")) for age in ("old", "new")
        )
        model = owlnets.fit(old)
        figures = [(hidden_in_top(old), 100), later_edges(model, new), new_terms(model, new)]
        for job, (value, count) in zip(TARGETS, figures, strict=True):
            results[job].append(value)
            yield Figure(f"{name}: {job} (of {count})", value, "")
    for job, target in TARGETS.items():
        mean = float(np.mean(results[job]))
        yield Figure(f"Mean: {job}", mean, "", target=f"at least {target}", met=mean >= target)


def hidden_in_top(network: Network) -> int:
    edges = network.edges
    is_hidden = np.random.default_rng(0).permutation(edges.height) < edges.height / 10
    links = owlnets.predict(
        network.replace(edges=edges.filter(~is_hidden)), top=100, evidence=False
    )
    return links.table.join(edges.filter(is_hidden), on=STATEMENT, how="semi").height


def in_old_terms(old: Network, new: Network) -> pl.DataFrame:
    """The new release's edges, with each relation that has the same name under its old IRI."""

    def by_name(network: Network) -> dict[str, str]:
        relations = network.edges["relation"].unique()
        return {network.relation_label(iri).replace("_", " "): iri for iri in relations}

    before = by_name(old)
    renamed = {iri: before.get(name, iri) for name, iri in by_name(new).items()}
    return new.facts().select(STATEMENT).with_columns(pl.col("relation").replace(renamed))


def later_edges(model: Model, new: Network) -> tuple[float, int]:
    old = model.network
    is_old = pl.all_horizontal(pl.col("source", "target").is_in(old.nodes["iri"].implode()))
    added = in_old_terms(old, new).filter(
        is_old, pl.col("relation").is_in(old.edges["relation"].implode())
    )
    added = added.filter(~model.predict(pairs=added, evidence=False).table["known"])
    questions = added.select("source", "relation", target=None).unique(maintain_order=True)
    answers = model.predict(complete=questions, top=50, evidence=False).table
    answers = answers.join(
        added.with_columns(right=True), on=STATEMENT, how="left", maintain_order="left"
    )
    wrong_before = pl.col("right").is_null().cum_sum().over("row")
    return answers.filter(wrong_before < 10, "right").height / added.height, added.height


def new_terms(model: Model, new: Network) -> tuple[float, int]:
    old = model.network.nodes["iri"].implode()
    parents = new.facts().filter(
        ~pl.col("source").is_in(old), pl.col("target").is_in(old), relation=SUBCLASS_OF
    )
    terms = new.nodes.filter(pl.col("iri").is_in(parents["source"].implode())).drop_nulls("label")
    table = terms.select(
        name="label", synonyms=pl.col("synonyms").list.join("|"), definition="definition"
    )
    first = model.predict(new_terms=table, top=1, evidence=False).table.filter(rank=1)
    first = first.with_columns(source=terms["iri"].gather(first["row"] - 1))
    return first.join(parents, on=STATEMENT, how="semi").height / terms.height, terms.height
