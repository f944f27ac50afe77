"""The transition table of a deterministic automaton, and two ways to build one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from automata.alphabet import Alphabet
from automata.support.limits import Limits
from automata.support.notes import note

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True)
class TransitionTable:
    """Complete, with the start in state 0. `transitions[state][k]` follows the alphabet's k-th symbol.

    Whether state 0 accepts has no bearing on the empty word, which no language holds.
    """

    alphabet: Alphabet
    transitions: tuple[tuple[int, ...], ...]
    accepting: frozenset[int]

    @property
    def states(self) -> int:
        return len(self.transitions)

    def multiplicities(self) -> Sequence[Mapping[int, int]]:
        """For each state, the number of letters that lead to each successor."""
        return list(map(Counter, self.transitions))


def from_partial(
    alphabet: Alphabet, targets: Sequence[Mapping[int, int]], start: int, accepting: Iterable[int]
) -> TransitionTable:
    """A user's automaton, made complete. `targets[state]` maps the codes of some letters to states."""
    dead, codes = len(targets), range(alphabet.size)
    swap = list(range(dead + 1))
    swap[0], swap[start] = start, 0
    rows = [tuple([swap[targets[state].get(code, dead)] for code in codes]) for state in swap[:dead]]
    if any(len(row) < alphabet.size for row in targets):
        rows.append((dead,) * alphabet.size)
    final = frozenset(swap[state] for state in accepting)
    if 0 in final:
        note("the DFA accepts the empty word, which is ignored")
    return TransitionTable(alphabet, tuple(rows), final)


def explore(
    start: State, successors: Callable[[State], Iterable[State]], limits: Limits
) -> tuple[Sequence[State], tuple[tuple[int, ...], ...]]:
    """The states reachable from `start`, numbered breadth-first, and the transitions between them."""
    states, numbers, rows = [start], {start: 0}, []
    for state in states:
        row = []
        for target in successors(state):
            number = numbers.setdefault(target, len(states))
            if number == len(states):
                states.append(target)
            row.append(number)
        rows.append(tuple(row))
        limits.check_states(len(states))
    return states, tuple(rows)
