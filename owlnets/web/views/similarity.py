"""Look up similar terms, and rank annotated items against a set of terms."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from owlnets import examples
from owlnets.errors import InputError
from owlnets.network.exploring import Explorer
from owlnets.similarity import COMBINERS, MEASURES, Similarity
from owlnets.similarity.combiners import DEFAULT_COMBINER
from owlnets.similarity.measures import DEFAULT_MEASURE
from owlnets.tables import write_table
from owlnets.web.bench import Bench, LoadedOntology, Made
from owlnets.web.jobs import Keep
from owlnets.web.view import Files, Form, View, command, flags

SUGGESTED = 8
# Spaces separate identifiers only: labels have spaces of their own.
_LIST_SEPARATOR = re.compile(r"\s*[,;]\s*|(?<=\d)\s+(?=\w+:\w)")
_EXAMPLE = examples.FIXTURES / "phenotypes.obo", examples.FIXTURES / "phenotypes-of-diseases.tsv"


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    ontology = bench.ontology
    if ontology is None:
        return {"ontology": None}
    usual = {"measure": DEFAULT_MEASURE, "combine": DEFAULT_COMBINER, "top": 10}
    similar = ontology.similar.value.table.partition_by("source") if ontology.similar else []
    return {
        "ontology": ontology,
        "terms": [ontology.explorer.node(term) for term in ontology.terms],
        "settings": usual | ontology.settings,
        "measures": MEASURES,
        "combiners": COMBINERS,
        "similar": [table.to_dicts() for table in similar],
        "ranking": ontology.ranking.value.to_dicts() if ontology.ranking else [],
    }


def _files(bench: Bench) -> Files:
    offers: Files = {}
    if bench.ontology and bench.ontology.similar:
        offers["similar-terms.tsv"] = bench.ontology.similar.value.write
    if bench.ontology and bench.ontology.ranking:
        offers["ranking.tsv"] = partial(write_table, bench.ontology.ranking.value)
    return offers


def _commands(bench: Bench) -> list[str]:
    answers = (bench.ontology.similar, bench.ontology.ranking) if bench.ontology else ()
    return [made.command for made in answers if made]


view = View(
    "similarity",
    "Similarity",
    _context,
    lambda bench: getattr(bench.ontology, "title", ""),
    _files,
    _commands,
)


@view.action
def load_ontology(bench: Bench, form: Form) -> None:
    """From a file, or else from the network on the bench."""
    name, annotations = (
        map(str, _EXAMPLE)
        if form.text("example")
        else (form.text("ontology"), form.text("annotations"))
    )
    if not name and bench.built is None:
        raise InputError("Choose an ontology file, or build a network first.")
    given = bench.located(name) if name else bench.need_network().network
    relations = [
        relation.strip() for relation in form.text("relations").split(",") if relation.strip()
    ]
    words = [name or "network.nets", *flags(annotations=annotations, relation=relations)]

    def work() -> Keep:
        similarity = Similarity(given, bench.located(annotations) or None, relations=relations)
        explorer = Explorer(similarity.hierarchy.network)
        return partial(
            setattr,
            bench,
            "ontology",
            LoadedOntology(similarity, explorer, Path(words[0]).name, words),
        )

    bench.start("Loading the ontology", work)


@view.fragment
def term_matches(bench: Bench, form: Form) -> dict[str, Any]:
    search = form.text("search")
    return {
        "rows": bench.need_ontology().explorer.search(search, SUGGESTED).to_dicts()
        if search
        else [],
        "search": search,
    }


@view.action
def compare(bench: Bench, form: Form) -> None:
    ontology = bench.need_ontology()
    terms = [
        term for term in (*ontology.terms, *_added(ontology, form)) if term != form.text("remove")
    ]
    settings: dict[str, Any] = {
        name: form.text(name) for name in ("measure", "combine") if form.text(name)
    }
    settings["top"] = form.number("top", 10)
    bench.start("Comparing terms", partial(_answer, ontology, list(dict.fromkeys(terms)), settings))


def _added(ontology: LoadedOntology, form: Form) -> list[str]:
    """The suggestion that was clicked, or what was typed: a term, a list, or part of a term."""
    typed = form.text("add") or (
        "" if form.text("remove") or not form.text("adding") else form.text("search")
    )
    if not typed:
        return []
    network, names = ontology.explorer.network, [typed]
    if not network.names.matches(typed):
        found = ontology.explorer.search(typed, 1)["iri"].to_list()
        names = found or [name for name in _LIST_SEPARATOR.split(typed) if name]
    return network.nodes["iri"].gather(network.names.usable_rows(names, "term")).to_list()


def _answer(ontology: LoadedOntology, terms: list[str], settings: dict[str, Any]) -> Keep:
    similarity, similar, ranking = ontology.similarity, None, None
    measure, top = settings.get("measure", DEFAULT_MEASURE), settings["top"]
    words = [*ontology.words, *(ontology.explorer.node(term)["curie"] for term in terms)]
    if terms:
        repeat = command(
            "similarity",
            "terms",
            *words,
            *flags(measure=measure, top=top),
            "-o",
            "similar-terms.tsv",
        )
        similar = Made(similarity.terms(measure).neighbors(terms, top), repeat)
    if terms and similarity.annotations:
        repeat = command("similarity", "rank", *words, *flags(**settings), "-o", "ranking.tsv")
        ranking = Made(similarity.rank(terms, **settings), repeat)

    def keep() -> None:
        ontology.terms, ontology.settings = tuple(terms), settings
        ontology.similar, ontology.ranking = similar, ranking

    return keep
