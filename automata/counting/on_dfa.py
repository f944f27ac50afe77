"""The number of words of each length that a DFA accepts."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from automata.counting.recurrences import Recurrence, fit_recurrence
from automata.dfa.dfa import Dfa
from automata.dfa.graphs import components, distances, reachable, reversed_graph
from automata.dfa.operations import live_states
from automata.support.errors import InternalError, LimitReached
from automata.support.limits import Limits
from automata.symbolic.dfa import SymbolicDfa

StateCounts = dict[int, int]  # A number of words for each live state that has any.

_STEPS_WORTH_A_SQUARING = 16  # For each state.


def count_dfa(dfa: Dfa, length: int, limits: Limits | None = None) -> int:
    """The number of accepted words of one length. A huge length costs about its logarithm in steps."""
    live, limits = live_states(dfa), limits or Limits()
    if length <= _STEPS_WORTH_A_SQUARING * dfa.states:
        return next(islice(_Paths(dfa, live).counts(), length, None))
    try:
        return _Paths(dfa, live).recurrence().term(length, limits)
    except LimitReached:
        # The growth may all be at other lengths, as that of (aa|bb)+ is for an odd one.
        idle = _out_of_phase(dfa, live, length, limits)
        if not idle:
            raise
    return _Paths(dfa, live - idle).recurrence().term(length, limits)


def count_recurrence(dfa: Dfa | SymbolicDfa) -> Recurrence:
    """The shortest recurrence of the counts, which start with 0 for the empty word."""
    return _Paths(dfa, live_states(dfa)).recurrence()


def _out_of_phase(dfa: Dfa, live: set[int], length: int, limits: Limits) -> set[int]:
    """States that no accepted word of this length visits, as the period of some component shows."""
    idle: set[int] = set()
    for period in _periods(dfa, live):
        if period > 1 and period * dfa.states <= limits.max_states:
            # The node `q * period + r` is the state q after r letters, modulo the period.
            rows = [set(row) for row in dfa.transitions]
            graph = [[q * period + (r + 1) % period for q in row] for row in rows for r in range(period)]
            ends = [q * period + length % period for q in dfa.accepting]
            visited = reachable(graph, [0]) & reachable(reversed_graph(graph), ends)
            idle |= live - {node // period for node in visited}
    return idle


def _periods(dfa: Dfa, live: set[int]) -> set[int]:
    """Of the live components with more than one cycle, which are those that grow exponentially."""
    component = components(dfa.transitions)
    inner = [[q for q in row if component[q] == component[p]] for p, row in enumerate(dfa.transitions)]
    periods = set()
    for root in {component[state]: state for state in live}.values():
        depth = distances(inner, [root])
        slacks = [depth[state] + 1 - depth[target] for state in depth for target in inner[state]]
        if len(slacks) > len(depth):
            periods.add(math.gcd(*slacks))
    return periods


class _Paths:
    """The paths through the live states. A fresh start state keeps the empty word out."""

    def __init__(self, dfa: Dfa | SymbolicDfa, live: set[int]) -> None:
        self.moves = [[move for move in row.items() if move[0] in live] for row in dfa.multiplicities()]
        self.moves.append(self.moves[0])
        self.start = dfa.states
        self.accepting = dfa.accepting
        self.dimension = len(live) + 1

    def counts(self) -> Iterator[int]:
        weights = {self.start: 1}
        while True:
            yield sum(map(weights.__getitem__, self.accepting.intersection(weights)))
            weights = self._step(weights)

    def recurrence(self) -> Recurrence:
        """A recurrence that fits twice as many terms as there are states holds for ever."""
        counts, enough = self.counts(), 2 * self.dimension + 2
        terms: list[int] = []
        while len(terms) < enough:
            terms += islice(counts, min(max(32, len(terms)), enough - len(terms)))
            found = fit_recurrence(terms)
            if found and (len(terms) == enough or self._holds_in_each_state(found, len(terms) - 1)):
                return found
        raise InternalError("the counts of a DFA fit no recurrence")

    def _holds_in_each_state(self, recurrence: Recurrence, length: int) -> bool:
        """If it does at one length then it does at all later ones, since a step is linear."""
        weights: StateCounts = {}
        for k in range(length + 1):
            weights = self._step(weights)
            if k in recurrence.denominator:
                weights[self.start] = recurrence.denominator[k]
        return not any(weights.values())

    def _step(self, weights: StateCounts) -> StateCounts:
        following: StateCounts = {}
        moves, known = self.moves, following.get
        for state, weight in weights.items():
            for target, letters in moves[state]:
                following[target] = known(target, 0) + (weight if letters == 1 else weight * letters)
        return following
