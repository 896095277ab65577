"""Installed outside the checkout, in each way that people install, owlnets runs its examples."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import owlnets
from tests.needs import ROOT, program


def run(*command, **options):
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "--directory", folder, cwd=ROOT)
    return folder


def repository(folder):
    git = program("git")
    for name in ("owlnets", "queries", "fixtures"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test"],
    ):
        run(git, *step, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("origin", ["*.whl", "*.tar.gz", "git"])
def test_an_installed_copy_runs_its_example(origin, built, tmp_path):
    package = repository(tmp_path / "repository") if origin == "git" else next(built.glob(origin))
    site = tmp_path / "site"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        package,
    )
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    code = "from owlnets import examples as e; print(e.DEMO_QUERY, e.DEMO_SOURCE, sep='\\n')"
    bundled = run(sys.executable, "-c", code, **there).splitlines()
    assert all(path.startswith(str(site)) for path in bundled)
    # Each copy would compile the kernels of `auto` anew, so only one runs the demo itself.
    job = ["demo"] if origin == "*.whl" else ["abstract", *bundled, "-o", "network.nets"]
    run(sys.executable, "-m", "owlnets", *job, **there)
    assert len(owlnets.read_network(next(tmp_path.rglob("network.nets"))).edge_types) == 3


def test_the_wheel_declares_its_types_and_its_command(built):
    with zipfile.ZipFile(next(built.glob("*.whl"))) as wheel:
        assert "owlnets/py.typed" in wheel.namelist()
        assert b"owlnets = owlnets.cli:start" in wheel.read(
            f"owlnets-{owlnets.__version__}.dist-info/entry_points.txt"
        )


def test_version(cli):
    assert cli("--version").stdout == f"owlnets, version {owlnets.__version__}\n"


def test_shell_completion():
    asking = {"_OWLNETS_COMPLETE": "bash_complete", "COMP_WORDS": "owlnets ab", "COMP_CWORD": "1"}
    assert run(sys.executable, "-m", "owlnets", env=os.environ | asking).split() == [
        "plain,abstract"
    ]


def test_help_imports_no_heavy_library():
    code = (
        "import sys, owlnets.cli as c; c.main(['--help'], standalone_mode=False); "
        "print(*sys.modules)"
    )
    imported = set(run(sys.executable, "-c", code).split())
    assert imported.isdisjoint(
        {"numpy", "polars", "rdflib", "pyoxigraph", "scipy", "rich", "requests"}
    )


def test_every_public_name_is_there():
    assert all(getattr(owlnets, name) is not None for name in dir(owlnets))
