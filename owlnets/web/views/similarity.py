"""Look up similar terms, and rank annotated items against a set of terms."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from owlnets import examples
from owlnets.errors import InputError, choose
from owlnets.network.exploring import Explorer
from owlnets.similarity import COMBINERS, MEASURES, Similarity
from owlnets.similarity.combiners import DEFAULT_COMBINER
from owlnets.similarity.measures import DEFAULT_MEASURE
from owlnets.sources.opening import looks_like_url
from owlnets.tables import write_table
from owlnets.web.bench import Bench, LoadedOntology
from owlnets.web.commands import command, flags
from owlnets.web.jobs import Keep
from owlnets.web.project import Made, Project
from owlnets.web.view import Files, Form, View

SUGGESTED, OFFERED = 8, 3
# Spaces separate identifiers only: labels have spaces of their own.
_LIST_SEPARATOR = re.compile(r"\s*[,;]\s*|(?<=\d)\s+(?=\w+:\w)")
_IN_WORDS = {
    "resnik": "How specific the closest ancestor of two terms is: 0 for the root, and no top.",
    "lin": "How specific their closest ancestor is, against the two terms themselves: 0 to 1.",
    "relevance": "As lin, but lower where the closest ancestor is a common one: 0 to 1.",
    "jiang-conrath": "How little two terms add to their closest ancestor: 0 to 1.",
    "information-coefficient": "As lin, but lower near the root: 0 to 1.",
    "graphic": "The share of their ancestors in common, specific ones counting more: 0 to 1.",
    "wang": "The share of their ancestors in common, near ones counting more: 0 to 1.",
    "jaccard": "The share of their ancestors that two terms have in common: 0 to 1.",
    "phenodigm": "The geometric mean of resnik and jaccard.",
    "bodenreider": "How far the same items are annotated to both terms: 0 to 1.",
    "mathur-dinakarpandian": "How far the same items have both terms, rare terms counting more.",
}
_EXAMPLE = examples.FIXTURES / "phenotypes.obo", examples.FIXTURES / "phenotypes-of-diseases.tsv"


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    ontology = bench.ontology
    if ontology is None:
        saved = bench.project.similarity
        return {"ontology": None, "typed": saved.get("typed", {}), "waiting": saved.get("terms")}
    usual = {"measure": DEFAULT_MEASURE, "combine": DEFAULT_COMBINER, "top": 10}
    measure = ontology.settings.get("measure", DEFAULT_MEASURE)
    similar = ontology.similar.value.table.partition_by("source") if ontology.similar else []
    return {
        "ontology": ontology,
        "typed": ontology.typed,
        "unknown": {
            name: ontology.explorer.search(name, OFFERED).to_dicts() for name in ontology.unknown
        },
        "terms": [ontology.explorer.node(term) for term in ontology.terms],
        "settings": usual | ontology.settings,
        "measures": MEASURES,
        "explained": _IN_WORDS.get(measure) or f"{MEASURES[measure].__doc__}.",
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
    if not name and bench.project.built is None:
        raise InputError("Choose an ontology file, or build a network first.")
    built = None if name else bench.project.need_network()
    given = built.network if built else bench.located(name)
    relations = [
        relation.strip() for relation in form.text("relations").split(",") if relation.strip()
    ]
    words = [name or "network.nets", *flags(annotations=annotations, relation=relations)]

    def work() -> Keep:
        similarity = Similarity(given, bench.located(annotations) or None, relations=relations)
        explorer = Explorer(similarity.hierarchy.network)
        typed = {"ontology": name, "annotations": annotations, "relations": form.text("relations")}
        edition = built.edition if built else None
        loaded = LoadedOntology(similarity, explorer, Path(words[0]).name, words, typed, edition)
        return partial(_adopt, bench, loaded)

    bench.start("Loading the ontology", work)


def _adopt(bench: Bench, loaded: LoadedOntology) -> None:
    """The project's terms come back, as far as this ontology has them."""
    saved, network = bench.project.similarity, loaded.explorer.network
    loaded.terms = tuple(term for term in saved.get("terms", ()) if term in network.names.exact)
    loaded.settings = dict(saved.get("settings", {}))
    if saved.get("typed", {}).get("annotations") and not loaded.similarity.annotations:
        # The measure may be one that needs them.
        loaded.settings.pop("measure", None)
    bench.ontology = loaded
    _remember(bench.project, loaded)
    if loaded.terms:
        _start_comparing(bench, loaded)


def _remember(project: Project, ontology: LoadedOntology) -> None:
    # An address may hold a password.
    typed = {name: "" if looks_like_url(text) else text for name, text in ontology.typed.items()}
    project.similarity = {"typed": typed, "terms": ontology.terms, "settings": ontology.settings}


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
    """The list changes at once and the answers follow, so that terms can be typed briskly."""
    ontology = bench.need_ontology()
    settings: dict[str, Any] = {
        name: choose(name, form.text(name), choices)
        for name, choices in (("measure", MEASURES), ("combine", COMBINERS))
        if form.text(name)
    }
    settings["top"] = form.number("top", ontology.settings.get("top", 10))
    added, unknown = _added(ontology, form)
    gone = (form.text("remove"), form.text("instead_of"))
    ontology.terms = tuple(dict.fromkeys(t for t in (*ontology.terms, *added) if t not in gone))
    ontology.unknown = tuple(
        dict.fromkeys(t for t in (*ontology.unknown, *unknown) if t not in gone)
    )
    ontology.settings, ontology.similar, ontology.ranking = ontology.settings | settings, None, None
    _remember(bench.project, ontology)
    _start_comparing(bench, ontology)


def _start_comparing(bench: Bench, ontology: LoadedOntology) -> None:
    def work(terms: list[str], settings: dict[str, Any]) -> Keep:
        with ontology.lock:
            return _answer(ontology, terms, settings)

    bench.start_aside("Comparing terms", partial(work, list(ontology.terms), ontology.settings))


def _added(ontology: LoadedOntology, form: Form) -> tuple[list[str], list[str]]:
    """The terms that were clicked or named, and what was typed and names no one term."""
    typed = form.text("add") or (form.text("search") if form.text("adding") else "")
    network = ontology.explorer.network
    names = [typed] if network.names.matches(typed) else _LIST_SEPARATOR.split(typed)
    names = [name for name in names if name]
    rows = network.names.find(names)
    unknown = [name for name, row in zip(names, rows, strict=True) if row < 0]
    return network.nodes["iri"].gather(rows[rows >= 0]).to_list(), unknown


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
        ontology.similar, ontology.ranking = similar, ranking

    return keep
