"""The work on one source. Each result knows its inputs, and the target says what is written."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import polars as pl

from owlnets.abstraction import abstract
from owlnets.abstraction.decoding import decode
from owlnets.errors import InputError, OwlnetsError, listing
from owlnets.network import Network
from owlnets.network.exploring import Explorer
from owlnets.network.review import Place, Review
from owlnets.network.statistics import Statistics
from owlnets.prediction import Accuracy, Model
from owlnets.query import Explanation, explain
from owlnets.query.parser import parse
from owlnets.query.syntax import Query
from owlnets.sources import Source
from owlnets.sources.credentials import MASK, lacks_login, masked
from owlnets.web.commands import command, flags
from owlnets.web.opened import Opened, Origin, Stamp, state_of
from owlnets.web.run_contents import links_in
from owlnets.writeback import Run

Value = TypeVar("Value")


@dataclass(frozen=True)
class Made(Generic[Value]):
    """A result, the command that repeats it, and its inputs.

    Those are the `settings` of its form and the `edition` of its network. `facts` are whatever
    else its view needs, as JSON values.
    """

    value: Value
    command: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    edition: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    """A query and the variables that the user chose as nodes; or, with none, how to decode."""

    query: str | None = None
    nodes: Sequence[str] = ()
    decoding: Mapping[str, Any] = field(default_factory=dict)

    def network(self, source: Source) -> Network:
        if self.query is None:
            return decode(source, **self.decoding)
        return abstract(self.parsed(), source, nodes=self.nodes)

    def parsed(self) -> Query:
        if lacks_login(self.query or ""):
            raise InputError(
                f"The login in the query's address is never saved. Type it in place of {MASK}."
            )
        return parse(self.query or "")

    def without_logins(self) -> Self:
        return replace(self, query=self.query and masked(self.query))

    def command(self, origin: Origin, query: str = "query.rq", output: str = "network.nets") -> str:
        if self.query is not None:
            return command("abstract", query, *origin.words, "-o", output, *flags(node=self.nodes))
        no_imports = origin.kind == "files" and not origin.options.get("imports")
        options = flags(**self.decoding, no_imports=no_imports)
        return command("decode", *origin.words, "-o", output, *options)


@dataclass(frozen=True)
class Fitted:
    """A model, the keys of the rejected links that it `learned` from, and its accuracy.

    `tested` has that for each length of list and edge type that was asked for.
    """

    model: Model
    learned: frozenset[str]
    tested: dict[tuple[int, str | None], Accuracy] = field(default_factory=dict)


@dataclass
class Built:
    """A network and its inputs. `edition` is a digest of the network itself.

    The `recipe` has no logins. `imported` is the state of each file that the source imported.
    """

    network: Network
    recipe: Recipe
    stamp: Stamp
    edition: str
    imported: Mapping[str, str] = field(default_factory=dict)
    statistics: Statistics | None = None
    # By method and candidates.
    models: dict[tuple[str, str], Fitted] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
    # The keys of the links in others' runs, by the run, whether it was whole, and the edge type.
    found_in_runs: dict[tuple[str, bool, str], frozenset[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.explorer = Explorer(self.network)

    def changed_imports(self) -> list[str]:
        states = ((Path(place), state) for place, state in self.imported.items())
        return [path.name for path, state in states if state_of([path]) != state]

    @cached_property
    def whole(self) -> Network:
        """With the candidates that have no edge yet."""
        return self.network.with_unlinked()

    @cached_property
    def explanation(self) -> Explanation | None:
        if self.recipe.query is None:
            return None
        literals = self.network.about.get("literals", ())
        return explain(parse(self.recipe.query), self.recipe.nodes, literals=literals)


@dataclass
class Project:
    """Before there is a source, it has no `folder` and holds only a query."""

    folder: Path | None = None
    opened: Opened | None = None
    query: str = ""
    nodes: Sequence[str] = ()
    # The last query that was put in the editor and not typed, the suggestions that it stands
    # for, and the user's own that it replaced.
    given_query: str = ""
    picked: Sequence[int] = ()
    own_query: str = ""
    reviewer: str = ""
    # The similarity view's `typed` form, its `terms` and its `settings`.
    similarity: Mapping[str, Any] = field(default_factory=dict)
    built: Built | None = None
    results: dict[str, Made[pl.DataFrame]] = field(default_factory=dict)
    decisions: Review = field(default_factory=Review)
    # The keys of each run's links, noted before it is written. A run's name is a hash of its
    # links, so this stays true whether or not the target holds the run.
    run_links: dict[str, list[str]] = field(default_factory=dict)

    def need_source(self) -> Opened:
        if self.opened is None:
            raise InputError("Choose a source first.")
        return self.opened

    def need_network(self) -> Built:
        if self.built is None:
            raise InputError("Build a network first.")
        return self.built

    @property
    def has_own_query(self) -> bool:
        return self.query.strip() not in ("", self.given_query.strip())

    def give_query(self, text: str, picked: Sequence[int] = ()) -> None:
        if self.has_own_query:
            self.own_query = self.query
        self.query = self.given_query = text
        self.nodes, self.picked = (), picked

    def look_at_target(self) -> None:
        """An endpoint in which no run is known is spared the question at every page."""
        opened = self.opened
        if opened and (opened.origin.kind == "store" or self.run_links or opened.answer.runs):
            opened.ask()
            if self.built:
                self._read_others_runs(opened, self.built)

    def _read_others_runs(self, opened: Opened, built: Built) -> None:
        for run, name in self._others_runs():
            if (run, run.complete, name) not in built.found_in_runs:
                links = []
                # A type may have no template. After a failure of the server, Refresh asks again.
                with suppress(OwlnetsError):
                    links = links_in(opened.target(), run, built.network.edge_type(name))
                keys = frozenset(map(Review(self._two_way).key, links))
                built.found_in_runs[run, run.complete, name] = keys

    def _others_runs(self) -> list[tuple[Run, str]]:
        """Each run that this project did not write, with each edge type under review."""
        others = [run for run in self.runs if run not in self.run_links]
        proposals = self.decisions.proposals.values() if others else ()
        return list(product(others, {each.link["edge_type"] for each in proposals} - {None}))

    def in_others_runs(self) -> dict[str, Run]:
        """The run that holds each link of the review that another program wrote."""
        found = self.built.found_in_runs if self.built else {}
        held: dict[str, Run] = {}
        for run, name in sorted(self._others_runs(), key=lambda pair: self._precedence(pair[0])):
            keys = found.get((run, run.complete, name), frozenset())
            held |= {key: run for key in self.decisions.proposals if key in keys}
        return held

    def is_whole(self, run: Run) -> bool:
        """A run that was loaded from a file records no end."""
        return run.complete or (run.state == "loaded" and run not in self.run_links)

    def _precedence(self, run: Run) -> tuple[bool, bool]:
        """Of several runs that hold a link, the last in this order gives its status."""
        return self.is_whole(run), run.promoted

    @property
    def runs(self) -> Sequence[Run]:
        """Those in the target. If it does not answer, each that was sent there may be."""
        if self.opened is None:
            return ()
        if self.opened.answer.problem:
            return [Run(run) for run in self.run_links]
        return self.opened.answer.runs

    @property
    def review(self) -> Review:
        """Another program may write a link that nobody accepted, which is no decision on it."""
        held = [(key, run) for run in self.runs for key in self.run_links.get(run, ())]
        held += [
            (key, run)
            for key, run in self.in_others_runs().items()
            if self.decisions.proposals[key].decided == "accepted"
        ]
        places: dict[str, Place] = {}
        for key, run in sorted(held, key=lambda pair: self._precedence(pair[1])):
            whole: Any = "promoted" if run.promoted else "written"
            places[key] = Place(str(run), whole if self.is_whole(run) else "accepted")
        return replace(self.decisions, two_way=self._two_way).placed(places)

    @property
    def _two_way(self) -> frozenset[str]:
        return self.decisions.two_way.union(self.built.explorer.two_way if self.built else ())

    def why_out_of_date(self) -> list[str]:
        """Each input of the network that has changed since it was built."""
        if self.built is None or self.opened is None:
            return []
        recipe, then, now = self.built.recipe, self.built.stamp, self.opened.stamp()
        runs_differ = None not in (then.runs, now.runs) and then.runs != now.runs
        imports = self.built.changed_imports()
        changes = {
            "the query has changed": self.has_other_query,
            "other nodes are chosen": recipe.query is not None
            and not self.has_other_query
            and list(recipe.nodes) != list(self.nodes),
            "a run was written or undone": runs_differ,
            f"{self.opened.origin.title} has changed on disk": then.files != now.files
            and not runs_differ,
            f"the imported {listing(imports, 3)} has changed on disk": bool(imports),
            "the source is read with other options": then.options != now.options,
        }
        return [reason for reason, holds in changes.items() if holds]

    @property
    def has_other_query(self) -> bool:
        """Whether the editor holds another query than the network was built from."""
        query = self.built.recipe.query if self.built else None
        return query is not None and query.strip() != masked(self.query).strip()

    @property
    def recipe(self) -> Recipe:
        """That of the network, with the query's logins if the editor holds them."""
        recipe = self.need_network().recipe
        if recipe.query is None or self.has_other_query:
            return recipe
        return replace(recipe, query=self.query)

    def is_current(self, made: Made[Any]) -> bool:
        return self.built is not None and made.edition == self.built.edition

    @property
    def name_of_built_query(self) -> str:
        return "built.rq" if self.has_other_query else "query.rq"

    def building_commands(self) -> list[str]:
        """Those that make the network, from the query that it was built with."""
        origin, name = self.need_source().origin, self.name_of_built_query
        return [*filter(None, [origin.loading]), self.need_network().recipe.command(origin, name)]
