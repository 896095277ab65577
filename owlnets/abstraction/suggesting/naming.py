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


def _look_like_names(texts: list[str]) -> bool:
    """Short words, and different for each node."""
    return (
        len(texts) >= 3
        and len(set(texts)) >= 0.9 * len(texts)
        and mostly(len(text) <= 60 and re.match(r"[^\W\d]{2}[^:/]*$", text) for text in texts)
    )
