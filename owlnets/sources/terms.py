"""Columns of RDF terms in N-Triples syntax, as sources return them."""

import polars as pl


def is_iri(terms: pl.Expr) -> pl.Expr:
    return terms.str.starts_with("<") & ~terms.str.starts_with("<<")


def iri_of(terms: pl.Expr) -> pl.Expr:
    """The bare IRI; null for any other term."""
    return pl.when(is_iri(terms)).then(terms.str.strip_prefix("<").str.strip_suffix(">"))


def text_of(terms: pl.Expr) -> pl.Expr:
    """A literal's unescaped text, or an IRI without its brackets. Null for a blank node."""
    quoted = terms.str.extract(r'(?s)^(".*")[^"]*$')
    # Canonical N-Triples escapes are also JSON's.
    plain = pl.when(quoted.str.contains("\\", literal=True)).then(quoted).str.json_decode(pl.String)
    return pl.coalesce(plain, quoted.str.strip_prefix('"').str.strip_suffix('"'), iri_of(terms))


def language_of(terms: pl.Expr) -> pl.Expr:
    """A literal's language tag in lower case; null if it has none."""
    return terms.str.extract(r'"@([A-Za-z0-9-]+)$').str.to_lowercase()


def language_rank(terms: pl.Expr, language: str) -> pl.Expr:
    """A sort key: `language`, then its regional forms, no tag, English, and any other."""
    tag, wanted = language_of(terms), language.lower()
    choices = (
        tag == wanted,
        tag.str.starts_with(f"{wanted}-"),
        tag.is_null(),
        tag.str.contains("^en(-|$)"),
    )
    return pl.coalesce(
        *(pl.when(choice).then(rank) for rank, choice in enumerate(choices)), len(choices)
    )
