"""What sets one SPARQL engine apart. The defaults are for an engine of which nothing is known."""

import re
from collections.abc import Callable

from owlnets.query.syntax import Element, Filter, Group

# The line of a Java stack trace that names an exception, as opposed to a call.
_EXCEPTION = re.compile(r"^(?:Caused by: )?((?:[\w$]+\.)+[\w$]*(?:Exception|Error)\b.*)", re.M)
_PACKAGE = re.compile(r"\b(?:[a-z_]\w*\.){2,}(?=[\w$]*(?:Exception|Error)\b)")
_MARKUP = re.compile(r"<(style|script)\b.*?(</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
_TIME_LIMIT = re.compile(
    r"(query|operation|transaction)\b[^.\n]{0,40}\b(timed out|due to timeout)"
    r"|took too long|TimeoutException|estimated execution time",
    re.IGNORECASE,
)


class Dialect:
    """How to detect an engine, fix its join order, read its errors and send it updates."""

    name = "standard"
    title = "Another engine"

    # Detection: a line of its headers, the body of its errors, and a query that gives a row on this
    # engine and on none that is probed later.
    header_pattern: re.Pattern[str] | None = None
    error_pattern: re.Pattern[str] | None = None
    probe: str | None = None

    # Joins. An engine that keeps no order is left to its own optimizer, and is asked no counts.
    keeps_order = False
    has_lateral = False
    joins_samples = True
    order_hint = ""
    # Whether `arranged` can repeat a row, which must then not count towards a LIMIT.
    repeats_rows = False
    # Whether it follows a path with no known start.
    has_open_paths = True
    # False if the join order can be fixed in a group, but not within an EXISTS.
    suits_long_exists = True

    # Limits. `marks_end` says that a sentinel row can end a result, which takes an ORDER BY over
    # all of it; see `paging`.
    values_per_query = 500
    marks_end = False
    sorts_beside_offset = True

    # Graphs. Where the default graph is not known to be the union, samples tell.
    default_is_union = False
    lists_graphs = False
    may_ignore_from = True
    # The name of the default graph in FROM, and a parameter that makes it the union.
    default_graph: str | None = None
    union_parameter: str | None = None
    # What a new database holds about itself, to leave out with NOT FROM.
    own_graphs: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<the {self.name} dialect>"

    def arranged(self, where: Group, plan: Callable[[Group], Group]) -> Group:
        """The group in the order that `plan` gives it, rewritten around this engine's bugs."""
        return plan(where)

    def with_fixed_order(self, planned: Group) -> Group:
        """The same group, written so that the engine joins its elements in this order."""
        return planned

    def mistrusted(self, where: Group) -> Element | None:
        """An element that the engine may answer wrongly however it is written, if there is one."""
        return None

    def lacks_start(self, message: str) -> bool:
        """Whether this error refuses a path because the engine cannot see where it starts."""
        return False

    def safe_filter(self, condition: Filter) -> Filter:
        """A filter with an EXISTS, rewritten around this engine's bugs."""
        return condition

    def cause(self, body: str, sent: str) -> str:
        """What went wrong, from the body of an error that may repeat the query that was `sent`."""
        text = body.replace(sent, "")
        if text.lstrip()[:9].lower().startswith(("<!doctype", "<html")):
            text = _MARKUP.sub(" ", text[:100_000])
        return java_cause(text) or text

    def is_time_limit(self, cause: str) -> bool:
        """Servers report it with a status that otherwise means "try again", so the text decides."""
        return _TIME_LIMIT.search(cause) is not None

    def wants_login(self, status: int, cause: str) -> bool:
        return status in (401, 403)

    def update_url(self, url: str, *, has_login: bool) -> str:
        """Where updates go, if `usual_update_url` does not tell."""
        return url

    def insert(self, quads: str) -> str:
        return f"INSERT DATA {{ {quads} }}"

    def drop(self, graph: str) -> str:
        return f"DROP SILENT GRAPH <{graph}>"


def usual_update_url(url: str) -> str | None:
    """For a URL whose form says where updates go, whichever engine is behind it."""
    folder, _, last = url.rstrip("/").rpartition("/")
    if folder.endswith("/repositories"):
        return f"{folder}/{last}/statements"
    return f"{folder}/update" if last == "query" else None


def java_cause(text: str) -> str | None:
    """The innermost exception of a stack trace, or the time-out that interrupted it."""
    exceptions = [_PACKAGE.sub("", line[:1000]) for line in _EXCEPTION.findall(text[-100_000:])]
    time_outs = [line for line in exceptions if _TIME_LIMIT.search(line)]
    return (time_outs or exceptions)[-1] if exceptions else None
