"""GA4GH phenopackets of versions 1 and 2 as JSON: one, a family, a cohort, or a folder of them."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.tables.table import Table, table_of

_COLUMNS = dict.fromkeys(("item", "item_label", "term", "negated"), pl.String)


def read_phenopackets(source: FilePath | Mapping[str, Any]) -> Table:
    """A row for each phenotypic feature. The item is the phenopacket, named by its subject."""
    if isinstance(source, Mapping):
        return table_of(_features(source, "The dict"), "The phenopacket", "feature")
    folder = files.path_of(source)
    paths = sorted(folder.glob("*.json")) if folder.is_dir() else [folder]
    if not paths:
        raise InputError(f"{source} is a folder with no phenopacket (.json). Name a file.")
    frames = [_features(files.read_text(path), str(path)) for path in paths]
    return table_of(pl.concat(frames), str(source), "feature")


def read_findings(source: FilePath | Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """The observed and the excluded terms of one phenopacket, or of a family's proband."""
    table = read_phenopackets(source)
    rows, items = table.cells.with_columns(table.flags("negated")), table.cells["item"]
    if (count := items.filter(table.cells["relative"] == "false").n_unique()) != 1:
        raise InputError(f"{table.name} holds {count} patients. Give the phenopacket of one.")
    rows = rows.filter(relative="false").drop_nulls("term").unique(maintain_order=True)
    return rows.filter(negated=False)["term"].to_list(), rows.filter("negated")["term"].to_list()


def _features(document: str | Mapping[str, Any], name: str) -> pl.DataFrame:
    try:
        rows = list(_rows(json.loads(document) if isinstance(document, str) else document))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{name} is not a phenopacket, family or cohort ({cause}).") from None
    if not any(term for _, _, term, *_ in rows) and "phenopacket" not in str(document).lower():
        raise InputError(f"{name} has no phenotypicFeatures. Of JSON, only phenopackets are read.")
    return pl.DataFrame(rows, _COLUMNS | {"relative": pl.String}, orient="row", strict=False)


def _rows(packet: Any, relative: bool = False) -> Iterator[tuple[Any, ...]]:
    if isinstance(packet, list):
        for member in packet:
            yield from _rows(member, relative)
    elif {"members", "proband", "relatives"} & set(packet):
        yield from _rows([packet.get("members", []), packet.get("proband", [])])
        yield from _rows(packet.get("relatives", []), relative=True)
    else:
        subject = packet.get("subject", {}).get("id")
        item = packet.get("id") or packet["subject"]["id"]
        for feature in packet.get("phenotypicFeatures", packet.get("phenotypic_features")) or [{}]:
            # Version 1 says `negated`.
            excluded = feature.get("excluded", feature.get("negated"))
            yield item, subject, feature["type"]["id"] if feature else None, excluded, relative
