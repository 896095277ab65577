"""Projects on disk, a folder for each source. Files are replaced whole, so a kill harms none."""

import hashlib
import json
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import filelock
import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.formats import read_network
from owlnets.network import Network
from owlnets.network.review import Proposal, Review
from owlnets.sources.credentials import masked
from owlnets.web.opened import Opened, Origin, Stamp
from owlnets.web.project import Built, Made, Project, Recipe

VERSION = 1
_MANIFEST, _REVIEW = "project.json", "review.json"
_QUERIES = ("query", "given_query", "own_query")
_PLAIN_FIELDS = (*_QUERIES, "nodes", "picked", "reviewer", "run_links", "similarity")
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, pl.exceptions.PolarsError)


class Projects:
    """The projects in a folder. One workbench at a time can have each of them open."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._locks: dict[Path, filelock.BaseFileLock] = {}
        # What each file was last written from, so that only what changed is written again.
        self._saved: dict[Path, object] = {}
        _make(folder)

    def folder_of(self, origin: Origin) -> Path:
        return self.folder / origin.key

    def has(self, origin: Origin) -> bool:
        return (self.folder_of(origin) / _MANIFEST).exists()

    def origins(self) -> dict[str, Origin]:
        """By key, the last used first. A damaged one says so when its source is opened."""
        found, paths = {}, self.folder.glob(f"*/{_MANIFEST}")
        for path in sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True):
            with suppress(InputError), _reading(path):
                origin = Origin(**_read_json(path)["source"])
                found[origin.key] = self._with_places(origin, self.folder.joinpath)
        return found

    def _with_places(self, origin: Origin, move: Callable[[str], Path]) -> Origin:
        if origin.kind == "endpoint":
            return origin
        return replace(origin, places=[str(move(place)) for place in origin.places])

    def _within(self, place: str) -> Path:
        """So that the folder can be moved, with its uploads."""
        path = Path(place)
        return path.relative_to(self.folder) if path.is_relative_to(self.folder) else path

    def take(self, origin: Origin) -> Path:
        """The folder of a source's project, locked until `release` or the end of the process."""
        folder = self.folder_of(origin)
        if folder not in self._locks:
            _make(folder)
            lock = filelock.FileLock(folder / "lock", blocking=False, thread_local=False)
            try:
                lock.acquire()
            except filelock.Timeout:
                raise InputError(
                    f"Another workbench has {origin.title} open. Go on there, or stop that one."
                ) from None
            self._locks[folder] = lock
        return folder

    def release(self, *, but: Path | None = None) -> None:
        for folder in set(self._locks) - {but}:
            self._locks.pop(folder).release()
        self._saved.clear()

    def load(self, opened: Opened) -> Project:
        """The source's project, which is empty if it is new."""
        folder = self.take(opened.origin)
        project = Project(folder, opened)
        if (folder / _REVIEW).exists():
            project.decisions = _read_review(folder / _REVIEW)
        if not self.has(opened.origin):
            return project
        with _reading(folder / _MANIFEST):
            manifest = _read_json(folder / _MANIFEST)
            manifest.setdefault("similarity", {})
            vars(project).update({name: manifest[name] for name in _PLAIN_FIELDS})
            if built := manifest["network"]:
                recipe, stamp = Recipe(**built["recipe"]), Stamp(**built["stamp"])
                path = _network_path(folder, built["edition"])
                imported = _moved(built.get("imported", {}), self.folder.joinpath)
                if path.exists():
                    network = read_network(path)
                    project.built = Built(network, recipe, stamp, built["edition"], imported)
        project.results = {path.stem: _read_result(path) for path in folder.glob("*.parquet")}
        return project

    def save(self, project: Project) -> None:
        folder, built = project.folder, project.built
        if folder is None or project.opened is None:
            return
        parts: dict[Path, tuple[Any, Any]] = {folder / _REVIEW: (_write_review, project.decisions)}
        for name, made in project.results.items():
            parts[folder / f"{name}.parquet"] = _write_result, made
        for path, (write, part) in parts.items():
            if self._saved.get(path) is not part:
                write(part, path)
                self._saved[path] = part
        manifest = {name: getattr(project, name) for name in _PLAIN_FIELDS}
        manifest |= {name: masked(manifest[name]) for name in _QUERIES}
        origin = self._with_places(project.opened.origin, self._within)
        manifest |= {"source": asdict(origin), "network": built and self._inputs(built)}
        _write_json(manifest, folder / _MANIFEST)

    def _inputs(self, built: Built) -> dict[str, Any]:
        return {
            "recipe": asdict(built.recipe),
            "stamp": asdict(built.stamp),
            "edition": built.edition,
            "imported": _moved(built.imported, self._within),
        }


def store_network(network: Network, folder: Path) -> str:
    """Save it beside the project's present network, and give its edition."""
    draft = folder / f"network-{secrets.token_hex(4)}.nets"
    network.write(draft)
    edition = hashlib.sha256(draft.read_bytes()).hexdigest()[:16]
    draft.replace(_network_path(folder, edition))
    return edition


def remove_other_networks(folder: Path, edition: str) -> None:
    for path in set(folder.glob("network-*.nets")) - {_network_path(folder, edition)}:
        path.unlink()


def _network_path(folder: Path, edition: str) -> Path:
    return folder / f"network-{edition}.nets"


def _moved(states: Mapping[str, str], move: Callable[[str], Path]) -> dict[str, str]:
    return {str(move(place)): state for place, state in states.items()}


def _write_review(review: Review, path: Path) -> None:
    proposals = {
        key: {"link": each.link, "parameters": each.parameters, "decided": each.decided}
        for key, each in review.proposals.items()
    }
    _write_json({"two_way": sorted(review.two_way), "proposals": proposals}, path)


def _read_review(path: Path) -> Review:
    with _reading(path):
        saved = _read_json(path)
        proposals = {key: Proposal(**each) for key, each in saved["proposals"].items()}
        return Review(frozenset(saved["two_way"]), proposals)


def _write_result(made: Made[pl.DataFrame], path: Path) -> None:
    about = {name: value for name, value in vars(made).items() if name != "value"}
    with files.writing(path) as file:
        made.value.write_parquet(file, metadata={"owlnets": json.dumps(about, default=str)})


def _read_result(path: Path) -> Made[pl.DataFrame]:
    with _reading(path), path.open("rb") as file:
        about = json.loads(pl.read_parquet_metadata(file)["owlnets"])
        return Made(pl.read_parquet(path, glob=False), **about)


def _write_json(content: dict[str, Any], path: Path) -> None:
    with files.writing(path) as file:
        file.write(json.dumps({"version": VERSION, **content}, default=str).encode())


def _read_json(path: Path) -> dict[str, Any]:
    content = json.loads(files.read_text(path))
    if content["version"] > VERSION:
        raise InputError(f"{path} was saved by a later release of owlnets. Upgrade owlnets.")
    return content


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{path} is damaged, so the project is left as it is. Put back a copy of that file, "
            "or move it away to go on without it."
        ) from None


def _make(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot keep projects in {folder}: {error.strerror}. Choose another folder."
        ) from None
