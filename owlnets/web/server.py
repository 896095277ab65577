"""Runs the workbench on loopback."""

import secrets
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import platformdirs
import uvicorn

from owlnets.errors import InputError
from owlnets.files import FilePath, path_of
from owlnets.web.bench import Bench
from owlnets.web.guard import Guard
from owlnets.web.routes import application
from owlnets.web.views.source import open_named, resume

LOOPBACK = "127.0.0.1"


def serve(
    sources: Sequence[str] = (),
    *,
    port: int = 0,
    project: FilePath | None = None,
    announce: Callable[[str], None] = print,
    **options: Any,
) -> None:
    """Run the workbench until it is interrupted.

    Args:
        sources: What to open. With none, it goes on with the last project.
        port: The port to listen on, or 0 for any free one.
        project: The folder that keeps the work; by default, the user's data folder.
        announce: Gets the workbench's address.
        options: Those of `open`.
    """
    token = secrets.token_hex(24)
    folder = path_of(project or platformdirs.user_data_path("owlnets", appauthor=False))
    with (
        _listening(port) as listener,
        _stopping_cleanly(),
        Bench(folder.resolve()).working() as bench,
    ):
        port = listener.getsockname()[1]
        with bench.lock:
            if sources:
                open_named(bench, sources, options, at_once=True)
            else:
                resume(bench)
        config = uvicorn.Config(
            Guard(application(bench, token), port, token),
            access_log=False,  # each address holds the token
            log_config=None,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        announce(f"http://{LOOPBACK}:{port}/?token={token}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another, or name none."
        ) from None
    # Connections inherit this. Otherwise a small answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Being terminated, or losing the terminal, lets a write finish, just as Ctrl-C does."""
    in_charge = threading.current_thread() is threading.main_thread()
    numbers = [
        getattr(signal, name)
        for name in ("SIGTERM", "SIGHUP")
        if in_charge and hasattr(signal, name)
    ]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda *_: sys.exit(0))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
