"""A minimal DFA as the graph that the tests for classes search."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

from automata.dfa.dfa import Dfa
from automata.dfa.graphs import Successors, components, shortest_path
from automata.support.errors import InternalError
from automata.support.limits import Limits
from automata.symbolic.dfa import SymbolicDfa

Codes = list[int]  # A word, as the codes of its letters.


class Structure:
    """Of letters that act alike, only the first is kept."""

    def __init__(self, dfa: Dfa | SymbolicDfa, limits: Limits) -> None:
        firsts = dfa.actions(limits) if isinstance(dfa, SymbolicDfa) else _actions(dfa)
        self.columns = list(firsts)
        self.rows: Successors = list(zip(*firsts, strict=True))
        self.symbols = tuple(firsts.values())
        self.accepting = dfa.accepting
        self.limits = limits

    @cached_property
    def component(self) -> list[int]:
        return components(self.rows)

    @cached_property
    def cyclic_components(self) -> list[list[int]]:
        """The states of each strongly connected component that has a cycle."""
        members: dict[int, list[int]] = {}
        for state, row in enumerate(self.rows):
            if self.component[state] in map(self.component.__getitem__, row):
                members.setdefault(self.component[state], []).append(state)
        return list(members.values())

    def run(self, state: int, word: Sequence[int]) -> int:
        for letter in word:
            state = self.rows[state][letter]
        return state

    def orbit(self, state: int, word: Codes) -> tuple[list[int], int]:
        """The states that the powers of `word` lead to, and the index where they start to repeat."""
        indices: dict[int, int] = {}
        while state not in indices:
            indices[state] = len(indices)
            state = self.run(state, word)
        return list(indices), indices[state]

    def path(self, source: int, targets: Collection[int], letters: Sequence[int] | None = None) -> Codes:
        """The first shortest word, perhaps empty and of `letters` only, that leads to a target."""
        return [] if source in targets else route(self.rows, source, targets, letters)

    def separating_suffix(self, p: int, q: int, *, ends: set[int] | None = None, empty: bool = True) -> Codes:
        """The first shortest word that leads just one of two states to `ends`, by default to acceptance."""
        marked = ends or self.accepting

        def differ(pair: tuple[int, int]) -> bool:
            return (pair[0] in marked) != (pair[1] in marked)

        if empty and differ((p, q)):
            return []
        return _found(shortest_path((p, q), self.side_by_side, differ, self.limits))

    def side_by_side(self, pair: tuple[int, int]) -> list[tuple[int, int]]:
        return list(zip(self.rows[pair[0]], self.rows[pair[1]], strict=True))

    def spell(self, word: Codes) -> list[str]:
        return [self.symbols[letter] for letter in word]


def _actions(dfa: Dfa) -> dict[tuple[int, ...], str]:
    firsts: dict[tuple[int, ...], str] = {}
    for symbol, column in zip(dfa.alphabet.symbols, zip(*dfa.transitions, strict=True), strict=True):
        firsts.setdefault(column, symbol)
    return firsts


def route(
    graph: Successors, source: int, targets: Collection[int], letters: Sequence[int] | None = None
) -> Codes:
    """The first shortest non-empty word that leads to a target. There must be one."""

    def successors(node: int) -> Sequence[int]:
        return graph[node] if letters is None or not graph[node] else [graph[node][k] for k in letters]

    steps = _found(shortest_path(source, successors, targets.__contains__, Limits(max_states=len(graph))))
    return steps if letters is None else [letters[step] for step in steps]


def _found(path: Codes | None) -> Codes:
    if path is None:
        raise InternalError("a path that must exist in a minimal DFA is missing")
    return path
