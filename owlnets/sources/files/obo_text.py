"""OBO text as a table of clauses, and the values in them as RDF terms."""

import codecs
import re
from collections.abc import Callable, Mapping
from functools import partial, reduce
from pathlib import Path
from urllib.parse import quote

import polars as pl

from owlnets.errors import InputError
from owlnets.files import read_text, reading
from owlnets.network.vocabulary import OBO, STANDARD_PREFIXES
from owlnets.sources.files.obo_typos import warn_of_typos

# An escaped mark is masked as a control character and a digit, so that plain splits find only the
# marks of syntax.
_MASK = "\x01"
_ESCAPES = {"\\\\": "\\", '\\"': '"', "\\!": "!", "\\{": "{", "\\n": "\n", "\\t": "\t", "\\W": " "}
_MASKED = {escape: f"{_MASK}{number}" for number, escape in enumerate(_ESCAPES)} | {"\\": ""}
_UNMASKED = {_MASKED[escape]: mark for escape, mark in _ESCAPES.items()}
_N_TRIPLES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_IN_LITERAL = {mask: _N_TRIPLES.get(mark, mark) for mask, mark in _UNMASKED.items()} | {'"': '\\"'}
_IN_IRI = {mark: quote(_UNMASKED.get(mark, mark)) for mark in (*'<>"{}|^`[] ', *_UNMASKED)}
_CONTROLS = [bytes([code]) for code in (*range(1, 32), 127) if code != ord("\n")]
_STANZAS = ("term", "typedef", "instance")
# Qualifiers, or the references after a quoted text, that do not close.
_LEFT_OPEN = r'^[^!"]*\s\{(?:\s*[\w:/.#-]+\s*(?:=[^}]*)?)?$|^"[^"]*"[^\[!]*\[[^\]]*$'
_REFERRING = (
    "id",
    "is_a",
    "relationship",
    "intersection_of",
    "union_of",
    "equivalent_to",
    "disjoint_from",
    "alt_id",
)
_WORD = "[^ \xa0!{]+"
_URL = r"^(?:https?|ftp|file|urn|mailto):"
_TRAILER = r"(?:^|\s+)(?:\{\s*[\w:/.#-]+\s*=.*\}\s*(?:!.*)?|!.*)$"


def lines_of(path: Path) -> tuple[pl.Series, bool]:
    """The file's lines, as by `split_lines`, and whether the last has its line end.

    No byte is decoded in Python.
    """
    with reading(path) as file:
        first = file.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        data = b"".join([b"\n", first, *iter(partial(file.read, 1 << 20), b"")])
    try:
        if b"\0" not in data:
            return split_lines(data), data.endswith((b"\n", b"\r"))
    except pl.exceptions.ComputeError:
        pass
    read_text(path)  # raises, with the line
    raise InputError(f"{path} is not UTF-8 text. Save the file as UTF-8.")


def split_lines(data: bytes) -> pl.Series:
    """Stripped, with spaces for control characters.

    `data` starts with a line break, so a line's place is its number.

    That also keeps polars from unpacking text that starts as a compressed file does.
    """
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for control in _CONTROLS:
        data = data.replace(control, b" ")
    return pl.read_lines(data, name="text").to_series().str.strip_chars().rechunk()


def clauses_of(path: Path, lines: pl.Series, is_ended: bool) -> tuple[pl.DataFrame, pl.Series]:
    """The clauses: `line`, `stanza` (a number), `tag` and the masked `value`.

    Then each stanza's type, by its number.

    Stanza 0 is the "header".
    """
    opens = lines.str.starts_with("[")
    table = pl.DataFrame({"stanza": opens.cum_sum(), "text": lines}).with_row_index("line")
    stanza_type = (
        pl.col("text")
        .str.extract(r"^\[[^\]]*\]", 0)
        .str.strip_chars("[]")
        .str.strip_chars()
        .str.to_lowercase()
    )
    headings = table.filter(opens).select("line", "stanza", stanza_type=stanza_type)
    for number in headings["line"].filter(headings["stanza_type"].is_null()).head(1):
        raise refusal(path, number, "this stanza's heading is not closed. Write it as [Term]")
    clauses = _tagged(path, table.filter(~opens & (lines != "") & ~lines.str.starts_with("!")))
    if (
        not is_ended
        and clauses.height
        and clauses["line"][-1] == len(lines) - 1
        and _is_cut_off(clauses)
    ):
        cause = (
            "the file is cut off in this line. Get a whole copy of it; if it is whole, end it "
            "with a line break"
        )
        raise refusal(path, clauses["line"][-1], cause)
    clauses = clauses.filter(clauses["value"] != "")
    is_known = headings["stanza_type"].is_in(_STANZAS)
    _check_identifiers(path, headings.filter(is_known), clauses)
    warn_of_typos(path, headings, clauses)
    if not is_known.all():
        clauses = clauses.join(
            headings.filter(~is_known), on="stanza", how="anti", maintain_order="left"
        )
    return clauses, pl.concat(
        [pl.Series("stanza_type", ["header"]), headings["stanza_type"]], rechunk=True
    )


def _tagged(path: Path, lines: pl.DataFrame) -> pl.DataFrame:
    texts = _changed(
        lines["text"], "\\", lambda texts: texts.str.replace_many(_MASKED, leftmost=True)
    )
    colons = texts.str.find(":", literal=True)
    for number in lines["line"].filter(colons.is_null()).head(1):
        raise refusal(
            path,
            number,
            "this is not a 'tag: value' line. Fix it, or get a whole copy if it is cut off",
        )
    tags = texts.str.head(colons)
    if untidy := {tag: tidy for tag in tags.unique() if (tidy := tag.strip().lower()) != tag}:
        tags = tags.replace(untidy)
    return lines.select(
        "line", "stanza", tag=tags, value=texts.str.slice(colons + 1).str.strip_chars_start()
    )


def _is_cut_off(clauses: pl.DataFrame) -> bool:
    """Whether the last clause, which has no line end, shows that it lacks more.

    People do save files without one.
    """
    tag, value = clauses.select("tag", "value").row(-1)
    if not value or re.search(_LEFT_OPEN, value):
        return True
    if tag.startswith("is_") and tag != "is_a":
        return value not in ("true", "false") and (
            "true".startswith(value) or "false".startswith(value)
        )
    if tag not in _REFERRING or re.search("[!{]", value):
        return False
    name = value.split()[-1]
    ids = clauses.head(-1).filter(tag="id").select(word(pl.col("value"))).to_series()
    alike = ids.filter(ids.str.starts_with("".join(name.partition(":")[:2])))
    return len(alike) > 0 and bool((alike.str.len_chars() > len(name)).all())


def _check_identifiers(path: Path, headings: pl.DataFrame, clauses: pl.DataFrame) -> None:
    ids = clauses.select("line", "stanza").filter(clauses["tag"] == "id")
    for number in ids["line"].filter(ids["stanza"] == ids["stanza"].shift(fill_value=0)).head(1):
        raise refusal(
            path, number, "this id starts no stanza. Put a heading such as [Term] above it"
        )
    for number in (
        headings["line"].filter(~headings["stanza"].is_in(ids["stanza"].implode())).head(1)
    ):
        raise refusal(
            path,
            number,
            "this stanza has no id. Add one, or get a whole copy if the file is cut off",
        )


def refusal(path: Path, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: cannot read this as OBO: {cause}.")


def escaped(text: str) -> str:
    """Text as it is written in an OBO value."""
    return re.sub(r'[\\"!{]', r"\\\g<0>", text).replace("\n", "\\n").replace("\t", "\\t")


def unmasked(values: pl.Series) -> pl.Series:
    """The text that values stand for."""
    return values.str.replace_many(_UNMASKED)


def _changed(texts: pl.Series, marks: str, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`change` concerns only the few texts that hold one of the marks, and looking for a mark is
    far quicker."""
    places = reduce(
        pl.Series.__or__, (texts.str.contains(mark, literal=True) for mark in marks)
    ).arg_true()
    return texts.clone().scatter(places, change(texts.gather(places))) if len(places) else texts


def bare(values: pl.Series) -> pl.Series:
    """Without the qualifiers in braces and the comment that may follow."""
    return _changed(values, "{!", lambda marked: marked.str.replace(_TRAILER, ""))


def word(values: pl.Expr, position: int = 0) -> pl.Expr:
    """A word of the value; null if the qualifiers or the comment come first."""
    return values.str.extract(
        "^" + f"{_WORD}[ \xa0]+" * position + f"({_WORD})", 1 if position else 0
    )


def qualifier_pattern(name: str) -> str:
    """A regular expression whose one group is the value of this qualifier."""
    return rf'[{{,]\s*{name}\s*=\s*"?([^",}}\s]+)'


def literal(texts: pl.Series) -> pl.Expr:
    inner = _changed(texts, _MASK + '"', lambda marked: marked.str.replace_many(_IN_LITERAL))
    return pl.concat_str(pl.lit('"'), pl.lit(inner), pl.lit('"'))


class Identifiers:
    """The IRIs that the OBO 1.4 mapping to OWL gives to a file's identifiers."""

    def __init__(
        self, ontology: str, idspaces: Mapping[str, str], shorthands: Mapping[str, str]
    ) -> None:
        self.ontology = quote(ontology, safe=":/#%")
        named_by_url = re.match(_URL, self.ontology)
        self._local = (
            f"{self.ontology.partition('#')[0]}#" if named_by_url else f"{OBO}{self.ontology}#"
        )
        self._namespaces, self._shorthands = STANDARD_PREFIXES | dict(idspaces), shorthands

    def iris(self, names: pl.Series) -> pl.Series:
        """As terms, in angle brackets."""
        if names.null_count() == len(names):
            return names
        if (
            len(distinct := names.drop_nulls().unique()) < len(names) // 10
        ):  # such as a column of relations
            return names.replace_strict(distinct, self.iris(distinct))
        parts = names.replace(self._shorthands).str.splitn(":", 2).struct.unnest()
        prefixes = parts["field_0"].filter(parts["field_1"].is_not_null()).unique()
        prefix, local = pl.col("field_0"), pl.col("field_1")
        joint = (
            pl.when(local.str.contains("_", literal=True)).then(pl.lit("#_")).otherwise(pl.lit("_"))
        )
        choices = [pl.concat_str(pl.lit(OBO), prefix, joint, local)]
        if declared := {name: start for name in prefixes if (start := self._namespace(name))}:
            choices.insert(0, prefix.replace_strict(declared, default=None) + local)
        if parts["field_1"].has_nulls():
            choices.append(self._local + prefix)
        iri = pl.coalesce(choices).str.replace_many(_IN_IRI)
        return parts.select(pl.concat_str(pl.lit("<"), iri, pl.lit(">"))).to_series()

    def _namespace(self, prefix: str) -> str | None:
        """None where the OBO rule holds. A URL's scheme is its own namespace."""
        return self._namespaces.get(prefix) or (
            f"{prefix}:" if re.match(_URL, f"{prefix}:") else None
        )
