"""Which row of a table is its header, and which columns hold the two ends of its pairs.

Known headings decide. The look of cells is never a reason to drop a row or to choose a column,
only to stop and ask.
"""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

import polars as pl

from owlnets.errors import InputError, listing
from owlnets.tables.columns import TableFile
from owlnets.tables.formats import recognised
from owlnets.tables.lines import Lines, Row
from owlnets.tables.table import NUMBER, Table, heading_of

Knows = Callable[[str], object]

_PAIRS = (
    *("source target", "source_id target_id", "subject object", "subject_id object_id"),
    *("from to", "src dst", "head tail", "item term", "bp mf", "process function"),
)
_THINGS = (
    "node|vertex|entity|gene|protein|drug|disease|compound|chemical|interactor|participant|term"
    "|bait|prey|regulator|tf|mirna|ligand|receptor|kinase|substrate|pathway|phenotype|finding|item"
    "|patient|case|parent|child|cell|tissue|process|function|component|go|hpo|doid|locus"
    "|entry|target|sample|proband"
)
# What a column may say about the thing that another holds, as `drug_name` does about `drug_id`.
_ASPECTS = "id|iri|uri|curie|accession|index|symbol|name|label|type|category|kind"
_DETAILS = (
    "weight|score|similarity|value|count|frequency|occurrences|confidence|rank|method|pmid|pubmed"
    "|reference|evidence|note|remark|comment|description|date|year|species|organism|cas|casrn"
    "|relation|predicate|p_?value|pval|padj|fdr|logfc|log2fc|log2foldchange"
)
_WORDS = (
    f"{_THINGS}|{_ASPECTS}|{_DETAILS}|source|from|to|src|dst|subject|object|head|tail|first|second"
    "|left|right|column|interaction|edge|ontology|official|code|entrez|uniprot|ensembl|v(?=[12])"
)
_HEADING = re.compile(rf"([xy]_)?(({_WORDS})s?[_.]?){{1,4}}(?P<side>[ab012])?|.+_(id|name|symbol)")
_DETAIL = re.compile(rf"(.*[_.])?({_DETAILS}|n)s?[_.]?\d*")
# pandas and R write row numbers under no heading, and give it one on reading the file again.
ROW_NUMBERS = re.compile(r"column_1|unnamed:_[\d.]+|\.{3}\d+|index")
_ROW_ID = re.compile(r"id|suid|row|no|x|(.*_)?(edge|pair|interaction)_id")
_SIDE = re.compile(r"\d+|^(source|target|from|to|head|tail)(?=.)|(?<![a-z])[abxy](?![a-z])")
_VALUE = re.compile(rf"{NUMBER}|\w+:(\S*\d|//)")
# Genes are named SRC, DST, TF, ID1 and HPO, and vertices v1.
_SYMBOL = re.compile(r"[A-Z]{1,3}\d?|[a-z]\d?")
# BAX and g1, but not RO:0002434.
_CODE = r"^([A-Z]{2,5}|[^:/]*\d[^:/]*)$"
# The headings that pandas and R make up.
_MADE_UP = re.compile(r"\t0\t1(\t\d+)*$|\tx$|unnamed:_0\b|x\tv1\tv2\b")
_MOST_TITLES = 12


def find_header(
    lines: Lines, file: TableFile, known: Collection[str], knows: Knows | None, asks: bool
) -> Row | None:
    """The header, if there is one. Where the first row may be either, stop if `asks`.

    `known` are the caller's own headings, and `knows` tells whether a cell names a node.
    """
    top, named = lines.top, {name for _, name in file.entries if name and not name.isdecimal()}
    knows, is_list = knows if asks else None, all(row.width == 1 for row in top)
    for number, row in enumerate(top[:_MOST_TITLES]):
        above, below = top[:number], top[number + 1 :]
        are_titles = all(title.width < row.width for title in above)
        heads_list = is_list and heading_of(row.cells[0]) in known
        if _is_certain(row, named) or (heads_list and _is_header(row, below, known, knows)):
            if are_titles or file.header or _are_apart(above, row, knows):
                return row
            raise InputError(
                f"{file}, line {row.line} is a header, and the rows above may be titles or data. "
                "Delete them or move them below it, or give --header to pass over them."
            )
        if are_titles and (is_list or row.width > 1) and _is_header(row, below, known, knows):
            return row
    top = without_titles(top, knows)
    if comment := _among_comments(lines.comments, top, known, named):
        return comment
    if top and asks and not file.header and _is_header(top[0], top[1:], known, knows) is None:
        raise InputError(
            f"{file}, line {top[0].line} ({listing(filter(None, top[0].cells))}) may be a header "
            "or data. Give --header or --no-header."
        )
    return top[0] if top and file.header else None


def _among_comments(
    comments: list[Row], top: list[Row], known: Collection[str], named: set[str]
) -> Row | None:
    for row in reversed([row for row in comments if row.width > 1]):
        fits = all(first.width <= row.width <= len(first.cells) for first in top[:1])
        is_format = recognised(header="\t".join(map(heading_of, row.cells)))
        if is_format or (fits and (_is_certain(row, named) or _is_header(row, top, known, None))):
            return row
    return None


def _are_apart(above: list[Row], row: Row, knows: Knows | None) -> bool:
    """Whether they name no node or, with no names at hand, an empty row sets them off."""
    if knows:
        return not any(knows(cell) for title in above for cell in title.cells if cell)
    return above[-1].line + 1 < row.line


def without_titles(top: list[Row], knows: Knows | None) -> list[Row]:
    """With no header to go by, a title is a single cell that is set off by `#` or an empty row.

    Above a list of single cells, it must also be several words that name nothing.
    """
    for number, (last, row) in enumerate(pairwise(top[:_MOST_TITLES]), 1):
        if last.width > 1:
            break
        is_set_off = last.line + 1 < row.line or last.cells[0].startswith("#")
        is_phrase = number == 1 and knows and " " in last.cells[0] and not knows(last.cells[0])
        if is_set_off and (row.width > 1 or (is_phrase and top[-1].width == 1)):
            return top[number:]
    return top


def _is_certain(row: Row, named: set[str]) -> bool:
    headings = [heading_of(cell) for cell in row.cells]
    has_pair = any(set(pair.split()) <= set(headings) for pair in _PAIRS)
    return bool(
        (has_pair and not {"SRC", "DST"} <= set(row.cells))
        or (named and named <= set(headings))
        or _MADE_UP.match("\t".join(headings))
        or recognised(header="\t".join(headings))
    )


def _is_header(
    row: Row, below: list[Row], known: Collection[str], knows: Knows | None
) -> bool | None:
    """True, False, or None where it may be either."""
    cells = [cell for cell in row.cells if cell]
    others = [later.cells[:3] for later in below if later.cells != row.cells]
    if any(map(_VALUE.match, cells)):
        return None if not knows and _stands_out(row, others) else False
    if not row.cells[0] and others and all(later[0].isdecimal() for later in others):
        return True  # the empty corner above row numbers
    hits = [cell for cell in cells if heading_of(cell) in known or is_known(heading_of(cell))]
    sure = [heading_of(cell) for cell in hits if not _SYMBOL.fullmatch(cell)]
    # `gene1` is a column name, unless a cell below has the same form, as `gene3` does.
    stems = {_stem(cell) for later in others for cell in later}
    if again := [cell for cell in hits if _stem(cell) in stems]:
        return None if len(hits) > 1 and all(_stem(cell) == cell for cell in again) else False
    if sure and (len(hits) > 1 or sure[0] in ("weight", "score")):
        return None if knows and len(sure) < 3 and all(map(knows, cells)) else True
    if knows:
        return bool(hits) and not any(map(knows, cells))
    if len(cells) == 1 and sure and sure[0] in known:
        return True
    return None if sure or len(hits) > 1 or _stands_out(row, others) else False


def is_known(heading: str) -> bool:
    return bool(_HEADING.fullmatch(heading))


def _stem(cell: str) -> str:
    return re.sub(r"(?<=[a-z_ ])(\d+|[A-Z])$", "", cell)


def _stands_out(row: Row, below: list[list[str]]) -> bool:
    """Words above nothing but identifiers, or pandas' 0, 1 above no numbers."""
    cells = [cell for later in below for cell in later if cell]
    if row.cells == list(map(str, range(max(2, row.width)))):
        return bool(cells) and not any(re.match(NUMBER, cell) for cell in cells)
    are_words = all(re.fullmatch(r"[^\d:]*[a-z]{2}[^\d:]*", cell) for cell in row.cells if cell)
    are_codes = all(_VALUE.match(cell) or cell == cell.upper() for cell in cells)
    return bool(cells) and are_words and are_codes


def end_columns(table: Table, knows: Knows | None = None) -> dict[str, str]:
    """The columns for `source` and `target` and, with no header, for a `relation` between them."""
    free = table.free
    if not table.has_header:
        return _by_place(table, knows)
    things = distinct_things(free)
    things = things if len(things) > 1 else [name for name in free if not _DETAIL.fullmatch(name)]
    for source, target in map(str.split, _PAIRS):
        # In `drug`, `target`, `source`, the last is the database that a row came from.
        if {source, target} <= set(free) and things[1:3] != [target, source]:
            return {"source": source, "target": target}
    if knows and len(things) > 2:
        things = [name for name in things if names_things(table, name, knows)]
    rest = things[1:] if things and _ROW_ID.fullmatch(things[0]) else things
    # 1 before 2, x before y, and `source_gene` before `target_gene`.
    twins = sorted(name for name in rest if _SIDE.sub("", name) == _SIDE.sub("", rest[0]))
    usual = [name for name in things if re.fullmatch(f"({_THINGS})s?", thing_of(name))]
    for ends in (twins, things, usual if usual == things[:2] else []):
        if len(ends) == 2:
            return {"source": ends[0], "target": ends[1]}
    raise table.unclear("two ends of a pair", "source=COLUMN,target=COLUMN")


def _by_place(table: Table, knows: Knows | None) -> dict[str, str]:
    free = table.free
    named = [name for name in free[1:] if free[2:] and knows and names_things(table, name, knows)]
    if len(free) == 2 or (named and named == free[1:2]):
        return {"source": free[0], "target": free[1]}
    if len(free) == 3 and free[1] not in named and _may_be_triples(*table.cells.select(free)):
        return dict(zip(("source", "relation", "target"), free, strict=True))
    raise table.unclear(
        "nodes", "source,target,weight or whichever roles they have, with - for none"
    )


def _may_be_triples(first: pl.Series, second: pl.Series, third: pl.Series) -> bool:
    """Not if the third column may hold weights, references or relations, or the second nodes."""
    nodes, middle, last = (cells.drop_nulls().unique() for cells in (first, second, third))
    numbers = [_mostly(cells, NUMBER) for cells in (nodes, middle, last)]
    if numbers[2] and (numbers != [True, False, True] or last.str.contains("[.,]").any()):
        return False
    in_middle, in_last = (cells.is_in(nodes.implode()).sum() for cells in (middle, last))
    if in_middle or in_last:
        return in_middle <= in_last
    is_few = len(middle) <= len(last) or third.has_nulls()
    return is_few and (len(middle) == 1 or not _mostly(middle, _CODE))


def _mostly(cells: pl.Series, pattern: str) -> bool:
    return 2 * cells.str.contains(pattern).sum() > len(cells)


def names_things(table: Table, column: str, knows: Knows) -> bool:
    """Whether the caller knows most of some cells from all over the column."""
    cells = table.cells[column].drop_nulls()
    sample = cells.gather_every(max(1, len(cells) // 20))
    return 2 * sum(bool(knows(cell)) for cell in sample) > len(sample)


def thing_of(heading: str) -> str:
    """What `drug_id` and `drug_name` share."""
    return re.sub(rf"({_ASPECTS})s?(?![a-z])|[\W_]", "", heading)


def distinct_things(headings: Sequence[str]) -> list[str]:
    """One column for each thing, past row numbers and details. An identifier goes before a name."""
    found: dict[str, str] = {}
    for name in headings:
        if not (ROW_NUMBERS.fullmatch(name) or _DETAIL.fullmatch(name)):
            held = found.setdefault(thing_of(name), name)
            if re.search("name|label|type", held) and not re.search("name|label|type", name):
                found[thing_of(name)] = name
    return list(found.values())


def column_about(table: Table, role: str, aspects: str) -> str | None:
    """The column with one of `aspects` of a role's column: `x_type` or `type_x` for `x_id`."""
    heading = table.headings[role]
    things = (thing_of(heading), *(side[0] for side in _SIDE.finditer(heading)))
    about = (name for name in table.free if thing_of(name) in things)
    return next((name for name in about if re.search(f"({aspects})(?![a-z])", name)), None)
