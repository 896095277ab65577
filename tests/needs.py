"""What some tests need beyond pip. Without it they skip with the reason; under CI they fail."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
QUERIES = ROOT / "queries"


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        missing(f"needs ../shared/data/{relative}")
    return path


def program(name):
    return shutil.which(name) or missing(f"needs {name} on the PATH")
