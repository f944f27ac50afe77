"""Functions to the natural numbers, as decision diagrams whose edges multiply.

Common factors move up, so a product of independent parts is as small as the sum of their sizes,
however many values it takes.
"""

from __future__ import annotations

import math
import sys
from bisect import bisect_left
from collections.abc import Iterable, Mapping

from automata.bdd.manager import Bdd, Bdds, fold
from automata.support.limits import Effort


class Branch:
    """A test of one variable. The factors of its edges are coprime. No value has more than `bits` bits."""

    __slots__ = ("bits", "high", "low", "variable")

    def __init__(self, variable: int, low: Factored, high: Factored) -> None:
        self.variable, self.low, self.high = variable, low, high
        self.bits: int = max(low[0].bit_length() + low[1].bits, high[0].bit_length() + high[1].bits)


Factored = tuple[int, Branch]  # A factor, times the factors along the path that the variables choose.

_END = Branch.__new__(Branch)
_END.variable, _END.bits = sys.maxsize, 0
ZERO, ONE = (0, _END), (1, _END)
_NODE_COST = 5


class Factory:
    """Makes diagrams in which equal parts are one node. One factory serves one result."""

    def __init__(self, effort: Effort) -> None:
        self._effort = effort
        self._nodes: dict[tuple[int, Factored, Factored], Branch] = {}
        self._sums: dict[tuple[Factored, Factored], Factored] = {}

    def of_sets(self, bdds: Bdds, sets: Mapping[int, Bdd]) -> Factored:
        """The sum of each weight where its set holds."""
        known, total = {bdds.false: ZERO, bdds.true: ONE}, ZERO
        for weight, states in sets.items():
            factor, node = fold(states, known, lambda variable, high, low: self._branch(variable, low, high))
            total = self._add(total, (weight * factor, node))
        self._effort.spend(_NODE_COST * len(known))
        return total

    def product(
        self, f: Factored, g: Factored, summed: Iterable[int] = (), renamed: Mapping[int, int] | None = None
    ) -> Factored:
        """`f` times `g`, summed over some variables. A renaming of the others must keep their order."""
        if not f[0] or not g[0]:
            return ZERO
        gone, names = sorted(summed), renamed or {}
        is_gone = frozenset(gone)
        # A pair's value is summed from its top variable down. The last entry counts those left above.
        known: dict[tuple[Branch, Branch], tuple[int, Branch, int]] = {(_END, _END): (1, _END, len(gone))}
        stack = [(f[1], g[1])]
        while stack:
            a, b = pair = stack[-1]
            if pair in known:
                stack.pop()
                continue
            variable = min(a.variable, b.variable)
            above = bisect_left(gone, variable)
            passed = above + (variable in is_gone)
            sides = []
            for (x, c), (y, d) in zip(_sides(a, variable), _sides(b, variable), strict=True):
                if not x or not y:
                    sides.append(ZERO)
                elif value := known.get((c, d)):
                    sides.append((x * y * value[0] << value[2] - passed, value[1]))
                else:
                    stack.append((c, d))
            if len(sides) == 2:
                self._effort.spend(_NODE_COST)
                joined = (
                    self._add(*sides)
                    if passed > above
                    else self._branch(names.get(variable, variable), *sides)
                )
                known[pair] = (*joined, above)
        factor, node, above = known[f[1], g[1]]
        return f[0] * g[0] * factor << above, node

    def _branch(self, variable: int, low: Factored, high: Factored) -> Factored:
        if low == high:
            return low
        common = math.gcd(low[0], high[0])
        if common > 1:
            low, high = (low[0] // common, low[1]), (high[0] // common, high[1])
        key = (variable, low, high)
        return common, self._nodes.get(key) or self._nodes.setdefault(key, Branch(*key))

    def _add(self, f: Factored, g: Factored) -> Factored:
        known = self._sums
        # A task with a variable has both its halves on `done`, and joins them.
        tasks: list[tuple[Factored, Factored, int, int]] = [(f, g, 1, -1)]
        done: list[Factored] = []
        while tasks:
            f, g, common, variable = tasks.pop()
            (x, a), (y, b) = f, g
            if variable >= 0:
                self._effort.spend(_NODE_COST)
                high = done.pop()
                total = known[f, g] = self._branch(variable, done.pop(), high)
            elif not x or not y or a is b:
                total = (x + y, a if x else b)
            else:
                common = math.gcd(x, y)
                (x, a), (y, b) = f, g = (x // common, a), (y // common, b)
                if (f, g) not in known:
                    variable = min(a.variable, b.variable)
                    tasks.append((f, g, common, variable))
                    for (u, c), (v, d) in zip(
                        _sides(a, variable)[::-1], _sides(b, variable)[::-1], strict=True
                    ):
                        tasks.append(((x * u, c), (y * v, d), 1, -1))
                    continue
                total = known[f, g]
            done.append((common * total[0], total[1]))
        return done[0]


def _sides(node: Branch, variable: int) -> tuple[Factored, Factored]:
    return (node.low, node.high) if node.variable == variable else ((1, node), (1, node))
