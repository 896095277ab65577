"""The SPARQL protocol over HTTP: logins, redirects, retries, time-outs and broken bodies."""

from __future__ import annotations

import re
import threading
import time
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import requests
import urllib3
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

from owlnets.errors import InputError, SourceError
from owlnets.files import ALWAYS_EXPANDS_TO, MAX_EXPANSION
from owlnets.sources.dialects import STANDARD
from owlnets.sources.dialects.dialect import java_cause
from owlnets.sources.options import Options
from owlnets.sources.remote import refusals
from owlnets.sources.remote.address import Address, origin_of, shown
from owlnets.sources.remote.operation import Form, Operation
from owlnets.sources.remote.refusals import ADVICE_TO_NARROW, Refusal, Reply, TransientError
from owlnets.sources.waiting import interruptibly

MAX_GET_LENGTH = 2000
MAX_REDIRECTS = 10
FIRST_BACKOFF_SECONDS = 0.25
MAX_BACKOFF_SECONDS = 300
# A request that fails after this long has met a time limit, and would only meet it again.
LONG_WORK_SECONDS = 25
# With these the server has not processed the request, so even an update can be retried.
NOT_PROCESSED_STATUSES = (429, 503)

# What to try when the server refuses the way that a request is sent.
_NEXT_METHOD = {
    ("get", 405): "post",
    ("get", 414): "post",
    ("get", 431): "post",
    ("post", 415): "post-direct",
}
_MAY_BE_APPLIED = "The update may or may not have been applied."


class _Anonymous(AuthBase):
    """Keeps requests from looking in .netrc by itself."""

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        return request


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Even if it follows no redirect, requests would read all its body and parse its target."""


class Client:
    def __init__(self, address: Address, options: Options) -> None:
        self.address, self._options = address, options
        # Reads the errors that do not show their engine. `Server` sets it once it knows.
        self.dialect = STANDARD
        self._session = _Session()
        self._auth = self._login(options.auth)

    def query(self, text: str, parameters: Form = ()) -> Reply:
        form = [*self.address.parameters, *parameters, ("query", text)]
        is_short = len(self.address.url) + len(urlencode(form)) <= MAX_GET_LENGTH
        operation = Operation(
            text, self._options.http_method or ("get" if is_short else "post"), parameters
        )
        return interruptibly(
            f"Querying {self.address.url}",
            lambda cancelled: self._with_retries(operation, cancelled),
        )

    def update(self, text: str) -> None:
        """Not repeated after a failure: if it was applied, its blank nodes would double."""
        method = "post-direct" if self._options.http_method == "post-direct" else "post"
        self._with_retries(Operation(text, method, is_update=True), threading.Event())

    def _login(self, scheme: str | None) -> AuthBase:
        if self.address.login is None or scheme is None:
            return _Anonymous()
        user, password = self.address.login
        return (
            HTTPDigestAuth(user, password)
            if scheme == "digest"
            else HTTPBasicAuth(user.encode(), password.encode())
        )

    def _with_retries(self, operation: Operation, cancelled: threading.Event) -> Reply:
        retries = 0
        while True:
            start = time.monotonic()
            try:
                return self._send(operation, cancelled)
            except Refusal as refusal:
                method = _NEXT_METHOD.get((operation.method, refusal.status))
                if method is None or self._options.http_method == operation.method:
                    raise
                operation = replace(operation, method=method)
            except TransientError as error:
                if operation.is_update and error.status not in NOT_PROCESSED_STATUSES:
                    raise SourceError(f"{error} {_MAY_BE_APPLIED}") from None
                waited = time.monotonic() - start
                if waited >= LONG_WORK_SECONDS and not error.pause:
                    raise SourceError(
                        f"{error} That came after {waited:.0f} s, as at a server's time limit. "
                        + (_MAY_BE_APPLIED if operation.is_update else ADVICE_TO_NARROW)
                    ) from None
                if error.pause > MAX_BACKOFF_SECONDS:
                    raise SourceError(
                        f"{error} It asks to be left alone for {error.pause:,.0f} s. Try then."
                    ) from None
                pause = max(
                    error.pause, min(FIRST_BACKOFF_SECONDS * 2**retries, MAX_BACKOFF_SECONDS)
                )
                retries += 1
                if retries > self._options.retries or cancelled.wait(pause):
                    raise SourceError(
                        f"{error} Check the URL and the server, or raise --retries."
                    ) from None

    def _send(self, operation: Operation, cancelled: threading.Event) -> Reply:
        url, parameters, trusted = self.address.url, list(self.address.parameters), True
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._exchange(operation, url, parameters, trusted, cancelled)
            if (
                reply.status in (401, 403)
                and trusted
                and self.address.login
                and isinstance(self._auth, _Anonymous)
            ):
                self._auth = self._login("digest" if _offers_digest(reply) else "basic")
            elif 300 <= reply.status < 400 and "Location" in reply.headers:
                url, added = self._target(url, reply)
                trusted = trusted and origin_of(url) == origin_of(self.address.url)
                if operation.is_update and not (trusted and reply.status in (307, 308)):
                    raise SourceError(
                        f"{self.address.url} redirected the update to {self._quoted(url)}, "
                        "and it was not sent there. "
                        "If that is the place for updates, give it as --update-url."
                    )
                # A target often repeats the request, whose parameters may hold a key.
                own = operation.field_names | {name for name, _ in self.address.parameters}
                parameters = [pair for pair in added if pair[0] not in own]
                parameters += self.address.parameters if trusted else ()
            else:
                return self._checked(reply, operation, url, trusted)
        raise SourceError(
            f"{self.address.url} redirects more than {MAX_REDIRECTS} times. "
            "Give the endpoint's own URL."
        )

    def _target(self, url: str, reply: Reply) -> tuple[str, Form]:
        try:
            target = urljoin(url, reply.headers["Location"])
            plain = shown(target)
        except (InputError, ValueError):
            raise SourceError(
                f"{self.address.url} redirects to something that is not a web address."
            ) from None
        if url.startswith("https:") and not plain.startswith("https:"):
            raise SourceError(
                f"{self.address.url} redirects to {self._quoted(plain)}, which is not encrypted."
            )
        return plain, parse_qsl(urlsplit(target).query, keep_blank_values=True)

    def _exchange(
        self,
        operation: Operation,
        url: str,
        parameters: Form,
        trusted: bool,
        cancelled: threading.Event,
    ) -> Reply:
        seconds = min(self._options.timeout, threading.TIMEOUT_MAX)
        deadline = time.monotonic() + seconds
        request = operation.request_to(url)
        headers = {name.title(): value for name, value in request.header_items()}
        if not trusted:
            self._session.cookies.clear()  # cookies do not tell one port from another
        try:
            with self._session.request(
                request.get_method(),
                request.full_url,
                params=list(parameters),
                data=request.data,
                headers={**headers, **self.address.headers} if trusted else headers,
                auth=self._auth if trusted else _Anonymous(),
                timeout=seconds,
                allow_redirects=False,
                stream=True,
            ) as response:
                return Reply(
                    response.status_code,
                    response.headers,
                    self._body(response.raw, deadline, cancelled),
                )
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError):
            raise SourceError(
                f"{self.address.url} timed out after {seconds:g} s. Raise --timeout."
            ) from None
        except requests.exceptions.SSLError as error:
            raise SourceError(
                f"{self.address.url} is not securely reachable: {self._cause(error)}. "
                "For a private certificate authority, set REQUESTS_CA_BUNDLE."
            ) from None
        except requests.RequestException as error:
            raise TransientError(
                f"Cannot reach {self.address.url}: {self._cause(error)}."
            ) from None
        except urllib3.exceptions.HTTPError as error:
            raise TransientError(
                f"{self.address.url} broke off its answer: {self._cause(error)}."
            ) from None

    def _body(
        self, stream: urllib3.BaseHTTPResponse, deadline: float, cancelled: threading.Event
    ) -> bytes:
        body = bytearray()
        is_compressed = "Content-Encoding" in stream.headers
        while chunk := stream.read1(1 << 20, decode_content=True):
            body += chunk
            if time.monotonic() > deadline or cancelled.is_set():
                raise TimeoutError
            if is_compressed and len(body) > max(ALWAYS_EXPANDS_TO, MAX_EXPANSION * stream.tell()):
                raise SourceError(
                    f"The answer of {self.address.url} unpacks to more than {MAX_EXPANSION} "
                    "times its size, which real data does not. "
                    "If you trust it, give --header 'Accept-Encoding: identity'."
                )
        return bytes(body)

    def _checked(self, reply: Reply, operation: Operation, url: str, trusted: bool) -> Reply:
        if not 200 <= reply.status < 300:
            raise self._error(reply, operation, url, trusted)
        state = reply.headers.get("X-SQL-State", "00000")
        if state != "00000" or (reply.status == 206 and "X-SPARQL-MaxRows" not in reply.headers):
            detail = self._quoted(reply.headers.get("X-SQL-Message", f"HTTP {reply.status}"))
            raise SourceError(
                f"{self.address.url} gave only a partial result ({detail}), as servers do at their "
                f"time limit. {ADVICE_TO_NARROW}"
            )
        return reply

    def _error(self, reply: Reply, operation: Operation, url: str, trusted: bool) -> SourceError:
        dialect = reply.dialect or self.dialect
        cause = dialect.cause(reply.body.decode(errors="replace"), operation.text)[:100_000]
        detail = self._quoted(cause)
        message = (
            f"{self._quoted(url)} answered HTTP {reply.status}{': ' if detail else ''}{detail}."
        )
        if reply.status != 400 and dialect.is_time_limit(cause):
            fix = _MAY_BE_APPLIED if operation.is_update else ADVICE_TO_NARROW
            return SourceError(f"{message} That is the server's own time limit. {fix}")
        if reply.status in refusals.BUSY_STATUSES:
            return TransientError(message, reply.retry_after, reply.status)
        if dialect.wants_login(reply.status, cause):
            return Refusal(f"{message} {self._about_login(cause, trusted)}", reply)
        fix = refusals.advice(reply.status, cause, is_update=operation.is_update)
        return Refusal(f"{message} {fix}".strip(), reply)

    def _about_login(self, cause: str, trusted: bool) -> str:
        if not trusted:
            return (
                f"{self.address.url} redirected there, and credentials do not follow. "
                "Give that URL itself."
            )
        if re.search("user.?agent", cause, re.IGNORECASE):
            return "It wants to know who is asking. Give your e-mail address or page as --contact."
        if self.address.login or "Authorization" in self.address.headers:
            return (
                "It did not accept the credentials. "
                "Check them, their rights, and the kind of --auth."
            )
        return (
            "Put the login in .netrc, or give --auth with OWLNETS_USER and OWLNETS_PASSWORD, "
            "or OWLNETS_TOKEN, set."
        )

    def ending(self, body: bytes) -> str:
        """The end of a truncated response, which often holds an error, without any secrets."""
        text = self.address.hiding_secrets(body[-100_000:].decode(errors="replace"))
        return self._quoted(java_cause(text) or text[-120:])

    def _quoted(self, text: str) -> str:
        return " ".join(self.address.hiding_secrets(text).split())[:300].rstrip(".")

    def _cause(self, error: BaseException) -> str:
        while inner := error.__cause__ or error.__context__:
            error = inner
        return self._quoted(getattr(error, "strerror", None) or str(error))


def _offers_digest(reply: Reply) -> bool:
    return (
        re.search(r"(^|,)\s*digest\s", reply.headers.get("WWW-Authenticate", ""), re.IGNORECASE)
        is not None
    )
