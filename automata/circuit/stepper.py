"""A circuit without guesses as Python code that takes a state through all letters at once."""

from __future__ import annotations

import operator
from collections.abc import Iterable

from automata.circuit.circuit import Circuit
from automata.circuit.gates import FALSE, TRUE, Gates
from automata.circuit.invariant import StateSet
from automata.circuit.step_code import compile_step

_MOST_LETTERS = 1 << 12
_MOST_BITS = 1 << 22  # Of all successors of one state.

Move = tuple[int, int, bool]  # A class of letters, the state that it leads to, and whether it accepts.


def can_step(circuit: Circuit) -> bool:
    letters = circuit.alphabet.size
    few = letters <= _MOST_LETTERS or not circuit.alphabet.propositional
    return not circuit.guesses and few and min(letters, _MOST_LETTERS) * circuit.latches <= _MOST_BITS


class Stepper:
    """A state is an integer with one bit a latch.

    Letters that the circuit cannot tell apart form a class, and each class has a lane in one long
    integer, as wide as a state.
    """

    start = 0

    def __init__(self, circuit: Circuit) -> None:
        self._latches = circuit.latches
        self._width = 8 * (circuit.latches // 8 + 1)
        self._mask = (1 << self._width) - 1
        size = circuit.alphabet.size
        columns = {node: format(bits, f"0{size}b")[::-1] for node, bits in _letter_functions(circuit).items()}
        signatures: dict[tuple[str, ...], int] = {}
        rows = zip(*set(columns.values()), strict=True)
        self.class_of = [signatures.setdefault(row, len(signatures)) for row in rows]
        firsts = {number: code for code, number in reversed(list(enumerate(self.class_of)))}
        self.letters = [firsts[number] for number in range(len(firsts))]  # The least code of each class.
        lanes = {node: self._lanes(column) for node, column in columns.items()}
        self._step = compile_step(circuit, lanes, self._lanes("1" * size))

    def _lanes(self, column: str) -> int:
        """From a digit for each code, a bit for each class."""
        data = bytearray(len(self.letters) * self._width // 8)
        data[:: self._width // 8] = [column[code] == "1" for code in self.letters]
        return int.from_bytes(data, "little")

    def moves(self, state: int) -> list[Move]:
        """For each class that the constraint allows, in alphabet order."""
        allowed, accepted, shared, packed = self._step(state)
        width, mask = self._width, self._mask
        moves = []
        while allowed:
            lowest = allowed & -allowed
            allowed ^= lowest
            shift = lowest.bit_length() - 1
            moves.append((shift // width, shared | packed >> shift & mask, accepted & lowest != 0))
        return moves

    def successor(self, state: int, number: int) -> int:
        """After a letter of the class `number`, which the constraint must allow."""
        _, _, shared, packed = self._step(state)
        return shared | packed >> number * self._width & self._mask

    def union(self, states: Iterable[int]) -> StateSet:
        def define(graph: Gates, latches: list[int]) -> int:
            # A trie from the lowest bit up, in which equal subtries are one node.
            level = dict.fromkeys(states, TRUE)
            for latch in latches:
                level = {
                    rest: graph.choose(latch, level.get(2 * rest + 1, FALSE), level.get(2 * rest, FALSE))
                    for rest in dict.fromkeys(state >> 1 for state in level)
                }
            return level[0]

        return StateSet.build(self._latches, define)


def _letter_functions(circuit: Circuit) -> dict[int, int]:
    """The truth table of each node that depends on the letter alone, if anything else reads it."""
    size, bits = circuit.alphabet.size, circuit.alphabet.bits
    tables = [
        int("".join("01"[code >> bit & 1] for code in reversed(range(size))), 2)
        for bit in reversed(range(bits))
    ]
    values = circuit.evaluate(tables + [0] * circuit.latches, (1 << size) - 1, operator.and_)
    pure = [True] * circuit.first_latch + [False] * circuit.latches
    read = {0, *(literal >> 1 for literal in (*circuit.next, circuit.constraint, circuit.accept))}
    for a, b in circuit.gates:
        pure.append(pure[a >> 1] and pure[b >> 1])
        if not pure[-1]:
            read.update((a >> 1, b >> 1))
    return {node: values[2 * node] for node in read if pure[node]}
