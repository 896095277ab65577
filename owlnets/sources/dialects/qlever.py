"""QLever."""

import json
import re

from owlnets.sources.dialects.dialect import Dialect


class QLever(Dialect):
    """It finds a good join order by itself. Updates go to the query URL, with an access token."""

    name, title = "qlever", "QLever"

    error_pattern = re.compile(r'\s*\{(?=.*"exception"\s*:)(?=.*"status"\s*:\s*"ERROR")', re.DOTALL)

    marks_end = True

    default_is_union = True
    may_ignore_from = False

    def cause(self, body: str, sent: str) -> str:
        try:
            return str(json.loads(body)["exception"])
        except (ValueError, LookupError, TypeError, RecursionError):
            return super().cause(body, sent)

    def wants_login(self, status: int, cause: str) -> bool:
        return super().wants_login(status, cause) or "access token" in cause.lower()
