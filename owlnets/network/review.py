"""A curator's decisions on proposed links, over several rounds of prediction."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import polars as pl

from owlnets.errors import InputError
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.links import Links

Status = Literal["open", "accepted", "rejected", "written"]


def link_id(link: Mapping[str, Any]) -> str:
    """The same for a link whichever method proposed it."""
    return hashlib.sha256(json.dumps([link[name] for name in EDGE_KEY]).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Proposal:
    """A row of `Links`, the parameters that scored it, and the `run` that it was written in, if any."""

    link: Mapping[str, Any]
    parameters: Mapping[str, Any]
    status: Status = "open"
    run: str | None = None


@dataclass(frozen=True)
class Review:
    """Proposals by `link_id`: those of the latest round in its order, then those decided in earlier ones."""

    proposals: Mapping[str, Proposal] = field(default_factory=dict)

    def proposing(self, links: Links) -> Review:
        """A new round. It replaces the open proposals; a decided one stays as the curator saw it."""
        decided = {key: each for key, each in self.proposals.items() if each.status != "open"}
        return Review({link_id(link): Proposal(link, links.parameters) for link in links} | decided)

    def deciding(self, key: str, status: Status) -> Review:
        if key not in self.proposals:
            raise InputError("That prediction is no longer listed: a newer round has replaced it.")
        if self.proposals[key].run:
            raise InputError("That prediction is written. Undo its run to decide on it again.")
        return self._with([key], status=status)

    def written(self, links: Links, run: str) -> Review:
        return self._with(map(link_id, links), status="written", run=str(run))

    def undone(self, run: str) -> Review:
        """The run's links count as accepted again."""
        return self._with((key for key, each in self.proposals.items() if each.run == run), status="accepted", run=None)

    def having(self, *statuses: Status) -> dict[str, Proposal]:
        return {key: each for key, each in self.proposals.items() if each.status in statuses}

    def links(self, *statuses: Status) -> Links:
        return as_one(self.having(*statuses).values())

    def _with(self, keys: Iterable[str], **changes: Any) -> Review:
        return Review({**self.proposals, **{key: replace(self.proposals[key], **changes) for key in keys}})


def as_one(proposals: Iterable[Proposal]) -> Links:
    """These proposals as `Links`, with the parameters that hold for all of them."""
    chosen = list(proposals)
    if not chosen:
        return Links(pl.DataFrame(schema=["source", "target"]))
    shared = {
        name: value
        for name, value in chosen[0].parameters.items()
        if all(each.parameters.get(name) == value for each in chosen)
    }
    return Links(pl.DataFrame([each.link for each in chosen], infer_schema_length=None), shared)
