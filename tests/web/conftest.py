import html
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pytest
import requests
from playwright.sync_api import sync_playwright

from tests.needs import program
from tests.web.browsing import watched


@dataclass
class Workbench:
    """`owlnets serve` in a process of its own, driven as its page drives it."""

    process: subprocess.Popen
    address: str
    home: Path

    @property
    def origin(self):
        return self.address.partition("/?")[0]

    @property
    def token(self):
        return self.address.partition("token=")[2]

    def request(self, method, path, params=None, **more):
        return requests.request(
            method, self.origin + path, params={"token": self.token, **(params or {})}, **more
        )

    def page(self, view, **params):
        reply = self.request("GET", "/", {"view": view, **params})
        assert reply.ok, reply.text
        return reply.text

    def act(self, action, **fields):
        """The notices, by kind, once the action and its job are over."""
        assert self.request("POST", f"/actions/{action}", data=fields).ok
        return self.notices()

    def notices(self):
        while self.request("GET", "/job").json()["running"]:
            time.sleep(0.05)
        shown = self.page("source").partition('id="notices"')[2]
        found = re.findall(r'<div class="notice (\w+)"[^>]*>(.*?)</div>', shown, re.DOTALL)
        return {
            kind: html.unescape(" ".join(text for each, text in found if each == kind))
            for kind, _ in found
        }

    def values(self, view, pattern, **params):
        return [html.unescape(value) for value in re.findall(pattern, self.page(view, **params))]

    def upload(self, name, content):
        return self.request("PUT", f"/uploads/{quote(name, safe='')}", data=content).json()[
            "accepted"
        ]

    def download(self, name):
        reply = self.request("GET", f"/files/{name}")
        assert reply.status_code == 200, self.notices()
        return reply.content

    def kill(self):
        self.process.kill()
        self.process.wait(60)

    def stop(self):
        self.process.terminate()
        return self.process.wait(120)


@contextmanager
def serving(home, *arguments):
    """In `home`: the working folder `work`, `temp`, the user's `data` folder, and the `log`."""
    for name in ("work", "temp"):
        (home / name).mkdir(exist_ok=True)
    command = [sys.executable, "-m", "owlnets", "serve", *map(str, arguments)]
    environment = os.environ | {"TMPDIR": str(home / "temp"), "XDG_DATA_HOME": str(home / "data")}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(
            command, cwd=home / "work", env=environment, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        workbench = Workbench(process, process.stdout.readline().decode().strip(), home)
        try:
            assert workbench.address, (home / "log").read_text()
            yield workbench
        finally:
            workbench.stop()
    assert "Traceback" not in (home / "log").read_text()
    assert workbench.token not in (home / "log").read_text()


@pytest.fixture
def serve(tmp_path_factory):
    with ExitStack() as stack:
        yield lambda *arguments, home=None: stack.enter_context(
            serving(home or tmp_path_factory.mktemp("workbench"), *arguments)
        )


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """A workbench with no source, for the tests that leave it so."""
    with serving(tmp_path_factory.mktemp("workbench")) as workbench:
        yield workbench


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """One workbench for the tests that each open a source of their own, and so a project."""
    with serving(tmp_path_factory.mktemp("workbench")) as workbench:
        yield workbench


@pytest.fixture(autouse=True)
def own_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as launched,
    ):
        yield launched


@pytest.fixture
def show(browser):
    """Opens a workbench's page."""
    with ExitStack() as stack:
        yield lambda workbench: stack.enter_context(watched(browser, workbench))
