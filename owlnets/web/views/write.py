"""Preview the accepted links' OWL, write it back, and undo."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

from owlnets.errors import InputError, counted
from owlnets.files import path_of
from owlnets.network import Links
from owlnets.sources.remote.address import shown
from owlnets.tables import write_table
from owlnets.web.bench import Bench, Built, Opened
from owlnets.web.jobs import Keep
from owlnets.web.notices import Notice, collecting
from owlnets.web.view import Files, Form, View, command, flags
from owlnets.web.views.source import into_store
from owlnets.writeback import runs, to_owl, undo, write_back
from owlnets.writeback.provenance import runs_table

PREVIEWED = 25


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    opened, built = bench.opened, bench.built
    accepted = built.review.links("accepted") if built else None
    problems: list[Notice] = []
    owl = preview = None
    if built and accepted:
        with collecting(problems):
            owl = to_owl(built.network, accepted)
            preview = to_owl(built.network, accepted.head(PREVIEWED)).turtle(header=False)
    return {
        "opened": opened,
        "accepted": list(accepted or ()),
        "previewed": PREVIEWED,
        "owl": owl,
        "preview": preview,
        "problems": problems,
        "seen": built and _what_is_written(built),
    }


def _what_is_written(built: Built) -> str:
    """Changes with the links or the target, so that a confirmation counts only for what the user saw."""
    links = " ".join(built.review.having("accepted"))
    return hashlib.sha256(f"{built.opened.source.name} {links}".encode()).hexdigest()


def _status(bench: Bench) -> str:
    accepted = len(bench.built.review.having("accepted")) if bench.built else 0
    written = len(bench.opened.runs or ()) if bench.opened else 0
    return f"{accepted:,} to write" if accepted else counted(written, "run") if written else ""


def _files(bench: Bench) -> Files:
    offers: Files = {}
    if (built := bench.built) and (
        links := built.review.links("accepted") or built.review.links("written")
    ):
        offers["accepted.tsv"] = links.write
        offers |= dict.fromkeys(
            ("accepted.ttl", "accepted.owl"), lambda path: to_owl(built.network, links).write(path)
        )
    if bench.opened and bench.opened.runs:
        offers["runs.tsv"] = partial(write_table, runs_table(bench.opened.runs))
    return offers


def _commands(bench: Bench) -> list[str]:
    opened, lines = bench.opened, []
    if opened is None:
        return []
    update_url = opened.source.options.update_url
    updating = flags(update_url=update_url and shown(update_url))
    if bench.built and bench.built.review.having("accepted", "written"):
        lines.append(command("to-owl", "network.nets", "accepted.tsv", "-o", "accepted.ttl"))
        if opened.kind != "files":
            lines.append(
                command("write-back", "network.nets", "accepted.tsv", *opened.words, *updating)
            )
    if opened.runs:
        lines.append(command("runs", *opened.words))
        lines += [command("undo", *opened.words, run, *updating) for run in opened.runs]
    return lines


view = View("write", "Write back", _context, _status, _files, _commands)


@view.action
def write_accepted(bench: Bench, form: Form) -> None:
    built = bench.need_network()
    opened, links = built.opened, built.review.links("accepted")
    if form.text("seen") != _what_is_written(built):
        raise InputError(
            "The accepted links or the target changed meanwhile, so nothing was written. Look again."
        )

    check = True if form.text("check") else None

    def work() -> Keep:
        outcome = write_back(built.network, links, opened.source, check=check)

        def keep() -> str:
            built.review = built.review.written(Links(outcome.owl.links), outcome)
            opened.runs = [*(run for run in opened.runs or () if run != outcome), outcome]
            return outcome.summary

        return keep

    bench.start("Writing back", work, cancellable=False)


@view.action
def undo_run(bench: Bench, form: Form) -> None:
    opened = bench.need_source()

    def work() -> Keep:
        removed = undo(opened.source, form.text("run"))

        def keep() -> str:
            opened.runs = [run for run in opened.runs or () if run != removed]
            opened.reviews.update(
                {key: review.undone(removed) for key, review in opened.reviews.items()}
            )
            return f"Removed {removed}."

        return keep

    bench.start("Undoing the run", work, cancellable=False)


@view.action
def list_runs(bench: Bench, form: Form) -> None:
    opened = bench.need_source()
    bench.start("Listing the runs", lambda: partial(setattr, opened, "runs", runs(opened.source)))


@view.action
def load_store(bench: Bench, form: Form) -> None:
    """Copy the files into a store, and go on with that: the network and the decisions stay."""
    opened, typed = bench.need_source(), form.text("folder").strip("\"'")
    folder = path_of(typed)
    if opened.kind != "files":
        raise InputError(f"{opened.title} takes write-back as it is.")
    if not folder.is_absolute():
        raise InputError(
            f"Give the whole path of a new folder, such as {Path.home() / 'my-store'}."
        )

    def work() -> Keep:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder {folder}: {error.strerror}. Choose another place."
            ) from None
        paths: Any = opened.source.origin
        store = into_store(
            folder,
            paths,
            str(folder),
            opened.words[: len(paths)],
            imports=opened.source.options.imports,
        )
        return partial(_go_on_with, bench, store, opened)

    bench.start("Loading the store", work)


def _go_on_with(bench: Bench, store: Opened, files: Opened) -> str:
    store.reviews = dict(files.reviews)
    bench.opened = bench.known[store.source.name] = store
    if bench.built:
        bench.built.opened = store
    return (
        f"Loaded {files.title} into the store {store.source.name}, which is the source from now on."
    )
