"""A circuit without guesses as Python code that takes a state through all letters at once."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable

from automata.circuit.circuit import Circuit
from automata.circuit.gates import FALSE, TRUE, Gates
from automata.circuit.invariant import StateSet

_MOST_LETTERS = 1 << 12
_MOST_BITS = 1 << 22  # Of all successors of one state.
_DEEPEST_EXPRESSION = 25

Move = tuple[int, int, bool]  # A class of letters, the state that it leads to, and whether it accepts.


def can_step(circuit: Circuit) -> bool:
    letters = circuit.alphabet.size
    few = letters <= _MOST_LETTERS or not circuit.alphabet.propositional
    return not circuit.guesses and few and min(letters, _MOST_LETTERS) * circuit.latches <= _MOST_BITS


class Stepper:
    """A state is an integer with one bit a latch.

    Letters that the circuit cannot tell apart form a class, and each class has a lane in one long
    integer. A value that does not depend on the letter is 0 or -1, which fills every lane.
    """

    start = 0

    def __init__(self, circuit: Circuit) -> None:
        self._latches = circuit.latches
        self._width = max(1, circuit.latches)
        fixed = _letter_functions(circuit)
        signatures: dict[tuple[str, ...], int] = {}
        columns = [format(bits, f"0{circuit.alphabet.size}b")[::-1] for bits in set(fixed.values())]
        self.class_of = [signatures.setdefault(row, len(signatures)) for row in zip(*columns, strict=True)]
        firsts = {number: code for code, number in reversed(list(enumerate(self.class_of)))}
        self.letters = [firsts[number] for number in range(len(firsts))]  # The least code of each class.
        lanes = {
            node: sum((bits >> code & 1) << k * self._width for k, code in enumerate(self.letters))
            for node, bits in fixed.items()
        }
        self._step = _compile(circuit, lanes, sum(1 << k * self._width for k in range(len(self.letters))))

    def moves(self, state: int) -> list[Move]:
        """For each class that the constraint allows, in alphabet order."""
        allowed, accepted, shared, packed = self._step(state)
        width = self._width
        mask = (1 << width) - 1
        moves = []
        while allowed:
            lowest = allowed & -allowed
            allowed ^= lowest
            shift = lowest.bit_length() - 1
            moves.append((shift // width, shared | packed >> shift & mask, accepted & lowest != 0))
        return moves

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


def _compile(
    circuit: Circuit, lanes: dict[int, int], ones: int
) -> Callable[[int], tuple[int, int, int, int]]:
    first_latch, first_gate = circuit.first_latch, circuit.first_gate
    # Latches that copy others move together, by one shift for each distance. This keeps the code of
    # a long delay line short.
    copies: dict[int, int] = {}
    computed = {}
    for k, literal in enumerate(circuit.next):
        source = (literal >> 1) - first_latch
        if 0 <= source < circuit.latches and not literal & 1:
            copies[k - source] = copies.get(k - source, 0) | 1 << source
        else:
            computed[k] = literal
    roots = [circuit.constraint, circuit.accept, *computed.values()]
    uses = Counter(literal >> 1 for literal in roots)
    for node in reversed(range(first_gate, first_gate + len(circuit.gates))):
        if node in uses and node not in lanes:
            uses.update(literal >> 1 for literal in circuit.gates[node - first_gate])

    # The source holds only names and numbers that are made here, never a user's text.
    constants = {f"c{node}": value for node, value in lanes.items()} | {"ones": ones}
    lines: list[str] = []
    texts: dict[int, str] = {}
    depths: Counter[int] = Counter()
    varies = set(lanes)

    def text(literal: int) -> str:
        return "~" * (literal & 1) + texts[literal >> 1]

    for node in sorted(uses):
        if node in lanes:
            texts[node] = f"c{node}"
            continue
        if node < first_gate:
            texts[node] = f"(-(s>>{node - first_latch}&1))"
        else:
            a, b = circuit.gates[node - first_gate]
            texts[node] = f"({text(a)}&{text(b)})"
            depths[node] = 1 + max(depths[a >> 1], depths[b >> 1])
            if a >> 1 in varies or b >> 1 in varies:
                varies.add(node)
        if uses[node] > 1 or depths[node] > _DEEPEST_EXPRESSION:
            lines.append(f"n{node}={texts[node]}")
            texts[node], depths[node] = f"n{node}", 0
    lines.append("shared=packed=0")
    for number, (distance, sources) in enumerate(copies.items()):
        constants[f"m{number}"] = sources
        lines.append(f"shared|=(s&m{number}){'<<' if distance >= 0 else '>>'}{abs(distance)}")
    for k, literal in computed.items():
        lines.append(
            f"packed|=({text(literal)}&ones)<<{k}"
            if literal >> 1 in varies
            else f"shared|=({text(literal)}&1)<<{k}"
        )
    lines.append(f"return {text(circuit.constraint)}&ones,{text(circuit.accept)},shared,packed")
    scope: dict[str, object] = dict(constants)
    exec("def step(s):\n " + "\n ".join(lines), scope)
    return scope["step"]  # type: ignore[return-value]
