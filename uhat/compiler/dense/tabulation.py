"""From a model's numbers to finite tables over the vectors that can occur."""

from __future__ import annotations

from contextlib import suppress
from operator import mul
from typing import NamedTuple

from automata.support.errors import LimitReached
from automata.support.limits import Effort, Exhausted, Limits
from uhat.compiler.dense.argmax import apply_head, directions, possible_winners
from uhat.compiler.dense.graphs import (
    Edge,
    LabelGraph,
    Numbering,
    all_words,
    bit_places,
    mirrored,
    propagate,
    reverse_graph,
    shrink,
)
from uhat.compiler.dense.heads import NOTHING, HeadTable, LabelRow, Ranking, merge_labels
from uhat.compiler.dense.stages import Stage, Vector, bit_length, plan_stages, product_cost
from uhat.model.layers import Mask
from uhat.model.model import Model

# An exact graph spares the next stage the pairs of a query and a key that cannot meet. So it may cost
# about as much as treating all pairs would.
_EXACT_EFFORT = 300_000
_EXACT_EFFORT_PER_PAIR = 10

_Value = tuple[bool, Vector]  # Whether the position is the last, and its vector.


class Tables(NamedTuple):
    """A model without numbers. The last head's outcome at the last position is 1 to accept, else 0."""

    letters: list[tuple[int, int]]  # Each letter's label at an inner position, and at the last.
    heads: list[HeadTable]


def label_tables(model: Model, limits: Limits, effort: Effort) -> Tables:
    embedding, stages = plan_stages(model, effort)
    values: Numbering[_Value] = Numbering()
    letters = [(values[False, inner], values[True, last]) for inner, last in embedding]
    # Only the sequences of labels matter here, so all edges get the same letter.
    graph = [[(0, *edge[1:]) for edge in edges] for edges in all_words(list(dict.fromkeys(letters)))]
    heads = []
    for stage in stages:
        head, fetched = _rank_keys(graph, stage, list(values), effort)
        winners = list(possible_winners(graph, head, effort))
        possible = [0] * len(values)
        for _, (_, label, _), entries in winners:
            possible[label] |= entries
        values = _fill_outcomes(head, stage, list(values), possible, fetched, effort)
        heads.append(head)
        if len(heads) < len(stages):
            following = stages[len(heads)]
            pairs = len(values) * sum(following.paths[last].query is not None for last, _ in values)
            exact = _exact_graph(graph, head, _EXACT_EFFORT + _EXACT_EFFORT_PER_PAIR * pairs, limits, effort)
            graph = exact or _loose_graph(len(graph), head, winners, effort)
            if len(heads) + 1 < len(stages):
                graph = shrink(graph, effort, forwards=directions(head.mask)[-1])
    classes = [int(last and vector[0] > 0) for last, vector in values]
    for depth in reversed(range(len(heads))):
        heads[depth], classes = merge_labels(heads[depth], classes, effort)
    return Tables([(classes[inner], classes[last]) for inner, last in letters], heads)


def _rank_keys(
    graph: LabelGraph, stage: Stage, values: list[_Value], effort: Effort
) -> tuple[HeadTable, list[list[Vector]]]:
    """The stage's head, still without outcomes, and what each entry of each ranking fetches."""
    keys: Numbering[tuple[Vector, Vector]] = Numbering()
    queries: Numbering[Vector | None] = Numbering()
    rows = []
    for last, vector in values:
        path = stage.paths[last]
        key = keys[path.key(vector, effort), tuple([vector[k] for k in path.shown])]
        rows.append(LabelRow(key, queries[path.query(vector, effort) if path.query else None], {}))
    listed = list(keys)
    shown: Numbering[Vector] = Numbering()
    shown_by = [shown[vector] for _, vector in listed]
    vectors = list(shown)
    key_bits = max(bit_length(vector) for vector, _ in listed)
    rankings = []
    fetched: list[list[Vector]] = []
    for query, bits in zip(queries, _visible_keys(graph, stage.mask, rows, effort), strict=True):
        if query is None:
            rankings.append(Ranking((0,), {}))
            fetched.append([()])
            continue
        count = bits.bit_count()
        effort.spend(4 + 3 * count + product_cost(count * len(query), bit_length(query), key_bits))
        offers = {key: (sum(map(mul, query, listed[key][0])), shown_by[key]) for key in bit_places(bits)}
        entries = {offer: entry for entry, offer in enumerate(sorted(set(offers.values())), 1)}
        scores: Numbering[int] = Numbering()
        levels = (0, *[1 + scores[score] for score, _ in entries])
        rankings.append(Ranking(levels, {key: entries[offer] for key, offer in offers.items()}))
        fetched.append([(), *[vectors[number] for _, number in entries]])
    return HeadTable(stage.mask, stage.tie, rankings, rows), fetched


def _visible_keys(graph: LabelGraph, mask: Mask, rows: list[LabelRow], effort: Effort) -> list[int]:
    """For each ranking, as bits, the keys that the mask can show it."""
    visible = [0] * (1 + max(row.ranking for row in rows))
    cost = 1 + len(rows) // 3000
    for forwards in directions(mask):
        oriented = graph if forwards else reverse_graph(graph, effort)
        seen = propagate(oriented, 0, lambda bits, label: bits | 1 << rows[label].key, cost, effort)
        for state, edges in enumerate(graph):
            for _, label, target in edges:
                visible[rows[label].ranking] |= seen[state if forwards else mirrored(target)]
    if mask not in (Mask.BEFORE, Mask.AFTER):
        for key, ranking, _ in rows:
            visible[ranking] |= 1 << key
    return visible


def _fill_outcomes(
    head: HeadTable,
    stage: Stage,
    values: list[_Value],
    possible: list[int],
    fetched: list[list[Vector]],
    effort: Effort,
) -> Numbering[_Value]:
    """Give each row the outcomes of its `possible` entries. The result numbers the new values."""
    results: Numbering[_Value] = Numbering()
    addends: dict[_Value, Vector] = {}
    for (last, vector), row, entries in zip(values, head.rows, possible, strict=True):
        path = stage.paths[last]
        own = path.own(vector, effort)
        for entry in bit_places(entries if path.query else 1 << NOTHING):
            shown = fetched[row.ranking][entry]
            if (last, shown) not in addends:
                addends[last, shown] = path.fetched(shown, effort) if shown else (0,) * len(own)
            row.outcomes[entry] = results[last, path.finish(own, addends[last, shown], effort)]
    return results


def _exact_graph(
    graph: LabelGraph, head: HeadTable, worth: int, limits: Limits, effort: Effort
) -> LabelGraph | None:
    """The graph after the head, unless it takes more effort than it is `worth`."""
    granted = int(min(worth, effort.left + 1))
    trial, result = Effort(granted), None
    with suppress(Exhausted, LimitReached):
        result = apply_head(graph, head, limits, trial)
    effort.spend(granted - int(max(trial.left, 0)))
    return result


def _loose_graph(
    states: int, head: HeadTable, winners: list[tuple[int, Edge, int]], effort: Effort
) -> LabelGraph:
    """A graph with the true paths after the head and more: each edge takes any outcome that it can."""
    graph: LabelGraph = [[] for _ in range(states)]
    for state, (letter, label, target), entries in winners:
        effort.spend(1 + entries.bit_count())
        outcomes = head.rows[label].outcomes
        graph[state] += [(letter, outcomes[entry], target) for entry in bit_places(entries)]
    return [list(dict.fromkeys(edges)) for edges in graph]
