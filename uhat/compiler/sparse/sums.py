"""Sums of tables of values, of which only a window matters."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import or_

from automata.bdd.manager import Bdd
from uhat.compiler.sparse.guards import Guards, GuardTable
from uhat.compiler.sparse.partition import Partition
from uhat.compiler.sparse.windows import Window

_SHORT_TABLE = 8


class SortedTable:
    """A long table, in which all the values past a threshold have one guard."""

    def __init__(self, guards: Guards, table: GuardTable) -> None:
        guards.work(len(table))
        self._guards, self._values = guards, sorted(table)
        self._parts = Partition(guards, map(table.__getitem__, self._values))
        self._onwards = [*accumulate(reversed(self._parts.parts), or_, initial=guards.false)][::-1]

    def plus(self, addend: int, where: Bdd, window: Window) -> Iterator[tuple[int, Bdd]]:
        """The sums with their guards, as `add_tables` counts them, for an addend that holds `where`."""
        self._guards.work(5)
        (low, high), values, onwards = window, self._values, self._onwards
        start = 0 if low is None else bisect_right(values, low - addend)
        stop = len(values) if high is None else bisect_left(values, high - addend)
        if start < stop:
            for k, common in self._parts.meet(where & (onwards[start] ^ onwards[stop])):
                yield addend + values[k], common
        if high is not None and (common := where & onwards[stop]).satisfiable():
            yield high, common


def add_tables(guards: Guards, first: GuardTable, second: GuardTable, window: Window) -> GuardTable:
    """Sums above the window count as its high end. Those up to its low end are left out."""
    pairs = _every_pair if min(len(first), len(second)) <= _SHORT_TABLE else _pairs_that_matter
    return guards.gathered(pairs(guards, first, second, window))


def _every_pair(
    guards: Guards, first: GuardTable, second: GuardTable, window: Window
) -> Iterator[tuple[int, Bdd]]:
    low, high = window
    for addend, where in second.items():
        guards.work(2 + len(first))
        for before, guard in first.items():
            value = before + addend
            if (low is None or value > low) and (common := guard & where).satisfiable():
                yield value if high is None or value < high else high, common


def _pairs_that_matter(
    guards: Guards, first: GuardTable, second: GuardTable, window: Window
) -> Iterator[tuple[int, Bdd]]:
    # Joining a small guard to a large one copies whichever has the higher variables.
    outer, inner = sorted((first, second), key=lambda table: next(iter(table.values())).node_var() or 0)
    ascending = SortedTable(guards, inner)
    for addend, where in outer.items():
        yield from ascending.plus(addend, where, window)
