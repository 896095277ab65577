"""The two sets of terms to compare, with their annotations: two ontologies, or parts of one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from owlnets.errors import InputError, listing
from owlnets.network import Network
from owlnets.network.annotations import Annotations, AnnotationsLike, Codes
from owlnets.network.hierarchy import Hierarchy
from owlnets.similarity.arguments import OntologyLike
from owlnets.similarity.ontology import as_ontology, branch


@dataclass(frozen=True, eq=False)
class Side:
    """The terms of a hierarchy that are `within`. `file` names the annotations in messages."""

    name: str
    file: str
    annotations: Annotations
    within: NDArray[np.bool_]

    @property
    def network(self) -> Network:
        return self.annotations.hierarchy.network

    @property
    def annotated(self) -> NDArray[np.bool_]:
        return self.within & (self.annotations.direct.sum(axis=0) > 0)

    def part(self, name: str) -> Side:
        """Only an aspect of GO, or only a term and those below it."""
        label, within = branch(self.annotations.hierarchy, name)
        return replace(self, name=label, within=within)


def read_sides(
    ontologies: OntologyLike | Sequence[OntologyLike],
    annotations: AnnotationsLike | Sequence[AnnotationsLike],
    parts: tuple[str | None, str | None],
    relations: str | Iterable[str] | None,
    evidence: Codes,
    without_evidence: Codes,
) -> tuple[Side, Side]:
    """The source side and the target side, each narrowed to its part if one is named."""
    wholes = _wholes(
        _one_or_two(ontologies, "ontologies"),
        _one_or_two(annotations, "sets of annotations"),
        relations,
        {"evidence": evidence, "without_evidence": without_evidence},
    )
    source, target = wholes[0], wholes[-1]
    sides = (
        source.part(parts[0]) if parts[0] else source,
        target.part(parts[1]) if parts[1] else target,
    )
    if source is target and not all(parts):
        sides = _two_parts(source, sides)
    for side in sides:
        if not side.annotated.any():
            raise InputError(
                f"No term of {side.name} has a gene in {side.file}, by the evidence that counts."
            )
    return sides


def _one_or_two(given: object, noun: str) -> list:
    things = list(given) if isinstance(given, list | tuple) else [given]
    if len(things) == 2 and (
        things[0] is things[1] or _name(things[0], "one") == _name(things[1], "other")
    ):
        return things[:1]
    if len(things) not in (1, 2):
        raise InputError(f"Give one or two {noun}, not {len(things)}.")
    return things


def _name(source: object, otherwise: str) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else otherwise


def _wholes(
    ontologies: Sequence[OntologyLike],
    annotations: Sequence[AnnotationsLike],
    relations: str | Iterable[str] | None,
    codes: dict[str, Codes],
) -> list[Side]:
    """Each ontology with its annotations. One of either serves both sides."""
    ordinals = ("the first", "the second") if len(ontologies) + len(annotations) > 2 else ("the",)
    hierarchies = [
        Hierarchy.of(as_ontology(ontology, "xrefs"), relations) for ontology in ontologies
    ]

    def side(number: int, file: int) -> Side:
        ontology, file = min(number, len(ontologies) - 1), min(file, len(annotations) - 1)
        return Side(
            _name(ontologies[ontology], f"{ordinals[number]} ontology"),
            _name(annotations[file], f"{ordinals[file]} annotations"),
            Annotations.read(annotations[file], hierarchies[ontology], **codes),
            np.ones(hierarchies[ontology].size, bool),
        )

    try:
        return [side(number, number) for number in range(len(ordinals))]
    except InputError:
        if len(ontologies) == len(annotations) == 2:
            with suppress(InputError):  # the annotations may just be in the other order
                return [side(0, 1), side(1, 0)]
        raise


def _two_parts(whole: Side, named: tuple[Side, Side]) -> tuple[Side, Side]:
    """In one ontology, the unnamed side: GO's process or function, or the other hierarchy."""
    usual = []
    with suppress(InputError):
        usual = [
            side for side in (whole.part("process"), whole.part("function")) if side.annotated.any()
        ]
    usual = usual if len(usual) == 2 else _separate_hierarchies(whole)
    source, target = named
    if source is whole and target is whole:
        free = usual if len(usual) == 2 else []
    else:
        taken = target if source is whole else source
        free = [side for side in usual if not (side.within & taken.within).any()]
    if not free:
        raise InputError(
            f"Cannot tell which two parts of {whole.name} to compare; its annotated hierarchies "
            f"are: {listing(side.name for side in usual)}. "
            "Give a second ontology, or name a branch for each side (--source and --target)."
        )
    return free[0] if source is whole else source, free[-1] if target is whole else target


def _separate_hierarchies(whole: Side) -> list[Side]:
    hierarchy, nodes = whole.annotations.hierarchy, whole.network.nodes
    roots = {hierarchy.part[root]: int(root) for root in hierarchy.roots[::-1]}
    return [
        replace(
            whole,
            name=nodes["label"][roots[part]] or nodes["iri"][roots[part]],
            within=hierarchy.part == part,
        )
        for part in np.unique(hierarchy.part[whole.annotated])
    ]
