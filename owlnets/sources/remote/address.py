"""An endpoint's URL, and the credentials that may be sent only to it."""

from __future__ import annotations

import base64
import netrc
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from owlnets.errors import InputError, warn
from owlnets.files import path_of
from owlnets.sources.credentials import GRAPH_PARAMETERS
from owlnets.sources.options import Options
from owlnets.sources.remote.operation import AGENT

SHORTEST_SECRET = 4

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e\xa0-\xff]*")


@dataclass(frozen=True)
class Address:
    """`url` is fit to show. All else may be secret: API keys travel as parameters and headers."""

    url: str
    parameters: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    login: tuple[str, str] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, url: str, options: Options) -> Address:
        plain = shown(url)
        parts = urlsplit(url.strip())
        headers = {str(name).strip(): str(value).strip() for name, value in options.headers.items()}
        if options.token or options.auth == "bearer":
            headers["Authorization"] = (
                f"Bearer {(options.token or _from_environment('OWLNETS_TOKEN')).strip()}"
            )
        if contact := (options.contact or os.environ.get("OWLNETS_CONTACT", "")).strip():
            given = [headers.pop(name) for name in list(headers) if name.lower() == "user-agent"]
            headers["User-Agent"] = f"{given[-1] if given else AGENT} ({contact})"
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name) or not _HEADER_VALUE.fullmatch(value):
                raise InputError(
                    "A header, token or contact holds a line break or a character that HTTP does "
                    "not allow."
                )
        has_token = any(name.lower() == "authorization" for name in headers)
        parameters = tuple(parse_qsl(parts.query, keep_blank_values=True))
        return cls(plain, parameters, headers, None if has_token else _login(url, options))

    def hiding_secrets(self, text: str) -> str:
        """Servers and libraries repeat requests in their error messages."""
        secrets = [value for name, value in self.parameters if name not in GRAPH_PARAMETERS]
        secrets += [
            part for value in self.headers.values() for part in (value, value.rpartition(" ")[2])
        ]
        secrets = [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]
        if self.login:
            secrets += [self.login[1], base64.b64encode(":".join(self.login).encode()).decode()]
        spellings = {
            spell(secret) for secret in secrets if secret for spell in (str, quote, quote_plus)
        }
        for secret in sorted(spellings, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


def shown(url: str) -> str:
    """The URL with no user, password or parameters."""
    try:
        parts = urlsplit(url.strip())
        # An unescaped "/", "?" or "#" in a password would pass part of it off as the host.
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and "@" not in parts.fragment
        ):
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    except ValueError:
        pass
    raise InputError(
        "The endpoint's address is not a valid URL. Write it as http://host:port/path, "
        "and keep a password in .netrc."
    )


def origin_of(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _login(url: str, options: Options) -> tuple[str, str] | None:
    """The environment names no host, so it is read only when `auth` asks for a login here."""
    parts = urlsplit(url.strip())
    user = options.user or unquote(parts.username or "")
    password = options.password or unquote(parts.password or "")
    if user and password:
        return user, password
    if options.auth and (password := password or os.environ.get("OWLNETS_PASSWORD", "")):
        return user or _from_environment("OWLNETS_USER"), password
    if (entry := _netrc_entry(parts.hostname or "")) and user in ("", entry[0]):
        return entry
    if options.auth or options.password:
        raise InputError(
            f"There is no user and password for {shown(url)}. "
            "Set OWLNETS_USER and OWLNETS_PASSWORD, "
            f"or add 'machine {parts.hostname} login USER password PASSWORD' to .netrc."
        )
    return (user, "") if user else None


def _from_environment(variable: str) -> str:
    if not os.environ.get(variable):
        raise InputError(
            f"This kind of authentication needs the environment variable {variable}. Set it."
        )
    return os.environ[variable]


def _netrc_entry(host: str) -> tuple[str, str] | None:
    """Only the entry for this host: the `default` one would go to any server that asks."""
    places = [os.environ["NETRC"]] if os.environ.get("NETRC") else ["~/.netrc", "~/_netrc"]
    for path in (path_of(place) for place in places):
        try:
            entry = netrc.netrc(path).hosts.get(host)
        except FileNotFoundError:
            continue
        except (netrc.NetrcParseError, OSError, UnicodeError):
            # The parser's own message quotes the file.
            warn(f"{path} cannot be read as a .netrc file, and is not used.")
            continue
        return (entry[0], entry[2]) if entry else None
    return None


def configuration_of(wrapper: Any, options: Options) -> tuple[str, Options]:
    """The URL and options of a SPARQLWrapper. `options` that the user gave come first."""
    extra = [
        f"{quote(name)}={quote(str(value))}"
        for name, values in wrapper.parameters.items()
        for value in values
    ]
    url = "&".join(
        [wrapper.endpoint if "?" in wrapper.endpoint else f"{wrapper.endpoint}?", *extra]
    )
    posting = "post-direct" if wrapper.requestMethod == "postdirectly" else "post"
    settings = {
        "update_url": wrapper.updateEndpoint
        if wrapper.updateEndpoint != wrapper.endpoint
        else None,
        "auth": wrapper.http_auth if wrapper.user and wrapper.passwd else None,
        "user": wrapper.user,
        "password": wrapper.passwd,
        "headers": {"User-Agent": wrapper.agent, **wrapper.customHttpHeaders, **options.headers},
        "http_method": posting if wrapper.method == "POST" else None,
        "timeout": wrapper.timeout,
    }
    given = {name: value for name, value in options.changes().items() if name != "headers"}
    return url, replace(
        options, **({name: value for name, value in settings.items() if value} | given)
    )
