"""What holds for every command."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from owlnets.cli import main
from tests.needs import FIXTURES, QUERIES

QUERY, CELL = QUERIES / "drug-target-pathway.rq", FIXTURES / "across" / "cell.obo"


def options_of(command):
    context = click.Context(command)
    if isinstance(command, click.Group):
        return [
            each
            for name in command.list_commands(context)
            for each in options_of(command.get_command(context, name))
        ]
    return [
        option.get_help_record(context)
        for option in command.params
        if isinstance(option, click.Option)
    ]


def test_each_option_names_its_value_and_says_what_it_does():
    records = options_of(main)
    assert len(records) > 200
    assert [
        usage
        for usage, text in records
        if re.search("TEXT|INTEGER|FLOAT", usage) or text[:1] in "["
    ] == []


@pytest.mark.parametrize(
    "arguments",
    [
        ("abstract", QUERY, "own.nt", "-o", "./own.nt"),
        ("abstract", QUERY, "own.nt", "-o", "new.nets", "--owl-graph", "new.nets"),
        ("decode", "own.nt", "-o", "own.nt"),
        ("predict", "own.tsv", "-o", "own.tsv"),
        ("similarity", "terms", CELL, "--annotations", "own.tsv", "--all", "-o", "own.tsv"),
        ("write-back", "a.nets", "own.tsv", "store", "--report", "own.tsv"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_an_output_never_takes_the_place_of_an_input(cli, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("own.nt", "own.tsv"):
        (tmp_path / name).write_text("mine")
    assert "would be lost" in cli(*arguments, status=1).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "own.nt": "mine",
        "own.tsv": "mine",
    }


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (("--help",), "numpy polars rdflib"),
        (("explain", QUERY), "numpy polars"),
        (("abstract", QUERY, FIXTURES / "drug-target-pathway.ttl"), "scipy"),
        (("decode", CELL), "rdflib scipy"),
        (("predict", "genes.tsv", "--method", "l3"), "rdflib pyoxigraph"),
        (("similarity", "terms", CELL, "--all"), "rdflib"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_command_imports_no_heavy_library_that_it_does_not_need(arguments, unneeded, tmp_path):
    shutil.copy(FIXTURES / "across" / "genes.tsv", tmp_path)
    command = [sys.executable, "-X", "importtime", "-m", "owlnets", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.MULTILINE))
    assert "click" in imported
    assert (
        imported
        & {*unneeded.split(), "matplotlib", "networkx", "numba", "pandas", "requests", "sklearn"}
        == set()
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["decode", FIXTURES / "plant-anatomy.obo"]])
def test_a_full_disk_under_standard_output_is_an_error_with_no_traceback(arguments):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "owlnets", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.endswith("No space left on device. Send it to another place.\n")
    assert "Traceback" not in done.stderr
