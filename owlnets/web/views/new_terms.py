"""Propose parents and relations for terms that the ontology does not have yet."""

from functools import partial
from typing import Any

import polars as pl

from owlnets.errors import InputError, counted
from owlnets.network import Links
from owlnets.network.evidence import reasons_of
from owlnets.tables import write_table
from owlnets.web.bench import Bench
from owlnets.web.commands import command, flags
from owlnets.web.jobs import Keep
from owlnets.web.models import model_for
from owlnets.web.project import Made
from owlnets.web.view import Files, Form, View


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    made = bench.project.results.get("new_terms")
    answers = made.value.partition_by("row") if made else []
    return {
        "made": made,
        "settings": made.settings if made else {"terms": "", "top": 5},
        "answers": [[(link, reasons_of(link)) for link in each.to_dicts()] for each in answers],
    }


def _terms(text: str) -> pl.DataFrame:
    """A name on each line, and after a bar or a tab its definition."""
    parts = [line.replace("\t", "|").partition("|") for line in text.splitlines()]
    rows = [(name.strip(), about.strip() or None) for name, _, about in parts if name.strip()]
    return pl.DataFrame(rows, dict.fromkeys(("name", "definition"), pl.String), orient="row")


def _status(bench: Bench) -> str:
    made = bench.project.results.get("new_terms")
    return counted(_terms(made.settings["terms"]).height, "term") if made else ""


def _files(bench: Bench) -> Files:
    made = bench.project.results.get("new_terms")
    if made is None:
        return {}
    return {
        "new-terms.tsv": partial(write_table, _terms(made.settings["terms"])),
        "placements.tsv": Links(made.value, made.facts).write,
    }


def _commands(bench: Bench) -> list[str]:
    made = bench.project.results.get("new_terms")
    return [made.command] if made else []


view = View("new_terms", "New terms", _context, _status, _files, _commands, needs_network=True)


@view.action
def place_terms(bench: Bench, form: Form) -> None:
    project, top = bench.project, form.number("top", 5)
    built, review, terms = project.need_network(), project.review, _terms(form.text("terms"))
    if terms.is_empty():
        raise InputError("Type the name of a new term.")
    options = flags(new_terms="new-terms.tsv", top=top)
    repeat = command("predict", "network.nets", *options, "-o", "placements.tsv")

    def work() -> Keep:
        fitted, _ = model_for(built, review, "auto", "typed")
        links = fitted.model.predict(top, new_terms=terms)
        settings = {"terms": form.text("terms"), "top": top}
        made = Made(links.table, repeat, settings, built.edition, links.parameters)
        return partial(project.results.update, new_terms=made)

    bench.start("Placing the new terms", work)
