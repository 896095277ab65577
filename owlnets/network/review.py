"""A curator's decisions on proposed links, over several rounds of prediction."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import polars as pl

from owlnets.errors import InputError
from owlnets.network.decisions import REVIEW_COLUMNS, as_review
from owlnets.network.links import Links

Status = Literal["open", "accepted", "rejected", "written"]


@dataclass(frozen=True)
class Proposal:
    """A row of `Links`, the parameters that scored it, and the `run` that it was written in, if any.

    The row may hold a `reviewer`, a `reference` and a `note`.
    """

    link: Mapping[str, Any]
    parameters: Mapping[str, Any]
    status: Status = "open"
    run: str | None = None

    @property
    def decision(self) -> str | None:
        return {"open": None, "written": "accepted"}.get(self.status, self.status)

    @property
    def is_worked_on(self) -> bool:
        return self.status != "open" or any(map(self.link.get, REVIEW_COLUMNS))


@dataclass(frozen=True)
class Review:
    """Proposals by a key: those of the latest round in its order, then those decided in earlier ones.

    `two_way` names the edge types whose links are the same from either end.
    """

    two_way: frozenset[str] = frozenset()
    proposals: Mapping[str, Proposal] = field(default_factory=dict)

    def proposing(self, links: Links) -> Review:
        """A new round. It replaces the open proposals; a decided one stays as the curator saw it."""
        decided = {key: each for key, each in self.proposals.items() if each.is_worked_on}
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

    def noting(self, key: str, **texts: str | None) -> Review:
        """With this `reviewer`, `reference` or `note` on one link."""
        if key not in self.proposals:
            raise InputError("That prediction is no longer listed: a newer round has replaced it.")
        given = {name: (text or "").strip() or None for name, text in texts.items()}
        return self._with([key], link={**self.proposals[key].link, **given})

    def loading(self, links: Links) -> Review:
        """With a saved review. Its decisions replace those here, except on a written link."""
        proposals = dict(self.proposals)
        for row in links.review_table.iter_rows(named=True):
            status = row.pop("decision") or "open"
            loaded, key = Proposal(row, links.parameters, status), self._key(row)
            held = proposals.get(key)
            if held is None or (not held.run and (status != "open" or not held.is_worked_on)):
                proposals[key] = loaded
        return replace(self, proposals=proposals)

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
        """The review of the links in these states, or of all. A written link is accepted."""
        return as_one((self.having(*statuses) if statuses else self.proposals).values())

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
    rows = [{**each.link, "decision": each.decision} for each in chosen]
    return Links(as_review(pl.DataFrame(rows, infer_schema_length=None)), shared)
