"""Errors and warnings meant for users. Each message names the cause, the place and the fix."""

import difflib
import warnings
from collections.abc import Collection, Iterable


class OwlnetsError(Exception):
    """Something that the user can fix. The command line shows it without a traceback.

    Examples
    --------
    >>> all(issubclass(error, OwlnetsError) for error in (InputError, QueryError, SourceError))
    True
    """


class InputError(OwlnetsError, ValueError):
    """A file, a name or an option that cannot be used.

    Examples
    --------
    >>> import owlnets
    >>> owlnets.read_network("heart.ttl")
    Traceback (most recent call last):
    owlnets.errors.InputError: heart.ttl is RDF or OBO, not a network...
    """


class QueryError(InputError):
    """A query that does not parse, or that describes no network.

    Examples
    --------
    >>> import owlnets
    >>> owlnets.explain("SELECT * { ?a ?b }")
    Traceback (most recent call last):
    owlnets.errors.QueryError: ...line 1...
    """


class SourceError(OwlnetsError):
    """A store or a server that failed, or that gave less than the whole answer.

    The same call may work later, which is not so after an `InputError`.

    Examples
    --------
    >>> issubclass(SourceError, InputError)
    False
    """


class OwlnetsWarning(UserWarning):
    """The result is right, but something was left out of it or assumed.

    Examples
    --------
    To make every such warning an error:

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=OwlnetsWarning):
    ...     warn("Left out 2 links.")
    Traceback (most recent call last):
    owlnets.errors.OwlnetsWarning: Left out 2 links.
    """


def warn(message: str) -> None:
    warnings.warn(message, OwlnetsWarning, stacklevel=3)


def choose(kind: str, name: str, choices: Collection[str]) -> str:
    """The choice that `name` spells, in any case and with `_` for `-`; else an error."""
    if name in choices:
        return name
    spellings = {choice.casefold().replace("_", "-"): choice for choice in choices}
    typed = str(name).strip().casefold().replace("_", "-")
    if typed in spellings:
        return spellings[typed]
    guess = "".join(
        f" Did you mean {spellings[near]!r}?"
        for near in difflib.get_close_matches(typed, spellings, n=1)
    )
    raise InputError(
        f"Unknown {kind} {name!r}.{guess} Choose from: {listing(choices, most=30) or '(none)'}."
    )


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items for a message, and how many more there are."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 edge', '2,926 edges'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
