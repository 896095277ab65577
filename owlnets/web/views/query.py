"""Tick suggested links or write a query, then build the network; or decode the source."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from owlnets import files
from owlnets.abstraction import abstract
from owlnets.abstraction.decoding import decode
from owlnets.abstraction.decoding.forms import KEEPABLE
from owlnets.errors import InputError, QueryError, choose, counted
from owlnets.network.exploring import Explorer
from owlnets.query import Explanation, explain
from owlnets.query.diagram import Diagram, diagram
from owlnets.query.graph import query_graph
from owlnets.query.nodes import NetsNode, candidates, how_to_name
from owlnets.query.parser import parse
from owlnets.report.query_layout import Drawing, lay_out
from owlnets.web.bench import Bench, Built, Opened
from owlnets.web.examples import bundled
from owlnets.web.jobs import Keep
from owlnets.web.notices import Notice, collecting
from owlnets.web.view import Files, Form, View, command, flags
from owlnets.web.views.source import open_example

MOST_VERTICES = 200
_HOW_TO_CHOOSE = "Click the variables that stand for concepts: at least two, joined by a path."


@dataclass
class _Reading:
    """As much as can be said of a query. `named` are the chosen nodes that it still has."""

    notices: list[Notice]
    named: tuple[str, ...] = ()
    diagram: Diagram | None = None
    explanation: Explanation | None = None

    @cached_property
    def drawing(self) -> Drawing | None:
        """None if there is nothing to draw, or too much to read."""
        if self.diagram and 0 < len(self.diagram.vertices) <= MOST_VERTICES:
            return lay_out(self.diagram, narrow=True)
        return None


@lru_cache(maxsize=4)
def _read(text: str, nodes: tuple[str, ...]) -> _Reading:
    reading = _Reading([])
    if not text.strip():
        return reading
    with collecting(reading.notices):
        parsed = parse(text)
        graph = query_graph(parsed)
        reading.named = tuple(name for name in nodes if f"?{name}" in candidates(graph))
        try:
            reading.explanation = explain(parsed, reading.named)
            reading.diagram = reading.explanation.diagram()
        except QueryError as error:
            reading.diagram = diagram(
                graph, [NetsNode(f"?{name}", name, "chosen") for name in reading.named]
            )
            raise QueryError(str(error).replace(how_to_name(graph), _HOW_TO_CHOOSE)) from None
    return reading


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    reading = _read(bench.query, bench.nodes)
    return {
        "reading": reading,
        "account": reading.explanation and reading.explanation.to_dict(),
        "examples": bundled(),
        "keepable": KEEPABLE,
        "ticked": _ticked(bench),
    }


def _ticked(bench: Bench) -> tuple[int, ...]:
    """The suggestions that the query stands for; none once it has been edited."""
    found, picked = bench.opened.suggestions if bench.opened else None, bench.picked
    if found is None or picked is None or found.kinds != picked.kinds:
        return ()
    return picked.picked if bench.query == bench.suggested else ()


def _status(bench: Bench) -> str:
    if bench.built and bench.built.explanation is None:
        return "decoded, with no query"
    explanation = _read(bench.query, bench.nodes).explanation
    return counted(len(set(explanation.edge_types)), "edge type") if explanation else ""


def _files(bench: Bench) -> Files:
    text = bench.query
    return {"query.rq": lambda path: path.write_text(text, "utf-8")} if text.strip() else {}


def _commands(bench: Bench) -> list[str]:
    reading = _read(bench.query, bench.nodes)
    lines = (
        [command("explain", "query.rq", *flags(node=reading.named))] if reading.explanation else []
    )
    if bench.opened and (ticked := _ticked(bench)):
        suggesting = command("suggest", *bench.opened.words, *flags(pick=ticked), "-o", "query.rq")
        lines = [*filter(None, [bench.opened.loading]), suggesting, *lines]
    if lines and bench.opened:
        lines += filter(None, [bench.opened.loading, _abstracting(bench.opened, reading.named)])
    return list(dict.fromkeys(lines)) + (
        [bench.built.command] if bench.built and bench.built.explanation is None else []
    )


def _abstracting(opened: Opened, nodes: tuple[str, ...]) -> str:
    return command("abstract", "query.rq", *opened.words, "-o", "network.nets", *flags(node=nodes))


view = View("query", "Query", _context, _status, _files, _commands)


@view.action
def type_query(bench: Bench, form: Form) -> None:
    bench.query = form.verbatim("query")


@view.action
def pick_query(bench: Bench, form: Form) -> None:
    """Someone who is trying the examples gets the query's own example to run it on."""
    example = bundled()[choose("example", form.text("example"), bundled())]
    bench.set_query(example.text)
    if bench.opened and bench.opened.example not in (None, example.source):
        open_example(bench, form)


@view.action
def pick_links(bench: Bench, form: Form) -> None:
    found = bench.need_source().suggestions
    if found is None:
        raise InputError("This source has no suggestions.")
    numbers = {str(kind.number): kind.number for kind in found}
    bench.take(found.pick(numbers[choose("link", each, numbers)] for each in form.texts("pick")))


@view.action
def restore_query(bench: Bench, form: Form) -> None:
    if bench.own_query:
        bench.set_query(bench.own_query)
        bench.own_query = ""


@view.action
def open_query(bench: Bench, form: Form) -> None:
    bench.set_query(files.read_text(bench.located(form.text("uploaded"))))


@view.action
def toggle_node(bench: Bench, form: Form) -> None:
    reading, clicked = _read(bench.query, bench.nodes), form.text("variable")
    vertices = reading.diagram.vertices if reading.diagram else ()
    nodes = [
        vertex.variable for vertex in vertices if vertex.kind == "nets node" and vertex.variable
    ]
    bench.nodes = (
        tuple(name for name in nodes if name != clicked) if clicked in nodes else (*nodes, clicked)
    )


@view.action
def reset_nodes(bench: Bench, form: Form) -> None:
    bench.nodes = ()


@view.action
def build(bench: Bench, form: Form) -> None:
    """From the text that this tab shows, whatever another has typed since."""
    bench.query = form.verbatim("query")
    opened, text, nodes = bench.need_source(), bench.query, _read(bench.query, bench.nodes).named
    if not text.strip():
        raise InputError("Tick a kind of link, write a query, or pick an example.")

    def work() -> Keep:
        parsed = parse(text)
        network = abstract(parsed, opened.source, nodes=nodes)
        explanation = explain(parsed, nodes, literals=network.about.get("literals", ()))
        return _keeping(
            bench, Built(Explorer(network), opened, _abstracting(opened, nodes), explanation, nodes)
        )

    bench.start("Building the network", work)


@view.action
def decode_source(bench: Bench, form: Form) -> None:
    opened = bench.need_source()
    options: dict[str, Any] = {"entailed": bool(form.text("entailed")), "keep": form.texts("keep")}
    as_opened = flags(no_imports=opened.kind == "files" and not opened.source.options.imports)
    repeat = command("decode", *opened.words, "-o", "network.nets", *flags(**options), *as_opened)
    bench.start(
        "Decoding the source",
        lambda: _keeping(bench, Built(Explorer(decode(opened.source, **options)), opened, repeat)),
    )


def _keeping(bench: Bench, built: Built) -> Keep:
    return partial(setattr, bench, "built", built)
