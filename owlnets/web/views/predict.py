"""Go through the predictions with their evidence, and accept or reject each."""

from functools import partial
from pathlib import Path
from typing import Any, get_args

from owlnets.abstraction import owl_graph
from owlnets.errors import InputError, SourceError, choose, counted, warn
from owlnets.network import Links, Network
from owlnets.network.evidence import reasons_of
from owlnets.network.review import Status, as_one
from owlnets.prediction import predict, predictors
from owlnets.report import write_report
from owlnets.web.bench import Bench, Built, Made
from owlnets.web.jobs import Keep
from owlnets.web.view import Files, Form, View, command, flags, paged
from owlnets.writeback import to_owl

STATUSES = get_args(Status)


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    built = bench.need_network()
    review, shown = built.review, form.text("show")
    usual = {"method": "auto", "top": 20, "from": "", "edge_type": None, "candidates": "typed"}
    listed = review.having(*([choose("status", shown, STATUSES)] if shown else STATUSES))
    proposals, pages = paged(list(listed.items()), form, 20)
    return {
        "built": built,
        "predictors": predictors(),
        "settings": {**(built.prediction.settings if built.prediction else usual)}
        | ({"from": form.text("from")} if form.text("from") else {}),
        "counts": {status: len(review.having(status)) for status in STATUSES},
        "shown": shown,
        "cards": [(key, each, reasons_of(each.link)) for key, each in proposals],
        "pages": pages,
    }


def _status(bench: Bench) -> str:
    review = bench.need_network().review
    decided = len(review.proposals) - len(review.having("open"))
    return f"{decided:,} of {len(review.proposals):,} decided" if review.proposals else ""


def _files(bench: Bench) -> Files:
    built = bench.need_network()
    tables = {
        "predictions.tsv": built.prediction and built.prediction.value,
        "accepted.tsv": built.review.links("accepted") or built.review.links("written"),
        "rejected.tsv": built.review.links("rejected"),
    }
    offers: Files = {name: links.write for name, links in tables.items() if links}
    if built.prediction:
        offers["report.html"] = partial(_write_report, built, built.prediction)
    return offers


def _write_report(built: Built, prediction: Made[Links], path: Path) -> None:
    evaluation = built.evaluation
    steps = [
        built.opened.loading,
        built.command,
        evaluation and evaluation.command,
        prediction.command,
    ]
    write_report(
        path,
        explanation=built.explanation,
        network=built.network,
        owl_network=_owl_representation(built),
        evaluation=evaluation.value if evaluation else None,
        links=prediction.value,
        command="\n".join(step for step in steps if step),
        notice="This example is an illustration, not research data."
        if built.opened.example
        else "",
    )


def _owl_representation(built: Built) -> Network | None:
    """Only the report shows it, so the source is asked for it only then."""
    if built.explanation is None:
        return None
    try:
        return owl_graph(built.explanation.query, built.opened.source, nodes=built.nodes)
    except (InputError, SourceError) as reason:
        warn(f"The report has no OWL representation: {reason}")
        return None


def _commands(bench: Bench) -> list[str]:
    made = bench.need_network().prediction
    return [made.command] if made else []


view = View("predict", "Predict", _context, _status, _files, _commands, needs_network=True)


@view.action
def run_prediction(bench: Bench, form: Form) -> None:
    built, around = bench.need_network(), form.text("from")
    rejected = built.review.links("rejected") or None
    options: dict[str, Any] = {
        "method": form.text("method") or "auto",
        "top": form.number("top", 20),
        "edge_type": form.text("edge_type") or None,
        "candidates": form.text("candidates") or "typed",
    }
    settings = options | {"from": around}
    chosen = flags(**settings, exclude=rejected and "rejected.tsv")
    repeat = command("predict", "network.nets", *chosen, "-o", "predictions.tsv")

    def work() -> Keep:
        links = predict(built.network, from_nodes=around or None, exclude=rejected, **options)

        def keep() -> str | None:
            built.prediction, built.review = (
                Made(links, repeat, settings),
                built.review.proposing(links),
            )
            return rejected and f"Left out the {counted(len(rejected), 'pair')} that you rejected."

        return keep

    bench.start("Predicting links", work)


@view.action
def decide(bench: Bench, form: Form) -> None:
    built = bench.need_network()
    status = choose("decision", form.text("status"), ("open", "accepted", "rejected"))
    built.review = built.review.deciding(form.text("link"), status)  # type: ignore[arg-type]


@view.fragment
def owl_preview(bench: Bench, form: Form) -> dict[str, Any]:
    built = bench.need_network()
    proposal = built.review.proposals.get(form.text("link"))
    if proposal is None:
        raise InputError("That prediction is no longer listed. Reload the page.")
    return {"turtle": to_owl(built.network, as_one([proposal])).turtle(header=False)}
