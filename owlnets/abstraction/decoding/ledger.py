"""The rows that axioms give: one for each edge, and one for each reason why an axiom gives less."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import polars as pl

from owlnets.abstraction.decoding import reasons
from owlnets.abstraction.decoding.expressions import Broken
from owlnets.abstraction.decoding.forms import KEEPABLE, SUBCLASS, EdgeForm
from owlnets.abstraction.decoding.ontology import OBJECT, PREDICATE, SUBJECT

# A source, a form and a target; or a subject, the reason why it has no edge, and "".
Row = tuple[str, EdgeForm | str, str]
Rule = Callable[[str, str], Iterable[Row]]

_SCHEMA = {
    "axiom": pl.UInt32,
    "kind": pl.String,
    "source": pl.String,
    "form": pl.UInt32,
    "target": pl.String,
}


@dataclass(frozen=True)
class Axioms:
    """`rows` has `axiom` (a number), `kind`, `source`, `form` and `target`; `form` is a position in
    `forms`.

    A text in `forms` is a reason, and its rows are not edges. `all_forms` is the same list as it
    would be if every kind of edge were kept.
    """

    rows: pl.DataFrame
    forms: list[EdgeForm | str]
    all_forms: list[EdgeForm | str]


class Ledger:
    """Numbers the axioms and their forms as they are entered, in whole tables or one by one."""

    def __init__(self, keep: Collection[str]) -> None:
        # The choice of `keep` that each unwanted quantifier would need.
        self.left_out = {
            each: choice for choice in KEEPABLE.keys() - keep for each in KEEPABLE[choice]
        }
        self._numbers: dict[EdgeForm | str, int] = {}
        self._tables: list[pl.DataFrame] = []
        self._rows: list[tuple[int, str, str, int, str]] = []
        self._count = 0

    def table(
        self, kind: str, triples: pl.DataFrame, form: EdgeForm | str, *, both_ways: bool = False
    ) -> None:
        """Each triple is an axiom that gives this form, or this reason, from its subject to its
        object."""
        if triples.height:
            self._enter(kind, triples, pl.lit(self._number(form)), both_ways=both_ways)

    def by_predicate(
        self, kind: str, triples: pl.DataFrame, form: EdgeForm, *, keyed: bool = False
    ) -> None:
        """The same with each row's predicate as the form's one step, or as `SUBCLASS` where it has
        none.

        If `keyed`, the rows that share a key in `axiom` are one axiom.
        """
        if triples.height:
            steps = triples["predicate"].drop_nulls().unique()
            numbers = {step: self._number(form._replace(steps=(step,))) for step in steps}
            number = PREDICATE.replace_strict(
                numbers, default=self._number(SUBCLASS), return_dtype=pl.UInt32
            )
            self._enter(kind, triples, number, keyed=keyed)

    def each(self, kind: str, pairs: Iterable[tuple[str, str]], rule: Rule) -> None:
        """Each subject and object is an axiom, which `rule` turns into rows."""
        for subject, object_ in pairs:
            try:
                rows = list(rule(subject, object_)) or [(subject, reasons.GENERAL, "")]
            except Broken as broken:
                rows = [(subject, broken.args[0], "")]
            for source, form, target in rows:
                self._rows.append((self._count, kind, source, self._number(form), target or source))
            self._count += 1

    def skip(self, kind: str, subjects: Iterable[str], reason: str) -> None:
        """An axiom about each of these, which gives no edge."""
        self.each(
            kind,
            ((subject, "") for subject in subjects),
            lambda subject, _: [(subject, reason, "")],
        )

    def axioms(self) -> Axioms:
        def kept(form: EdgeForm | str) -> EdgeForm | str:
            choice = None if isinstance(form, str) else self.left_out.get(form.quantifier)
            return reasons.not_kept(choice) if choice else form

        single = pl.DataFrame(list(zip(*self._rows, strict=True)), _SCHEMA, orient="col")
        rows = pl.concat([*self._tables, single], rechunk=True)
        return Axioms(rows, [kept(form) for form in self._numbers], list(self._numbers))

    def _number(self, form: EdgeForm | str) -> int:
        return self._numbers.setdefault(form, len(self._numbers))

    def _enter(
        self,
        kind: str,
        triples: pl.DataFrame,
        form: pl.Expr,
        *,
        keyed: bool = False,
        both_ways: bool = False,
    ) -> None:
        place = pl.col("axiom").rank("dense") - 1 if keyed else pl.int_range(triples.height)
        axiom, form = (place + self._count).cast(pl.UInt32), form.cast(pl.UInt32)
        for source, target in ((SUBJECT, OBJECT), (OBJECT, SUBJECT))[: 1 + both_ways]:
            self._tables.append(
                triples.select(
                    axiom=axiom, kind=pl.lit(kind), source=source, form=form, target=target
                )
            )
        self._count += triples.height
