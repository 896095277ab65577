"""Runs the workbench on loopback, with a private folder that goes when it stops."""

import secrets
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn

from owlnets.errors import InputError
from owlnets.web.bench import Bench
from owlnets.web.guard import Guard
from owlnets.web.routes import application
from owlnets.web.views.source import open_named

LOOPBACK = "127.0.0.1"


def serve(
    sources: Sequence[str] = (),
    *,
    port: int = 0,
    announce: Callable[[str], None] = print,
    **options: Any,
) -> None:
    """Run the workbench until it is interrupted. `announce` gets its address; `options` are those of `open`."""
    token = secrets.token_hex(24)
    with (
        _listening(port) as listener,
        _stopping_cleanly(),
        tempfile.TemporaryDirectory(prefix="owlnets-", ignore_cleanup_errors=True) as folder,
        Bench(Path(folder)).working() as bench,
    ):
        port = listener.getsockname()[1]
        if sources:
            open_named(bench, sources, options)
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
    """Being terminated, or losing the terminal, removes the private folder just as Ctrl-C does."""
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
