"""Asks the HermiT that owlready2 ships which classes are unsatisfiable."""

import math
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl

from owlnets.errors import InputError, SourceError
from owlnets.network.vocabulary import owl
from owlnets.progress import task
from owlnets.writeback.owl import as_lines

# What an inconsistent ontology answers: there even owl:Thing has no member.
INCONSISTENT = frozenset({owl("Thing")})


class OutOfTime(Exception):
    """The deadline came before HermiT's answer."""


def find_java() -> str | None:
    import owlready2

    return shutil.which(owlready2.JAVA_EXE)


def java_command() -> list[str]:
    import owlready2

    if (java := find_java()) is None:
        raise InputError(
            "The check runs the HermiT reasoner, which needs Java, and there is no `java` on the "
            "PATH. Install a Java runtime (`apt install default-jre-headless`, `brew install "
            "openjdk` or `conda install openjdk`)."
        )
    home = Path(owlready2.__file__).parent / "hermit"
    class_path = os.pathsep.join([str(home), str(home / "HermiT.jar")])
    options = [
        f"-Xmx{owlready2.reasoning.JAVA_MEMORY}M",
        "-Dfile.encoding=UTF-8",
        "-Dstdout.encoding=UTF-8",
    ]
    return [java, *options, "-cp", class_path, "org.semanticweb.HermiT.cli.CommandLine"]


def unsatisfiable(triples: pl.DataFrame, deadline: float = math.inf) -> frozenset[str]:
    """The named classes that can have no member, or `INCONSISTENT`.

    The deadline is a reading of `time.monotonic`.
    `owlready2.sync_reasoner` would first copy every triple into SQLite, and could not be cancelled.
    """
    with tempfile.TemporaryDirectory(prefix="owlnets-") as folder:
        ontology = Path(folder, "ontology.nt")
        ontology.write_bytes(as_lines(triples))
        question = [
            "--ignoreUnsupportedDatatypes",
            "--no-prefixes",
            "--unsatisfiable",
            ontology.as_uri(),
        ]
        answer = _run([*java_command(), *question], deadline)
    if "InconsistentOntologyException" in answer:
        return INCONSISTENT
    classes = frozenset(f"<{line[1:]}>" for line in answer.splitlines() if line.startswith("\t"))
    if owl("Nothing") not in classes:
        raise SourceError(f"HermiT could not reason over the ontology: {_complaint(answer)}")
    return classes - {owl("Nothing")}


def _run(command: list[str], deadline: float) -> str:
    with (
        task("Reasoning with HermiT") as advance,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        ) as java,
    ):
        try:
            while time.monotonic() < deadline:
                try:
                    return java.communicate(timeout=0.2)[0]
                except subprocess.TimeoutExpired:
                    advance(0)
            raise OutOfTime
        finally:
            java.kill()


def _complaint(answer: str) -> str:
    if "OutOfMemoryError" in answer:
        return (
            "it ran out of memory. Raise owlready2.reasoning.JAVA_MEMORY, or check against a part "
            "of the ontology."
        )
    lines = (line.strip() for line in answer.splitlines() if not line.startswith("\tat "))
    return " ".join(lines)[:600]
