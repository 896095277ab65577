"""`.nets`: a zip of a JSON manifest and Parquet tables. It keeps everything, and holds no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import polars as pl

from owlnets import files, tables
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.formats.upgrading import with_directions
from owlnets.network.candidates import Candidates
from owlnets.network.edge_types import EdgeType, Template
from owlnets.network.network import Network
from owlnets.network.schema import Schema

VERSION = 2
_MANIFEST = "manifest.json"
_TABLES = ("nodes", "edges", "retired")
# Version 1 has none of these.
_SCHEMA, _STATEMENTS = "schema.json", "schema"
_ENDS, _UNLINKED = "ends", "unlinked"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, pl.exceptions.PolarsError),
    *(KeyError, TypeError, ValueError, AttributeError),
)


def manifest_of(network: Network) -> dict[str, Any]:
    """All that is not a table, as JSON values."""
    return {
        "format": "owlnets",
        "version": VERSION,
        "edge_types": [asdict(edge_type) for edge_type in network.edge_types.values()],
        "prefixes": dict(network.prefixes),
        "relation_labels": dict(network.relation_labels),
        "about": dict(network.about),
    }


def arguments_of(manifest: Mapping[str, Any], name: str) -> dict[str, Any]:
    """What a manifest gives to the constructor of `Network`."""
    if manifest["version"] > VERSION:
        raise InputError(
            f"{name} has format version {manifest['version']}, and this owlnets reads up to "
            f"{VERSION}. Upgrade owlnets."
        )
    edge_types = [
        EdgeType(**edge_type | {"template": _template(edge_type["template"])})
        for edge_type in manifest["edge_types"]
    ]
    return {"edge_types": edge_types} | {
        key: manifest[key] for key in ("prefixes", "relation_labels", "about")
    }


def write(network: Network, path: FilePath) -> None:
    members = {
        _MANIFEST: json.dumps(manifest_of(network), indent=1, sort_keys=True).encode(),
        _SCHEMA: json.dumps(network.schema.axioms(), sort_keys=True).encode(),
    }
    frames = {name: getattr(network, name) for name in _TABLES}
    frames[_STATEMENTS] = network.schema.statements
    frames |= {_ENDS: network.candidates.ends, _UNLINKED: network.candidates.unlinked}
    for name, frame in frames.items():
        table = io.BytesIO()
        # The bytes would otherwise depend on how the table happens to be cut up in memory.
        frame.rechunk().write_parquet(table, statistics=False, row_group_size=250_000)
        members[f"{name}.parquet"] = table.getvalue()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, content)
    with files.writing(path) as file:
        file.write(packed.getbuffer())


def read(path: FilePath) -> Network:
    with files.reading(path) as file:
        packed = file.read()
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            files.check_expansion(
                path, len(packed), sum(member.file_size for member in archive.infolist())
            )
            manifest = json.loads(_member(archive, _MANIFEST))
            arguments = arguments_of(manifest, str(path))

            def table(name: str) -> pl.DataFrame:
                return tables.parse_parquet(_member(archive, f"{name}.parquet"), path, len(packed))

            arguments |= {name: table(name) for name in _TABLES}
            if manifest["version"] > 1:
                axioms = json.loads(_member(archive, _SCHEMA))
                arguments["schema"] = Schema.from_json(axioms, table(_STATEMENTS))
                arguments["candidates"] = Candidates(table(_ENDS), table(_UNLINKED))
        network = Network(**arguments)
        if manifest["version"] == 1 and network.about.get("made_by") == "abstract":
            return with_directions(network, str(path))
        return network
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is cut off, damaged or not a .nets file ({error}). Get a whole copy, or make "
            "it again."
        ) from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the size that the archive declares is ever unpacked."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{name} is neither stored nor deflated")
    with archive.open(member) as content:
        return content.read(member.file_size)


def _template(stored: Mapping[str, Any] | None) -> Template | None:
    if stored is None:
        return None
    return Template(**{**stored, "triples": tuple((s, p, o) for s, p, o in stored["triples"])})
