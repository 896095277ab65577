"""Choose where the triples are: an example, files, a store, an endpoint, or a saved project."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from owlnets import sources
from owlnets.abstraction.suggesting import suggest
from owlnets.errors import InputError, OwlnetsError, choose, warn
from owlnets.sources.dialects import DIALECTS
from owlnets.web.bench import Bench
from owlnets.web.commands import command
from owlnets.web.examples import Example, bundled
from owlnets.web.jobs import Keep
from owlnets.web.notices import collecting
from owlnets.web.opened import Opened, Origin, digest
from owlnets.web.project import Project
from owlnets.web.view import Form, View


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    firsts = {
        example.source: name for name, example in reversed(bundled().items()) if example.source
    }
    saved = bench.projects.origins()
    named = [origin for origin in saved.values() if not origin.example]
    return {
        "examples": {
            name: example for name, example in bundled().items() if name in firsts.values()
        },
        "engines": {"": "automatic"} | {name: each.title for name, each in DIALECTS.items()},
        "saved": saved,
        "local": next((each for each in named if each.kind != "endpoint"), None),
        "remote": next((each for each in named if each.kind == "endpoint"), None),
    }


def _commands(bench: Bench) -> list[str]:
    opened = bench.project.opened
    return [opened.origin.loading] if opened and opened.origin.loading else []


view = View(
    "source",
    "Source",
    _context,
    status=lambda bench: bench.project.opened.origin.title if bench.project.opened else "",
    files=lambda bench: {},
    commands=_commands,
)


@view.action
def open_example(bench: Bench, form: Form) -> None:
    start_example(bench, bundled()[choose("example", form.text("example"), bundled())])


def start_example(bench: Bench, example: Example, *, insists_on_query: bool = False) -> None:
    """In a store of its project, which takes write-back, so the bundled file stays as it is."""
    path = example.source
    if path is None:
        raise InputError("That query has no example to run on.")
    bench.need_rest()
    loading = command("load", "store", path)
    title = f"{path.stem} (example)"
    origin = Origin(
        digest(title), "store", [], ["store"], title, loading=loading, example=path.name
    )
    store = bench.projects.take(origin) / "store"

    def work() -> Keep:
        source = sources.open(store) if bench.projects.has(origin) else sources.load(store, path)
        opened = Opened(replace(origin, places=[str(store)]), source)
        project = _read(bench, opened)

        def keep() -> None:
            bench.switch_to(project, opened)
            if insists_on_query or not project.query.strip():
                bench.give_query(example.text)

        return keep

    bench.start("Loading the example", work)


@view.action
def open_files(bench: Bench, form: Form) -> None:
    names = [bench.located(name) for name in form.texts("uploaded") or form.lines("paths")]
    open_named(bench, names, {"imports": True} if form.text("imports") else {})


@view.action
def open_endpoint(bench: Bench, form: Form) -> None:
    url = form.text("url")
    if not url.lower().startswith(("http://", "https://")):
        raise InputError("Give the endpoint's whole address, starting with http:// or https://.")
    names = ("update_url", "engine", "contact", "auth")
    options: dict[str, Any] = {name: form.text(name) or None for name in names}
    if options["auth"] == "bearer":
        options["token"] = form.text("secret") or None
    elif form.text("user"):
        # With no kind chosen, the login waits for the server to ask for Basic or Digest.
        options |= {"user": form.text("user"), "password": form.verbatim("secret")}
    open_named(bench, [url], options | {"graphs": form.text("graphs").split()})


@view.action
def open_project(bench: Bench, form: Form) -> None:
    saved = bench.projects.origins()
    _go_on(bench, Opened(saved[choose("project", form.text("project"), saved)]))


def resume(bench: Bench) -> None:
    """Go on with the last project, if there is one."""
    if last := next(iter(bench.projects.origins().values()), None):
        with collecting(bench.notices):
            _go_on(bench, Opened(last))


def open_named(
    bench: Bench, names: Sequence[str], options: Mapping[str, Any], *, at_once: bool = False
) -> None:
    """A source replaces the present one only when it has answered, unless `at_once` it resumes."""
    source = sources.open(*names, **options)
    opened = Opened(Origin.of(source, names, bench.uploads), source)
    if at_once and bench.projects.has(opened.origin):
        _go_on(bench, opened)
    else:
        bench.start(
            "Opening the source", lambda: partial(_adopt, bench, _read(bench, opened), opened)
        )


def _go_on(bench: Bench, opened: Opened) -> None:
    """The review can go on at once, also if the source is slow, gone or in need of its login."""
    bench.need_rest()
    project = bench.project_of(opened)
    if project is bench.project and project.opened:
        opened = project.opened
    bench.switch_to(project, opened)
    bench.save()
    if not opened.needs_login:
        bench.start(
            "Opening the source", lambda: partial(_adopt, bench, _read(bench, opened), opened)
        )


def _read(bench: Bench, opened: Opened) -> Project:
    """Ask the source for its runs and its kinds of link, and give its project."""
    source = opened.source()
    if source.find("?s", "?p", "?o", most=1).is_empty():
        warn(f"{opened.origin.title} holds no triple.")
    opened.ask()
    try:
        opened.suggestions = replace(suggest(source), source_name=opened.origin.title)
    except OwlnetsError as reason:
        # A source that cannot be sampled may still answer a query.
        warn(f"No suggestions: {reason}")
    return bench.project_of(opened)


def _adopt(bench: Bench, project: Project, opened: Opened) -> None:
    bench.switch_to(project, opened)
    found = opened.suggestions
    if found is None:
        return
    if not project.query.strip() and found.picked:
        bench.give_query(found.query, found.picked)
    elif project.picked and (
        max(project.picked) > len(found) or found.pick(project.picked).query != project.given_query
    ):
        # The source has changed, and the numbers stand for other links.
        project.picked = ()
