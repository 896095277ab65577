"""Tick suggested links or write a query, then build the network; or decode the source."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from owlnets.abstraction.decoding.forms import KEEPABLE
from owlnets.errors import InputError, QueryError, choose, counted
from owlnets.query import Explanation, explain
from owlnets.query.diagram import Diagram, diagram
from owlnets.query.graph import query_graph
from owlnets.query.nodes import NetsNode, candidates, how_to_name
from owlnets.query.parser import parse
from owlnets.report.query_layout import Drawing, lay_out
from owlnets.web.bench import Bench
from owlnets.web.commands import command, flags
from owlnets.web.examples import bundled
from owlnets.web.jobs import Keep
from owlnets.web.notices import Notice, collecting
from owlnets.web.project import Built, Project, Recipe
from owlnets.web.saving import remove_other_networks, store_network
from owlnets.web.view import Files, Form, View
from owlnets.web.views.source import start_example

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


def _reading(project: Project) -> _Reading:
    return _read(project.query, tuple(project.nodes))


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    project = bench.project
    reading = _reading(project)
    return {
        "reading": reading,
        "account": reading.explanation and reading.explanation.to_dict(),
        "examples": bundled(),
        "keepable": KEEPABLE,
        "decoding": project.built.recipe.decoding if project.built else {},
        "ticked": _ticked(project),
    }


def _ticked(project: Project) -> list[int]:
    """The suggestions that the query stands for; none once it has been edited."""
    return [] if project.query != project.given_query else list(project.picked)


def _status(bench: Bench) -> str:
    if bench.project.built and bench.project.built.recipe.query is None:
        return "decoded, with no query"
    explanation = _reading(bench.project).explanation
    return counted(len(set(explanation.edge_types)), "edge type") if explanation else ""


def _files(bench: Bench) -> Files:
    text = bench.project.query
    return {"query.rq": lambda path: path.write_text(text, "utf-8")} if text.strip() else {}


def _commands(bench: Bench) -> list[str]:
    project, lines = bench.project, []
    reading, origin = _reading(project), project.opened.origin if project.opened else None
    if origin and origin.loading:
        lines.append(origin.loading)
    if origin and (ticked := _ticked(project)):
        lines.append(command("suggest", *origin.words, *flags(pick=ticked), "-o", "query.rq"))
    if reading.explanation:
        lines.append(command("explain", "query.rq", *flags(node=reading.named)))
    if origin and reading.explanation:
        lines.append(Recipe(project.query, reading.named).command(origin))
    if origin and project.built and project.built.recipe.query is None:
        lines.append(project.built.recipe.command(origin))
    return lines


view = View("query", "Query", _context, _status, _files, _commands)


@view.action
def type_query(bench: Bench, form: Form) -> None:
    bench.project.query = form.verbatim("query")


def _confirm_replacing(project: Project, form: Form) -> None:
    if project.has_own_query:
        form.confirm("Put this query in place of the one that you wrote?", "Replace my query")


@view.action
def pick_query(bench: Bench, form: Form) -> None:
    """Someone who is trying the examples gets the query's own example to run it on."""
    example, opened = (
        bundled()[choose("example", form.text("example"), bundled())],
        bench.project.opened,
    )
    _confirm_replacing(bench.project, form)
    if opened and example.source and opened.origin.example not in (None, example.source.name):
        start_example(bench, example, insists_on_query=True)
    else:
        bench.give_query(example.text)


@view.action
def pick_links(bench: Bench, form: Form) -> None:
    found = bench.project.need_source().suggestions
    if found is None:
        raise InputError("This source has no suggestions.")
    numbers = {str(kind.number): kind.number for kind in found}
    picked = found.pick(numbers[choose("link", each, numbers)] for each in form.texts("pick"))
    bench.give_query(picked.query if picked.picked else "", picked.picked)


@view.action
def restore_query(bench: Bench, form: Form) -> None:
    """If the editor holds another of the user's own, the two change places."""
    project = bench.project
    if text := project.own_query:
        project.own_query = ""
        bench.give_query(text)
        project.given_query = ""


@view.action
def open_query(bench: Bench, form: Form) -> None:
    text = bench.taken_query(form.text("uploaded"))
    _confirm_replacing(bench.project, form)
    bench.give_query(text)
    bench.project.given_query = ""


@view.action
def toggle_node(bench: Bench, form: Form) -> None:
    """Nodes that the query marks by itself are no choice, so that a later one is found too."""
    project = bench.project
    nodes = _nodes_of(_reading(project))
    clicked = form.text("variable")
    chosen = [name for name in nodes if name != clicked] if clicked in nodes else [*nodes, clicked]
    project.nodes = () if set(chosen) == set(_nodes_of(_read(project.query, ()))) else chosen


def _nodes_of(reading: _Reading) -> list[str]:
    vertices = reading.diagram.vertices if reading.diagram else ()
    return [each.variable for each in vertices if each.kind == "nets node" and each.variable]


@view.action
def reset_nodes(bench: Bench, form: Form) -> None:
    bench.project.nodes = ()


@view.action
def build(bench: Bench, form: Form) -> None:
    """From the text that this tab shows, whatever another has typed since."""
    bench.project.query = form.verbatim("query")
    _build_by_query(bench)


@view.action
def rebuild(bench: Bench, form: Form) -> None:
    recipe = bench.project.need_network().recipe
    if recipe.query is None:
        _start_building(bench, "Decoding the source", recipe)
    else:
        _build_by_query(bench)


def _build_by_query(bench: Bench) -> None:
    project = bench.project
    project.need_source()
    if not project.query.strip():
        raise InputError("Tick a kind of link, write a query, or pick an example.")
    project.nodes = _reading(project).named
    _start_building(bench, "Building the network", Recipe(project.query, project.nodes))


@view.action
def decode_source(bench: Bench, form: Form) -> None:
    options = {"entailed": bool(form.text("entailed")), "keep": form.texts("keep")}
    _start_building(bench, "Decoding the source", Recipe(decoding=options))


def _start_building(bench: Bench, title: str, recipe: Recipe) -> None:
    project, opened = bench.project, bench.project.need_source()
    folder = bench.projects.folder_of(opened.origin)

    def work() -> Keep:
        # Taken first, so that a change during the build counts as a change.
        opened.ask(insist=True)
        stamp, imported = opened.stamp(), opened.imported()
        network = recipe.network(opened.source(with_imports_anew=True))
        built = Built(
            network, recipe.without_logins(), stamp, store_network(network, folder), imported
        )

        def keep() -> None:
            if project.built and project.built.edition == built.edition:
                inputs: Any = {"recipe": built.recipe, "stamp": stamp, "imported": imported}
                project.built = replace(project.built, **inputs)
            else:
                project.built = built
            bench.save()
            remove_other_networks(folder, built.edition)

        return keep

    bench.start(title, work)
