"""Long work announces itself here; a terminal or the workbench listens."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

QUIET_SECONDS = 0.7


def silent(title: str, total: int | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda steps: None)


@contextmanager
def _on_terminal(title: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    row = bar.add_task(escape(title), total=total)
    appear = threading.Timer(QUIET_SECONDS, bar.start)
    appear.start()
    try:
        with listening(silent):
            yield lambda steps: bar.advance(row, steps)
    finally:
        appear.cancel()
        appear.join()
        bar.stop()


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def task(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce a piece of work. Call what it yields with the steps done, or with 0; a listener
    cancels by raising."""
    watched = sys.stderr is not None and sys.stderr.isatty()
    return (_listener.get() or (_on_terminal if watched else silent))(title, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
