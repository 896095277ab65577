"""Open users' files, gzipped or not, and replace output files whole or not at all."""

import gzip
import io
import os
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from owlnets.errors import InputError

FilePath = str | os.PathLike[str]

# Real RDF shrinks 10 to 60 times; deflate itself reaches about 1,000.
MAX_EXPANSION = 300
ALWAYS_EXPANDS_TO = 64 << 20


def path_of(path: FilePath) -> Path:
    """The path, with `~` for the home folder."""
    if "\0" in os.fspath(path):
        raise InputError(f"{os.fspath(path)!r} is not a path: it holds a NUL character.")
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path.expanduser raises on an unknown user


def extension(path: FilePath) -> str:
    """The lower-case extension that tells a file's format: '.ttl' for 'KB.TTL.gz'."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def check_expansion(path: FilePath, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_EXPANDS_TO, MAX_EXPANSION * packed):
        raise InputError(
            f"{path} unpacks to more than {MAX_EXPANSION} times its size, which real data does "
            "not. If you trust it, unpack it yourself and give the plain file."
        )


class _Unpacking(io.RawIOBase):
    def __init__(self, path: FilePath, packed: IO[bytes]) -> None:
        self._path, self._packed = path, packed
        self._stream = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(
                f"{self._path} is cut off or is not gzip ({error}). Get a whole copy of it."
            ) from None
        check_expansion(self._path, self._packed.tell(), self._stream.tell())
        return size


@contextmanager
def reading(path: FilePath) -> Iterator[io.BufferedReader]:
    """The file's bytes, unpacked if its name ends in .gz."""
    try:
        file = path_of(path).open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    with file:
        yield io.BufferedReader(_Unpacking(path, file), 1 << 20) if is_gzipped(path) else file


def read_text(path: FilePath) -> str:
    """The file as text, with no byte-order mark and with plain line ends."""
    with reading(path) as file, io.TextIOWrapper(file, encoding="utf-8-sig") as decoded:
        try:
            text = decoded.read()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
            ) from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text: it has NUL bytes. Save the file as UTF-8.")
    return text


@contextmanager
def writing(path: FilePath) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends well.

    It is gzipped if the name ends in .gz.
    """
    named = path_of(path)
    # A device or a pipe, such as /dev/stdout, cannot be replaced.
    in_place = named.exists() and not named.is_file()
    final = named.resolve()
    draft = (
        named if in_place else final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.part")
    )
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            if is_gzipped(path):
                with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                    yield packed  # type: ignore[misc]
            else:
                yield file
        if not in_place:
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place."
        ) from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()


@contextmanager
def writing_together(directory: FilePath, names: Iterable[str]) -> Iterator[Path]:
    """A folder for drafts. If the block ends well, each of `names` in `directory` becomes its
    draft, or goes."""
    final = path_of(directory)
    try:
        final.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".drafts-", dir=final) as drafts:
            yield Path(drafts)
            for name in names:
                if (Path(drafts) / name).exists():
                    (Path(drafts) / name).replace(final / name)
                else:
                    (final / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write in {directory}: {error.strerror or error}. Choose another place."
        ) from None
