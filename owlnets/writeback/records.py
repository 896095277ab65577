"""The runs that a target records: listing them, and taking one out.

Only a run's own graph ever changes.
"""

from __future__ import annotations

import re
from typing import Any, Self

from owlnets.errors import InputError, SourceError, counted, listing
from owlnets.network.vocabulary import PROMOTION_PREFIX, RUN_PREFIX
from owlnets.sources import SourceLike
from owlnets.sources.graphs import is_promotion
from owlnets.writeback import terms
from owlnets.writeback.targets import Target, open_target

RUN_NAME = re.compile(f"(?:{RUN_PREFIX}|{PROMOTION_PREFIX})[0-9a-f]+")


class Run(str):
    """A run's IRI, with what its target records of it. `runs` lists them.

    Attributes
    ----------
    complete
        False if the run was cut off, or not written.
    link_count, triple_count
        Its size.
    methods
        The methods that scored its links.
    started
        When it was written.
    version
        The version of owlnets that wrote it.
    parameters
        How the scores were made.
    query
        The query of its network.

    Examples
    --------
    >>> import owlnets
    >>> store = owlnets.load("run-store", "fixtures/heart.ttl")
    >>> network = owlnets.decode(store)
    >>> links = owlnets.predict(network, "katz", top=1)
    >>> written = owlnets.write_back(network, links, store, check=False)
    >>> [(run.complete, run.link_count, run.methods) for run in runs(store)]
    [(True, 1, ('katz',))]
    """

    complete: bool = False
    link_count: int | None = None
    triple_count: int | None = None
    methods: tuple[str, ...] = ()
    started: str | None = None
    version: str | None = None
    parameters: str | None = None
    query: str | None = None

    def __new__(cls, iri: str, **facts: Any) -> Self:
        run = super().__new__(cls, iri)
        vars(run).update(facts)
        return run

    @property
    def state(self) -> str:
        """`complete`, `incomplete`, or `loaded` from a file of `to_owl`, which records no times."""
        if self.complete:
            return "complete"
        is_loaded = self.link_count is not None and not (self.started or self.triple_count)
        return "loaded" if is_loaded else "incomplete"

    @property
    def promoted(self) -> bool:
        """Whether it holds facts that `promote` wrote, and not predictions."""
        return is_promotion(self)


def runs(target: SourceLike, **options: Any) -> list[Run]:
    """List the runs that a target holds.

    Parameters
    ----------
    target
        A store, an endpoint, an rdflib Dataset or an owlready2 world.
    options
        Those of `open`.

    Returns
    -------
    The runs, oldest first.

    Examples
    --------
    >>> import owlnets
    >>> [run.complete for run in runs(owlnets.load("runs-store", "fixtures/version-1-run.trig"))]
    [True]
    """
    return _runs(open_target(target, **options))


def _runs(target: Target) -> list[Run]:
    found = (read_run(target, name)[0] for name in set(target.graphs()) if RUN_NAME.fullmatch(name))
    return sorted(filter(None, found), key=lambda run: (run.started or "", run))


def undo(target: SourceLike, run: str, *, force: bool = False, **options: Any) -> Run:
    """Remove a run, whole or cut off. A graph that is not a run is refused.

    Parameters
    ----------
    target
        A store, an endpoint, an rdflib Dataset or an owlready2 world.
    run
        The run's IRI.
    force
        Remove it even if someone has added triples to its graph.
    options
        Those of `open`.

    Returns
    -------
    The run that was removed.

    Examples
    --------
    >>> import owlnets
    >>> store = owlnets.load("undo-store", "fixtures/version-1-run.trig")
    >>> removed = undo(store, runs(store)[0])
    >>> runs(store)
    []
    """
    name = str(run).strip().removeprefix("<").removesuffix(">")
    if isinstance(target, str) and RUN_NAME.fullmatch(target):
        raise InputError("Give the target first, and then the run.")
    if not RUN_NAME.fullmatch(name):
        # It may be a URL with a password.
        shown = re.sub(r"(?<=://).*@|\?.*", "", name)
        raise InputError(
            f"{shown} is not a run of owlnets, so it is left as it is. "
            f"A run is named {RUN_PREFIX}HASH or {PROMOTION_PREFIX}HASH, "
            "and `owlnets runs TARGET` lists them."
        )
    opened = open_target(target, **options)
    with opened.writing():
        found, size = own_run(opened, name)
        if found is not None:
            remove_run(opened, found, size, force=force)
            return found
    held = listing(_runs(opened)) or "none"
    raise InputError(
        f"{opened.source.name} has no run {name}; it may be undone already. Its runs: {held}."
    )


def read_run(target: Target, name: str) -> tuple[Run | None, int]:
    """The run in this graph, if it is one, and the number of triples that the graph holds now."""
    size, facts = target.size(name), sorted(target.about(name))
    first = dict(reversed(facts))
    numbers = {predicate: int(value) for predicate, value in first.items() if value.isdecimal()}
    if terms.FORMAT not in numbers or not RUN_NAME.fullmatch(name):
        return None, size
    if numbers[terms.FORMAT] > terms.FORMAT_VERSION:
        raise InputError(
            f"The run {name} was written by a later release of owlnets. Upgrade owlnets."
        )
    expected = numbers.get(terms.TRIPLE_COUNT)
    started, ended = time_properties(name)
    run = Run(
        name,
        complete=ended in first and expected is not None and size >= expected,
        link_count=numbers.get(terms.LINK_COUNT),
        triple_count=expected,
        methods=tuple(value for predicate, value in facts if predicate == terms.METHOD),
        started=first.get(started),
        version=first.get(terms.VERSION),
        parameters=first.get(terms.PARAMETERS),
        query=first.get(terms.QUERY),
    )
    return run, size


def time_properties(run: str) -> tuple[str, str]:
    """Those by which the run records its start and its end."""
    if is_promotion(run):
        return terms.PROMOTION_STARTED, terms.PROMOTION_ENDED
    return terms.STARTED, terms.ENDED


def own_run(target: Target, name: str) -> tuple[Run | None, int]:
    """As `read_run`, but a graph that holds something else is an error."""
    found, size = read_run(target, name)
    if found is None and size:
        raise InputError(
            f"The graph {name} in {target.source.name} is not a run of owlnets: it has no record "
            "of one. It is left as it is."
        )
    return found, size


def remove_run(target: Target, run: Run, size: int, *, force: bool) -> None:
    if run.complete and (extra := size - (run.triple_count or 0)) and not force:
        raise InputError(
            f"The graph {run} holds {counted(extra, 'triple')} more than the run wrote, so it is "
            "left as it is. Move what you want to keep to another graph, or remove all of it "
            "with --force (force=True in Python)."
        )
    target.remove(run)
    expect_size(target, run, 0)


def expect_size(target: Target, name: str, count: int) -> None:
    """A server can answer that all went well when it did not, or when it wrote to another
    dataset."""
    size = target.size(name)
    if size != count:
        raise SourceError(
            f"{target.source.name} reported success, but the graph {name} holds "
            f"{counted(size, 'triple')} and not {count:,}. Check that updates and queries go to "
            "the same data, and that nothing else writes this run."
        )
