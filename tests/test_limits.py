"""Input past a limit is refused in a process that has little memory and little time."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from tests.needs import FIXTURES

pytest.importorskip("resource", reason="caps a process with setrlimit")

CAPPED = """
import resource, runpy
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (3 << 29, 3 << 29))
runpy.run_module("owlnets", run_name="__main__")
"""
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:x#"'


def gzip_bomb(line):
    return gzip.compress(line * ((10 << 20) // len(line))) * 800


def zip_bomb():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", b" " * (100 << 20))
    return packed.getvalue()


def entity_bomb():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    body = '<rdf:Description rdf:about="urn:a"><p>&e10;</p></rdf:Description>'
    return (
        f'<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY e0 "ha">{entities}]>'
        f"<rdf:RDF {RDF}>{body}</rdf:RDF>"
    )


CASES = {
    "nested.rq": (lambda: "SELECT * " + "{" * 100_000 + "}" * 100_000, "32 deep"),
    "long.rq": (lambda: "SELECT * {" + "?a ?b ?c . " * 1_000_000 + "}", "characters"),
    "bomb.rq.gz": (lambda: gzip_bomb(b" "), "unpacks to more than"),
    "bomb.ttl.gz": (lambda: gzip_bomb(b"\n"), "unpacks to more than"),
    "bomb.obo.gz": (lambda: gzip_bomb(b"\n"), "unpacks to more than"),
    "entities.owl": (entity_bomb, "entit"),
    "nested.rdf": (
        lambda: f"<rdf:RDF {RDF}>" + "<A><p>" * 200_000 + "</p></A>" * 200_000 + "</rdf:RDF>",
        "2,000",
    ),
    "nested.jsonld": (lambda: '{"urn:p":' * 200_000 + "1" + "}" * 200_000, "200"),
    "bomb.tsv.gz": (lambda: gzip_bomb(b"a\tb\n"), "unpacks to more than"),
    "bomb.nets": (zip_bomb, "unpacks to more than"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_refusal_is_quick_and_names_the_limit(name, tmp_path):
    make, message = CASES[name]
    content = make()
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = ["decode", name]
    if ".rq" in name:
        arguments = ["abstract", name, FIXTURES / "heart.ttl"]
    elif ".tsv" in name or ".nets" in name:
        arguments = ["stats", name]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert message in done.stderr
