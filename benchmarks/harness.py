"""What every topic shares: the figure that it yields, a stopwatch, and a way to measure a
process."""

import compileall
import io
import json
import subprocess
import sys
import tarfile
import time
import venv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASE, RELEASE_COMMIT = "version 0.1.0", "489a70f"


class Unavailable(Exception):
    """A topic cannot run here, and says why."""


@dataclass(frozen=True)
class Figure:
    """One measurement, beside its peer or floor from the same run.

    The ratio shown is `ours / theirs`.
    """

    job: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    target: str = ""
    met: bool | None = None


def shared(relative: str) -> Path:
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        raise Unavailable(f"needs ../shared/data/{relative}")
    return path


def peer_python(folder: Path, *requirements: str) -> Path:
    """The interpreter of a new environment that holds a peer, apart from our own packages."""
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    command = [python, "-m", "pip", "install", "--quiet", *requirements]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        raise Unavailable(f"needs {requirements[0]}, which pip could not install")
    return python


def released(folder: Path) -> Path:
    """Unpack the last release from git. Give the result to `process` as its `source`."""
    command = ["git", "-C", ROOT, "archive", RELEASE_COMMIT]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode:
        raise Unavailable(f"needs a clone with the commit {RELEASE_COMMIT}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    compileall.compile_dir(folder / "owlnets", quiet=1)
    return folder


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best wall-clock time of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


# A child inherits its parent's peak memory at the fork, so a small go-between starts it.
_GO_BETWEEN = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
print(json.dumps([time.perf_counter() - start, peak / 1e9]))
"""


def process(*python_arguments: object, source: Path = ROOT) -> tuple[float, float]:
    """Wall-clock seconds and peak memory in GB of a fresh Python that imports from `source`, such
    as `process("-m", "owlnets", "demo")`."""
    command = [sys.executable, "-c", _GO_BETWEEN, sys.executable, *map(str, python_arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=source, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    elapsed, peak = json.loads(done.stdout)
    return elapsed, peak
