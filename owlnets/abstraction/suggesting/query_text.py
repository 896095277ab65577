"""The CONSTRUCT query for some kinds of link, written for a person to read and edit."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count

from owlnets.abstraction.suggesting.graph import ANY, MEMBER, SampleStep
from owlnets.abstraction.suggesting.patterns import Condition, Pattern
from owlnets.abstraction.suggesting.phrases import LinkPhrase
from owlnets.abstraction.suggesting.words import is_opaque, steps_of
from owlnets.network.vocabulary import DERIVED_RELATION_PREFIX, RDF, STANDARD_PREFIXES, XSD, rdfs
from owlnets.query import owl

_SPLIT = re.compile(r"<(.*[/#:])([A-Za-z0-9_](?:[\w-]|%[0-9A-F]{2})*)>", re.ASCII)
_WIDTH = 100


@dataclass(frozen=True)
class UnionBranch:
    """One kind of link, with the lines of the comment above it."""

    pattern: Pattern
    wording: LinkPhrase
    comment: tuple[str, ...]


def query_text(branches: Sequence[UnionBranch], heading: str, declared: Mapping[str, str]) -> str:
    terms = _Terms(declared)
    head, blocks = [], []
    labels: dict[str, None] = {}
    for branch, names in zip(branches, _variables(branches), strict=True):
        relation = terms.short(branch.wording.predicate)
        gloss = (
            f"  {_comment(branch.wording.relation)}" if is_opaque(branch.wording.predicate) else ""
        )
        head.append(f"  {names[0]} {relation} {names[-1]} .{gloss}")
        if branch.pattern.is_two_way:
            head.append(f"  {names[-1]} {relation} {names[0]} .")
        for place, _ in branch.pattern.labels:
            labels[f"  {names[place]} {terms.short(rdfs('label'))} {names[place]}_name ."] = None
        lines = [*map(_comment, branch.comment), *_block(branch.pattern, names, terms)]
        indent = "    " if len(branches) > 1 else "  "
        blocks.append("\n".join(indent + line for line in lines))
    where = blocks[0] if len(blocks) == 1 else "  {\n" + "\n  } UNION {\n".join(blocks) + "\n  }"
    parts = [
        _comment(heading),
        "# The lines under CONSTRUCT are the edges, and each block under WHERE finds one kind.",
        *(f"PREFIX {prefix}: <{namespace}>" for namespace, prefix in terms.used.items()),
        "",
        "CONSTRUCT {",
        *head,
        *labels,
        "}",
        "WHERE {",
        where,
        "}\n",
    ]
    return "\n".join(parts)


def _comment(text: str) -> str:
    """On one line, and with no backslash, which SPARQL may read as an escape for a line break."""
    return "# " + " ".join(text.replace("\\", "/").split())


def _variable(*phrases: str) -> str:
    plain = unicodedata.normalize("NFKD", " ".join(phrases)).encode("ascii", "ignore").decode()
    first, *rest = re.findall(r"[A-Za-z0-9]+", plain.lower())[:4] or ["thing"]
    return f"?{first}{''.join(word.capitalize() for word in rest)}"


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}{number}" for number in count(2))


def _variables(branches: Sequence[UnionBranch]) -> list[list[str]]:
    """A row that binds both ends of a line of the head gives its edge, so no two share both."""
    pairs: list[tuple[str, str]] = []
    for branch in branches:
        nouns, relation = branch.wording.nouns, branch.wording.relation
        source, target = _variable(nouns[0]), _variable(nouns[-1])
        by_relation = _variable(*relation.split()[-2:], nouns[-1].split()[-1])
        first = _variable("other", nouns[-1]) if target == source else target
        choices = chain([first], _numbered(by_relation))
        taken = {source, *(end for pair in pairs if source in pair for end in pair)}
        pairs.append((source, next(name for name in choices if name not in taken)))
    ends = {end for pair in pairs for end in pair}
    named = []
    for branch, (source, target) in zip(branches, pairs, strict=True):
        names, nouns = [source], branch.wording.nouns
        for place, noun in enumerate(nouns[1:-1], 1):
            if noun in ("subclass", "instance"):
                owner = source if place == 1 and branch.pattern.lines[0][0] == 1 else target
                name = owner + noun.capitalize()
            else:
                name = _variable(noun)
            names.append(next(each for each in _numbered(name) if each not in {*ends, *names}))
        named.append([*names, target])
    return named


def _block(pattern: Pattern, names: list[str], terms: "_Terms") -> Iterator[str]:
    for place in sorted(
        {*(line[0] for line in pattern.lines), *(d.place for d in pattern.descents)}
    ):
        own = [(step, end) for subject, step, end in pattern.lines if subject == place]
        own.sort(key=lambda arc: isinstance(arc[1], int))
        said = [
            f"{each.path(terms.predicate)} {terms.short(each.category)}"
            for each in pattern.descents
            if each.place == place
        ]
        said += [
            terms.step(step, names[end] if isinstance(end, int) else terms.short(end))
            for step, end in own
        ]
        line = f"{names[place]} {' ; '.join(said)} ."
        if len(line) + 4 <= _WIDTH:
            yield line
        else:
            yield from (f"{names[place]} " + " ;\n  ".join(said) + " .").split("\n")
    for step in {step: None for _, step, _ in pattern.lines if ANY in step.path}:
        if step.family:
            yield f"{ANY} {' '.join(map(terms.short, step.family))} ."
        else:
            yield f'FILTER STRSTARTS(STR({ANY}), "{RDF}_")'
    for place, predicate in pattern.labels:
        yield f"OPTIONAL {{ {names[place]} {terms.path(predicate)} {names[place]}_name }}"
    for condition in pattern.conditions:
        yield _filter(condition, names[condition.place], terms)
    if pattern.ends_differ:
        yield f"FILTER ({names[0]} != {names[-1]})"


def _filter(condition: Condition, name: str, terms: "_Terms") -> str:
    value = terms.short(condition.value) if condition.value else "[]"
    if condition.predicate is None:
        if condition.value:
            return f"FILTER ({name} != {value})"
        return f"FILTER {'isIRI' if condition.holds else 'isBlank'}({name})"
    ends = (value, name) if condition.predicate == owl.DENOTES else (name, value)
    triple = f"{ends[0]} {terms.path(condition.predicate)} {ends[1]}"
    return f"FILTER {'EXISTS' if condition.holds else 'NOT EXISTS'} {{ {triple} }}"


class _Terms:
    """Shortens IRIs, by the data's own prefixes where it has them, and notes which were used."""

    def __init__(self, declared: Mapping[str, str]) -> None:
        known = {**declared, **STANDARD_PREFIXES, "link": DERIVED_RELATION_PREFIX}
        self._known = {
            namespace: prefix
            for prefix, namespace in known.items()
            if re.fullmatch(r"[A-Za-z][\w-]*", prefix, re.ASCII)
        }
        self.used: dict[str, str] = {}

    def short(self, term: str) -> str:
        if found := re.fullmatch(rf'"(\d+)"\^\^<{XSD}integer>|"(true)"\^\^<{XSD}boolean>', term):
            return found[1] or found[2]
        if not (found := _SPLIT.fullmatch(term)):
            return term
        namespace, local = found.groups()
        if namespace not in self.used:
            self.used[namespace] = self._known.get(namespace) or self._fresh(namespace)
        return f"{self.used[namespace]}:{local}"

    def _fresh(self, namespace: str) -> str:
        parts = re.findall(r"[a-z][a-z0-9]+", namespace.lower())
        telling = [
            part for part in parts if part not in ("http", "https", "www", "org", "com", "owl")
        ]
        taken = {*self._known.values(), *self.used.values()}
        return next(name for name in _numbered((telling or ["ns"])[-1]) if name not in taken)

    def step(self, step: SampleStep, end: str) -> str:
        path = "/".join(map(self.predicate, step.path))
        if not step.restriction:
            return f"{path} {end}"
        restriction = step.restriction[0]
        parts = [(owl.ON_PROPERTY, restriction.on_property), restriction.cardinality]
        said = [" ".join(map(self.short, part)) for part in parts if part]
        inside = " ; ".join([*said, f"{self.short(restriction.filler)} {end}"])
        return f"{path} [ {inside} ]" if path else inside

    def path(self, path: str) -> str:
        return "/".join(map(self.short, steps_of(path)))

    def predicate(self, part: str) -> str:
        if part == owl.TYPE:
            return "a"
        if part == MEMBER:
            return f"{self.short(owl.REST)}*/{self.short(owl.FIRST)}"
        return self.short(part)
