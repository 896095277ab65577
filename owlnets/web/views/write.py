"""Check the accepted links, write them as predictions or promote them to facts, and undo."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from owlnets import sources
from owlnets.errors import InputError, choose, counted
from owlnets.files import path_of
from owlnets.network import Links
from owlnets.network.review import ACCEPTED_STATUSES, Proposal, as_one
from owlnets.sources.credentials import lacks_login
from owlnets.sources.disk import is_vacant
from owlnets.tables import write_table
from owlnets.web.bench import Bench
from owlnets.web.commands import command, flags
from owlnets.web.jobs import Keep
from owlnets.web.notices import Notice, collecting
from owlnets.web.obstacles import obstacles, writable
from owlnets.web.opened import Opened, Origin
from owlnets.web.project import Project
from owlnets.web.saving import store_network
from owlnets.web.view import Files, Form, View
from owlnets.web.views.predict import write_proposals
from owlnets.writeback import Run, promote, to_owl, undo, write_back
from owlnets.writeback.provenance import runs_table

PREVIEWED = 25
_PROMOTED_FILES = [f"promoted.{end}" for end in ("ttl", "owl", "obo", "robot.tsv", "kgcl")]


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    project, built = bench.project, bench.project.built
    to_write, accepted = writable(project, "accepted"), project.review.having(*ACCEPTED_STATUSES)
    problems: list[Notice] = []
    preview = None
    if built and to_write:
        with collecting(problems):
            first = as_one(list(to_write.values())[:PREVIEWED])
            preview = to_owl(built.network, first).turtle(header=False)
    return {
        "opened": project.opened,
        "accepted": accepted,
        "obstacles": obstacles(built, accepted) if built else {},
        "to_write": len(to_write),
        "to_promote": len(writable(project, "accepted", "written")),
        "promoted_files": _PROMOTED_FILES if writable(project, *ACCEPTED_STATUSES) else [],
        "previewed": PREVIEWED,
        "preview": preview,
        "problems": problems,
        "seen": _what_is_written(project),
    }


def _what_is_written(project: Project) -> str:
    """Changes with the links or the target, so that a yes counts only for what was seen."""
    links = [list(writable(project, status)) for status in ("accepted", "written")]
    return hashlib.sha256(f"{project.folder} {links}".encode()).hexdigest()


def _status(bench: Bench) -> str:
    runs, waiting = bench.project.runs, len(writable(bench.project, "accepted"))
    if not all(map(bench.project.is_whole, runs)):
        return "a run needs a look"
    return f"{waiting:,} to write" if waiting else counted(len(runs), "run") if runs else ""


def _list_name(project: Project) -> str:
    """That of the file for the commands, which refuse a link that has no OWL."""
    is_all = writable(project, *ACCEPTED_STATUSES) == project.review.having(*ACCEPTED_STATUSES)
    return "accepted.tsv" if is_all else "writable.tsv"


def _files(bench: Bench) -> Files:
    project = bench.project
    offers: Files = {}
    if proposals := list(writable(project, *ACCEPTED_STATUSES).values()):
        built = project.need_network()

        def as_predictions(path: Path) -> None:
            to_owl(built.network, as_one(proposals)).write(path)

        def as_facts(path: Path) -> None:
            promote(built.network, as_one(proposals)).write(path)

        offers[_list_name(project)] = partial(write_proposals, proposals, built.whole)
        offers |= dict.fromkeys(("accepted.ttl", "accepted.owl"), as_predictions)
        offers |= dict.fromkeys(_PROMOTED_FILES, as_facts)
    if project.opened and project.opened.answer.runs:
        offers["runs.tsv"] = partial(write_table, runs_table(project.opened.answer.runs))
    return offers


def _commands(bench: Bench) -> list[str]:
    project, lines = bench.project, []
    if project.opened is None:
        return []
    origin, inputs = project.opened.origin, ("network.nets", _list_name(project))
    target = [*origin.words, *flags(update_url=origin.options.get("update_url"))]
    if writable(project, *ACCEPTED_STATUSES):
        lines.append(command("to-owl", *inputs, "-o", "accepted.ttl"))
        lines.append(command("promote", *inputs, "-o", "promoted.ttl"))
        if origin.kind != "files":
            is_promoted = bool(project.review.having("promoted"))
            lines.append(command("promote" if is_promoted else "write-back", *inputs, *target))
    if project.runs:
        lines.append(command("runs", *origin.words))
        lines += [command("undo", *target, run) for run in project.runs]
    return lines


view = View("write", "Write back", _context, _status, _files, _commands)


@view.action
def check_accepted(bench: Bench, form: Form) -> None:
    """Files take no run, so their links are checked against the network."""
    project = bench.project
    network, opened = project.need_network().network, project.need_source()
    links = as_one(writable(project, "accepted", "written").values())

    def work() -> Keep:
        if opened.origin.kind == "files":
            promote(network, links)
            checks = "The built-in rules checked them against the network; HermiT needs a store."
        else:
            checks = str(promote(network, links, opened.source(), dry_run=True).checks)
        return lambda: f"No contradiction was found in {counted(len(links), 'link')}. {checks}"

    bench.start("Checking the links", work)


@view.action
def write_accepted(bench: Bench, form: Form) -> None:
    _check_seen(bench.project, form)
    _start_writing(bench, writable(bench.project, "accepted"), form, as_facts=False)


@view.action
def promote_accepted(bench: Bench, form: Form) -> None:
    _check_seen(bench.project, form)
    _start_writing(bench, writable(bench.project, "accepted", "written"), form, as_facts=True)


@view.action
def finish_run(bench: Bench, form: Form) -> None:
    project = bench.project
    run = Run(choose("run", form.text("run"), project.run_links))
    proposals = {key: project.review.listed(key) for key in project.run_links[run]}
    _start_writing(bench, proposals, form, as_facts=run.promoted, finishing=run)


def _check_seen(project: Project, form: Form) -> None:
    if form.text("seen") != _what_is_written(project):
        raise InputError(
            "The accepted links or the target changed meanwhile, so nothing was written. "
            "Look again."
        )


def _start_writing(
    bench: Bench,
    proposals: Mapping[str, Proposal],
    form: Form,
    *,
    as_facts: bool,
    finishing: str | None = None,
) -> None:
    """A dry run checks the links and names the run, which is saved before anything is sent."""
    project = bench.project
    network, opened, review = project.need_network().network, project.need_source(), project.review
    write: Any = promote if as_facts else write_back
    can_ask_again = not lacks_login(network.about.get("query", ""))

    def work() -> Keep:
        links, check = as_one(proposals.values()), bool(form.text("check")) or None
        plan = write(network, links, opened.source(), dry_run=True, check=check)
        if finishing not in (None, plan):
            raise InputError("These links have changed since. Undo the run, and write them anew.")
        keys = [review.key(link) for link in Links(plan.owl.links)]
        with bench.lock:
            if set(keys) - project.review.having(*ACCEPTED_STATUSES).keys():
                raise InputError("A decision changed during the check, so nothing was written.")
            project.run_links[str(plan)] = keys
            bench.save()
            opened.expect(plan)
        try:
            kept = as_one(proposals[key] for key in keys)
            outcome = write(network, kept, opened.source(), check=False, verify=can_ask_again)
        finally:
            opened.ask(insist=True)
        outcome.checks = plan.checks
        return lambda: outcome.summary

    bench.start("Promoting" if as_facts else "Writing back", work, cancellable=False)


@view.action
def undo_run(bench: Bench, form: Form) -> None:
    project, opened = bench.project, bench.project.need_source()

    def work() -> Keep:
        try:
            removed = undo(opened.source(), form.text("run"))
        finally:
            opened.ask(insist=True)

        def keep() -> str:
            project.run_links.pop(removed, None)
            return f"Removed {removed}."

        return keep

    bench.start("Undoing the run", work, cancellable=False)


@view.action
def list_runs(bench: Bench, form: Form) -> None:
    opened, built = bench.project.need_source(), bench.project.built
    if built:
        built.found_in_runs.clear()

    def work() -> Keep:
        opened.ask(insist=True)
        return lambda: None

    bench.start("Listing the runs", work)


@view.action
def load_store(bench: Bench, form: Form) -> None:
    """Copy the files into a new store, and go on with that: the network and the decisions stay."""
    project, folder = bench.project, path_of(form.text("folder").strip("\"'"))
    origin = project.need_source().origin
    if origin.kind != "files":
        raise InputError(f"{origin.title} takes write-back as it is.")
    if not folder.is_absolute() or not is_vacant(folder):
        raise InputError(
            f"Give the whole path of a new folder, such as {Path.home() / 'my-store'}."
        )
    imports = bool(origin.options.get("imports"))
    loading = command("load", folder, *origin.names, *flags(imports=imports))

    def work() -> Keep:
        source = sources.load(folder, *origin.places, imports=imports)
        store = Opened(
            replace(Origin.of(source, [str(folder)], bench.uploads), loading=loading), source
        )
        store.ask()
        return partial(_go_on_with, bench, _moved(bench, project, store), store)

    bench.start("Loading the store", work, cancellable=False)


def _moved(bench: Bench, project: Project, store: Opened) -> Project:
    """A copy of the project, with the store in place of the files that it was loaded from."""
    folder, built = bench.projects.take(store.origin), project.built
    if built:
        store_network(built.network, folder)
        if built.stamp == project.need_source().stamp() and not built.changed_imports():
            built = replace(built, stamp=store.stamp(), imported={})
    return replace(project, folder=folder, built=built, results=dict(project.results), run_links={})


def _go_on_with(bench: Bench, project: Project, store: Opened) -> str:
    earlier = bench.project
    title, store.suggestions = earlier.need_source().origin.title, earlier.need_source().suggestions
    # A store that once lay in this folder may have left decisions.
    left = bench.projects.load(store).decisions.having("accepted", "rejected")
    project.decisions = replace(
        earlier.decisions, proposals={**left, **earlier.decisions.proposals}
    )
    bench.switch_to(project, store)
    return f"Loaded {title} into the store {store.origin.places[0]}, the source from now on."
