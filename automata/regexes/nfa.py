"""Nondeterministic automata with empty moves."""

from __future__ import annotations

from collections.abc import Iterable

from automata.alphabet import Alphabet
from automata.dfa.dfa import Dfa
from automata.dfa.graphs import reachable
from automata.dfa.table import explore
from automata.support.limits import Effort, Limits


class Nfa:
    """`moves[state]` lists the codes of some letters, each time with the state that they lead to."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.empty_moves: list[list[int]] = []
        self.moves: list[list[tuple[frozenset[int], int]]] = []
        self.start, self.end = self.state(), self.state()

    def state(self) -> int:
        self.empty_moves.append([])
        self.moves.append([])
        return len(self.moves) - 1

    def determinized(self, limits: Limits, effort: Effort) -> Dfa:
        """The subset construction. Its start accepts if the empty word is accepted."""
        matters = {self.end, *(state for state, moves in enumerate(self.moves) if moves)}
        # Once such a state is reached every word is accepted, so the other states are of no account.
        sinks = {s for s in self.loops_on_every_letter() if self.end in self.empty_moves[s]}

        def closure(states: Iterable[int]) -> tuple[int, ...]:
            reached = reachable(self.empty_moves, states)
            effort.spend(len(reached))
            if not sinks.isdisjoint(reached):
                return (self.end, min(sinks))
            return tuple(sorted(reached & matters))

        def successors(subset: tuple[int, ...]) -> list[tuple[int, ...]]:
            targets: list[list[int]] = [[] for _ in self.alphabet.symbols]
            for state in subset:
                for codes, target in self.moves[state]:
                    for code in codes:
                        targets[code].append(target)
            return [closure(states) if states else () for states in targets]

        subsets, rows = explore(closure([self.start]), successors, limits)
        return Dfa(self.alphabet, rows, frozenset(k for k, s in enumerate(subsets) if self.end in s))

    def loops_on_every_letter(self) -> set[int]:
        return {
            state
            for state, moves in enumerate(self.moves)
            if any(target == state and len(codes) == self.alphabet.size for codes, target in moves)
        }
