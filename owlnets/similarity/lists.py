"""From users' lists of items and of terms, typed or in files, to rows of the catalogs."""

import os
from collections.abc import Iterable, Mapping
from itertools import chain, compress

import numpy as np
import polars as pl

from owlnets import tables
from owlnets.arguments import Names, as_list
from owlnets.errors import InputError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.network.hierarchy import Rows
from owlnets.network.names import MAX_UNKNOWN
from owlnets.network.term_names import several_terms
from owlnets.similarity.catalog import Catalog
from owlnets.tables.headings import Knows

# Names, or a file or a DataFrame that lists them.
ListLike = FilePath | Iterable[object]


def read_list(catalog: Catalog, given: ListLike) -> list[str]:
    """The distinct names of a list, in order."""
    if not _is_table(given):
        names = _as_list(given)
    elif catalog.noun == "item":
        names = tables.read_items(given, _knows(catalog))
    else:
        names = tables.read_table(given, _TERMS, _knows(catalog)).cells["term"].to_list()
    return list(dict.fromkeys(str(name) for name in names if name is not None))


def _knows(catalog: Catalog) -> Knows:
    return lambda name: bool(catalog.names.matches(name))


def _term_columns(table: tables.Table, knows: Knows | None) -> dict[str, str]:
    """The column with the most known terms."""
    top = table.cells.head(50)
    return {"term": max(table.free, key=lambda name: len([*filter(knows, top[name].drop_nulls())]))}


_TERMS = tables.TableSchema(
    {
        "term": "term_id termid go_id hpo_id go id",
        "p_value": "pvalue p.value p_val pval p p_uncorrected p_adjusted p.adjust padj fdr qvalue "
        "adjusted_p_value",
    },
    ("term",),
    _term_columns,
    may_be_list=True,
)


def query_rows(
    terms: Catalog, observed: Names | FilePath, excluded: Names = ()
) -> tuple[Rows, Rows]:
    """The distinct observed and excluded terms. A phenopacket among the observed gives both."""
    present, absent = [], as_list(excluded).copy()
    for name in _as_list(observed):
        if isinstance(name, os.PathLike) or str(name).lower().endswith((".json", ".json.gz")):
            seen, not_seen = tables.read_findings(name)
            if not seen:
                raise InputError(f"{name} has no observed phenotypic feature to rank by.")
            present += seen
            absent += not_seen
        else:
            present.append(name)
    if not present:
        raise InputError("Give at least one term.")
    return _term_rows(terms, present, MAX_UNKNOWN), _term_rows(terms, absent, 1)


def _term_rows(terms: Catalog, names: Iterable[object], max_unknown: float) -> Rows:
    """People paste a patient's terms as one list, such as "HP:0001250,HP:0000252"."""
    parts = []
    for name in map(str, names):
        parts += [name] if terms.names.matches(name) else several_terms(name) or [name]
    rows = terms.usable_rows(parts, max_unknown=max_unknown)
    return pl.Series(rows).unique(maintain_order=True).to_numpy()


def terms_best_first(terms: Catalog, given: ListLike | Mapping[str, float]) -> Rows:
    """Distinct terms, by their p-values if they have some, and otherwise in the order given."""
    if isinstance(given, Mapping):
        names = sorted(given, key=given.__getitem__)
    elif _is_table(given):
        names = _by_p_value(tables.read_table(given, _TERMS, _knows(terms)))
    else:
        names = _as_list(given)
    if not names:
        raise InputError("Give at least one term.")
    return _term_rows(terms, names, MAX_UNKNOWN)


def _by_p_value(table: tables.Table) -> list[str]:
    cells = table.cells
    if table.column("p_value"):
        p_values = table.numbers("p_value")
        table.refuse(~p_values.is_between(0, 1), "p_value", "is not between 0 and 1")
        cells = cells.sort(p_values, nulls_last=True, maintain_order=True)
    elif not table.is_stated and _has_unheaded_numbers(table):
        raise InputError(
            f"{table.name} has numbers with no heading, which may be p-values. Give "
            "--columns term,p_value, or --columns term,- if the best terms come first."
        )
    elif cells.width > 1 and not table.is_stated:
        warn(f"{table.name} has no column 'p_value', so its first terms are taken as the best.")
    return cells["term"].drop_nulls().to_list()


def _has_unheaded_numbers(table: tables.Table) -> bool:
    """In a column of their own, or after the identifier on a line of a plain list."""
    last_words = table.cells["term"].str.extract(r":\d+[\s,;]+(\S+)$")
    columns = [last_words, *(table.cells[name] for name in table.free if not table.has_header)]
    return any(cells.str.contains(tables.NUMBER).any() for cells in columns)


def background_rows(items: Catalog, background: ListLike | None) -> Rows:
    """A background is often all that was measured, so most of it may well have no annotation."""
    if background is None:
        return items.everything
    names = read_list(items, background)
    rows = items.names.find(names)
    is_usable = np.isin(rows, items.everything)
    lost = list(compress(names, ~is_usable))
    if not is_usable.any():
        raise InputError(
            f"No item of the background is annotated: {listing(lost)}. {_advice(items)}"
        )
    if lost:
        warn(
            f"Left out {len(lost):,} of the background's {counted(len(names), 'item')}, which are "
            f"ambiguous or have no annotation: {listing(lost, 20)}."
        )
    return np.unique(rows[is_usable])


def study_rows(
    items: Catalog, given: ListLike | Mapping[str, ListLike], background: Rows, max_unknown: float
) -> Rows | dict[str, Rows]:
    """The distinct items of a list that are in the background; for many lists, a dict of those."""
    if not _is_table(given) and not isinstance(given, Mapping):
        given = _as_list(given)
        if given and isinstance(given[0], Iterable) and not isinstance(given[0], str):
            given = {str(number): each for number, each in enumerate(given, 1)}
    if not isinstance(given, Mapping):
        title = str(given) if isinstance(given, str | os.PathLike) else "the list"
        return _study_rows(items, {title: read_list(items, given)}, background, max_unknown)[0]
    if not given:
        raise InputError("Give at least one list of items.")
    lists = {f"the list {str(name)!r}": read_list(items, each) for name, each in given.items()}
    return dict(
        zip(map(str, given), _study_rows(items, lists, background, max_unknown), strict=True)
    )


def _study_rows(
    items: Catalog, lists: dict[str, list[str]], background: Rows, max_unknown: float
) -> list[Rows]:
    """Each name is looked up and reported once, however many lists have it."""
    names = list(dict.fromkeys(chain.from_iterable(lists.values())))
    rows = items.names.find(names)
    is_usable = np.isin(rows, background)
    row_of = dict(zip(compress(names, is_usable), rows[is_usable].tolist(), strict=True))
    found = []
    for title, typed in lists.items():
        lost = [name for name in typed if name not in row_of]
        if not typed:
            raise InputError(f"There is no item in {title}.")
        if len(lost) == len(typed) or len(lost) > max_unknown * len(typed):
            advice = _advice(items)
            if len(lost) < len(typed):
                advice += " To go on without them, give --max-unknown 1."
            raise InputError(
                f"{len(lost):,} of the {counted(len(typed), 'item')} in {title} cannot be used. "
                f"{advice}\n{_why_unusable(items, lost)}"
            )
        found.append(np.unique([row_of[name] for name in typed if name in row_of]))
    if lost := list(compress(names, ~is_usable)):
        why = _why_unusable(items, lost)
        warn(f"Left out {len(lost):,} of {counted(len(names), 'item')}:\n{why}")
    _warn_of_synonyms(items, row_of)
    return found


def _why_unusable(items: Catalog, names: list[str]) -> str:
    """An unknown gene is seldom mistyped, and the nearest symbols would only be other genes."""
    matches = {name: len(items.names.matches(name)) for name in names}
    lines = []
    for count, title in ((0, "Unknown, or with no annotation"), (1, "Outside the background")):
        if found := [name for name in names if matches[name] == count]:
            lines.append(f"{title}: {listing(found, 500)}.")
    if ambiguous := [name for name in names if matches[name] > 1]:
        lines.append(items.names.why_not_found(ambiguous, items.noun))
    return "\n".join(lines)


def _warn_of_synonyms(items: Catalog, row_of: Mapping[str, int]) -> None:
    """The symbol of a gene with no annotation is now and then another gene's synonym."""
    table = items.table[list(row_of.values())].with_columns(typed=pl.Series(list(row_of)))
    typed = pl.col("typed").str.to_lowercase().str.strip_chars()
    renamed = table.filter(
        typed != pl.col("label").str.to_lowercase(),
        ~pl.col("id").str.to_lowercase().str.ends_with(typed),
        ~typed.str.contains(":"),
    )
    if renamed.height:
        shown = renamed.select(pl.format("{} as {}", "typed", "label")).to_series()
        warn(f"Read {counted(len(shown), 'item')} by a synonym: {listing(shown, 20)}.")


def _advice(items: Catalog) -> str:
    identifier, label = items.table.row(int(items.everything[0]))
    example = f"{identifier} or {label}" if label else identifier
    return (
        f"The annotations name items like {example}. "
        "To read another column of a table, give --columns item=COLUMN."
    )


def _as_list(given: ListLike) -> list:
    return [given] if isinstance(given, os.PathLike) else as_list(given)


def _is_table(given: object) -> bool:
    return isinstance(given, str | os.PathLike) or tables.as_frame(given) is not None
