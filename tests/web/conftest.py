import asyncio
import html
import os
import queue
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock
from urllib.parse import quote

import jinja2
import pytest
import requests
import uvicorn
from playwright.sync_api import sync_playwright

from owlnets.web import server
from tests.needs import program
from tests.web.browsing import watched


@dataclass
class Workbench:
    """A workbench that keeps its files in `home`, driven as its page drives it."""

    address: str
    home: Path
    process: subprocess.Popen | None = None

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
        while self.request("GET", "/job", {"wait": ""}).json()["running"]:
            pass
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
def in_a_process(home, *arguments):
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
        workbench = Workbench(process.stdout.readline().decode().strip(), home, process)
        try:
            assert workbench.address, (home / "log").read_text()
            yield workbench
        finally:
            workbench.stop()
    assert "Traceback" not in (home / "log").read_text()
    assert workbench.token not in (home / "log").read_text()


@contextmanager
def in_a_thread(home, *sources, **options):
    """It starts at once, since all is imported. Its projects are where a process has them."""
    started, stopping = queue.Queue(), threading.Event()

    class Server(uvicorn.Server):
        async def main_loop(self):
            started.put(self)
            await asyncio.to_thread(stopping.wait)

    compiled = jinja2.FileSystemBytecodeCache(home.parent)
    templates = partial(jinja2.Environment, bytecode_cache=compiled)
    options |= {"project": home / "data" / "owlnets", "announce": started.put}
    with ThreadPoolExecutor(1) as thread:
        with mock.patch("uvicorn.Server", Server), mock.patch("jinja2.Environment", templates):
            serving = thread.submit(server.serve, list(map(str, sources)), **options)
            serving.add_done_callback(started.put)
            address = started.get()
            assert address is not serving, serving.result()
            started.get()
        workbench = Workbench(address, home)
        workbench.stop = lambda: stopping.set() or serving.result()
        try:
            yield workbench
        finally:
            workbench.stop()


def _starter(way, tmp_path_factory):
    with ExitStack() as stack:
        yield lambda *arguments, home=None, **options: stack.enter_context(
            way(home or tmp_path_factory.mktemp("workbench"), *arguments, **options)
        )


@pytest.fixture
def serve(tmp_path_factory, caplog):
    """Starts a workbench in this process. A fault in its log fails the test."""
    yield from _starter(in_a_thread, tmp_path_factory)
    assert [each for each in caplog.get_records("call") if each.exc_info] == []


@pytest.fixture
def launch(tmp_path_factory):
    """Runs `owlnets serve`, for the tests of its arguments, its signals and its files."""
    yield from _starter(in_a_process, tmp_path_factory)


@pytest.fixture
def workbench(serve):
    return serve()


@pytest.fixture(scope="session")
def idle(tmp_path_factory):
    """A workbench with no source, for the tests that leave it so."""
    with in_a_process(tmp_path_factory.mktemp("workbench")) as workbench:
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
