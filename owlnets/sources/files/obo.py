"""OBO clauses as the triples of their OWL form, after the OBO 1.4 mapping. Annotations on axioms are left out."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from owlnets.files import read_text
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, XSD, owl, rdf
from owlnets.sources.files.document import TRIPLE, Document
from owlnets.sources.files.obo_text import Identifiers, bare, clauses_of, literal, qualifier, refusal, word

_TYPE, _SUBCLASS_OF = RDF + "type", RDFS + "subClassOf"
_VALUE, _TAG, _KIND, _SUBJECT = pl.col("value"), pl.col("tag"), pl.col("kind"), pl.col("subject")
_TRUE = f'"true"^^<{XSD}boolean>'

_TEXT_TAGS = {
    "name": RDFS + "label",
    "comment": RDFS + "comment",
    "namespace": OBO_IN_OWL + "hasOBONamespace",
    "created_by": OBO_IN_OWL + "created_by",
    "creation_date": OBO_IN_OWL + "creation_date",
}
_WORD_TAGS = {"alt_id": OBO_IN_OWL + "hasAlternativeId", "consider": OBO_IN_OWL + "consider"}
_SYNONYMS = {scope: f"{OBO_IN_OWL}has{scope.title()}Synonym" for scope in ("EXACT", "NARROW", "BROAD", "RELATED")}
_ANY_STANZA = {"replaced_by": OBO + "IAO_0100001", "subset": OBO_IN_OWL + "inSubset"}
_LINK_TAGS = {
    "term": _ANY_STANZA | {"equivalent_to": OWL + "equivalentClass", "disjoint_from": OWL + "disjointWith"},
    "instance": _ANY_STANZA | {"instance_of": _TYPE},
    "typedef": _ANY_STANZA
    | {"is_a": RDFS + "subPropertyOf", "inverse_of": OWL + "inverseOf", "equivalent_to": OWL + "equivalentProperty"}
    | {"domain": RDFS + "domain", "range": RDFS + "range", "disjoint_from": OWL + "propertyDisjointWith"},
}
_CHARACTERISTICS = {
    f"is_{name}": owl(name.title().replace("_", "") + "Property")
    for name in ("transitive", "symmetric", "asymmetric", "reflexive", "functional", "inverse_functional")
}
_QUALIFIERS = ("cardinality", "minCardinality", "maxCardinality", "all_only", "all_some", "gci_relation", "gci_filler")


class OboDocument(Document):
    def triples(self) -> pl.DataFrame:
        translation = _Translation(self.path, clauses_of(self.path, self._text()))
        self.prefixes = translation.idspaces
        return pl.concat(translation.triples())

    def _text(self) -> str:
        return read_text(self.path)


def _stated(rows: pl.DataFrame, subject: pl.Expr, predicate: str | pl.Expr, object_: str | pl.Expr) -> pl.DataFrame:
    """One triple for each row. A predicate given as text is a bare IRI; an object given as text is a term."""
    terms = (subject, f"<{predicate}>" if isinstance(predicate, str) else predicate, object_)
    columns = {name: pl.lit(term) if isinstance(term, str) else term for name, term in zip(TRIPLE, terms, strict=True)}
    return rows.with_columns(**columns).select(TRIPLE).drop_nulls()


def _blank(purpose: str, column: str = "line") -> pl.Expr:
    return f"_:{purpose}" + pl.col(column).cast(pl.String)


class _Translation:
    def __init__(self, path: Path, clauses: pl.DataFrame) -> None:
        self._path = path
        self._header: dict[str, list[str]] = {}
        for tag, value in clauses.filter(_KIND == "header").select(_TAG, bare(_VALUE)).rows():
            self._header.setdefault(tag, []).extend([value] if value else [])
        spaces = (value.split() for value in self._header.get("idspace", []))
        self.idspaces = {words[0]: words[1] for words in spaces if len(words) > 1 and ":" in words[1]}
        ontology = [*self._header.get("ontology", []), path.name.partition(".")[0].lower()][0]
        self._names = Identifiers(ontology.removesuffix(".obo"), self.idspaces, _shorthands(clauses))
        self._ids = self._resolved(clauses.filter(_TAG == "id"), subject=word(_VALUE))
        self._require(self._ids, "subject", "an identifier")
        body = clauses.join(self._ids.select("stanza", "subject"), on="stanza", maintain_order="left")
        self._by_tag = {tag: rows for (tag,), rows in body.partition_by("tag", as_dict=True).items()}
        self._none = body.clear()

    def triples(self) -> Iterator[pl.DataFrame]:
        yield self._ontology()
        for part in (self._declarations, self._texts, self._links, self._property_values, self._chains):
            yield from part()
        yield from self._superclasses()
        yield from self._definitions("intersection_of", OWL + "intersectionOf")
        yield from self._definitions("union_of", OWL + "unionOf")

    def _rows(self, *tags: str, kind: str | None = None) -> pl.DataFrame:
        rows = pl.concat([self._by_tag.get(tag, self._none) for tag in tags])
        return rows.filter(kind=kind) if kind else rows

    def _flagged(self, tag: str) -> pl.DataFrame:
        return self._rows(tag).filter(word(_VALUE).str.to_lowercase() == "true")

    def _resolved(self, rows: pl.DataFrame, **names: pl.Expr) -> pl.DataFrame:
        named = rows.with_columns(**names)
        return named.with_columns(**{column: self._names.iris(named[column]) for column in names})

    def _require(self, rows: pl.DataFrame, column: str, what: str) -> None:
        for line, tag in rows.filter(pl.col(column).is_null()).select("line", "tag").head(1).rows():
            raise refusal(self._path, line, f"{tag} lacks {what}. Add it, or get a whole copy if the file is cut off")

    def _ontology(self) -> pl.DataFrame:
        def iri(name: str) -> str:
            return name if ":" in name else f"{OBO}{name.removesuffix('.obo').removesuffix('.owl')}.owl"

        names = [iri(name) for name in (self._names.ontology, *self._header.get("import", []))]
        own, *imported = self._names.iris(pl.Series(names))
        rows = [(own, f"<{_TYPE}>", owl("Ontology")), *((own, owl("imports"), other) for other in imported)]
        return pl.DataFrame(rows, schema=list(TRIPLE), orient="row")

    def _declarations(self) -> Iterator[pl.DataFrame]:
        kinds = {"term": owl("Class"), "typedef": owl("ObjectProperty"), "instance": owl("NamedIndividual")}
        annotates = self._is_among(_SUBJECT, "is_metadata_tag")
        declared = pl.when(annotates).then(pl.lit(owl("AnnotationProperty"))).otherwise(_KIND.replace(kinds))
        yield _stated(self._ids, _SUBJECT, _TYPE, declared)
        named = self._ids.filter(~_VALUE.str.contains("://", literal=True))
        yield _stated(named, _SUBJECT, OBO_IN_OWL + "id", literal(word(_VALUE)))
        yield _stated(self._flagged("is_obsolete"), _SUBJECT, OWL + "deprecated", _TRUE)
        for tag in _CHARACTERISTICS.keys() & self._by_tag:
            yield _stated(self._flagged(tag), _SUBJECT, _TYPE, _CHARACTERISTICS[tag])
        for namespace in self._header.get("default-namespace", [])[:1]:
            without = self._ids.join(self._rows("namespace"), on="subject", how="anti")
            yield _stated(without, _SUBJECT, _TEXT_TAGS["namespace"], literal(pl.lit(namespace)))

    def _is_among(self, terms: pl.Expr, flag: str) -> pl.Expr:
        return terms.is_in(self._flagged(flag)["subject"].to_list())

    def _texts(self) -> Iterator[pl.DataFrame]:
        for tag, predicate in _TEXT_TAGS.items():
            yield _stated(self._rows(tag), _SUBJECT, predicate, literal(bare(_VALUE)))
        for tag, predicate in _WORD_TAGS.items():
            yield _stated(self._rows(tag), _SUBJECT, predicate, literal(word(_VALUE)))
        xref = bare(_VALUE.str.splitn(' "', 2).struct[0]).str.strip_chars()
        yield _stated(self._rows("xref", "xref_analog"), _SUBJECT, OBO_IN_OWL + "hasDbXref", literal(xref))
        yield _stated(self._quoted("def"), _SUBJECT, OBO + "IAO_0000115", literal(pl.col("text")))
        older = {f"{scope.lower()}_synonym": scope for scope in _SYNONYMS}
        scope = pl.coalesce(_TAG.replace_strict(older, default=None), word(pl.col("rest").str.strip_chars()))
        predicates = {name: f"<{iri}>" for name, iri in _SYNONYMS.items()}
        scoped = scope.replace_strict(predicates, default=predicates["RELATED"])
        yield _stated(self._quoted("synonym", *older), _SUBJECT, scoped, literal(pl.col("text")))

    def _quoted(self, *tags: str) -> pl.DataFrame:
        """The rows with `text`, which is between the first quotes or else the whole value, and the `rest`."""
        parts = _VALUE.str.splitn('"', 3).struct.rename_fields(["before", "text", "rest"]).struct.unnest()
        rows = self._rows(*tags).with_columns(parts)
        quoted = rows.filter(before="")
        self._require(quoted, "rest", "its closing quote")
        return pl.concat([quoted, rows.filter(pl.col("before") != "").with_columns(text=bare(_VALUE))])

    def _links(self) -> Iterator[pl.DataFrame]:
        predicates = {f"{kind} {tag}": f"<{iri}>" for kind, tags in _LINK_TAGS.items() for tag, iri in tags.items()}
        rows = self._rows(*sorted({tag for tags in _LINK_TAGS.values() for tag in tags}))
        rows = self._resolved(rows.filter((_TAG != "is_a") | (_KIND != "term")), object=word(_VALUE))
        yield _stated(rows, _SUBJECT, (_KIND + " " + _TAG).replace_strict(predicates, default=None), pl.col("object"))

    def _property_values(self) -> Iterator[pl.DataFrame]:
        rows = self._rows("property_value").with_columns(rest=_VALUE.str.splitn(" ", 2).struct[1].str.strip_chars())
        rest, is_text = pl.col("rest"), pl.col("rest").str.starts_with('"')
        texts = rows.filter(is_text).with_columns(rest.str.splitn('"', 3).struct.unnest())
        self._require(texts, "field_2", "its closing quote")
        texts = self._resolved(texts, predicate=word(_VALUE), datatype=word(pl.col("field_2").str.strip_chars()))
        suffix = ("^^" + pl.col("datatype").replace(f"<{XSD}string>", None)).fill_null("")
        yield _stated(texts, _SUBJECT, pl.col("predicate"), literal(pl.col("field_1")) + suffix)
        links = self._resolved(rows.filter(~is_text), predicate=word(_VALUE), object=word(rest))
        yield _stated(links, _SUBJECT, pl.col("predicate"), pl.col("object"))

    def _chains(self) -> Iterator[pl.DataFrame]:
        rows = self._rows("holds_over_chain", "equivalent_to_chain", "transitive_over", kind="typedef")
        steps = rows.with_columns(step=bare(_VALUE).str.extract_all(r"\S+")).explode("step").drop_nulls("step")
        own = rows.filter(tag="transitive_over").with_columns(step=_SUBJECT)
        members = pl.concat([own, self._resolved(steps, step=pl.col("step"))]).rename({"step": "member"})
        yield from self._lists(members.with_columns(owner=_SUBJECT), "line", OWL + "propertyChainAxiom", "c")

    def _lists(self, members: pl.DataFrame, group: str, predicate: str, purpose: str) -> Iterator[pl.DataFrame]:
        """For each group of rows, the RDF list of its `member`s, which hangs from its `owner`."""
        cell, key = pl.col("cell"), pl.col(group)
        cells = members.sort(group, maintain_order=True).with_row_index("number")
        cells = cells.with_columns(cell=_blank(purpose, "number"))
        following = pl.when(key == key.shift(-1)).then(cell.shift(-1)).otherwise(pl.lit(rdf("nil")))
        yield _stated(cells.filter(key.is_first_distinct()), pl.col("owner"), predicate, cell)
        yield _stated(cells, cell, RDF + "first", pl.col("member"))
        yield _stated(cells, cell, RDF + "rest", following)

    def _superclasses(self) -> Iterator[pl.DataFrame]:
        parents = self._resolved(self._rows("is_a", kind="term"), member=word(_VALUE))
        self._require(parents, "member", "a term")
        related = self._resolved(self._rows("relationship"), relation=word(_VALUE), filler=word(_VALUE, 1))
        self._require(related, "filler", "a term after its relation")
        is_direct = (_KIND != "term") | self._is_among(pl.col("relation"), "is_metadata_tag")
        yield _stated(related.filter(is_direct), _SUBJECT, pl.col("relation"), pl.col("filler"))
        restricted, triples = self._restrictions(related.filter(~is_direct))
        yield from triples
        rows = pl.concat([parents, restricted.select(parents.columns)])
        is_general = _VALUE.str.contains(r"[{,]\s*gci_relation\s*=")
        yield _stated(rows.filter(~is_general), _SUBJECT, _SUBCLASS_OF, pl.col("member"))
        if (general := rows.filter(is_general)).height:
            yield from self._general_inclusions(general)

    def _general_inclusions(self, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """A clause with gci_relation holds only of the term's instances that have that relation to gci_filler."""
        rows = self._resolved(rows, relation=qualifier(_VALUE, "gci_relation"), filler=qualifier(_VALUE, "gci_filler"))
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
        rows = self._rows(tag, kind="term")
        if rows.is_empty():
            return
        rows = self._resolved(rows, relation=word(_VALUE), filler=word(_VALUE, 1))
        self._require(rows, "relation", "a term")
        named = rows.filter(pl.col("filler").is_null()).with_columns(member="relation")
        restricted, triples = self._restrictions(rows.drop_nulls("filler"))
        yield from triples
        members = pl.concat([named, restricted.select(named.columns)])
        # A term may have several stanzas, and its clauses make one definition.
        members = members.with_columns(pl.col("stanza").min().over("subject"))
        members = members.with_columns(owner=_blank(tag[0], "stanza"))
        owners = members.unique("stanza", maintain_order=True)
        yield _stated(owners, _SUBJECT, OWL + "equivalentClass", pl.col("owner"))
        yield _stated(owners, pl.col("owner"), _TYPE, owl("Class"))
        yield from self._lists(members, "stanza", predicate, f"l{tag[0]}")

    def _restrictions(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
        """A row for each restriction that these clauses stand for, named in `member`, and the triples of them all."""
        has_braces = _VALUE.str.contains("{", literal=True)
        rows = rows.with_columns(qualifier(pl.when(has_braces).then(_VALUE), name).alias(name) for name in _QUALIFIERS)
        counts = {name: pl.col(name).cast(pl.UInt32, strict=False) for name in _QUALIFIERS[:3]}
        only, counted = pl.col("all_only").eq_missing("true"), pl.any_horizontal(pl.col(*counts).is_not_null())
        some = (~only & ~counted) | pl.col("all_some").eq_missing("true")
        by_value = self._is_among(pl.col("relation"), "is_class_level")
        forms = {
            "someValuesFrom": (some & ~by_value, pl.col("filler")),
            "hasValue": (some & by_value, pl.col("filler")),
            "allValuesFrom": (only, pl.col("filler")),
        }
        for name, count in counts.items():
            number = pl.format(f'"{{}}"^^<{XSD}nonNegativeInteger>', count)
            forms[name.replace("Card", "QualifiedCard").replace("card", "qualifiedCard")] = (
                pl.col(name).is_not_null(),
                number,
            )
        made = pl.concat(
            rows.filter(applies).with_columns(member=_blank(f"r{n}x"), form=pl.lit(owl(form)), by=by)
            for n, (form, (applies, by)) in enumerate(forms.items())
        )
        member = pl.col("member")
        return made, [
            _stated(made, member, _TYPE, owl("Restriction")),
            _stated(made, member, OWL + "onProperty", pl.col("relation")),
            _stated(made, member, pl.col("form"), pl.col("by")),
            _stated(made.filter(pl.col("form").str.ends_with("ity>")), member, OWL + "onClass", pl.col("filler")),
        ]


def _shorthands(clauses: pl.DataFrame) -> dict[str, str]:
    """A relation named like `part_of` is known in OWL by its xref, one from BFO or RO before any other."""
    typedefs = clauses.filter(kind="typedef").select("stanza", "tag", name=word(_VALUE)).drop_nulls()
    plain = typedefs.filter(_TAG == "id", ~pl.col("name").str.contains(":"))
    xrefs = typedefs.filter(_TAG == "xref", pl.col("name").str.contains(":")).select("stanza", xref="name")
    pairs = xrefs.join(plain, on="stanza", maintain_order="left")
    preferred_last = pairs.reverse().sort(pl.col("xref").str.contains("^(BFO|RO):"), maintain_order=True)
    # Extracts of an ontology often use part_of and leave its stanza behind.
    assumed = {} if "part_of" in plain["name"] else {"part_of": "BFO:0000050"}
    return assumed | dict(preferred_last.select("name", "xref").rows())
