"""See how well each predictor finds edges that are hidden from it."""

from functools import partial
from typing import Any

from matplotlib.figure import Figure

from owlnets.errors import InputError, choose
from owlnets.prediction import evaluate, predictors
from owlnets.report import plot_evaluation, save_figure
from owlnets.report.charts import best_first
from owlnets.tables import write_table
from owlnets.web.bench import Bench
from owlnets.web.commands import command, flags
from owlnets.web.jobs import Keep
from owlnets.web.project import Made
from owlnets.web.view import Files, Form, View

FRACTIONS = {str(fraction): fraction for fraction in (0.05, 0.1, 0.3, 0.5, 0.7, 0.9)}


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    made = bench.project.results.get("evaluation")
    usual = {
        "method": list(predictors()),
        "hold_out": [0.1],
        "repeats": 3,
        "candidates": "typed",
        "seed": 0,
    }
    ranked = best_first(made.value) if made else None
    return {
        "made": made,
        "predictors": predictors(),
        "fractions": FRACTIONS.values(),
        "settings": made.settings if made else usual,
        "tables": []
        if ranked is None
        else [part.to_dicts() for part in ranked.partition_by("hold_out")],
    }


def _status(bench: Bench) -> str:
    made = bench.project.results.get("evaluation")
    return f"best: {best_first(made.value)['method'][0]}" if made else ""


def _files(bench: Bench) -> Files:
    made = bench.project.results.get("evaluation")
    if made is None:
        return {}
    return {
        "evaluation.tsv": partial(write_table, made.value),
        "evaluation.svg": lambda path: save_figure(plot_evaluation(made.value), path),
    }


def _commands(bench: Bench) -> list[str]:
    made = bench.project.results.get("evaluation")
    return [made.command] if made else []


def _plot(bench: Bench) -> Figure:
    made = bench.project.results.get("evaluation")
    if made is None:
        raise InputError("Evaluate first.")
    return plot_evaluation(made.value)


view = View(
    "evaluate",
    "Evaluate",
    _context,
    _status,
    _files,
    _commands,
    needs_network=True,
    plots={"evaluation": _plot},
)


@view.action
def run_evaluation(bench: Bench, form: Form) -> None:
    built, methods = bench.project.need_network(), form.texts("method")
    options: dict[str, Any] = {
        "hold_out": [
            FRACTIONS[choose("fraction", typed, FRACTIONS)] for typed in form.texts("hold_out")
        ],
        "repeats": form.number("repeats", 3),
        "candidates": form.text("candidates") or "typed",
        "seed": form.number("seed", 0, least=0),
    }
    if not methods or not options["hold_out"]:
        raise InputError("Choose at least one method, and one fraction to hide.")
    chosen = flags(method=[] if methods == list(predictors()) else methods, **options)
    repeat = command("evaluate", "network.nets", *chosen, "-o", "evaluation.tsv")

    def work() -> Keep:
        table = evaluate(built.network, methods, **options)
        made = Made(table, repeat, {"method": methods, **options}, built.edition)
        return partial(bench.project.results.update, evaluation=made)

    bench.start("Evaluating", work)
