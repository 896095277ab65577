"""OBO clauses as the triples of their OWL form, after the OBO 1.4 mapping.

Annotations on axioms are left out.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from owlnets.errors import InputError, warn
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, XSD, owl, rdf
from owlnets.sources.files.document import TRIPLE, Document
from owlnets.sources.files.obo_qualifiers import COUNTS, NONE, QUANTIFYING, SOME, quantified
from owlnets.sources.files.obo_text import (
    Identifiers,
    bare,
    clauses_of,
    lines_of,
    literal,
    qualifier_pattern,
    refusal,
    unmasked,
    word,
)
from owlnets.sources.files.owl_text import parsed
from owlnets.sources.files.syntax import FUNCTIONAL

_TYPE, _SUBCLASS_OF = RDF + "type", RDFS + "subClassOf"
_VALUE, _TAG, _STANZA_TYPE, _SUBJECT = map(pl.col, ("value", "tag", "stanza_type", "subject"))
_NO_TRIPLES = pl.DataFrame(schema=dict.fromkeys(TRIPLE, pl.String))
_TRUE = f'"true"^^<{XSD}boolean>'

_TEXT_TAGS = {
    "name": RDFS + "label",
    "comment": RDFS + "comment",
    "namespace": OBO_IN_OWL + "hasOBONamespace",
    "created_by": OBO_IN_OWL + "created_by",
    "creation_date": OBO_IN_OWL + "creation_date",
}
_WORD_TAGS = {"alt_id": OBO_IN_OWL + "hasAlternativeId", "consider": OBO_IN_OWL + "consider"}
_SYNONYMS = {
    scope: f"{OBO_IN_OWL}has{scope.title()}Synonym"
    for scope in ("EXACT", "NARROW", "BROAD", "RELATED")
}
_ANY_STANZA = {"replaced_by": OBO + "IAO_0100001", "subset": OBO_IN_OWL + "inSubset"}
_LINK_TAGS = {
    "term": _ANY_STANZA
    | {"equivalent_to": OWL + "equivalentClass", "disjoint_from": OWL + "disjointWith"},
    "instance": _ANY_STANZA | {"instance_of": _TYPE},
    "typedef": _ANY_STANZA
    | {
        "is_a": RDFS + "subPropertyOf",
        "inverse_of": OWL + "inverseOf",
        "equivalent_to": OWL + "equivalentProperty",
    }
    | {
        "domain": RDFS + "domain",
        "range": RDFS + "range",
        "disjoint_from": OWL + "propertyDisjointWith",
    },
}
# The properties behind tags such as `subset`. A file may declare them as if they were relations.
_OF_OBO_ITSELF = f"^<(?:{pl.escape_regex(OBO_IN_OWL)}|{pl.escape_regex(OBO)}IAO_0100001>)"
# An unquoted value that ends in a datatype is text.
_TYPED = rf"^(.*\S)\s+((?:xsd:|rdfs?:|{pl.escape_regex(XSD)})\w+)$"
_CHARACTERISTICS = {
    f"is_{name}": owl(name.title().replace("_", "") + "Property")
    for name in (
        "transitive",
        "symmetric",
        "asymmetric",
        "reflexive",
        "functional",
        "inverse_functional",
    )
}
_OLDER_SYNONYMS = {f"{scope.lower()}_synonym": scope for scope in _SYNONYMS}
_DEFINITION, _XREF = OBO + "IAO_0000115", OBO_IN_OWL + "hasDbXref"
# The tags that only describe, which are most of a file, and the predicates that each can give.
_DESCRIPTIVE_TAGS = {
    "def": [_DEFINITION],
    "xref": [_XREF],
    "synonym": [*_SYNONYMS.values()],
    **{tag: [predicate] for tag, predicate in _TEXT_TAGS.items()},
}


class OboDocument(Document):
    def triples(self) -> pl.DataFrame:
        return self.needed_triples(())

    def needed_triples(self, unneeded: Collection[str]) -> pl.DataFrame:
        clauses, stanza_types = clauses_of(self.path, *self._lines())
        skipped = [
            tag
            for tag, predicates in _DESCRIPTIVE_TAGS.items()
            if all(f"<{predicate}>" in unneeded for predicate in predicates)
        ]
        if skipped:
            # A relation's xref is its identifier, and the last clause tells of a file cut off.
            is_kept = ~_TAG.is_in(skipped) | (pl.col("line") == pl.col("line").last())
            clauses = clauses.filter(is_kept | (stanza_types != "term").gather(clauses["stanza"]))
        translation = _Translation(self.path, self.name, clauses, stanza_types)
        self.prefixes = translation.idspaces
        header = clauses.head(clauses["stanza"].search_sorted(1))
        axioms = unmasked(header["value"].filter(header["tag"] == "owl-axioms"))
        return pl.concat([*translation.triples(), *self._header_axioms(axioms)])

    def _header_axioms(self, values: pl.Series) -> Iterator[pl.DataFrame]:
        """What OBO cannot say is kept in its header, in functional syntax."""
        for number, text in enumerate(values):
            try:
                triples, _ = parsed(text, FUNCTIONAL, f"{self.path}, owl-axioms", self.base)
            except InputError as error:
                warn(f"{error} The axioms of this header are left out.")
                continue
            own_blanks = pl.col("subject", "object").str.replace("^_:", f"_:axioms{number}")
            yield triples.filter(pl.col("object") != owl("Ontology")).with_columns(own_blanks)

    def _lines(self) -> tuple[pl.Series, bool]:
        return lines_of(self.path)


def _stated(
    rows: pl.DataFrame, subject: pl.Expr, predicate: str | pl.Expr, object_: str | pl.Expr
) -> pl.DataFrame:
    """One triple for each row. A predicate given as text is a bare IRI; an object given as text is
    a term."""
    if rows.is_empty():
        return _NO_TRIPLES
    triples = rows.select(
        subject=subject,
        predicate=pl.lit(f"<{predicate}>") if isinstance(predicate, str) else predicate,
        object=pl.lit(object_) if isinstance(object_, str) else object_,
    )
    return triples.drop_nulls() if any(column.has_nulls() for column in triples) else triples


def _blank(purpose: str, column: str = "line") -> pl.Expr:
    return f"_:{purpose}" + pl.col(column).cast(pl.String)


class _Translation:
    """A file has few of the many tags, so each part does nothing unless it has rows."""

    def __init__(
        self, path: Path, name: str, clauses: pl.DataFrame, stanza_types: pl.Series
    ) -> None:
        self._path, self._stanza_types = path, stanza_types
        in_header = clauses["stanza"].search_sorted(1)
        self._header: dict[str, list[str]] = {}
        for tag, value in zip(
            clauses["tag"][:in_header], bare(clauses["value"][:in_header]), strict=True
        ):
            self._header.setdefault(tag, []).extend([value] if value else [])
        self._by_tag = {
            tag: rows
            for (tag,), rows in clauses[in_header:].partition_by("tag", as_dict=True).items()
        }
        self._none = clauses.clear().with_columns(
            stanza_type=stanza_types.clear(), subject=stanza_types.clear()
        )
        spaces = (value.split() for value in self._header.get("idspace", []))
        self.idspaces = {
            words[0]: words[1] for words in spaces if len(words) > 1 and ":" in words[1]
        }
        ontology = [*self._header.get("ontology", []), name.partition(".")[0].lower()][0]
        shorthands = _shorthands(
            clauses.filter((stanza_types == "typedef").gather(clauses["stanza"]))
        )
        self._names = Identifiers(ontology.removesuffix(".obo"), self.idspaces, shorthands)
        ids = self._resolved(self._by_tag.get("id", self._none), subject=word(_VALUE))
        self._require(ids, "subject", "an identifier")
        self._subjects = (
            stanza_types.clear(len(stanza_types))
            .alias("subject")
            .scatter(ids["stanza"], ids["subject"])
        )

    def triples(self) -> Iterator[pl.DataFrame]:
        yield self._ontology()
        for part in (
            self._declarations,
            self._texts,
            self._links,
            self._property_values,
            self._chains,
        ):
            yield from part()
        yield from self._superclasses()
        yield from self._definitions("intersection_of", OWL + "intersectionOf")
        yield from self._definitions("union_of", OWL + "unionOf")

    def _rows(self, *tags: str, stanza_type: str | None = None) -> pl.DataFrame:
        """The clauses with these tags, with the `stanza_type` and `subject` of their stanzas."""
        if not (found := [self._by_tag[tag] for tag in tags if tag in self._by_tag]):
            return self._none
        rows = pl.concat(found)
        rows = rows.hstack(
            [self._stanza_types.gather(rows["stanza"]), self._subjects.gather(rows["stanza"])]
        )
        return rows.filter(rows["stanza_type"] == stanza_type) if stanza_type else rows

    def _flagged(self, tag: str) -> pl.DataFrame:
        rows = self._rows(tag)
        return rows.filter(word(_VALUE).str.to_lowercase() == "true") if rows.height else rows

    def _resolved(self, rows: pl.DataFrame, **names: pl.Expr) -> pl.DataFrame:
        return rows.with_columns(
            self._names.iris(column).alias(column.name) for column in rows.select(**names)
        )

    def _require(self, rows: pl.DataFrame, column: str, what: str) -> None:
        if rows[column].has_nulls():
            line, tag = rows.filter(pl.col(column).is_null()).select("line", "tag").row(0)
            raise refusal(
                self._path,
                line,
                f"{tag} lacks {what}. Add it, or get a whole copy if the file is cut off",
            )

    def _ontology(self) -> pl.DataFrame:
        def iri(name: str) -> str:
            return (
                name
                if ":" in name
                else f"{OBO}{name.removesuffix('.obo').removesuffix('.owl')}.owl"
            )

        names = [iri(name) for name in (self._names.ontology, *self._header.get("import", []))]
        own, *imported = self._names.iris(pl.Series(names))
        rows = [
            (own, f"<{_TYPE}>", owl("Ontology")),
            *((own, owl("imports"), other) for other in imported),
        ]
        return pl.DataFrame(rows, schema=list(TRIPLE), orient="row")

    def _declarations(self) -> Iterator[pl.DataFrame]:
        ids = self._rows("id")
        owl_types = {
            "term": owl("Class"),
            "typedef": owl("ObjectProperty"),
            "instance": owl("NamedIndividual"),
        }
        annotates = self._is_among(_SUBJECT, "is_metadata_tag") | (
            (_STANZA_TYPE == "typedef") & _SUBJECT.str.contains(_OF_OBO_ITSELF)
        )
        declared = (
            pl.when(annotates)
            .then(pl.lit(owl("AnnotationProperty")))
            .otherwise(_STANZA_TYPE.replace(owl_types))
        )
        yield _stated(ids, _SUBJECT, _TYPE, declared)
        yield _words(ids.filter(~_VALUE.str.contains("://", literal=True)), OBO_IN_OWL + "id")
        yield _stated(self._flagged("is_obsolete"), _SUBJECT, OWL + "deprecated", _TRUE)
        for tag, owl_type in _CHARACTERISTICS.items():
            yield _stated(self._flagged(tag), _SUBJECT, _TYPE, owl_type)
        for namespace in self._header.get("default-namespace", [])[:1]:
            without = ids.join(self._rows("namespace"), on="subject", how="anti")
            yield _stated(
                without, _SUBJECT, _TEXT_TAGS["namespace"], literal(pl.Series([namespace])).first()
            )

    def _is_among(self, terms: pl.Expr, flag: str) -> pl.Expr:
        flagged = self._flagged(flag)["subject"].to_list()
        return terms.is_in(flagged) if flagged else pl.lit(False)

    def _texts(self) -> Iterator[pl.DataFrame]:
        for tag, predicate in _TEXT_TAGS.items():
            if (rows := self._rows(tag)).height:
                yield _stated(rows, _SUBJECT, predicate, literal(bare(rows["value"])))
        for tag, predicate in _WORD_TAGS.items():
            if (rows := self._rows(tag)).height:
                yield _words(rows, predicate)
        if (rows := self._rows("xref", "xref_analog")).height:
            xrefs = bare(rows["value"].str.splitn(' "', 2).struct[0]).str.strip_chars()
            yield _stated(rows, _SUBJECT, _XREF, literal(xrefs))
        if (rows := self._quoted("def")).height:
            yield _stated(rows, _SUBJECT, _DEFINITION, literal(rows["text"]))
        if (rows := self._quoted("synonym", *_OLDER_SYNONYMS)).height:
            scope = word(pl.col("rest").str.strip_chars_start())
            scope = pl.when(_TAG == "synonym").then(scope).otherwise(_TAG)
            predicates = {name: f"<{iri}>" for name, iri in _SYNONYMS.items()}
            predicates |= {tag: predicates[name] for tag, name in _OLDER_SYNONYMS.items()}
            scoped = scope.replace_strict(predicates, default=predicates["RELATED"])
            yield _stated(rows, _SUBJECT, scoped, literal(rows["text"]))

    def _quoted(self, *tags: str) -> pl.DataFrame:
        """The rows with `text`, which is between the first quotes or else the whole value, and the
        `rest`."""
        rows = self._rows(*tags)
        if rows.is_empty():
            return rows
        rows = rows.hstack(_at_quotes(rows["value"]))
        is_quoted = rows["before"] == ""
        self._require(rows.filter(is_quoted), "rest", "its closing quote")
        return (
            rows
            if is_quoted.all()
            else rows.with_columns(rows["text"].zip_with(is_quoted, bare(rows["value"])))
        )

    def _links(self) -> Iterator[pl.DataFrame]:
        predicates = {
            f"{stanza_type} {tag}": f"<{iri}>"
            for stanza_type, tags in _LINK_TAGS.items()
            for tag, iri in tags.items()
        }
        tags = sorted({tag for tags in _LINK_TAGS.values() for tag in tags} - {"is_a"})
        rows = pl.concat([self._rows(*tags), self._rows("is_a", stanza_type="typedef")])
        if rows.height:
            predicate = (_STANZA_TYPE + " " + _TAG).replace_strict(predicates, default=None)
            yield _stated(
                self._resolved(rows, object=word(_VALUE)), _SUBJECT, predicate, pl.col("object")
            )

    def _property_values(self) -> Iterator[pl.DataFrame]:
        rows = self._rows("property_value")
        if rows.is_empty():
            return
        values = rows["value"].str.splitn(" ", 2).struct[1].str.strip_chars_start()
        if not (is_quoted := values.str.starts_with('"')).all():
            values = values.zip_with(is_quoted, bare(values).str.replace(_TYPED, '"${1}" ${2}'))
        rows, is_text = self._resolved(rows, predicate=word(_VALUE)), values.str.starts_with('"')
        # On a term or a relation, the clause is an annotation, whatever else its property is.
        annotating = rows.filter(_STANZA_TYPE != "instance").unique(
            "predicate", maintain_order=True
        )
        yield _stated(annotating, pl.col("predicate"), _TYPE, owl("AnnotationProperty"))
        texts = rows.filter(is_text).hstack(_at_quotes(values.filter(is_text)))
        self._require(texts, "rest", "its closing quote")
        texts = self._resolved(texts, datatype=word(pl.col("rest").str.strip_chars_start()))
        suffix = ("^^" + pl.col("datatype").replace(f"<{XSD}string>", None)).fill_null("")
        yield _stated(texts, _SUBJECT, pl.col("predicate"), literal(texts["text"]) + suffix)
        links = self._resolved(
            rows.with_columns(value=values).filter(~is_text), object=word(_VALUE)
        )
        yield _stated(links, _SUBJECT, pl.col("predicate"), pl.col("object"))

    def _chains(self) -> Iterator[pl.DataFrame]:
        rows = self._rows(
            "holds_over_chain", "equivalent_to_chain", "transitive_over", stanza_type="typedef"
        )
        if rows.is_empty():
            return
        steps = (
            rows.with_columns(step=bare(rows["value"]).str.extract_all(r"\S+"))
            .explode("step")
            .drop_nulls("step")
        )
        own = rows.filter(tag="transitive_over").with_columns(step=_SUBJECT)
        members = pl.concat([own, self._resolved(steps, step=pl.col("step"))]).rename(
            {"step": "member"}
        )
        yield from self._lists(
            members.with_columns(owner=_SUBJECT), "line", OWL + "propertyChainAxiom", "c"
        )

    def _lists(
        self, members: pl.DataFrame, group: str, predicate: str, purpose: str
    ) -> Iterator[pl.DataFrame]:
        """For each group of rows, the RDF list of its `member`s, which hangs from its `owner`."""
        cell, key = pl.col("cell"), pl.col(group)
        cells = members.sort(group, maintain_order=True).with_row_index("number")
        cells = cells.with_columns(cell=_blank(purpose, "number"))
        following = pl.when(key == key.shift(-1)).then(cell.shift(-1)).otherwise(pl.lit(rdf("nil")))
        yield _stated(cells.filter(key.is_first_distinct()), pl.col("owner"), predicate, cell)
        yield _stated(cells, cell, RDF + "first", pl.col("member"))
        yield _stated(cells, cell, RDF + "rest", following)

    def _superclasses(self) -> Iterator[pl.DataFrame]:
        rows = self._resolved(self._rows("is_a", stanza_type="term"), member=word(_VALUE))
        self._require(rows, "member", "a term")
        if (related := self._rows("relationship")).height:
            related = self._resolved(related, relation=word(_VALUE), filler=word(_VALUE, 1))
            self._require(related, "filler", "a term after its relation")
            is_direct = (_STANZA_TYPE != "term") | self._is_among(
                pl.col("relation"), "is_metadata_tag"
            )
            yield _stated(related.filter(is_direct), _SUBJECT, pl.col("relation"), pl.col("filler"))
            restricted, triples = self._restrictions(related.filter(~is_direct), "r")
            yield from triples
            rows = pl.concat([rows, restricted.select(rows.columns)])
        is_general = rows["value"].str.contains(r"[{,]\s*gci_relation\s*=")
        yield _stated(rows.filter(~is_general), _SUBJECT, _SUBCLASS_OF, pl.col("member"))
        if is_general.any():
            yield from self._general_inclusions(rows.filter(is_general))

    def _general_inclusions(self, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """A clause with gci_relation holds only of the term's instances that have that relation to
        gci_filler."""
        parts = {
            name: _VALUE.str.extract(qualifier_pattern(f"gci_{name}"))
            for name in ("relation", "filler")
        }
        rows = self._resolved(rows, **parts)
        rows = rows.with_columns(owner=_blank("g"), condition=_blank("h"))
        owner, condition = pl.col("owner"), pl.col("condition")
        yield _stated(rows, owner, _SUBCLASS_OF, pl.col("member"))
        yield _stated(rows, owner, _TYPE, owl("Class"))
        yield _stated(rows, condition, _TYPE, owl("Restriction"))
        yield _stated(rows, condition, OWL + "onProperty", pl.col("relation"))
        yield _stated(rows, condition, OWL + "someValuesFrom", pl.col("filler"))
        members = pl.concat([rows.with_columns(member=part) for part in (_SUBJECT, condition)])
        yield from self._lists(members, "line", OWL + "intersectionOf", "k")

    def _definitions(self, tag: str, predicate: str) -> Iterator[pl.DataFrame]:
        rows = self._rows(tag, stanza_type="term")
        if rows.is_empty():
            return
        rows = self._resolved(rows, relation=word(_VALUE), filler=word(_VALUE, 1))
        self._require(rows, "relation", "a term")
        named = rows.filter(pl.col("filler").is_null()).with_columns(member="relation")
        restricted, triples = self._restrictions(rows.drop_nulls("filler"), f"r{tag[0]}")
        yield from triples
        members = pl.concat([named, restricted.select(named.columns)])
        # A term may have several stanzas, and its clauses make one definition.
        members = members.with_columns(pl.col("stanza").min().over("subject"))
        members = members.with_columns(owner=_blank(tag[0], "stanza"))
        owners = members.unique("stanza", maintain_order=True)
        yield _stated(owners, _SUBJECT, OWL + "equivalentClass", pl.col("owner"))
        yield _stated(owners, pl.col("owner"), _TYPE, owl("Class"))
        yield from self._lists(members, "stanza", predicate, f"l{tag[0]}")

    def _restrictions(
        self, rows: pl.DataFrame, purpose: str
    ) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
        """A row for each restriction that these clauses stand for, named in `member`, and the
        triples of them all."""
        is_quantified = rows["value"].str.contains(
            qualifier_pattern(f"(?:{'|'.join(QUANTIFYING)})")
        )
        made = rows.filter(~is_quantified).with_columns(form=pl.lit(SOME), by=pl.col("filler"))
        if is_quantified.any():
            made = pl.concat([made, quantified(rows.filter(is_quantified))])
        member, form = pl.col("member"), pl.col("form")
        made = made.with_row_index("number").with_columns(member=_blank(purpose, "number"))
        by_value = (form == SOME) & self._is_among(pl.col("relation"), "is_class_level")
        complement, denied = _blank(f"{purpose}n", "number"), made.filter(form == NONE)
        if denied.height:
            made = made.with_columns(
                form=form.replace(NONE, owl("allValuesFrom")),
                by=pl.when(form == NONE).then(complement).otherwise("by"),
            )
        return made, [
            _stated(denied, complement, _TYPE, owl("Class")),
            _stated(denied, complement, OWL + "complementOf", pl.col("filler")),
            _stated(made, member, _TYPE, owl("Restriction")),
            _stated(made, member, OWL + "onProperty", pl.col("relation")),
            _stated(
                made,
                member,
                pl.when(by_value).then(pl.lit(owl("hasValue"))).otherwise(form),
                pl.col("by"),
            ),
            _stated(
                made.filter(form.is_in(list(COUNTS.values()))),
                member,
                OWL + "onClass",
                pl.col("filler"),
            ),
        ]


def _words(rows: pl.DataFrame, predicate: str) -> pl.DataFrame:
    return _stated(rows, _SUBJECT, predicate, literal(rows.select(word(_VALUE)).to_series()))


def _at_quotes(values: pl.Series) -> pl.DataFrame:
    return (
        values.str.splitn('"', 3).struct.rename_fields(["before", "text", "rest"]).struct.unnest()
    )


def _shorthands(typedefs: pl.DataFrame) -> dict[str, str]:
    """A relation named like `part_of` is known in OWL by its xref, one from BFO or RO before any
    other."""
    names: dict[int, str] = {}
    xrefs: list[tuple[int, str]] = []
    for stanza, tag, name in typedefs.select("stanza", "tag", word(_VALUE)).rows():
        if tag == "id" and name and ":" not in name:
            names[stanza] = name
        elif tag == "xref" and name and ":" in name:
            xrefs.append((stanza, name))
    xrefs.sort(key=lambda xref: not xref[1].startswith(("BFO:", "RO:")))
    # Extracts of an ontology often use part_of and leave its stanza behind.
    assumed = {} if "part_of" in names.values() else {"part_of": "BFO:0000050"}
    return assumed | {names[stanza]: xref for stanza, xref in reversed(xrefs) if stanza in names}
