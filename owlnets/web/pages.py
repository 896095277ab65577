"""Fills the templates. They escape every value, and nothing here marks a value as safe."""

import os
from typing import Any
from urllib.parse import urlencode

import jinja2

from owlnets.errors import counted
from owlnets.network.edge_types import derived_phrase
from owlnets.network.prefixes import Prefixes
from owlnets.network.relation_names import RELATION_NAMES
from owlnets.version import __version__
from owlnets.web.advice import for_the_page
from owlnets.web.bench import Bench
from owlnets.web.notices import Notice, collecting
from owlnets.web.view import Context, Form, View
from owlnets.web.views import VIEWS


class Pages:
    def __init__(self, bench: Bench, token: str) -> None:
        self._bench, self._token = bench, token
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader("owlnets.web"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals |= {
            "url": self._url,
            "counted": counted,
            "zip": zip,
            "version": __version__,
        }
        self._templates.filters |= {
            "figure": _figure,
            "curie": Prefixes({}).shorten,
            "brief": _brief,
            "relation": _relation,
            "plain": self._plain,
        }

    def page(self, view: View, form: Form) -> str:
        bench, notices = self._bench, list(self._bench.notices)
        template = "page.html"
        context: dict[str, Any] = {"files": [], "commands": []}
        if view.is_ready(bench):
            with collecting(notices):
                shared = {"files": list(view.files(bench)), "commands": view.commands(bench)}
                template, context = f"{view.name}.html", {**shared, **view.context(bench, form)}
        menu = [
            (each, each.status(bench) if each.is_ready(bench) else "") for each in VIEWS.values()
        ]
        return self._templates.get_template(template).render(
            context,
            bench=bench,
            project=bench.project,
            changes=bench.project.why_out_of_date(),
            view=view,
            menu=menu,
            notices=list(dict.fromkeys(notices)),
        )

    def fragment(self, name: str, context: Context, form: Form) -> str:
        notices: list[Notice] = []
        macros, arguments = self._templates.get_template("parts.html").module, None
        with collecting(notices):
            arguments = context(self._bench, form)
        shown = "" if arguments is None else getattr(macros, name)(**arguments)
        told = list(dict.fromkeys(notices))
        return macros.notice_list(told) + shown  # type: ignore[attr-defined]

    def _plain(self, message: str) -> str:
        """With the page's own advice, and with files under the names that the user knows."""
        message = message.replace(f"{self._bench.uploads}{os.sep}", "")
        if (opened := self._bench.project.opened) and opened.origin.example:
            message = message.replace(opened.origin.places[0], opened.origin.title)
        return for_the_page(message)

    def _url(self, path: str = "", **fields: Any) -> str:
        given = {name: value for name, value in fields.items() if value not in (None, "")}
        return f"/{path}?{urlencode({'token': self._token, **given})}"


def _brief(curie: str) -> str:
    """An identifier that fits beside a label. Of a whole IRI, the end is shown."""
    end = curie.rstrip("/").rpartition("/")[2] if "//" in curie else curie
    return end if len(end) <= 28 else f"{end[:16]}…"


def _relation(iri: str) -> str:
    """Its name, as far as that is known without the source."""
    return RELATION_NAMES.get(iri) or derived_phrase(iri) or Prefixes({}).shorten(iri)


def _figure(value: float | None) -> str:
    if value is None:
        return "–"
    if isinstance(value, int) or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.3f}" if abs(value) >= 0.01 or value == 0 else f"{value:.2g}"
