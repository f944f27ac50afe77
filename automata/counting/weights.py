"""Sums and products of functions from a system's variables to the natural numbers.

A function with few values is a BDD for each, on which operations are native. Once a sum has many
values it becomes a factored diagram, and so does all that is computed from it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from automata.bdd.manager import AND, Bdd
from automata.bdd.system import System
from automata.counting.factored import ONE, Factored, Factory
from automata.support.limits import Limits

Levels = dict[int, Bdd]  # Disjoint sets, by value. Elsewhere the function is 0.
Weights = Levels | Factored

_FEW_VALUES = 16
_FEW_OPERATIONS = 32  # Values times inputs, in a step.


class Arithmetic:
    def __init__(self, system: System, limits: Limits) -> None:
        self.system, self.limits, self.effort = system, limits, system.effort
        self._then = system.variables(system.then)
        self._relation: tuple[Bdd, Factored] = (system.true, ONE)

    def before(self, weights: Weights, relation: Bdd) -> Weights:
        """For each state, the sum over the inputs of the weight of the one state that they lead to."""
        system = self.system
        if isinstance(weights, dict):
            moves = (
                (weight, relation.apply_exists(AND, system.advance(states), self._then))
                for weight, states in weights.items()
            )
            most = 2 + _FEW_OPERATIONS // max(1, len(system.inputs))
            return self.summed(_gathered(moves), system.inputs, most)
        if self._relation[0] != relation:
            self._relation = (relation, self._factored({1: relation}))
        after = self.renamed(weights, system.now, system.then, system.advance)
        return self.product(self._relation[1], after, [*system.inputs, *system.then[:-1]])

    def at_start(self, weights: Weights) -> int:
        if isinstance(weights, dict):
            return next((w for w, states in weights.items() if (states & self.system.start).satisfiable()), 0)
        return Factory(self.effort).product(weights, self._factored({1: self.system.start}), self.system.now)[
            0
        ]

    def renamed(
        self, weights: Weights, old: Sequence[int], new: Sequence[int], rename: Callable[[Bdd], Bdd]
    ) -> Weights:
        if isinstance(weights, dict):
            return {weight: rename(states) for weight, states in weights.items()}
        return Factory(self.effort).product(weights, ONE, renamed=dict(zip(old, new, strict=True)))

    def product(self, left: Weights, right: Weights, variables: Sequence[int]) -> Weights:
        """Summed over all values of `variables`."""
        self.limits.check_size((_bits(left) + _bits(right)) // 4, "the count")
        if not isinstance(left, dict) or not isinstance(right, dict):
            return Factory(self.effort).product(self._factored(left), self._factored(right), variables)
        self.effort.spend(10 * len(left) * len(right))
        return self.summed(_gathered((a * b, both) for a, b, both in _overlaps(left, right)), variables)

    def summed(self, levels: Levels, variables: Sequence[int], most: float = math.inf) -> Weights:
        """The sum over all values of `variables`. It is factored past a few values, and past `most`."""
        system = self.system
        cube, whole = system.variables(variables), system.any_of(levels.values())
        self.effort.spend(len(variables))
        system.tidy()
        total = system.manager.num_vars()
        if whole.sat_count(total) << len(variables) == whole.exists(cube).sat_count(total):
            return {weight: f.exists(cube) for weight, f in levels.items()}  # Each sum has a single term.
        left = sorted(variables)
        while left:
            if len(levels) > min(most, _FEW_VALUES):
                return Factory(self.effort).product(self._factored(levels), ONE, left)
            self.effort.spend(10 + 30 * len(levels))
            var = system.var(left.pop())
            low, high = (
                {w: f.apply_exists(AND, side, var) for w, f in levels.items()} for side in (~var, var)
            )
            for half in (low, high):
                half[0] = ~system.any_of(half.values())
            levels = _gathered((a + b, both) for a, b, both in _overlaps(low, high) if a + b)
        return levels

    def _factored(self, weights: Weights) -> Factored:
        return Factory(self.effort).of_sets(self.system, weights) if isinstance(weights, dict) else weights


def _bits(weights: Weights) -> int:
    """The length of the largest value."""
    if isinstance(weights, dict):
        return max(weights, default=0).bit_length()
    return weights[0].bit_length() + weights[1].bits


def _gathered(pieces: Iterable[tuple[int, Bdd]]) -> Levels:
    levels: Levels = {}
    for weight, states in pieces:
        if states.satisfiable():
            levels[weight] = levels[weight] | states if weight in levels else states
    return levels


def _overlaps(left: Levels, right: Levels) -> Iterator[tuple[int, int, Bdd]]:
    """Each pair of weights that meet, and where. A tree of unions skips the many pairs that do not."""
    weights, levels = list(right), [list(right.values())]
    while len(level := levels[-1]) > 1:
        levels.append([level[k] | level[min(k + 1, len(level) - 1)] for k in range(0, len(level), 2)])
    stack = [(weight, states, len(levels) - 1, 0) for weight, states in left.items()]
    while stack:
        weight, states, height, k = stack.pop()
        if k < len(levels[height]) and (both := states & levels[height][k]).satisfiable():
            if height:
                stack += [(weight, both, height - 1, 2 * k), (weight, both, height - 1, 2 * k + 1)]
            else:
                yield weight, weights[k], both
