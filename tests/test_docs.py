"""Every `python` and `sh` block of the manual runs, in order, beside `queries` and `fixtures`.

A page that says `<!-- fixture: NAME -->` gets that fixture first; if it returns a dict, each key
in the page's blocks is replaced by its value. A `bash` block is shown and not run: set-up,
servers, and what takes minutes.
"""

import json
import re
import shlex
import shutil

import pytest

from tests.needs import FIXTURES, QUERIES, ROOT

BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch, request, cli):
    shutil.copytree(QUERIES, tmp_path / "queries")
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    for name in re.findall(r"<!-- fixture: (\w+) -->", text):
        for shown, real in (request.getfixturevalue(name) or {}).items():
            text = text.replace(shown, str(real))
    namespace, variables = {}, {}
    for language, code in BLOCK.findall(text):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            captured = re.fullmatch(r"(\w+)=\$\((.*)\)", line)
            words = shlex.split(captured[2] if captured else line, comments=True)
            if words:
                assert words[0] == "owlnets", line
                printed = cli(*(variables.get(word, word) for word in words[1:])).stdout
                if captured:
                    variables[f"${captured[1]}"] = printed.strip()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    notebook = json.loads((ROOT / "docs" / "tutorial.ipynb").read_text("utf-8"))
    namespace = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec(compile("".join(cell["source"]), cell["id"], "exec"), namespace)
    assert namespace["enriched"].edges["predicted"].any()
    assert namespace["axioms"].links.height == 1


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")
    ] == []
