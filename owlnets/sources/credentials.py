"""The logins in a query's addresses, which reach no network file, report, run or project.

The text is searched and not parsed, since a query is saved while it is half typed.
"""

import re

from owlnets.query.parser import parse
from owlnets.query.syntax import Query

MASK = "***"
# Any other parameter of an endpoint's address may be a secret.
GRAPH_PARAMETERS = ("default-graph-uri", "named-graph-uri")

_SERVICE = re.compile(r"(?<![\w?$:/#-])SERVICE\b", re.IGNORECASE)
_ADDRESS = re.compile(
    r"(?P<service>\bSERVICE\s*+(?:SILENT\s*+)?<)?(?P<scheme>https?://)(?P<rest>[^\s<>\"]*+)",
    re.IGNORECASE,
)
# A password may hold any of "@/?#" unescaped, and a path may hold an "@".
_LOGIN = re.compile(r"^(?:[^/?#:\[]*+:(?!\d*+[/?#]).*|[^/?#]*)@")
_HALF_A_LOGIN = re.compile(r"^[^/?#:@\[]*+:(?!\d*+(?:[/?#]|$)).*")
_PARAMETER = re.compile(r"(?<=[?&])(?P<name>[^=&#?]*+=)?[^&#]++")
_SECRET_NAME = re.compile(r"key|token|secret|pass|pwd|auth|sig|session", re.IGNORECASE)


def masked(query: str) -> str:
    """With `MASK` for each login and parameter of a SERVICE address.

    Any other IRI may be data, or may reach SERVICE through a prefix or a variable. It loses its
    login, and only the parameters that are named like a secret.
    """
    return _ADDRESS.sub(_masked_address, query) if _SERVICE.search(query) else query


def without_logins(query: Query) -> Query:
    text = masked(query.text)
    return query if text == query.text else parse(text, query.name)


def lacks_login(query: str) -> bool:
    """Whether a mask stands in an address, outside the lines that are comments."""
    lines = (line for line in query.splitlines() if not line.lstrip().startswith("#"))
    addresses = (found["rest"] for line in lines for found in _ADDRESS.finditer(line))
    return bool(_SERVICE.search(query)) and any(MASK in address for address in addresses)


def _masked_address(address: re.Match[str]) -> str:
    service = address["service"] or ""

    def masked_parameter(parameter: re.Match[str]) -> str:
        name = parameter["name"] or ""
        is_secret = name[:-1] not in GRAPH_PARAMETERS if service else _SECRET_NAME.search(name)
        return name + MASK if is_secret else parameter[0]

    rest = _LOGIN.sub(f"{MASK}@", address["rest"])
    if service:
        rest = _HALF_A_LOGIN.sub(MASK, rest)
    return service + address["scheme"] + _PARAMETER.sub(masked_parameter, rest)
