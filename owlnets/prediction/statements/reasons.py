"""The evidence for a statement: its most confident path rule, lexical patterns and trait rule."""

import numpy as np
import polars as pl

from owlnets import progress
from owlnets.network.evidence import Direction, Reason, Step
from owlnets.prediction import paths
from owlnets.prediction.graph import UNTYPED, Statements
from owlnets.prediction.sparse import Ints, Shortlist, ints
from owlnets.prediction.statements import pool
from owlnets.prediction.statements.patterns import ANALOGY, DEFINITION, LABEL, SWAP
from owlnets.prediction.statements.text_model import ANCESTOR
from owlnets.prediction.statements.view import EXTRA_STEPS, GraphView

_SHOWN = 3
_BATCH, _DESCRIBED = 256, 200
_RULES_TRIED = 6
_WORDS_AROUND = 4
# Evidence with a lower confidence is not shown.
_MIN_CONFIDENCE = 0.05


def reasons(view: GraphView, statements: Statements) -> list[list[Reason]]:
    found: list[list[Reason]] = [[] for _ in range(len(statements))]
    typed = np.flatnonzero(statements.relation != UNTYPED)
    with progress.task("Finding evidence", len(typed)) as advance:
        for start in range(0, len(typed), _BATCH):
            rows = typed[start : start + _BATCH]
            for row, own in zip(
                rows, _of_batch(view, *pool.as_queries(view, statements[rows])), strict=True
            ):
                found[row] = own
            advance(len(rows))
    for row in range(len(found)):
        if not found[row] and statements.source[row] < view.graph.size:
            found[row] = paths.evidence(view.graph, statements[row : row + 1])[0]
    return found


def _of_batch(view: GraphView, sources: Ints, steps: Ints, answers: Ints) -> list[list[Reason]]:
    rows = ints(np.arange(len(sources)))

    def best(listed: Shortlist) -> np.ndarray:
        values = listed.at(rows, answers, view.size)
        return np.where(values[0] > 0, values[-1], -1).astype(int)

    rules = best(view.rules.apply(view.paths, sources, steps, _DESCRIBED))
    traits = {
        name: best(each.follow(view.edges, sources, steps, _DESCRIBED, len(view.traits))[0])
        for name, each in view.traits.items()
        if name != "definition"
    }
    found = []
    for row, query in enumerate(
        zip(sources.tolist(), steps.tolist(), answers.tolist(), strict=True)
    ):
        own = [_by_rule(view, rules[row], query[0], query[2]), *_by_words(view, *query)]
        by_trait = [_by_trait(view, name, best[row], *query) for name, best in traits.items()]
        own.append(max(by_trait, key=_confidence))
        sound = [reason for reason in own if reason and _confidence(reason) >= _MIN_CONFIDENCE]
        shown = sorted(sound, key=_confidence, reverse=True)[:_SHOWN]
        found.append(shown or _shared_words(view, query[0], query[2]))
    return found


def _confidence(reason: Reason | None) -> float:
    return reason.hits / (reason.cases + 2) if reason and reason.hits and reason.cases else 0


def _step(view: GraphView, step: int, node: int) -> Step:
    direction: Direction = "backward" if step % 2 else "forward"
    if step >= view.steps:
        return Step(EXTRA_STEPS[(step - view.steps) // 2], direction, view.name(node))
    if view.inverse[step] == step:
        direction = "both"
    return Step(view.graph.cached(paths.phrase, step // 2), direction, view.name(node))


def _by_rule(view: GraphView, rule: int, source: int, answer: int) -> Reason | None:
    if rule < 0:
        return None
    body = [int(step) for step in view.rules.bodies[rule] if step >= 0]
    if not (path := _path(view, [source], body, answer)):
        return None
    cases, hits = view.rules.cases_and_hits(rule)
    steps = tuple(_step(view, step, node) for step, node in zip(body, path[1:], strict=True))
    return Reason("rule", start=view.name(source), steps=steps, hits=hits, cases=cases)


def _path(view: GraphView, path: list[int], body: list[int], end: int) -> list[int] | None:
    """A path to `end` along the rule's `body`. It never fans out from a hub on the way."""
    reached = view.paths.ends(path[-1], body[0])
    if len(path) > 1 and len(reached) > paths.HUB_DEGREE:
        return None
    if len(body) == 1:
        return [*path, end] if end in reached else None
    onward = (node for node in reached.tolist() if node != end and node not in path)
    return next(filter(None, (_path(view, [*path, node], body[1:], end) for node in onward)), None)


def _by_words(view: GraphView, source: int, step: int, answer: int) -> list[Reason]:
    """The most confident pattern in the names, and the most confident in the definitions."""
    if not view.text_model:
        return []
    table = view.text_model.suggestions.of(
        ints(np.array([source])), ints(np.array([step])), _DESCRIBED
    )[1]
    found: dict[bool, Reason] = {}
    for match in table.filter(pl.col("target") == answer).iter_rows(named=True):
        ends = (answer, source) if match["backwards"] else (source, answer)
        text, in_definition = _words(view, match["family"], match["row"], *ends)
        found.setdefault(
            in_definition, Reason("words", text, hits=match["hits"], cases=match["cases"])
        )
    return list(found.values())


def _words(view: GraphView, family: int, row: int, source: int, target: int) -> tuple[str, bool]:
    assert view.text_model
    parsed, known = view.text_model.parsed, view.text_model.lexicon.own.texts
    if family == ANALOGY:
        inner, outer, how = view.text_model.related.row(row)
        link = (
            Step(EXTRA_STEPS[0], "forward", view.name(outer))
            if how == ANCESTOR
            else _step(view, how, outer)
        )
        return f"the names are built alike on {view.name(inner)} {link}", False
    if family == SWAP:
        swap = parsed.swaps.row(row, named=True)
        old, new = (
            parsed.texts.phrase(swap["start"], swap["end"]),
            known.phrase(swap["start_target"], swap["end_target"]),
        )
        return f'the names differ only in "{old}" and "{new}"', False
    mention, texts = parsed.mentions.row(row, named=True), parsed.texts
    start, end = mention["start"], mention["end"]
    before = texts.phrase(start - min(mention["words_before"], _WORDS_AROUND), start)
    after = texts.phrase(end, end + min(mention["words_after"], _WORDS_AROUND))
    quoted = f"{before} [{texts.phrase(start, end)}] {after}".strip()
    field = {LABEL: "the name", DEFINITION: "the definition"}.get(mention["field"], "a synonym")
    return f'{field} of {view.name(source)} has "{quoted}"', mention["field"] == DEFINITION


def _by_trait(
    view: GraphView, name: str, trait: int, source: int, step: int, answer: int
) -> Reason | None:
    if trait < 0:
        return None
    traits = view.traits[name]
    holders = traits.holders.indices[
        traits.holders.indptr[trait] : traits.holders.indptr[trait + 1]
    ]
    holders = ints(holders[holders != source])
    groups = view.edges.groups(holders, np.full(len(holders), step, np.int32))
    hits = int(np.isin(holders, view.edges.ends(answer, view.inverse[step])).sum())
    column = int(traits.columns[trait])
    if name == "edge":
        shared = (
            f"with {_step(view, view.inverse[view.edges.steps[column]], view.edges.nodes[column])}"
        )
    elif name == "class":
        shared = f"under or linked to {view.name(column)}"
    else:
        assert view.text_model
        shared = f'named with "{view.text_model.lexicon.phrase(column)}"'
    text = f"others {shared} have {_step(view, step, answer)}"
    return Reason("trait", text, hits=hits, cases=int((groups >= 0).sum())) if hits > 1 else None


def _shared_words(view: GraphView, source: int, answer: int) -> list[Reason]:
    """The words that the two names share: the fallback when no rule or pattern applies."""
    shared = view.text_model.shared_words(source, answer) if view.text_model else []
    return [Reason("words", f'the names share "{" ".join(shared)}"')] if shared else []
