"""What some tests need beyond pip. Without it they skip with the reason; under CI they fail."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
QUERIES = ROOT / "queries"
_OWL_API = """owlapi-api owlapi-apibinding owlapi-impl owlapi-parsers owlapi-oboformat owlapi-tools
    guava slf4j-api slf4j-nop caffeine hppcrt atinject-jsr330-api commons-io commons-rdf-api xz"""


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        missing(f"needs ../shared/data/{relative}")
    return path


def program(name):
    return shutil.which(name) or missing(f"needs {name} on the PATH")


def java_with_owl_api():
    jars = [Path(f"/usr/share/java/{name}.jar") for name in _OWL_API.split()]
    if not jars[0].exists():
        missing("needs the OWL API (libowlapi-java)")
    return [program("java"), "-cp", ":".join(map(str, jars))]
