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
        found = re.findall(
            r'<div class="notice (\w+)"[^>]*>(.*?)</div>', self.page("source"), re.DOTALL
        )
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

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


@contextmanager
def serving(home, *arguments):
    """The working folder is `home/work`, temporary files go in `home/temp`, and standard error in `home/log`."""
    for name in ("work", "temp"):
        (home / name).mkdir()
    command = [sys.executable, "-m", "owlnets", "serve", *map(str, arguments)]
    environment = os.environ | {"TMPDIR": str(home / "temp")}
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
        yield lambda *arguments: stack.enter_context(
            serving(tmp_path_factory.mktemp("workbench"), *arguments)
        )


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """A workbench with no source, for the tests that leave it so."""
    with serving(tmp_path_factory.mktemp("workbench")) as workbench:
        yield workbench
