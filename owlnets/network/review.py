"""A curator's decisions on proposed links, over several rounds of prediction."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import polars as pl

from owlnets.errors import InputError
from owlnets.network.links import Links

Status = Literal["open", "accepted", "rejected", "written"]


@dataclass(frozen=True)
class Proposal:
    """A row of `Links`, the parameters that scored it, and the `run` that it was written in, if any."""

    link: Mapping[str, Any]
    parameters: Mapping[str, Any]
    status: Status = "open"
    run: str | None = None


@dataclass(frozen=True)
class Review:
    """Proposals by a key: those of the latest round in its order, then those decided in earlier ones.

    `two_way` names the edge types whose links are the same from either end.
    """

    two_way: frozenset[str] = frozenset()
    proposals: Mapping[str, Proposal] = field(default_factory=dict)

    def proposing(self, links: Links) -> Review:
        """A new round. It replaces the open proposals; a decided one stays as the curator saw it."""
        decided = {key: each for key, each in self.proposals.items() if each.status != "open"}
        return replace(
            self,
            proposals={self._key(link): Proposal(link, links.parameters) for link in links}
            | decided,
        )

    def deciding(self, key: str, status: Status) -> Review:
        if key not in self.proposals:
            raise InputError("That prediction is no longer listed: a newer round has replaced it.")
        if self.proposals[key].run:
            raise InputError("That prediction is written. Undo its run to decide on it again.")
        return self._with([key], status=status)

    def written(self, links: Links, run: str) -> Review:
        return self._with(
            self.proposals.keys() & map(self._key, links), status="written", run=str(run)
        )

    def undone(self, run: str) -> Review:
        """The run's links count as accepted again."""
        return self._with(
            (key for key, each in self.proposals.items() if each.run == run),
            status="accepted",
            run=None,
        )

    def having(self, *statuses: Status) -> dict[str, Proposal]:
        return {key: each for key, each in self.proposals.items() if each.status in statuses}

    def links(self, *statuses: Status) -> Links:
        return as_one(self.having(*statuses).values())

    def _with(self, keys: Iterable[str], **changes: Any) -> Review:
        changed = {key: replace(self.proposals[key], **changes) for key in keys}
        return replace(self, proposals={**self.proposals, **changed})

    def _key(self, link: Mapping[str, Any]) -> str:
        """The same for a link whichever method proposed it."""
        ends = [link["source"], link["target"]]
        identity = [
            sorted(ends) if link["edge_type"] in self.two_way else ends,
            link["relation"],
            link["edge_type"],
        ]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]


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
