"""OBO text as a table of clauses, and the values in them as RDF terms."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import polars as pl

from owlnets.errors import InputError
from owlnets.network.vocabulary import OBO, STANDARD_PREFIXES

# Escaped marks are masked as control characters, so that plain splits can find the marks that are syntax.
_MASKS = {"\\\\": "\x01", '\\"': "\x02", "\\!": "\x03", "\\{": "\x04", "\\n": "\x05", "\\t": "\x06", "\\W": "\x07"}
_MASKED = _MASKS | {"\\": ""} | {chr(code): " " for code in (*range(1, 32), 127)}
_IN_LITERAL = dict(zip(_MASKS.values(), ("\\\\", '\\"', "!", "{", "\\n", "\\t", " "), strict=True))
_IN_LITERAL |= {'"': '\\"'}
_NOT_IN_IRI = [*'<>"{}|^`[] ', *_MASKS.values()]
_STANZAS = ("term", "typedef", "instance")
# Qualifiers, or the references after a quoted text, that do not close.
_LEFT_OPEN = r'^[^!"]*\s\{(?:\s*[\w:/.#-]+\s*(?:=[^}]*)?)?$|^"[^"]*"[^\[!]*\[[^\]]*$'
_REFERRING = ("id", "is_a", "relationship", "intersection_of", "union_of", "equivalent_to", "disjoint_from", "alt_id")
_URL = r"^(?:https?|ftp|file|urn|mailto):"
_TRAILER = r"(?:^|\s+)(?:\{\s*[\w:/.#-]+\s*=.*\}\s*(?:!.*)?|!.*)$"


def clauses_of(path: Path, text: str) -> pl.DataFrame:
    """`line`, `kind` of stanza ("header" before the first), `stanza` (its number), `tag` and the masked `value`."""
    line = pl.col("text")
    opens = line.str.starts_with("[")
    lines = (
        pl.read_lines(text.encode(), name="text")
        .select(line.str.strip_chars())
        .with_row_index("line", 1)
        .filter(line != "", ~line.str.starts_with("!"))
        .with_columns(line.str.replace_many(_MASKED, leftmost=True), opens=opens)
    )
    headings = lines.filter("opens").select("line", kind=line.str.extract(r"^\[\s*([^\]]*?)\s*\]").str.to_lowercase())
    for number in headings.filter(pl.col("kind").is_null())["line"].head(1):
        raise refusal(path, number, "this stanza's heading is not closed. Write it as [Term]")
    clauses = (
        lines.with_columns(stanza=pl.col("opens").cum_sum())
        .filter(~pl.col("opens"))
        .select("line", "stanza", line.str.splitn(":", 2).struct.rename_fields(["tag", "value"]))
        .unnest("text")
        .with_columns(pl.col("tag").str.strip_chars().str.to_lowercase(), pl.col("value").str.strip_chars())
    )
    for number in clauses.filter(pl.col("value").is_null())["line"].head(1):
        raise refusal(path, number, "this is not a 'tag: value' line. Mend it, or get a whole copy if it is cut off")
    if clauses.height and clauses["line"][-1] > text.count("\n") and _is_cut_off(clauses):
        cause = "the file is cut off in this line. Get a whole copy of it; if it is whole, end it with a line break"
        raise refusal(path, clauses["line"][-1], cause)
    clauses = clauses.filter(pl.col("value") != "")
    _check_identifiers(path, headings, clauses)
    kinds = pl.concat([pl.Series(["header"]), headings["kind"]])
    return clauses.with_columns(kind=kinds.gather(clauses["stanza"])).filter(
        pl.col("kind").is_in(["header", *_STANZAS])
    )


def _is_cut_off(clauses: pl.DataFrame) -> bool:
    """Whether the last clause, which has no line end, shows that it lacks more. People do save files without one."""
    tag, value = clauses.select("tag", "value").row(-1)
    if not value or re.search(_LEFT_OPEN, value):
        return True
    if tag.startswith("is_") and tag != "is_a":
        return value not in ("true", "false") and ("true".startswith(value) or "false".startswith(value))
    if tag not in _REFERRING or re.search("[!{]", value):
        return False
    name = value.split()[-1]
    ids = clauses.head(-1).filter(tag="id").select(word(pl.col("value"))).to_series()
    alike = ids.filter(ids.str.starts_with("".join(name.partition(":")[:2])))
    return len(alike) > 0 and bool((alike.str.len_chars() > len(name)).all())


def _check_identifiers(path: Path, headings: pl.DataFrame, clauses: pl.DataFrame) -> None:
    ids = clauses.filter(pl.col("tag") == "id")
    for number in ids.filter(~pl.col("stanza").is_first_distinct() | (pl.col("stanza") == 0))["line"].head(1):
        raise refusal(path, number, "this id starts no stanza. Put a heading such as [Term] above it")
    known = headings.with_row_index("stanza", 1).filter(pl.col("kind").is_in(_STANZAS))
    for number in known.join(ids, on="stanza", how="anti")["line"].sort().head(1):
        raise refusal(path, number, "this stanza has no id. Add one, or get a whole copy if the file is cut off")


def refusal(path: Path, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: cannot read this as OBO: {cause}.")


def escaped(text: str) -> str:
    """Text as it is written in an OBO value."""
    return re.sub(r'[\\"!{]', r"\\\g<0>", text).replace("\n", "\\n").replace("\t", "\\t")


def bare(values: pl.Expr) -> pl.Expr:
    """Without the qualifiers in braces and the comment that may follow."""
    return values.str.replace(_TRAILER, "")


def word(values: pl.Expr, position: int = 0) -> pl.Expr:
    """A word of the value; null if the qualifiers or the comment come first."""
    words = values.str.splitn("!", 2).struct[0].str.splitn("{", 2).struct[0]
    for _ in range(position):
        words = words.str.splitn(" ", 2).struct[1].str.strip_chars_start()
    return words.str.splitn(" ", 2).struct[0].replace("", None)


def qualifier(values: pl.Expr, name: str) -> pl.Expr:
    return values.str.extract(rf'[{{,]\s*{name}\s*=\s*"?([^",}}\s]+)')


def literal(texts: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit('"'), texts.str.replace_many(_IN_LITERAL), pl.lit('"'))


class Identifiers:
    """The IRIs that the OBO 1.4 mapping to OWL gives to a file's identifiers."""

    def __init__(self, ontology: str, idspaces: Mapping[str, str], shorthands: Mapping[str, str]) -> None:
        self.ontology = quote(ontology, safe=":/#%")
        named_by_url = re.match(_URL, self.ontology)
        self._local = f"{self.ontology.partition('#')[0]}#" if named_by_url else f"{OBO}{self.ontology}#"
        self._namespaces, self._shorthands = STANDARD_PREFIXES | dict(idspaces), shorthands

    def iris(self, names: pl.Series) -> pl.Series:
        name, prefix, local = pl.col("name"), pl.col("field_0"), pl.col("field_1")
        namespace = prefix.replace_strict(self._namespaces, default=None, return_dtype=pl.String)
        joint = pl.when(local.str.contains("_", literal=True)).then(pl.lit("#_")).otherwise(pl.lit("_"))
        iri = (
            pl.when(local.is_null())
            .then(self._local + name)
            .when(namespace.is_not_null())
            .then(namespace + local)
            .when(name.str.contains(_URL))
            .then(name)
            .otherwise(pl.concat_str(pl.lit(OBO), prefix, joint, local))
        )
        encoded = iri.str.replace_many(_NOT_IN_IRI, [quote(_IN_LITERAL.get(mark, mark)[-1]) for mark in _NOT_IN_IRI])
        return (
            names.to_frame("name")
            .select(name.replace(self._shorthands))
            .with_columns(name.str.splitn(":", 2).struct.unnest())
            .select(pl.concat_str(pl.lit("<"), encoded, pl.lit(">")))
            .to_series()
        )
