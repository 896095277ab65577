"""`suggest`, and the ranked kinds of link that it gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from owlnets import files, progress, sources
from owlnets.abstraction.name_properties import NameProperties
from owlnets.abstraction.suggesting.categories import Categories
from owlnets.abstraction.suggesting.counting import Accuracy, Count, estimates
from owlnets.abstraction.suggesting.graph import SampleGraph
from owlnets.abstraction.suggesting.nodes import Nodes
from owlnets.abstraction.suggesting.overview import (
    MAX_LINK_TYPES,
    is_plain_ontology,
    what_was_found,
)
from owlnets.abstraction.suggesting.paths import LinkType, find_link_types
from owlnets.abstraction.suggesting.patterns import Pattern, PatternBuilder
from owlnets.abstraction.suggesting.phrases import Phrases
from owlnets.abstraction.suggesting.probing import Probe
from owlnets.abstraction.suggesting.query_text import UnionBranch, query_text
from owlnets.abstraction.suggesting.ranking import Rank, Verdict, judge
from owlnets.abstraction.suggesting.sampling import sample
from owlnets.arguments import as_list
from owlnets.errors import InputError, listing
from owlnets.files import FilePath
from owlnets.network.prefixes import Prefixes
from owlnets.query import explain

MOST_PICKED = 50


@dataclass(frozen=True)
class Suggestion:
    """One kind of link.

    `source`, `relation` and `target` are words, and `example` names the ends of one link. `links`
    is a count whose `accuracy` is "exact", "about" or "at least". `through` says how the data
    states it. `note` says why it is not picked by `default`, and `unwritable` why such a link
    cannot be written back.
    """

    number: int
    source: str
    relation: str
    target: str
    links: int
    accuracy: Accuracy
    example: tuple[str, str]
    through: str
    default: bool
    note: str
    unwritable: str | None
    branch: UnionBranch = field(repr=False)

    @property
    def link(self) -> str:
        return f"{self.source} – {self.relation} – {self.target}"

    @property
    def count(self) -> str:
        return str(Count(self.links, self.accuracy))

    def __str__(self) -> str:
        return f"{self.link}, {self.count}"


@dataclass(frozen=True)
class Suggestions:
    """The kinds of link in a source, the best first. Iterate over it for each `Suggestion`.

    Attributes
    ----------
    kinds
        The suggestions.
    picked
        The numbers, from 1, of those that `query` is for.
    source_name
        What messages call the source.
    found
        What was read, in a sentence.
    is_sampled
        Whether only a sample of the source was read.
    is_ontology
        Whether the links are mostly axioms between classes, which `decode` reads in full.
    prefixes
        The namespace of each prefix that the query may use.

    Examples
    --------
    >>> found = suggest("fixtures/heart.ttl")
    >>> found.is_ontology, found.is_sampled
    (True, False)
    """

    kinds: tuple[Suggestion, ...]
    picked: tuple[int, ...]
    source_name: str
    found: str
    is_sampled: bool
    is_ontology: bool
    prefixes: Mapping[str, str] = field(repr=False)

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.kinds)

    def __len__(self) -> int:
        return len(self.kinds)

    def __str__(self) -> str:
        marked = (
            f"{'*' if each.number in self.picked else ' '} {each.number}. {each}" for each in self
        )
        return "\n".join([self.found, *marked])

    @property
    def table(self) -> pl.DataFrame:
        """A row for each kind, in words."""
        names = ("link", "count", "example", "through", "writable", "picked", "note")
        rows = [
            (
                each.number,
                each.link,
                each.count,
                " – ".join(each.example),
                each.through,
                "no" if each.unwritable else "yes",
                "yes" if each.number in self.picked else "no",
                "; ".join(filter(None, (each.note, each.unwritable))) or None,
            )
            for each in self
        ]
        schema = {"number": pl.Int64, **dict.fromkeys(names, pl.String)}
        return pl.DataFrame(rows, schema, orient="row")

    def pick(self, numbers: Iterable[int]) -> Suggestions:
        """Choose the kinds of link that `query` is for.

        Parameters
        ----------
        numbers
            Their numbers in `table`, from 1.

        Returns
        -------
        The same kinds, with these picked in place of the default ones.

        Examples
        --------
        >>> suggest("fixtures/heart.ttl").pick([2, 1]).picked
        (1, 2)
        """
        picked = tuple(sorted(set(numbers)))
        if not self.kinds and picked:
            raise InputError(self.why_no_query)
        if unknown := [number for number in picked if number not in range(1, len(self) + 1)]:
            raise InputError(
                f"There is no kind of link {listing(unknown)} in {self.source_name}. "
                f"Pick from 1 to {len(self)}."
            )
        return replace(self, picked=picked)

    @property
    def why_no_query(self) -> str:
        """Why there is no query, and what to do."""
        if not self.kinds:
            return (
                f"There is no link to suggest. {self.found} A link needs two concepts, joined by "
                "a property or through inner nodes. If those are in other files, name them too."
            )
        choices = listing((f"{each.number}. {each.link} ({each.note})" for each in self), 3)
        return (
            f"No kind of link is picked by default. {self.found} It has only: {choices}. "
            "Choose with `owlnets suggest SOURCE --pick N -o QUERY`, and run that query."
        )

    @property
    def query(self) -> str:
        """The text of a CONSTRUCT query for the picked kinds."""
        if not self.picked:
            raise InputError(self.why_no_query)
        branches = [self.kinds[number - 1].branch for number in self.picked]
        heading = f"The links that `owlnets suggest` found in {self.source_name}."
        return query_text(branches, heading, self.prefixes)

    def write(self, path: FilePath) -> None:
        """Save the query.

        Parameters
        ----------
        path
            The file, such as `query.rq`.

        Examples
        --------
        >>> import owlnets
        >>> suggest("fixtures/heart.ttl", pick=[1]).write("heart.rq")
        >>> len(owlnets.explain("heart.rq").edges)
        1
        """
        text = self.query
        with files.writing(path) as file:
            file.write(text.encode())


def suggest(
    source: sources.SourceLike,
    *,
    pick: Iterable[int] = (),
    language: str = "en",
    label_properties: str | Sequence[str] = (),
) -> Suggestions:
    """Find the kinds of link that a source holds, and a query for them.

    Parameters
    ----------
    source
        Anything that `owlnets.open` takes. A large one is sampled, with a bounded number of limited
        queries.
    pick
        The numbers of the kinds to query, in place of the default ones.
    language
        The preferred language of labels.
    label_properties
        The IRIs or CURIEs of properties that hold labels, before the usual ones.

    Returns
    -------
    The ranked `Suggestions`, whose `query` suits `owlnets.abstract`.

    Examples
    --------
    >>> found = suggest("fixtures/drug-target-pathway.ttl")
    >>> [kind.link for kind in found if kind.default][0]
    'drug – molecularly interacts with – protein'
    """
    opened = sources.open(source)
    probe, prefixes = Probe(opened), Prefixes(opened.prefixes)
    names = NameProperties.named(as_list(label_properties), opened.prefixes)
    read = sample(probe)
    if read.is_whole:
        names.check_used(set(read.triples["predicate"]), opened.name)
    with progress.task("Finding the kinds of link"):
        nodes = Nodes(SampleGraph(read, language), names.chosen)
        categories = Categories(nodes)
        verdicts = judge(find_link_types(nodes, categories), nodes, categories)
        main = [link_type for link_type, verdict in verdicts.items() if verdict.rank == Rank.MAIN]
        counts = {link_type: Count(len(link_type.pairs), "exact") for link_type in verdicts}
        shown = _ranked(verdicts, verdicts, counts)[:MAX_LINK_TYPES]
        patterns = dict(zip(shown, map(PatternBuilder(nodes, categories).of, shown), strict=True))
        if not read.is_whole:
            counts |= estimates(probe, patterns, len(main))
        numbers = {link_type: n for n, link_type in enumerate(_ranked(shown, verdicts, counts), 1)}
        phrases = Phrases(nodes, categories, prefixes)
        suggestions = tuple(
            _suggestion(
                link_type,
                numbers,
                verdicts[link_type],
                counts[link_type],
                patterns[link_type],
                phrases,
            )
            for link_type in numbers
        )
    # To decode a large endpoint would be to download it.
    can_decode = read.is_whole or probe.is_local
    found = Suggestions(
        suggestions,
        tuple(each.number for each in suggestions if each.default),
        opened.name,
        what_was_found(opened.name, read, nodes, len(verdicts), prefixes),
        not read.is_whole,
        can_decode
        and is_plain_ontology(
            read, nodes, {link_type: counts[link_type].links for link_type in main}
        ),
        opened.prefixes,
    )
    picked = tuple(pick)
    return found.pick(picked) if picked else found


def _ranked(
    link_types: Iterable[LinkType],
    verdicts: Mapping[LinkType, Verdict],
    counts: Mapping[LinkType, Count],
) -> list[LinkType]:
    return sorted(
        link_types, key=lambda link_type: (verdicts[link_type].rank, -counts[link_type].links)
    )


def _suggestion(
    link_type: LinkType,
    numbers: Mapping[LinkType, int],
    verdict: Verdict,
    count: Count,
    pattern: Pattern,
    phrases: Phrases,
) -> Suggestion:
    number, wording = numbers[link_type], phrases.of(link_type)
    source, target = wording.nouns[0], wording.nouns[-1]
    note = verdict.reason
    if verdict.beside:
        note += f" {numbers.get(verdict.beside, 'another')}"
    elif verdict.rank == Rank.MAIN and number > MOST_PICKED:
        note = f"not among the {MOST_PICKED} largest"
    comment = (
        f"{number}. {source} – {wording.relation} – {target}: {count}",
        f"For example: {' – '.join(wording.example)}",
    )
    branch = UnionBranch(pattern, wording, comment)
    edge_types = explain(query_text([branch], "", {})).edge_types
    return Suggestion(
        number,
        source,
        wording.relation,
        target,
        count.links,
        count.accuracy,
        wording.example,
        wording.through,
        not note,
        note,
        next((each.unwritable for each in edge_types if each.unwritable), None),
        branch,
    )
