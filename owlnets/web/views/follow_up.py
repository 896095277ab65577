"""See what a later release of the source says of the links that were decided."""

from dataclasses import asdict
from functools import partial
from typing import Any

from owlnets import sources
from owlnets.errors import InputError, counted, warn
from owlnets.network import Links
from owlnets.network.review import ACCEPTED_STATUSES, as_one
from owlnets.releases import STATUSES, diff
from owlnets.web.bench import Bench
from owlnets.web.commands import command
from owlnets.web.jobs import Keep
from owlnets.web.obstacles import OTHER_TYPE, obstacles
from owlnets.web.opened import Opened, Origin
from owlnets.web.project import Made, Project
from owlnets.web.view import Files, Form, View, paged


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    project, made = bench.project, bench.project.results.get("follow_up")
    links = sorted(made.value.to_dicts() if made else [], key=_most_telling_first)
    rows, pages = paged(links, form, 50)
    accepted = [link["status"] for link in links if link["decision"] == "accepted"]
    return {
        "made": made,
        "is_behind": made and made.facts["inputs"] != _inputs(project, made.settings["release"]),
        "counts": {status: accepted.count(status) for status in STATUSES},
        "rows": rows,
        "pages": pages,
    }


def _most_telling_first(link: dict[str, Any]) -> tuple[str, int]:
    return link["decision"], STATUSES.index(link["status"])


def _inputs(project: Project, release: str) -> dict[str, Any]:
    decisions = {
        key: each.decision for key, each in project.review.proposals.items() if each.decision
    }
    return {
        "decisions": decisions,
        "stamp": None if release else asdict(project.need_source().stamp()),
    }


def _status(bench: Bench) -> str:
    made = bench.project.results.get("follow_up")
    return f"{(made.value['status'] == 'confirmed').sum():,} confirmed" if made else ""


def _files(bench: Bench) -> Files:
    made = bench.project.results.get("follow_up")
    if made is None:
        return {}
    return {
        "decided.tsv": Links(made.value.drop("status", "reason")).write,
        "follow-up.tsv": Links(made.value).write,
    }


def _commands(bench: Bench) -> list[str]:
    made = bench.project.results.get("follow_up")
    return [*made.facts["building"], made.command] if made else []


view = View("follow_up", "Follow up", _context, _status, _files, _commands, needs_network=True)


@view.action
def follow_up(bench: Bench, form: Form) -> None:
    """The release is read as the network was. With none named, it is the source as it is now."""
    project, release = bench.project, form.text("release")
    built, opened, recipe = project.need_network(), project.need_source(), project.recipe
    decided = project.review.having(*ACCEPTED_STATUSES, "rejected")
    foreign = [key for key, why in obstacles(built, decided).items() if why == OTHER_TYPE]
    links = as_one(each for key, each in decided.items() if key not in foreign)
    if not len(links):
        raise InputError("No link of this network is decided yet. Review some predictions first.")
    if release:
        names = [bench.located(release)]
        options = {name: opened.origin.options.get(name) for name in ("imports", "allow_service")}
        source = sources.open(*names, **options)
        opened = Opened(Origin.of(source, names, bench.uploads), source)
    building = recipe.command(opened.origin, project.name_of_built_query, "next.nets")
    repeat = command(
        "diff", "network.nets", "next.nets", "--links", "decided.tsv", "-o", "follow-up.tsv"
    )
    facts = {
        "title": opened.origin.title,
        "building": [building],
        "inputs": _inputs(project, release),
    }
    # An address may hold a password.
    settings = {
        "release": opened.origin.places[0]
        if release and opened.origin.kind == "endpoint"
        else release
    }

    def work() -> Keep:
        if foreign:
            warn(f"Left out {counted(len(foreign), 'link')} of edge types that this network lacks.")
        table = diff(built.network, recipe.network(opened.source(with_imports_anew=True)), links)
        made = Made(table, repeat, settings, built.edition, facts)
        return partial(project.results.update, follow_up=made)

    bench.start("Comparing with the release", work)
