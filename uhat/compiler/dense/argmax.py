"""Running a head along a graph, for all its queries at once.

A board is one integer with a field for each ranking and a bit for each entry. Its lower half marks
each ranking's best entry so far, and its upper half the entries that would still displace that one.
Seeing a key is then four operations on integers, however many queries there are.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from automata.support.limits import Effort, Limits
from uhat.compiler.dense.graphs import (
    END,
    START,
    Edge,
    LabelGraph,
    Numbering,
    edge_count,
    mirrored,
    propagate,
    reverse_graph,
    shrink,
)
from uhat.compiler.dense.heads import NOTHING, HeadTable
from uhat.model.layers import Mask, Tie


class _Reading(NamedTuple):
    """What a position with some label does to a board, and takes from it."""

    key: int
    offset: int
    entries: int  # The bits, from `offset` on, that it tells apart.
    outcomes: Mapping[int, int]  # By the entry whose bit is set.
    otherwise: int | None = None  # The outcome if none is.


class _RunningArgmax:
    """The boards of a head that meets the positions in one direction."""

    def __init__(self, head: HeadTable, effort: Effort, *, forwards: bool) -> None:
        *self.offsets, self.width = accumulate([len(r.levels) for r in head.rankings], initial=0)
        self.cost = 1 + self.width // 3000
        # Mask `all` is j<=i forwards and j>i backwards.
        self.sees_itself = head.mask in (Mask.UP_TO, Mask.FROM) or (head.mask is Mask.ALL and forwards)
        keys = head.keys
        effort.spend(keys * (4 + self.width // 100) + sum(len(r.entries) for r in head.rankings))
        marks = [[bytearray(self.width // 8 + 1) for _ in range(4)] for _ in range(keys)]
        for offset, (levels, entries) in zip(self.offsets, head.rankings, strict=True):
            for key, entry in entries.items():
                level = levels[entry]
                places = (NOTHING, entry, bisect_left(levels, level), bisect_right(levels, level))
                for mark, place in zip(marks[key], places, strict=True):
                    mark[offset + place >> 3] |= 1 << (offset + place & 7)
        everything = (1 << 2 * self.width) - 1
        newest_wins = forwards == (head.tie is Tie.RIGHTMOST)
        self.kept: list[int] = []
        self.entered: list[int] = []
        for key_marks in marks:
            bottom, own, level_start, level_end = (int.from_bytes(mark, "little") for mark in key_marks)
            worse, no_better = level_start - bottom, level_end - bottom
            displaced, barred = (no_better, worse) if newest_wins else (worse, no_better)
            self.kept.append(everything ^ displaced ^ barred << self.width)
            self.entered.append(own)
        nothing = int("0" + "".join("1".zfill(len(r.levels)) for r in reversed(head.rankings)), 2)
        self.empty = everything >> self.width << self.width | nothing

    def see(self, board: int, key: int) -> int:
        return board & self.kept[key] | board >> self.width & self.entered[key]


def possible_winners(graph: LabelGraph, head: HeadTable, effort: Effort) -> Iterator[tuple[int, Edge, int]]:
    """Each edge with its source, and as bits the entries that win there on some path.

    The union of all boards that reach a state is enough for that, so no state is split.
    """
    keys = [row.key for row in head.rows]

    def side(forwards: bool) -> tuple[_RunningArgmax, list[int]]:
        board = _RunningArgmax(head, effort, forwards=forwards)
        oriented = graph if forwards else reverse_graph(graph, effort)
        return board, propagate(
            oriented, board.empty, lambda bits, label: board.see(bits, keys[label]), board.cost, effort
        )

    sides = [(forwards, *side(forwards)) for forwards in directions(head.mask)]
    for state, edges in enumerate(graph):
        effort.spend(len(edges) * len(sides) * (1 + sides[0][1].cost))
        for edge in edges:
            key, ranking, _ = head.rows[edge[1]]
            field = (1 << len(head.rankings[ranking].levels)) - 1
            views = []
            for forwards, board, unions in sides:
                bits = unions[state if forwards else mirrored(edge[2])]
                bits = (board.see(bits, key) if board.sees_itself else bits) >> board.offsets[ranking]
                views.append((bits & field, bits >> board.width & field))
            if len(views) == 1:
                yield state, edge, views[0][0]
            else:
                # The best of one side wins if the other side can leave it standing.
                (left, open_left), (right, open_right) = views
                yield state, edge, (left & open_right | right & open_left) if field > 1 else 1


def directions(mask: Mask) -> list[bool]:
    """The passes that a head needs: True for forwards."""
    return [True, False] if mask is Mask.ALL else [mask in (Mask.BEFORE, Mask.UP_TO)]


def apply_head(graph: LabelGraph, head: HeadTable, limits: Limits, effort: Effort) -> LabelGraph:
    """The graph with each label replaced by its outcome."""
    if all(len(row.outcomes) == 1 for row in head.rows):
        effort.spend(len(head.rows) + edge_count(graph) // 4)
        only = [min(row.outcomes.values()) for row in head.rows]
        return [[(letter, only[label], target) for letter, label, target in edges] for edges in graph]
    forwards = directions(head.mask)[0]
    board = _RunningArgmax(head, effort, forwards=forwards)
    readings = [
        _Reading(key, board.offsets[ranking], (1 << len(head.rankings[ranking].levels)) - 1, outcomes)
        for key, ranking, outcomes in head.rows
    ]
    if head.mask is not Mask.ALL:
        return _sweep(graph, board, readings, limits, effort, forwards=forwards)
    # The first pass notes the best entry up to each position, and the second looks for a better one.
    first: list[_Reading] = []
    second: list[_Reading] = []
    find_better = bisect_left if head.tie is Tie.RIGHTMOST else bisect_right
    for reading, row in zip(readings, head.rows, strict=True):
        levels = head.rankings[row.ranking].levels
        effort.spend(len(levels) * (2 + len(levels) // 1000))
        first.append(reading._replace(outcomes={e: len(second) + e for e in range(len(levels))}))
        for entry, level in enumerate(levels):
            better = max(1, find_better(levels, level))
            entries = reading.entries >> better << better
            # An entry without an outcome is always beaten.
            second.append(_Reading(row.key, reading.offset, entries, row.outcomes, row.outcomes.get(entry)))
    graph = shrink(_sweep(graph, board, first, limits, effort, forwards=True), effort, forwards=True)
    return _sweep(graph, _RunningArgmax(head, effort, forwards=False), second, limits, effort, forwards=False)


def _sweep(
    graph: LabelGraph,
    board: _RunningArgmax,
    readings: list[_Reading],
    limits: Limits,
    effort: Effort,
    *,
    forwards: bool,
) -> LabelGraph:
    """The product of the graph with the boards."""
    opposite = reverse_graph(graph, effort)
    if not forwards:
        graph, opposite = opposite, graph
    kept, entered, width, sees_itself = board.kept, board.entered, board.width, board.sees_itself

    def still_read(later: int, label: int) -> int:
        key, offset, entries, _, _ = readings[label]
        read = entries << offset
        return (later | read) & kept[key] if sees_itself else later & kept[key] | read

    # A best entry that every path displaces before it is read makes no difference, so boards that
    # differ only in such entries share a state.
    live = propagate(opposite, 0, still_read, board.cost, effort)
    live[START], live[END] = live[END], live[START]
    numbers: Numbering[tuple[int, int]] = Numbering({(START, -1): START, (END, 0): END})
    pending = deque([(START, board.empty), (END, 0)])
    product: LabelGraph = []
    while pending:
        state, before = pending.popleft()
        effort.spend(1 + (1 + board.cost) * len(graph[state]))
        limits.check_states(len(numbers), "the automaton of a layer")
        edges = []
        accessible = before >> width
        for letter, label, target in graph[state]:
            key, offset, entries, outcomes, otherwise = readings[label]
            after = before & kept[key] | accessible & entered[key]
            winner = ((after if sees_itself else before) >> offset & entries).bit_length() - 1
            number = numbers[target, after & live[target]]
            if number > len(product) + len(pending):
                pending.append((target, after))
            outcome = outcomes[winner] if winner >= 0 else otherwise
            assert outcome is not None
            edges.append((letter, outcome, number))
        product.append(edges)
    return product if forwards else reverse_graph(product, effort)
