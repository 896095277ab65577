"""The predicates that give a source's nodes their names and identifiers, known or not."""

import re
from collections import defaultdict
from collections.abc import Iterable

from owlnets.abstraction.name_properties import IDENTIFIERS, LABELS
from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.graph import SampleGraph


def mostly(holds: Iterable[object], share: float = 0.8) -> bool:
    answers = list(map(bool, holds))
    return bool(answers) and sum(answers) >= share * len(answers)


def name_predicates(
    graph: SampleGraph, chosen: tuple[str, ...] = ()
) -> tuple[list[str], list[str]]:
    """Those that give labels, and those that give identifiers; in each, the best first."""
    texts = defaultdict(list)
    for node, values in graph.values.items():
        if node not in graph.schema:
            for predicate, text in values.items():
                texts[predicate].append(text)
    by_use = sorted(texts, key=lambda predicate: (-len(texts[predicate]), predicate))

    def like(known: tuple[str, ...], endings: frozenset[str]) -> list[str]:
        found = [each for each in known if each in texts]
        return found + [
            each
            for each in by_use
            if each not in known and graph.last_word(each) in endings
            if 2 * len(set(texts[each])) > len(texts[each])
        ]

    labels = like(tuple(dict.fromkeys(chosen + LABELS)), words.LABEL)
    labelled = sum(len(texts[each]) for each in labels)
    labels += [
        each
        for each in by_use
        if len(texts[each]) > 2 * labelled and _look_like_names(texts[each])
        if not graph.words(each) & (words.PROSE | words.IDENTIFIER)
    ]
    return labels, like(IDENTIFIERS, words.IDENTIFIER)


def held_names(graph: SampleGraph, labels: list[str]) -> dict[str, dict[str, str]]:
    """By path, the names of IRIs that have no label but in a node of their own, as in SKOS-XL."""
    found = {}
    for path, texts in sorted(graph.held_values().items()):
        steps = words.steps_of(path)
        said = [graph.words(step) for step in steps]
        is_called_so = graph.last_word(steps[0]) in words.LABEL
        is_doubtful = steps[-1] in labels or any(
            each & (words.PROSE | words.PROVENANCE) or graph.last_word(step) in ("id", "identifier")
            for step, each in zip(steps, said, strict=True)
        )
        unlabelled = {
            node: text
            for node, text in texts.items()
            if node.startswith("<")
            and not any(each in graph.values.get(node, ()) for each in labels)
        }
        is_text = _look_like_names(list(unlabelled.values()), 0.5 if is_called_so else 0.9)
        if is_text and (is_called_so or not is_doubtful) and 2 * len(unlabelled) > len(texts):
            found[path] = unlabelled
    return found


def _look_like_names(texts: list[str], distinct: float = 0.9) -> bool:
    """Short words, and different for each node."""
    return (
        len(texts) >= 3
        and len(set(texts)) >= distinct * len(texts)
        and mostly(len(text) <= 60 and re.match(r"[^\W\d]{2}[^:/]*$", text) for text in texts)
    )
