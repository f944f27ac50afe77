"""The sequential circuit that a question is translated to, and that the engines search."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from automata.alphabet import Alphabet


@dataclass(frozen=True)
class Circuit:
    """A sequential and-inverter circuit that reads one letter a step.

    Nodes are numbered as in AIGER: 0 is false; then come the bits of the letter's code, highest first;
    the guesses; the latches, which start at 0; and the gates. A word is accepted when some guesses
    make `constraint` hold at every step and `accept` at the last. At most one sequence of guesses
    does, so accepting runs count words.
    """

    alphabet: Alphabet
    guesses: int
    next: tuple[int, ...]  # The literal that each latch takes on.
    gates: tuple[tuple[int, int], ...]
    constraint: int
    accept: int
    properties: tuple[int, ...] = ()  # Literals whose disjunction is `accept`, to be searched apart.
    mirrored: bool = False  # The circuit reads words from their end.

    @cached_property
    def inputs(self) -> int:
        return self.alphabet.bits + self.guesses

    @property
    def latches(self) -> int:
        return len(self.next)

    @cached_property
    def first_latch(self) -> int:
        return 1 + self.inputs

    @cached_property
    def first_gate(self) -> int:
        return 1 + self.inputs + self.latches

    def latch(self, index: int) -> int:
        """The literal of a latch."""
        return 2 * (self.first_latch + index)

    def delayed(self, latch: int) -> int | None:
        """The earlier latch that this one copies, or negates, a step later."""
        source = (self.next[latch] >> 1) - self.first_latch
        return source if 0 <= source < latch else None

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The nodes that `literals` depend on within one step, in ascending order."""
        first_gate, gates = self.first_gate, self.gates
        seen = {literal >> 1 for literal in literals}
        stack = list(seen)
        while stack:
            node = stack.pop()
            if node >= first_gate:
                for operand in gates[node - first_gate]:
                    if operand >> 1 not in seen:
                        seen.add(operand >> 1)
                        stack.append(operand >> 1)
        return sorted(seen)

    def evaluate(self, leaves: Sequence[int], ones: int, both: Callable[[int, int], int]) -> list[int]:
        """The value of every literal, where `leaves` gives the inputs and then the latches.

        Values are negated by exclusive or with `ones`. So they may be bit vectors, to simulate many
        steps at once, or literals of another graph, to copy the circuit into it.
        """
        values = [0, ones]
        for leaf in leaves:
            values += (leaf, leaf ^ ones)
        for a, b in self.gates:
            value = both(values[a], values[b])
            values += (value, value ^ ones)
        return values
