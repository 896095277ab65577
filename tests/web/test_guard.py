import os
import re
import socket
import stat
import sys

import pytest
import requests

from owlnets.web.routes import MAX_FORM_BYTES

ROUTES = [
    ("GET", "/"),
    ("GET", "/static/workbench.js"),
    ("GET", "/fragments/matches"),
    ("GET", "/job"),
    ("DELETE", "/job"),
    ("POST", "/actions/dismiss"),
    ("GET", "/files/query.rq"),
    ("GET", "/plots/network"),
    ("PUT", "/uploads/kb.ttl"),
]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_needs_the_token_and_its_own_host_and_origin(idle, method, path):
    port = int(idle.origin.rpartition(":")[2])
    for token in (None, "", idle.token[:-1], idle.token + "0", "é"):
        assert (
            requests.request(method, idle.origin + path, params={"token": token}).status_code == 403
        )
    for headers in (
        {"Host": f"example.org:{port}"},
        {"Host": f"127.0.0.1.example.org:{port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://example.org"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        refused = idle.request(method, path, headers=headers)
        assert refused.status_code == 403
        assert idle.token not in refused.text
    for host in (f"127.0.0.1:{port}", f"localhost:{port}"):
        assert idle.request(method, path, headers={"Host": host, "Origin": f"http://{host}"}).ok


def test_the_token_goes_in_no_cookie_referrer_or_cache(idle):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{48}", idle.address)
    headers = requests.get(idle.address).headers
    assert "set-cookie" not in headers
    assert (headers["referrer-policy"], headers["cache-control"]) == ("no-referrer", "no-store")
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]


def test_it_opens_no_websocket(idle):
    handshake = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    assert (
        requests.get(
            idle.origin, headers=handshake | {"Sec-WebSocket-Key": "A" * 22 + "=="}
        ).status_code
        == 403
    )


@pytest.mark.parametrize("name", ["..\\kb.ttl", "C:kb.ttl", "...", "line\nbreak.ttl", "long" * 100])
def test_an_upload_with_an_unfit_name_is_refused(idle, name):
    assert not idle.upload(name, b"text")
    assert "The upload failed" in idle.notices()["error"]


def test_an_oversized_form_is_refused(idle):
    assert (
        idle.request(
            "POST", "/actions/type_query", data=b"query=" + b"x" * MAX_FORM_BYTES
        ).status_code
        == 413
    )


@pytest.mark.skipif(os.name == "nt", reason="modes and SIGTERM are POSIX's")
def test_all_that_it_stores_is_private_and_in_the_data_folder(launch):
    workbench = launch()
    workbench.upload("kb.ttl", b"<urn:a> <urn:b> <urn:c> .")
    assert workbench.act("open_example", example="drug-target-pathway") == {}
    (folder,) = (workbench.home / "data").iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert list(folder.rglob("kb.ttl"))
    assert workbench.stop() == 0
    assert [*(workbench.home / "temp").iterdir(), *(workbench.home / "work").iterdir()] == []


def test_a_taken_port_and_a_missing_source_stop_it_at_once(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on port {port}" in cli("serve", "--port", port, status=1).stderr
    result = cli("serve", tmp_path / "absent.ttl", status=1)
    assert "absent.ttl" in result.stderr
    assert not result.stdout


def test_without_the_extra_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert ".[web]" in cli("serve", status=1).stderr
