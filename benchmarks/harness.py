"""What every topic shares: the figure that it yields, a stopwatch, and a way to measure a
process."""

import json
import re
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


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


def process(*python_arguments: object) -> tuple[float, float]:
    """Wall-clock seconds and peak memory in GB of a fresh Python, such as `process("-m", "owlnets",
    "demo")`."""
    elapsed, peak = json.loads(_finished(*python_arguments).stdout)
    return elapsed, peak


def imports_and_whole(*python_arguments: object) -> tuple[float, float]:
    """The seconds that a fresh Python spends importing, by its own count, and the wall-clock
    seconds of all of it."""
    done = _finished("-X", "importtime", *python_arguments)
    microseconds = sum(map(int, re.findall(r"^import time: *(\d+)", done.stderr, re.MULTILINE)))
    return microseconds / 1e6, json.loads(done.stdout)[0]


def _finished(*python_arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", _GO_BETWEEN, sys.executable, *map(str, python_arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done
