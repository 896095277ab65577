"""Go through the predictions with their evidence, and accept or reject each."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import polars as pl

from owlnets.abstraction import owl_graph
from owlnets.errors import InputError, OwlnetsError, choose, counted, warn
from owlnets.network import Links, Network
from owlnets.network.evidence import reasons_of
from owlnets.network.review import ACCEPTED_STATUSES, Proposal, Review, Status, as_one
from owlnets.prediction import Accuracy, predictors
from owlnets.report import write_report
from owlnets.web.bench import Bench
from owlnets.web.commands import command, flags
from owlnets.web.jobs import Keep
from owlnets.web.models import decided_in, model_for
from owlnets.web.notices import Notice
from owlnets.web.obstacles import ASSERTED, obstacles, writable
from owlnets.web.project import Fitted, Made, Project
from owlnets.web.reviews import read_review
from owlnets.web.view import Files, Form, View, paged
from owlnets.workflow import names_in
from owlnets.writeback import to_owl

STATUSES = get_args(Status)
SUGGESTED = 8
_USUAL = {"method": "auto", "top": 20, "from": "", "edge_type": None, "candidates": "typed"}


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    project = bench.project
    built, made = project.need_network(), project.results.get("prediction")
    tabs = _tabs(project.review, made)
    shown = choose("tab", form.text("show"), tabs) if form.text("show") else next(iter(tabs))
    proposals, pages = paged(list(tabs[shown].items()), form, 20)
    return {
        "built": built,
        "made": made,
        "accuracy": _accuracy(made),
        "predictors": predictors(),
        "settings": made.settings if made else _USUAL,
        "edge_types": {"": "any"} | _edge_type_titles(built.network),
        "ends": _ends([each for _, each in proposals], built.whole),
        "counts": {name: len(tab) for name, tab in tabs.items()},
        "to_write": len(writable(project, "accepted")),
        "shown": shown,
        "cards": [(key, each, reasons_of(each.link)) for key, each in proposals],
        "obstacles": obstacles(built, dict(proposals)),
        "asserted": ASSERTED,
        "in_others_runs": project.in_others_runs(),
        "ties": dict(made.value["score"].value_counts().rows()) if made else {},
        "pages": pages,
    }


def _edge_type_titles(network: Network) -> dict[str, str]:
    """A name such as RO_0000057 says nothing without its relation's label."""
    titles = {}
    for name, kind in network.edge_types.items():
        label = network.relation_label(kind.relation, name) if kind.relation else name
        titles[name] = name if label in (name, name.replace("_", " ")) else f"{label} ({name})"
    return titles


def _ends(proposals: list[Proposal], network: Network) -> dict[str, dict[str, str | None]]:
    """The `identifier` and `definition` of each. An IRI with no CURIE is the last resort."""
    iris = {each.link[end] for each in proposals for end in ("source", "target")}
    nodes = network.nodes.filter(pl.col("iri").is_in(list(iris)))
    known, ends = nodes.rows_by_key("iri", named=True, unique=True), {}
    for iri in iris:
        node, curie = known.get(iri, {}), network.curies.shorten(iri)
        if curie == iri and node.get("identifiers"):
            curie = network.curies.shorten(node["identifiers"][0])
        ends[iri] = {"identifier": curie, "definition": node.get("definition")}
    return ends


def _tabs(review: Review, made: Made[pl.DataFrame] | None) -> dict[str, dict[str, Proposal]]:
    tabs = {"all": dict(review.proposals)} | {name: review.having(name) for name in STATUSES}
    if made is None:
        return tabs
    keys = [key for key in made.facts["keys"] if key in review.proposals]
    return {"latest": {key: review.proposals[key] for key in keys}} | tabs


def _accuracy(made: Made[pl.DataFrame] | None) -> Accuracy | None:
    return Accuracy(**made.facts["accuracy"]) if made and "accuracy" in made.facts else None


def _status(bench: Bench) -> str:
    review = bench.project.review
    decided = len(review.proposals) - len(review.having("open"))
    return f"{decided:,} of {len(review.proposals):,} decided" if review.proposals else ""


def _files(bench: Bench) -> Files:
    project, made = bench.project, bench.project.results.get("prediction")
    review, network = project.review, project.need_network().whole
    tables = {name: list(review.proposals.values()) for name in ("review.xlsx", "review.tsv")}
    tables["accepted.tsv"] = list(review.having(*ACCEPTED_STATUSES).values())
    tables["rejected.tsv"] = list(review.having("rejected").values())
    if made:
        excluded = (review.proposals.get(key) for key in made.facts["excluded"])
        tables["excluded.tsv"] = [each for each in excluded if each]
    offers: Files = {
        name: partial(write_proposals, rows, network) for name, rows in tables.items() if rows
    }
    if made:
        offers["predictions.tsv"] = Links(made.value, made.facts["parameters"], network).write
    if made and project.is_current(made):
        offers["report.html"] = partial(_write_report, project, made)
    return offers


def write_proposals(proposals: list[Proposal], network: Network, path: Path) -> None:
    links = as_one(proposals)
    Links(links.table, links.parameters, network).write(path)


def _write_report(project: Project, prediction: Made[pl.DataFrame], path: Path) -> None:
    built, evaluation = project.need_network(), project.results.get("evaluation")
    if evaluation and not project.is_current(evaluation):
        evaluation = None
    steps = [made.command for made in (evaluation, prediction) if made]
    owl_network, names = _from_the_source(project)
    write_report(
        path,
        explanation=built.explanation,
        network=built.network,
        owl_network=owl_network,
        names=names,
        evaluation=evaluation.value if evaluation else None,
        links=Links(prediction.value, prediction.facts["parameters"], built.network),
        accuracy=_accuracy(prediction),
        command="\n".join([*project.building_commands(), *steps]),
        notice=_caveats(project, prediction),
    )


def _caveats(project: Project, prediction: Made[pl.DataFrame]) -> str:
    """What a reader of the report must know of how its list was asked for."""
    around, excluded = prediction.facts["around"], len(prediction.facts["excluded"])
    caveats = {
        "This example is an illustration, not research data.": project.need_source().origin.example,
        f"Only links of {around} were asked for; the test below is of the whole network.": around,
        f"The list leaves out {counted(excluded, 'link')} that a curator had decided.": excluded,
    }
    return " ".join(sentence for sentence, holds in caveats.items() if holds)


def _from_the_source(project: Project) -> tuple[Network | None, dict[str, str]]:
    """The OWL representation, and the labels in the query. Only the report needs them."""
    built, opened = project.need_network(), project.need_source()
    if built.explanation is None:
        return None, {}
    try:
        now = opened.stamp()
        # Runs of predictions change no fact.
        only_predictions = now.runs != built.stamp.runs and not any(
            r.promoted for r in project.runs
        )
        if now != built.stamp and not only_predictions:
            raise InputError("the source has changed since the network was built.")
        source = opened.source()
        owl_network = owl_graph(project.recipe.parsed(), source, nodes=built.recipe.nodes)
        return owl_network, names_in(built.explanation, source, built.network)
    except OwlnetsError as reason:
        warn(f"The report has no OWL representation: {reason}")
        return None, {}


def _commands(bench: Bench) -> list[str]:
    made = bench.project.results.get("prediction")
    return [made.command] if made else []


view = View("predict", "Predict", _context, _status, _files, _commands, needs_network=True)


@view.action
def run_prediction(bench: Bench, form: Form) -> None:
    settings = {name: form.text(name) or usual for name, usual in _USUAL.items()}
    settings["top"] = form.number("top", 20)
    _start_predicting(bench, settings, relearn=bool(form.text("relearn")))


@view.action
def predict_node(bench: Bench, form: Form) -> None:
    """With the method of the last round."""
    made = bench.project.results.get("prediction")
    asked = {"from": form.text("from"), "edge_type": None}
    _start_predicting(bench, {**(made.settings if made else _USUAL), **asked})


def _start_predicting(bench: Bench, settings: dict[str, Any], *, relearn: bool = False) -> None:
    project = bench.project
    built, review, around = project.need_network(), project.review, settings["from"]
    decided = decided_in(built, review)
    chosen = flags(**settings, exclude=decided and "excluded.tsv")
    repeat = command("predict", "network.nets", *chosen, "-o", "predictions.tsv")

    def work() -> Keep:
        method, candidates = settings["method"], settings["candidates"]
        fitted, unlearned = model_for(built, review, method, candidates, relearn=relearn)
        links = fitted.model.predict(
            settings["top"],
            from_nodes=around or None,
            edge_type=settings["edge_type"],
            exclude=as_one(decided.values()) if decided else None,
        )
        facts = {
            "keys": [review.key(link) for link in links],
            "excluded": list(decided),
            "unlearned": unlearned,
            "parameters": links.parameters,
            "around": around
            and (built.whole.nodes["label"][built.whole.names.row(around)] or around),
        }
        if len(links) and (accuracy := fitted.tested.get((settings["top"], settings["edge_type"]))):
            facts["accuracy"] = asdict(accuracy)
        made = Made(links.table, repeat, settings, built.edition, facts)

        def keep() -> None:
            project.results["prediction"], project.decisions = made, project.review.proposing(links)
            if len(links) and "accuracy" not in facts:
                bench.start_aside("Testing the predictions", partial(_test, project, fitted, made))

        return keep

    bench.start("Predicting links", work)


def _test(project: Project, fitted: Fitted, made: Made[pl.DataFrame]) -> Keep:
    top, edge_type = made.settings["top"], made.settings["edge_type"]
    accuracy = fitted.tested[top, edge_type] = fitted.model.accuracy(top, edge_type=edge_type)
    tested = replace(made, facts={**made.facts, "accuracy": asdict(accuracy)})
    return partial(project.results.update, prediction=tested)


@view.action
def decide(bench: Bench, form: Form) -> None:
    project, key = bench.project, form.text("link")
    status: Any = choose("decision", form.text("status"), ("open", "accepted", "rejected"))
    reviewer = None if status == "open" else project.reviewer
    project.decisions = project.review.deciding(key, status).noting(key, reviewer=reviewer)


@view.action
def annotate(bench: Bench, form: Form) -> None:
    texts = {name: form.text(name) for name in ("reference", "note")}
    bench.project.decisions = bench.project.review.noting(form.text("link"), **texts)


@view.action
def name_reviewer(bench: Bench, form: Form) -> None:
    bench.project.reviewer = form.text("reviewer")


@view.action
def upload_review(bench: Bench, form: Form) -> None:
    project, name = bench.project, form.text("uploaded")
    links = read_review(bench.located(name), project.need_network().whole)
    before, after = project.review, project.review.loading(links)
    changed = sum(
        each.decision not in (None, after.proposals[key].decision)
        for key, each in before.proposals.items()
    )
    if changed:
        form.confirm(f"{name} reverses {counted(changed, 'decision')} here.", "Take the file's")
    rejected = links.filter(links.decisions == "rejected")
    if held := sum(after.proposals[after.key(link)].place is not None for link in rejected):
        warn(f"{name} rejects {counted(held, 'written link')}. Undo the run, and upload it again.")
    project.decisions = after
    decided = len(links) - links.decisions.null_count()
    bench.notices.append(
        Notice("done", f"Read {counted(len(links), 'link')}, {decided:,} decided.")
    )


@view.fragment
def node_choices(bench: Bench, form: Form) -> dict[str, Any]:
    explorer = bench.project.need_network().explorer
    return {"rows": explorer.search(form.text("search"), SUGGESTED).to_dicts()}


@view.fragment
def owl_preview(bench: Bench, form: Form) -> dict[str, Any]:
    project = bench.project
    links = as_one([project.review.listed(form.text("link"))])
    undecided = Links(links.table.drop("decision"), links.parameters)
    return {"turtle": to_owl(project.need_network().network, undecided).turtle(header=False)}
