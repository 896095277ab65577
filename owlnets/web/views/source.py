"""Choose where the triples are: an example, files, a store or an endpoint."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from owlnets import sources
from owlnets.abstraction.suggesting import Suggestions, suggest
from owlnets.errors import InputError, OwlnetsError, choose, listing, warn
from owlnets.sources import Source
from owlnets.sources.dialects import DIALECTS
from owlnets.web.bench import Bench, Opened
from owlnets.web.examples import bundled
from owlnets.web.jobs import Keep
from owlnets.web.view import Form, View, command, flags
from owlnets.writeback import runs


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    firsts = {
        example.source: name for name, example in reversed(bundled().items()) if example.source
    }
    return {
        "examples": {
            name: example for name, example in bundled().items() if name in firsts.values()
        },
        "engines": {"": "automatic"} | {name: each.title for name, each in DIALECTS.items()},
    }


view = View(
    "source",
    "Source",
    _context,
    status=lambda bench: bench.opened.title if bench.opened else "",
    files=lambda bench: {},
    commands=lambda bench: [bench.opened.loading] if bench.opened and bench.opened.loading else [],
)


@view.action
def open_example(bench: Bench, form: Form) -> None:
    """On a store of the workbench's own, so that it takes write-back and the bundled file stays as it is."""
    example = bundled()[choose("example", form.text("example"), bundled())]
    path = example.source
    if path is None:
        raise InputError("That query has no example to run on.")

    def work() -> Keep:
        opened = bench.known.get(path) or into_store(
            Path(tempfile.mkdtemp(dir=bench.folder)), [path], "store"
        )
        opened.title, opened.example = f"{path.stem} (example)", path
        opened.suggestions = _suggestions(opened.source)

        def keep() -> None:
            is_bundled = bench.query in (each.text for each in bundled().values())
            _adopt(bench, path, opened)
            if is_bundled or bench.query == bench.suggested:
                bench.set_query(example.text)

        return keep

    bench.start("Loading the example", work)


@view.action
def open_files(bench: Bench, form: Form) -> None:
    names = form.texts("uploaded") or form.lines("paths")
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


def open_named(bench: Bench, names: Sequence[str], options: Mapping[str, Any]) -> None:
    source = sources.open(*map(bench.located, names), **options)
    # An endpoint's own name leaves out its credentials.
    shown = (
        [source.name] if isinstance(source.origin, str) else [name.strip("\"'") for name in names]
    )
    title = (
        source.name
        if isinstance(source.origin, str)
        else listing((Path(name).name or name for name in shown), 3)
    )
    opened = Opened(source, title, [*shown, *_flags(source)])

    def work() -> Keep:
        if source.find("?s", "?p", "?o", most=1).is_empty():
            warn(f"{title} holds no triple.")
        if opened.kind == "store":
            opened.runs = runs(source)
        opened.suggestions = _suggestions(source)
        return lambda: _adopt(bench, source.name, opened)

    bench.start("Opening the source", work)


def _suggestions(source: Source) -> Suggestions | None:
    """A source that cannot be sampled may still answer a query."""
    try:
        return suggest(source)
    except OwlnetsError as reason:
        warn(f"No suggestions: {reason}")
        return None


def into_store(
    folder: Path, paths: Sequence[Path], shown: str, names: Sequence[str] = (), **options: Any
) -> Opened:
    """Load files into a store folder that commands call `shown`."""
    source = sources.load(folder, *paths, **options)
    loading = command("load", shown, *(names or paths), *flags(**options))
    return Opened(source, folder.name, [shown], loading, runs=runs(source))


def _adopt(bench: Bench, key: object, opened: Opened) -> None:
    """Coming back to a source brings back the decisions that were made on it."""
    if key in bench.known:
        opened.reviews = bench.known[key].reviews
    bench.known[key] = opened
    if opened is not bench.opened:
        bench.opened, bench.built = opened, None
    if opened.suggestions is not None and bench.query.strip() in ("", bench.suggested.strip()):
        bench.take(opened.suggestions)


def _flags(source: Source) -> list[str]:
    """Never a header or a credential."""
    given = source.options.changes()
    plain = ["imports", "allow_service", "engine", "contact", "auth", "http_method"]
    plain += ["timeout", "retries", "page_size"]
    return flags(
        graph=source.options.graphs, **{name: given[name] for name in plain if name in given}
    )
