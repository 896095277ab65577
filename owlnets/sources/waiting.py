"""Run a long call on its own thread, since Oxigraph ignores Ctrl-C and needs a deep stack."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from owlnets import progress

T = TypeVar("T")

STACK_BYTES = 255 << 20  # the most that Windows allows; only the pages in use take memory
POLL_SECONDS = 0.1

_stack_size_lock = threading.Lock()


def interruptibly(title: str, work: Callable[[threading.Event], T]) -> T:
    """Run `work` and return its result.

    If Ctrl-C or a progress listener ends the wait, the event that `work` was given is set, and it
    should stop.
    """
    outcome: Future[T] = Future()
    cancelled = threading.Event()

    def run() -> None:
        try:
            with progress.listening(progress.silent):
                outcome.set_result(work(cancelled))
        except BaseException as error:
            # The frames hold Oxigraph objects that only this thread may drop.
            traceback.clear_frames(error.__traceback__)
            outcome.set_exception(error)

    worker = threading.Thread(target=run, name=title, daemon=True)
    with _stack_size_lock:
        usual = threading.stack_size(STACK_BYTES)
        try:
            worker.start()
        finally:
            threading.stack_size(usual)
    try:
        worker.join(POLL_SECONDS)
        if worker.is_alive():
            with progress.task(title) as advance:
                while worker.is_alive():
                    advance(0)
                    worker.join(POLL_SECONDS)
    finally:
        cancelled.set()
    return outcome.result()
