"""Which links an ontology refuses, which it entails already, and which are new."""

from collections.abc import Mapping

import polars as pl

from owlnets.errors import InputError, listing, warn
from owlnets.network.vocabulary import MINTED_PREFIX, owl
from owlnets.sources.source import Source
from owlnets.writeback.checking.hermit import INCONSISTENT, unsatisfiable
from owlnets.writeback.checking.logic import PREDICATE, SUBJECT, class_name, for_reasoner, of_type
from owlnets.writeback.checking.probes import Probes, probes_for
from owlnets.writeback.owl import TRIPLE_COLUMNS, Owl
from owlnets.writeback.terms import MARK, METHOD, SCORE

REFUSALS = ("inconsistent", "unsatisfiable")


def verdicts(filled: Owl, source: Source) -> pl.DataFrame:
    """For each link a `verdict`, and the classes that it would make `unsatisfiable`.

    Beside the `REFUSALS`, a verdict is "entailed", "new", or "consistent" where entailment is not asked.
    Of links that clash only with each other, the best-scored stays.
    """
    base = source.triples()
    _warn_of_imports(base)
    stated = _statements(filled)
    declared = filled.table.filter(pl.col("link").is_null()).select(TRIPLE_COLUMNS)
    probes = _probes(stated, pl.concat([base, declared]))
    asked = pl.concat([declared, _table(probes)])
    before = unsatisfiable(for_reasoner(pl.concat([base, asked])))
    if before == INCONSISTENT:
        raise InputError(
            f"{source.name} is inconsistent without the links, so they cannot be checked. Mend it first."
        )
    refused = {
        link: frozenset({name})
        for link, each in probes.items()
        if (name := each.contradicted(before))
    }
    best_first = filled.links.with_row_index().sort(
        "score", descending=True, nulls_last=True, maintain_order=True
    )
    rest = [link for link in best_first["index"] if link not in refused]
    refused |= _Search(pl.concat([base, declared]), stated, before).refuse(rest)
    # Earlier predictions count against a link, but what follows only from them is no deduction.
    if probes and (asserted := source.asserted()):
        before = unsatisfiable(for_reasoner(pl.concat([asserted.triples(), asked])))
    rows = [
        _verdict(refused.get(link), probes.get(link), before) for link in range(filled.links.height)
    ]
    return pl.DataFrame(
        rows, schema={"verdict": pl.String, "unsatisfiable": pl.List(pl.String)}, orient="row"
    )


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
            f"The check leaves out imports that the target does not hold: {listing(absent)}. Load them to count them."
        )


def _statements(filled: Owl) -> pl.DataFrame:
    axioms = of_type(filled.table, owl("Axiom"))
    return filled.table.drop_nulls("link").filter(
        ~SUBJECT.is_in(axioms.implode()), ~PREDICATE.is_in([MARK, SCORE, METHOD])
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

    def __init__(self, base: pl.DataFrame, stated: pl.DataFrame, before: frozenset[str]) -> None:
        self._base, self._stated, self._before = base, stated, before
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
        broken = unsatisfiable(for_reasoner(pl.concat([self._base, added]))) - self._before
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
