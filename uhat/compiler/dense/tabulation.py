"""From a model's numbers to finite tables over the vectors that can occur."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple, TypeVar

from automata.circuit.builder import Scope
from automata.support.errors import LimitReached
from automata.support.limits import Effort, Exhausted, Limits
from uhat.compiler.dense.argmax import apply_heads, directions
from uhat.compiler.dense.arithmetic import Scores, stage_outputs
from uhat.compiler.dense.forms import Vector
from uhat.compiler.dense.graphs import LabelGraph, Numbering, relabelled, shrink
from uhat.compiler.dense.heads import HeadTable, merge_labels
from uhat.compiler.dense.stages import Plan, Stage
from uhat.compiler.dense.surroundings import Surroundings, surroundings_after, surroundings_in
from uhat.compiler.dense.winners import Cases
from uhat.compiler.dense.words import Words, words_in_scope
from uhat.model.graph_model import GraphModel

Result = TypeVar("Result")

# A graph is worth this much. One that costs more has many states for few labels, such as sets of letters.
_GRAPH_EFFORT = 30_000
_GRAPH_EFFORT_PER_CASE = 100


class Tables(NamedTuple):
    """A model without numbers. The last head's outcome at the last position is 1 to accept, else 0."""

    words: Words
    labels: list[int]  # For each of its places.
    heads: list[HeadTable]


def label_tables(model: GraphModel, scope: Scope, limits: Limits, effort: Effort) -> Tables:
    plan, words = Plan(model.graph, model.accept, effort), words_in_scope(model, scope, limits, effort)
    if not words.places:
        return Tables(words, [], [])
    labels, steps = _Labels(plan, words, limits, effort), []
    for stage in plan.stages:
        with obstacle(f"{stage.name}, where {len(labels.vectors):,} different vectors meet"):
            steps.append(labels.advance(stage))
    classes: list[int | None] = [labels.vectors[vector][0] for vector, _ in labels.listed]
    heads = []
    for tables, outcomes in reversed(steps):
        classes = [None if label is None else classes[label] for label in outcomes]
        for table in reversed(tables):
            with obstacle(f"the table of {table.name}"):
                merged, classes = merge_labels(table, classes, effort)
            heads.append(merged)
    return Tables(words, [label or 0 for label in classes], heads[::-1])


class _Labels:
    """The labels between two stages, and what is known of where they occur."""

    def __init__(self, plan: Plan, words: Words, limits: Limits, effort: Effort) -> None:
        self._limits, self._effort = limits, effort
        self.vectors = plan.embedding([(token, offset) for token, offset, _ in words.places])
        self.listed = [
            (k, last) for k, (_, _, last) in enumerate(words.places)
        ]  # A vector, and if it is last.
        # Only the sequences of labels matter here, so all edges get the same letter.
        self._graph: LabelGraph | None = [[(0, *edge[1:]) for edge in edges] for edges in words.graph]
        # For each label, as bits, the sets that it is in: all, those of a position, and those of one origin.
        self._groups = [1 | 2 << offset for _, offset, _ in words.places]
        self._facts = [Surroundings(0, 0, ())] * len(self.listed)

    def advance(self, stage: Stage) -> tuple[list[HeadTable], list[int | None]]:
        """Pass a stage. The result is its tables, and the new label of each case that may occur."""
        effort, old = self._effort, self.listed
        heads = [Scores(head, self.vectors, effort) for head in stage.heads]
        if self._graph and heads:
            self._facts = surroundings_in(self._graph, self._groups, effort)
        cases = Cases(heads, [vector for vector, _ in old], self._facts, effort)
        for label, (_, last) in enumerate(old):
            cases.add(label, asks=last or stage.inner)
        graph = None
        if self._graph and not stage.final:
            worth = _GRAPH_EFFORT + _GRAPH_EFFORT_PER_CASE * len(cases.surroundings)
            graph = attempt(partial(apply_heads, self._graph, cases.tables, self._limits), worth, effort)
        occurring: Sequence[int] = range(len(cases.surroundings))
        origins, *fetched = cases.columns
        if graph:
            occurring = sorted({case for edges in graph for _, case, _ in edges})
            origins, *fetched = ([column[case] for case in occurring] for column in cases.columns)
        sources = [self.vectors, *(head.shown for head in heads)]
        outputs = stage_outputs(stage, sources, [[old[k][0] for k in origins], *fetched], effort)
        vectors: Numbering[Vector] = Numbering()
        labels: Numbering[tuple[int, bool]] = Numbering()
        outcomes: list[int | None] = [None] * len(cases.surroundings)
        blank = (0,) * len(stage.outputs)
        for case, origin, vector in zip(occurring, origins, outputs, strict=True):
            last = old[origin][1]
            outcomes[case] = labels[vectors[vector if last or stage.inner else blank], last]
        self.vectors, self.listed, self._graph = list(vectors), list(labels), None
        if not stage.final:
            moves = [
                (origin, case, outcomes[case] or 0) for origin, case in zip(origins, occurring, strict=True)
            ]
            if graph:
                self._follow(graph, moves, forwards=not heads or directions(heads[-1].node.mask)[-1])
            else:
                known = [(origin, cases.surroundings[case], label) for origin, case, label in moves]
                self._facts = surroundings_after(len(old), known, len(labels), effort)
        return cases.tables, outcomes

    def _follow(self, graph: LabelGraph, moves: list[tuple[int, int, int]], *, forwards: bool) -> None:
        """Keep the graph over the cases. A move is an old label, a case, and its new label."""
        graph = relabelled(graph, {case: label for _, case, label in moves}, self._effort)
        self._graph = shrink(graph, self._effort, forwards=forwards)
        unused, groups = max(self._groups).bit_length(), [0] * len(self.listed)
        for origin, _, label in moves:
            groups[label] |= self._groups[origin] | 1 << unused + origin
        self._groups = groups


@contextmanager
def obstacle(name: str) -> Iterator[None]:
    """Names the work that is going on, should it exhaust its effort."""
    try:
        yield
    except Exhausted:
        raise Exhausted(name) from None


def attempt(work: Callable[[Effort], Result], worth: float, effort: Effort) -> Result | None:
    """The result of some work, unless it outgrows a limit or takes more effort than it is `worth`."""
    granted = int(min(worth, effort.left + 1))
    trial, result = Effort(granted), None
    with suppress(Exhausted, LimitReached):
        result = work(trial)
    effort.spend(granted - int(max(trial.left, 0)))
    return result
