"""Which links an ontology refuses, which it entails already, and which are new."""

import math
import time
from collections.abc import Collection, Mapping

import polars as pl

from owlnets.errors import InputError, listing, warn
from owlnets.network.vocabulary import MINTED_PREFIX, owl
from owlnets.sources.source import Source
from owlnets.writeback.checking.hermit import INCONSISTENT, unsatisfiable
from owlnets.writeback.checking.logic import PREDICATE, SUBJECT, class_name, for_reasoner, of_type
from owlnets.writeback.checking.probes import Probes, probes_for
from owlnets.writeback.owl import TRIPLE_COLUMNS, Owl
from owlnets.writeback.terms import MARK, METHOD, REFERENCE, REVIEWER, SCORE

REFUSALS = ("inconsistent", "unsatisfiable")


class Reasoning:
    """Questions to HermiT about links and their target. Links that are `left_out` are not added.

    A question that is given `seconds` raises `OutOfTime` after them.
    """

    def __init__(self, filled: Owl, source: Source, left_out: Collection[int]) -> None:
        self._source, self._count = source, filled.links.height
        self._declared = filled.table.filter(pl.col("link").is_null()).select(TRIPLE_COLUMNS)
        self._base = pl.concat([source.triples(), self._declared])
        _warn_of_imports(self._base)
        self._stated = _statements(filled)
        links = filled.links.with_row_index().filter(~pl.col("index").is_in(left_out))
        best_first = links.sort("score", descending=True, nulls_last=True, maintain_order=True)
        self._links = best_first["index"].to_list()

    def broken_by_all(self, seconds: float) -> frozenset[str]:
        """The classes that the links together make unsatisfiable. It mostly takes one run."""
        deadline = time.monotonic() + seconds
        added = self._stated.filter(pl.col("link").is_in(self._links)).select(TRIPLE_COLUMNS)
        broken = unsatisfiable(for_reasoner(pl.concat([self._base, added])), deadline)
        return broken and broken - self._without_links(self._base, deadline)

    def verdicts(self, seconds: float = math.inf) -> pl.DataFrame:
        """For each link a `verdict`, and the classes that it would make `unsatisfiable`.

        Beside the `REFUSALS`, a verdict is "entailed", "new", or "consistent" where entailment is
        not asked. Of links that clash only with each other, the best-scored stays.
        """
        deadline = time.monotonic() + seconds
        probes = _probes(self._stated, self._base)
        asked = _table(probes)
        before = self._without_links(pl.concat([self._base, asked]), deadline)
        refused = {
            link: frozenset({name})
            for link, each in probes.items()
            if (name := each.contradicted(before))
        }
        rest = [link for link in self._links if link not in refused]
        refused |= _Search(self._base, self._stated, before, deadline).refuse(rest)
        # Earlier predictions count against a link, but what follows only from them is no deduction.
        if probes and (asserted := self._source.asserted()):
            facts = pl.concat([asserted.triples(), self._declared, asked])
            before = self._without_links(facts, deadline)
        rows = [
            _verdict(refused.get(link), probes.get(link), before) for link in range(self._count)
        ]
        columns = pl.Schema({"verdict": pl.String(), "unsatisfiable": pl.List(pl.String)})
        return pl.DataFrame(rows, schema=columns, orient="row")

    def _without_links(self, triples: pl.DataFrame, deadline: float) -> frozenset[str]:
        found = unsatisfiable(for_reasoner(triples), deadline)
        if found == INCONSISTENT:
            raise InputError(
                f"{self._source.name} is inconsistent without the links, so HermiT cannot check "
                "them. Fix it first."
            )
        return found


def _verdict(
    broken: frozenset[str] | None, probes: Probes | None, before: frozenset[str]
) -> tuple[str, list[str]]:
    if broken == INCONSISTENT:
        return "inconsistent", []
    if broken:
        return "unsatisfiable", sorted(name[1:-1] for name in broken)
    return "consistent" if probes is None else "entailed" if probes.entailed(before) else "new", []


def _warn_of_imports(base: pl.DataFrame) -> None:
    present = {
        *of_type(base, owl("Ontology")),
        *base.filter(PREDICATE.eq(owl("versionIRI")))["object"],
    }
    if absent := sorted(set(base.filter(PREDICATE.eq(owl("imports")))["object"]) - present):
        warn(
            f"The check leaves out imports that the target does not hold: {listing(absent)}. "
            "Load them to count them."
        )


def _statements(filled: Owl) -> pl.DataFrame:
    axioms = of_type(filled.table, owl("Axiom"))
    return filled.table.drop_nulls("link").filter(
        ~SUBJECT.is_in(axioms.implode()),
        ~PREDICATE.is_in([MARK, SCORE, METHOD, REVIEWER, REFERENCE]),
    )


def _probes(stated: pl.DataFrame, base: pl.DataFrame) -> dict[int, Probes]:
    properties = set(of_type(for_reasoner(base), owl("ObjectProperty")))
    triples = stated.select("link", *TRIPLE_COLUMNS).rows_by_key("link")
    return {
        link: found for link, own in triples.items() if (found := probes_for(link, own, properties))
    }


def _table(probes: Mapping[int, Probes]) -> pl.DataFrame:
    triples = [triple for each in probes.values() for triple in each.triples]
    return pl.DataFrame(triples, schema=dict.fromkeys(TRIPLE_COLUMNS, pl.String), orient="row")


class _Search:
    """Accepts links in order, as many at a time as the reasoner allows."""

    def __init__(
        self, base: pl.DataFrame, stated: pl.DataFrame, before: frozenset[str], deadline: float
    ) -> None:
        self._base, self._stated, self._before, self._deadline = base, stated, before, deadline
        self._accepted: list[int] = []
        own = stated.filter(
            SUBJECT.str.starts_with("_:") | SUBJECT.str.starts_with(f"<{MINTED_PREFIX}")
        )
        self._owners = {
            class_name(node): link for link, node in own.select("link", "subject").rows()
        }

    def refuse(self, links: list[int]) -> dict[int, frozenset[str]]:
        if not links:
            return {}
        added = self._stated.filter(pl.col("link").is_in([*self._accepted, *links])).select(
            TRIPLE_COLUMNS
        )
        whole = for_reasoner(pl.concat([self._base, added]))
        broken = unsatisfiable(whole, self._deadline) - self._before
        if broken and len(links) == 1:
            return {links[0]: broken}
        if not {self._owners.get(name) for name in broken} <= set(links):
            return self.refuse(links[: len(links) // 2]) | self.refuse(links[len(links) // 2 :])
        # Only classes that these links bring are broken, and each goes away with its link.
        refused: dict[int, frozenset[str]] = {}
        for name in broken:
            refused[self._owners[name]] = refused.get(self._owners[name], frozenset()) | {name}
        self._accepted += [link for link in links if link not in refused]
        return refused
