"""Merging the states that no word tells apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from automata.dfa.table import TransitionTable

Automaton = TypeVar("Automaton", bound=TransitionTable)

# A round of Moore's algorithm runs inside the interpreter's C loops, but a long chain needs a round
# for each state. Hopcroft's takes over after this many rounds that add under a quarter more blocks.
_SLOW_ROUNDS = 4


def minimize(dfa: Automaton) -> Automaton:
    """The minimal DFA for the non-empty words, numbered breadth-first. Its start never accepts."""
    if 0 not in dfa.accepting:
        return quotient(dfa)
    rows = (*dfa.transitions, dfa.transitions[0])
    return quotient(replace(dfa, transitions=rows), start=dfa.states)


def quotient(dfa: Automaton, start: int = 0) -> Automaton:
    """The minimal DFA from `start`, numbered breadth-first. Here the empty word counts like any other."""
    rows, accepting = dfa.transitions, dfa.accepting
    block = refine(rows, map(accepting.__contains__, range(len(rows))))
    number = [-1] * len(rows)
    number[block[start]] = 0
    chosen = [start]
    for state in chosen:
        for target in rows[state]:
            if number[block[target]] < 0:
                number[block[target]] = len(chosen)
                chosen.append(target)
    rename = list(map(number.__getitem__, block)).__getitem__
    return replace(
        dfa,
        transitions=tuple([tuple(map(rename, rows[state])) for state in chosen]),
        accepting=frozenset(k for k, state in enumerate(chosen) if state in accepting),
    )


def refine(transitions: Sequence[Sequence[int]], colours: Iterable[Hashable]) -> list[int]:
    """The block of each state in the coarsest partition that respects colours and transitions.

    Blocks are numbered from 0 in the order of their first states. The cost is O(k n log n).
    """
    columns = list(dict.fromkeys(zip(*transitions, strict=True)))
    block, count = _numbered(colours)
    slow = 0
    while count < len(block):
        look = block.__getitem__
        finer, more = _numbered(zip(block, *[map(look, column) for column in columns], strict=True))
        if more == count:
            break
        slow += 4 * more < 5 * count
        if slow == _SLOW_ROUNDS:
            return _numbered(_hopcroft(columns, finer, more, _splitters(block, finer)))[0]
        block, count = finer, more
    return block


def _numbered(keys: Iterable[Hashable]) -> tuple[list[int], int]:
    numbers: dict[Hashable, int] = {}
    number = numbers.setdefault
    return [number(key, len(numbers)) for key in keys], len(numbers)


def _splitters(coarse: list[int], fine: list[int]) -> list[int]:
    """`fine` is stable under each coarse block, so under its largest part once under the others."""
    parent = dict(zip(fine, coarse, strict=True))
    largest = {parent[part]: part for part, _ in reversed(Counter(fine).most_common())}
    return [part for part, whole in parent.items() if largest[whole] != part]


def _hopcroft(columns: list[tuple[int, ...]], block: list[int], count: int, waiting: list[int]) -> list[int]:
    members: list[set[int]] = [set() for _ in range(count)]
    for state, number in enumerate(block):
        members[number].add(state)
    # A state that is alone in its block is never split off again.
    crowded = [state for state, number in enumerate(block) if len(members[number]) > 1]
    inverses = []
    for column in columns:
        inverse: dict[int, list[int]] = {}
        for state in crowded:
            inverse.setdefault(column[state], []).append(state)
        inverses.append(inverse.get)
    while waiting:
        splitter = list(members[waiting.pop()])
        for sources in inverses:
            touched: dict[int, list[int]] = {}
            for target in splitter:
                for state in sources(target) or ():
                    touched.setdefault(block[state], []).append(state)
            for number, states in touched.items():
                whole = members[number]
                if len(states) == len(whole):
                    continue
                # The smaller half gets the new number, so a state moves at most log n times.
                half = set(states) if 2 * len(states) <= len(whole) else whole.difference(states)
                whole -= half
                for state in half:
                    block[state] = len(members)
                waiting.append(len(members))
                members.append(half)
    return block
