"""What the page tells the user: results, the library's warnings, and its errors."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

from owlnets.abstraction.emptiness import EmptyResult
from owlnets.errors import OwlnetsError, OwlnetsWarning


class Notice(NamedTuple):
    kind: Literal["done", "warning", "error"]
    text: str


_collected: ContextVar[list[Notice] | None] = ContextVar("notices", default=None)


@contextmanager
def collecting(notices: list[Notice]) -> Iterator[None]:
    """Within the block, this thread's warnings become notices, as does the error that ends it."""
    token = _collected.set(notices)
    try:
        yield
    except OwlnetsError as error:
        notices.append(Notice("error", str(error)))
    except Exception as error:
        logging.getLogger(__name__).exception("A fault in owlnets")
        notices.append(
            Notice(
                "error", f"A fault in owlnets: {error!r}. The workbench's terminal has the details."
            )
        )
    finally:
        _collected.reset(token)


@contextmanager
def redirecting_warnings(strays: list[Notice]) -> Iterator[None]:
    """Python has one hook for all threads. Warnings of the library's own go to `strays`."""
    usual = warnings.showwarning

    def show(
        message: Warning | str, category: type[Warning], *place: object, **more: object
    ) -> None:
        notices = _collected.get()
        if issubclass(category, OwlnetsWarning):
            (strays if notices is None else notices).append(Notice("warning", str(message)))
        else:
            usual(message, category, *place, **more)  # type: ignore[arg-type]

    with warnings.catch_warnings():
        warnings.simplefilter("always", OwlnetsWarning)
        warnings.simplefilter("error", EmptyResult)
        warnings.showwarning = show
        yield
