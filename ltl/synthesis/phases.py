"""A DFA that reads each letter together with its phase: the position modulo some number.

If no word counts whose length is a multiple of that number, this automaton has no counter at all. Its
formula tests phases by MOD.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from automata.alphabet import Alphabet
from automata.dfa.dfa import Dfa
from automata.dfa.table import explore
from automata.support.limits import Limits
from ltl.covers import set_bits
from ltl.formula import Formula, any_of, both, modulo, negate
from ltl.letters import letter_test, letter_test_size


@dataclass(frozen=True)
class PhasedDfa:
    """Its inputs are all letters in the phase of position 1, then all in that of position 2, and so on.

    A set of inputs, or of phases, is an integer with one bit for each.
    """

    alphabet: Alphabet
    transitions: Sequence[Sequence[int]]
    accepting: frozenset[int]
    modulus: int = 1
    void: int | None = None  # Where an input in the wrong phase leads. No word gets there.

    def test(self, inputs: int) -> Formula:
        """That the letter and its phase are among `inputs`."""
        return any_of(
            both(letter_test(self.alphabet, letters), self._phase_test(phases))
            for letters, phases in self._phases_by_letters(inputs).items()
        )

    def test_size(self, inputs: int) -> int:
        sizes = [
            letter_test_size(self.alphabet, letters)
            + 2 * min(phases.bit_count(), self.modulus - phases.bit_count())
            for letters, phases in self._phases_by_letters(inputs).items()
        ]
        return max(1, sum(sizes) + len(sizes) - 1)

    def _phases_by_letters(self, inputs: int) -> dict[int, int]:
        size, phases = self.alphabet.size, dict[int, int]()
        for phase in range(self.modulus):
            if letters := inputs >> phase * size & (1 << size) - 1:
                phases[letters] = phases.get(letters, 0) | 1 << phase
        return phases

    def _phase_test(self, phases: int) -> Formula:
        inside, outside = self._mods(phases), self._mods(phases ^ (1 << self.modulus) - 1)
        return any_of(inside) if len(inside) <= len(outside) else negate(any_of(outside))

    def _mods(self, phases: int) -> list[Formula]:
        """MODs that together hold in just these phases, with small moduli where they can."""
        mods, left = [], phases
        for divisor, comb in self._combs:
            for phase in set_bits(phases & (1 << divisor) - 1):
                if comb << phase & left and not comb << phase & ~phases:
                    mods.append(modulo(divisor, phase + 1))
                    left &= ~(comb << phase)
        return mods

    @cached_property
    def _combs(self) -> list[tuple[int, int]]:
        """Each divisor of the modulus, and the set of its multiples."""
        every = (1 << self.modulus) - 1
        return [(d, every // ((1 << d) - 1)) for d in range(1, self.modulus + 1) if self.modulus % d == 0]


def with_phases(dfa: Dfa, modulus: int, limits: Limits) -> PhasedDfa:
    """A state also knows the phase of the next letter, unless no letter leaves it."""
    if modulus == 1:
        return PhasedDfa(dfa.alphabet, dfa.transitions, dfa.accepting)
    size, void = dfa.alphabet.size, (-1, 0)
    sinks = {-1, *(state for state, row in enumerate(dfa.transitions) if set(row) == {state})}
    entries = 0

    def successors(pair: tuple[int, int]) -> list[tuple[int, int]]:
        nonlocal entries
        limits.check_size(entries := entries + size * modulus, "the automaton that knows the position")
        state, phase = pair
        if state in sinks:
            return [pair] * (size * modulus)
        targets = [(q, 0 if q in sinks else (phase + 1) % modulus) for q in dfa.transitions[state]]
        return [void] * (size * phase) + targets + [void] * (size * (modulus - 1 - phase))

    pairs, rows = explore((0, 0), successors, limits)
    accepting = frozenset(k for k, (state, _) in enumerate(pairs) if state in dfa.accepting)
    return PhasedDfa(dfa.alphabet, rows, accepting, modulus, pairs.index(void))
