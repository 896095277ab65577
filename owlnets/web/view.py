"""What a view of the workbench consists of."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from owlnets.errors import InputError
from owlnets.web.bench import Bench


class Question(Exception):
    """The page asks it, and sends the action again if the user presses `yes`."""

    def __init__(self, text: str, yes: str) -> None:
        super().__init__(text)
        self.reply = {"accepted": False, "question": text, "yes": yes}


class Form:
    """The fields of a form or of an address."""

    def __init__(self, fields: Iterable[tuple[str, str]] = ()) -> None:
        self._fields = list(fields)

    def texts(self, name: str) -> list[str]:
        return [value.strip() for key, value in self._fields if key == name and value.strip()]

    def text(self, name: str) -> str:
        return self.verbatim(name).strip()

    def verbatim(self, name: str) -> str:
        return dict(self._fields).get(name, "")

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).splitlines() if line.strip()]

    def number(self, name: str, default: int, least: int = 1) -> int:
        typed = self.text(name) or str(default)
        if not (typed.isdecimal() and len(typed) < 19 and int(typed) >= least):
            raise InputError(f"Give a whole number of at least {least} for {name}, not {typed!r}.")
        return int(typed)

    def confirm(self, question: str, yes: str) -> None:
        """Stop the action, unless the user has agreed to this."""
        if not self.text("confirmed"):
            raise Question(question, yes)


Action = Callable[[Bench, Form], None]
Context = Callable[[Bench, Form], Mapping[str, Any]]
Plots = Mapping[str, Callable[[Bench], Figure]]
# Each writer gets a path in an empty folder of its own.
Files = dict[str, Callable[[Path], object]]


@dataclass
class View:
    """A page, drawn by the template of its `name`.

    `status` is its line in the menu, `files` are its downloads, and `commands` repeat its steps in
    a terminal. A view that `needs_network` is empty until there is one.
    """

    name: str
    title: str
    context: Context
    status: Callable[[Bench], str]
    files: Callable[[Bench], Files]
    commands: Callable[[Bench], list[str]]
    needs_network: bool = False
    plots: Plots = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    fragments: dict[str, Context] = field(default_factory=dict)

    def action(self, function: Action) -> Action:
        """Runs when a form that names it is sent. It must be quick, or start a job."""
        self.actions[function.__name__] = function
        return function

    def fragment(self, function: Context) -> Context:
        """Gives the arguments for the macro of its name, which the page fetches by itself."""
        self.fragments[function.__name__] = function
        return function

    def is_ready(self, bench: Bench) -> bool:
        return bench.project.built is not None or not self.needs_network


@dataclass(frozen=True)
class Paging:
    page: int
    last: int
    skipped: int
    total: int


def paged(rows: Any, form: Form, size: int, name: str = "page") -> tuple[Any, Paging]:
    """The rows of the page that the address asks for."""
    last = max(1, math.ceil(len(rows) / size))
    page = min(form.number(name, 1), last)
    return rows[(page - 1) * size : page * size], Paging(page, last, (page - 1) * size, len(rows))
