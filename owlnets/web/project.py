"""The work on one source. Each result knows its inputs, and the target says what is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import polars as pl

from owlnets.abstraction import abstract
from owlnets.abstraction.decoding import decode
from owlnets.errors import InputError
from owlnets.network import Network
from owlnets.network.exploring import Explorer
from owlnets.network.review import Place, Review
from owlnets.network.statistics import Statistics
from owlnets.prediction import Model
from owlnets.query import Explanation, explain
from owlnets.query.parser import parse
from owlnets.sources import Source
from owlnets.web.commands import command, flags
from owlnets.web.opened import Opened, Origin, Stamp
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
        return abstract(parse(self.query), source, nodes=self.nodes)

    def command(self, origin: Origin, query: str = "query.rq", output: str = "network.nets") -> str:
        if self.query is not None:
            return command("abstract", query, *origin.words, "-o", output, *flags(node=self.nodes))
        no_imports = origin.kind == "files" and not origin.options.get("imports")
        options = flags(**self.decoding, no_imports=no_imports)
        return command("decode", *origin.words, "-o", output, *options)


@dataclass
class Built:
    """A network and its inputs. `edition` is a digest of the network itself."""

    network: Network
    recipe: Recipe
    stamp: Stamp
    edition: str
    statistics: Statistics | None = None
    # By method and candidates, each with the keys of the rejected links that it learned from.
    models: dict[tuple[str, str], tuple[Model, frozenset[str]]] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.explorer = Explorer(self.network)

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

    @property
    def runs(self) -> Sequence[Run]:
        """Those in the target. If it does not answer, each that was sent there may be."""
        if self.opened is None:
            return ()
        if self.opened.answer.problem:
            return [Run(run, link_count=len(keys)) for run, keys in self.run_links.items()]
        return self.opened.answer.runs

    @property
    def review(self) -> Review:
        places: dict[str, Place] = {}
        for run in sorted(self.runs, key=lambda run: (run.complete, run.promoted)):
            whole: Any = "promoted" if run.promoted else "written"
            place = Place(str(run), whole if run.complete else "accepted")
            places |= dict.fromkeys(self.run_links.get(run, ()), place)
        two_way = self.decisions.two_way.union(self.built.explorer.two_way if self.built else ())
        return replace(self.decisions, two_way=two_way).placed(places)

    def why_out_of_date(self) -> list[str]:
        """Each input of the network that has changed since it was built."""
        if self.built is None or self.opened is None:
            return []
        recipe, then, now = self.built.recipe, self.built.stamp, self.opened.stamp()
        runs_differ = None not in (then.runs, now.runs) and then.runs != now.runs
        changes = {
            "the query has changed": self.has_other_query,
            "other nodes are chosen": recipe.query is not None
            and not self.has_other_query
            and list(recipe.nodes) != list(self.nodes),
            "a run was written or undone": runs_differ,
            f"{self.opened.origin.title} has changed on disk": then.files != now.files
            and not runs_differ,
            "the source is read with other options": then.options != now.options,
        }
        return [reason for reason, holds in changes.items() if holds]

    @property
    def has_other_query(self) -> bool:
        """Whether the editor holds another query than the network was built from."""
        query = self.built.recipe.query if self.built else None
        return query is not None and query.strip() != self.query.strip()

    def is_current(self, made: Made[Any]) -> bool:
        return self.built is not None and made.edition == self.built.edition

    @property
    def name_of_built_query(self) -> str:
        return "built.rq" if self.has_other_query else "query.rq"

    def building_commands(self) -> list[str]:
        """Those that make the network, from the query that it was built with."""
        origin, name = self.need_source().origin, self.name_of_built_query
        return [*filter(None, [origin.loading]), self.need_network().recipe.command(origin, name)]
