"""Run independent pieces of work on local threads or on a Dask cluster, with results in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from owlnets import progress
from owlnets.errors import InputError, SourceError, warn

if TYPE_CHECKING:
    from distributed import Client

Shared = TypeVar("Shared")
Piece = TypeVar("Piece")
Result = TypeVar("Result")

# Long enough for Dask to restart a worker that died.
WORKER_WAIT_SECONDS = 20

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_client: ContextVar[Any] = ContextVar("client", default=None)


def threads() -> int:
    """How many local threads the current work may use: 1 inside a piece, since its siblings have
    the other cores."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _threads.get() or cores or 1


@contextmanager
def workers(count: int | None = None, *, scheduler: "str | Client | None" = None) -> Iterator[None]:
    """Choose where the work inside a `with` block runs. Results do not depend on it.

    Parameters
    ----------
    count
        The number of local threads.
    scheduler
        A Dask cluster's address or client.

    Returns
    -------
    A context manager.

    Examples
    --------
    >>> import owlnets
    >>> with workers(1):
    ...     links = owlnets.predict([("a", "b"), ("b", "c")], "jaccard")
    >>> len(links)
    1
    """
    if count is not None and count < 1:
        raise InputError(f"The number of workers must be at least 1, not {count}.")
    with ExitStack() as stack:
        client = (
            stack.enter_context(_connect(scheduler)) if isinstance(scheduler, str) else scheduler
        )
        stack.callback(_threads.reset, _threads.set(count))
        stack.callback(_client.reset, _client.set(client))
        yield


def each(
    work: Callable[[Shared, Piece], Result], shared: Shared, pieces: Sequence[Piece], title: str
) -> Iterator[Result]:
    """Yield `work(shared, piece)` for each piece, in order, with only a few results in memory at
    once.

    For a cluster, `work` must be importable and `shared` picklable; `shared` travels once to each
    worker.
    """
    with (
        progress.task(title, len(pieces)) as advance,
        _submitter(work, shared, len(pieces)) as (submit, width),
    ):
        waiting = deque(submit(piece) for piece in pieces[:width])
        for following in range(width, width + len(pieces)):
            result = waiting.popleft()()
            if following < len(pieces):
                waiting.append(submit(pieces[following]))
            advance(1)
            yield result


@contextmanager
def _submitter(
    work: Callable[..., Any], shared: Any, count: int
) -> Iterator[tuple[Callable[..., Any], int]]:
    """A function that starts one piece and gives a way to wait for it, and how many to keep under
    way."""
    client = _client.get()
    if client is not None:
        with _on_cluster(client, work, shared) as submitter:
            yield submitter
        return
    here = (lambda piece: lambda: work(shared, piece)), 1
    if count <= 1:
        yield here
        return
    from threadpoolctl import threadpool_limits

    pool, over = ThreadPoolExecutor(threads()), threading.Event()

    def check(steps: int) -> None:
        """A piece that is under way ends at its next step, once nobody waits for it."""
        if over.is_set():
            raise CancelledError

    def start(piece: Any) -> Callable[[], Any]:
        future = pool.submit(_alone, work, shared, piece, lambda *_: nullcontext(check))
        return lambda: _awaited(future)

    # BLAS rounds differently on different numbers of threads, so each piece gets one, however many
    # run at once.
    with threadpool_limits(1, user_api="blas"):
        try:
            yield here if threads() == 1 else (start, threads() + 1)
        finally:
            over.set()
            pool.shutdown(cancel_futures=True)


@contextmanager
def _on_cluster(
    client: Any, work: Callable[..., Any], shared: Any
) -> Iterator[tuple[Callable[..., Any], int]]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    def start(piece: Any) -> Callable[[], Any]:
        future = client.submit(_alone, work, held, piece, pure=False)
        return lambda: _awaited_on(client, future)

    try:
        # A task, unlike scattered data, is made again when the worker that held it dies.
        held = client.submit(_Held(shared), pure=False)
        yield start, 2 * max(1, sum(client.nthreads().values()))
    except KilledWorker:
        raise SourceError(
            "Several Dask workers died on one piece of the work. Give them more memory."
        ) from None
    except (CancelledError, ClosedClientError, OSError):
        raise SourceError(
            "The Dask scheduler is gone, or has cancelled the work. Check it, and try again."
        ) from None


def _awaited_on(client: Any, future: Any) -> Any:
    """Dask itself would wait for ever for a worker."""
    seconds_without = 0
    while True:
        with suppress(TimeoutError):
            future.exception(timeout=1)
            break
        seconds_without = 0 if client.nthreads() else seconds_without + 1
        if seconds_without == 1:
            warn(f"The Dask scheduler has no worker. Waiting {WORKER_WAIT_SECONDS} s for one.")
        if seconds_without > WORKER_WAIT_SECONDS:
            raise SourceError(
                f"The Dask scheduler at {client.scheduler.address} has no worker. Start one with "
                "`dask worker ADDRESS`, or leave out --scheduler to work on this machine."
            )
    return future.result()


def _awaited(future: Future[Result]) -> Result:
    """In short waits, since polars sets Ctrl-C to restart a wait and not to end it."""
    while not future.done():
        wait([future], 0.2)
    return future.result()


class _Held:
    """Carries a value past Dask, which would otherwise walk through it looking for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __call__(self) -> Any:
        return self.value


def _alone(
    work: Callable[[Shared, Piece], Result],
    shared: Shared,
    piece: Piece,
    listener: progress.Listener = progress.silent,
) -> Result:
    with workers(1), progress.listening(listener):
        return work(shared, piece)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install owlnets with its 'cluster' extra."
        ) from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SourceError(
            f"No Dask scheduler answers at {address} ({error}). Check the address."
        ) from None
