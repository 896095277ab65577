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

Status = Literal["open", "accepted", "rejected", "written", "promoted"]
ACCEPTED_STATUSES: tuple[Status, ...] = ("accepted", "written", "promoted")


@dataclass(frozen=True)
class Place:
    """The run that holds a link. A link in a run that was cut off is still only accepted."""

    run: str
    status: Status


@dataclass(frozen=True)
class Proposal:
    """A row of `Links`, the parameters that scored it, the decision, and where it is written.

    The row may hold a `reviewer`, a `reference` and a `note`.
    """

    link: Mapping[str, Any]
    parameters: Mapping[str, Any]
    decided: Status = "open"
    place: Place | None = None

    @property
    def status(self) -> Status:
        return self.place.status if self.place else self.decided

    @property
    def decision(self) -> str | None:
        if self.status == "open":
            return None
        return "accepted" if self.status in ACCEPTED_STATUSES else "rejected"

    @property
    def is_worked_on(self) -> bool:
        return self.status != "open" or any(map(self.link.get, ("reference", "note")))


@dataclass(frozen=True)
class Review:
    """Proposals by a key: those of the latest round in its order, then those of earlier ones.

    `two_way` names the edge types whose links are the same from either end.
    """

    two_way: frozenset[str] = frozenset()
    proposals: Mapping[str, Proposal] = field(default_factory=dict)

    def proposing(self, links: Links) -> Review:
        """A new round. It replaces the open proposals; a decided one stays as it was seen."""
        decided = {key: each for key, each in self.proposals.items() if each.is_worked_on}
        proposed = {self.key(link): Proposal(link, links.parameters) for link in links}
        return replace(self, proposals=proposed | decided)

    def deciding(self, key: str, status: Status) -> Review:
        if self.listed(key).place:
            raise InputError("That link is written. Undo its run to decide on it again.")
        return self._with([key], decided=status)

    def noting(self, key: str, **texts: str | None) -> Review:
        """With this `reviewer`, `reference` or `note` on one link."""
        given = {name: (text or "").strip() or None for name, text in texts.items()}
        return self._with([key], link={**self.listed(key).link, **given})

    def loading(self, links: Links) -> Review:
        """With a saved review. What it says replaces what is here, and its empty cells do not.

        A link that is written keeps its decision.
        """
        proposals = dict(self.proposals)
        for row in links.review_table.iter_rows(named=True):
            decision, key = row.pop("decision"), self.key(row)
            held = proposals.get(key, Proposal(row, links.parameters))
            texts = {name: row[name] for name in REVIEW_COLUMNS if row.get(name)}
            decided = held.decided if held.place or not decision else decision
            proposals[key] = replace(held, link={**held.link, **texts}, decided=decided)
        return replace(self, proposals=proposals)

    def placed(self, places: Mapping[str, Place]) -> Review:
        """With the links of these keys in these runs, and all others in none."""
        moved = {
            key: replace(each, place=places.get(key))
            for key, each in self.proposals.items()
            if each.place != places.get(key)
        }
        return replace(self, proposals={**self.proposals, **moved})

    def listed(self, key: str) -> Proposal:
        if key not in self.proposals:
            raise InputError("That prediction is no longer listed: a newer round has replaced it.")
        return self.proposals[key]

    def having(self, *statuses: Status) -> dict[str, Proposal]:
        return {key: each for key, each in self.proposals.items() if each.status in statuses}

    def links(self, *statuses: Status) -> Links:
        """The review of the links in these states, or of all. A written link is accepted."""
        return as_one((self.having(*statuses) if statuses else self.proposals).values())

    def _with(self, keys: Iterable[str], **changes: Any) -> Review:
        changed = {key: replace(self.proposals[key], **changes) for key in keys}
        return replace(self, proposals={**self.proposals, **changed})

    def key(self, link: Mapping[str, Any]) -> str:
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
    table = as_review(pl.DataFrame(rows, infer_schema_length=None))
    return Links(table.select(pl.exclude(REVIEW_COLUMNS), *REVIEW_COLUMNS), shared)
