"""Long work on a thread of its own, with progress and cancelling."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from owlnets import progress
from owlnets.web.notices import Notice, collecting

# Puts a job's result on the bench, and may say what was done.
Keep = Callable[[], str | None]


class _Cancelled(BaseException):
    """Like Ctrl-C, it passes every handler of ordinary errors."""


@dataclass
class _Stage:
    title: str
    total: int | None
    done: int = 0


class Job:
    """`work` changes nothing on the bench. What it returns does, under `lock`, and `after` follows.

    A cancelled job does neither. It is over at once for the user, though its thread runs on to the
    library's next report of progress.
    """

    def __init__(
        self,
        title: str,
        work: Callable[[], Keep],
        notices: list[Notice],
        lock: threading.RLock,
        cancellable: bool,
        after: Callable[[], None],
    ) -> None:
        self.title, self.cancellable, self.succeeded = title, cancellable, False
        self.over = threading.Event()
        self._notices, self._lock, self._after = notices, lock, after
        self._stages: list[_Stage] = []
        self.thread = threading.Thread(target=self._run, args=(work,), name=title, daemon=True)
        self.thread.start()

    @property
    def is_running(self) -> bool:
        return not self.over.is_set()

    def cancel(self, *, quietly: bool = False) -> None:
        with self._lock:
            if self.cancellable and not self.over.is_set():
                if not quietly:
                    self._notices.append(Notice("warning", f"Cancelled: {self.title.lower()}."))
                self.over.set()

    def status(self) -> dict[str, Any]:
        """The innermost stage's title, and how far the outermost countable one has come."""
        stages = self._stages.copy()
        fractions = [stage.done / stage.total for stage in stages if stage.total]
        return {
            "stage": stages[-1].title if stages else "",
            "fraction": fractions[0] if fractions else None,
        }

    def _run(self, work: Callable[[], Keep]) -> None:
        notices: list[Notice] = []
        keep = None
        try:
            with collecting(notices), progress.listening(self._listen):
                keep = work()
        except _Cancelled:
            pass
        finally:
            with self._lock:
                if not self.over.is_set():
                    self._finish(keep, notices)

    def _finish(self, keep: Keep | None, notices: list[Notice]) -> None:
        if keep:
            with collecting(notices):
                said = keep()
                self._after()
                if said:
                    notices.insert(0, Notice("done", said))
                self.succeeded = True
        self._notices.extend(notices)
        self.over.set()

    @contextmanager
    def _listen(self, title: str, total: int | None) -> Iterator[progress.Advance]:
        stage = _Stage(title, total)

        def advance(steps: int) -> None:
            if self.over.is_set():
                raise _Cancelled
            stage.done += steps

        advance(0)
        self._stages.append(stage)
        try:
            yield advance
        finally:
            self._stages = [other for other in self._stages if other is not stage]
