"""From a DFA to a circuit."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import compress

from automata.circuit.builder import CannotMirror, CircuitBuilder
from automata.circuit.gates import FALSE
from automata.dfa.dfa import Dfa
from automata.dfa.minimization import minimize


def encode_dfa(dfa: Dfa, builder: CircuitBuilder) -> int:
    """Add a deterministic circuit without guesses. The literal holds when the word so far is accepted."""
    if builder.mirrored:
        raise CannotMirror
    return encode_steps(dfa, builder)


def encode_steps(dfa: Dfa, builder: CircuitBuilder) -> int:
    """Run `dfa` on the letters in the order that the circuit reads them.

    The latches hold the number of the state in binary. The dead state has no number but a latch of
    its own, which never resets and so can become a constraint.
    """
    dfa = minimize(dfa)
    if not dfa.accepting:
        return FALSE
    dead = [
        state not in dfa.accepting and row.count(state) == len(row)
        for state, row in enumerate(dfa.transitions)
    ]
    live = [state for state in range(dfa.states) if not dead[state]]
    code = [0] * dfa.states
    for number, state in enumerate(live):
        code[state] = number
    columns = list(zip(*(dfa.transitions[state] for state in live), strict=True))
    failed = builder.latch() if any(dead) else FALSE
    bits = [builder.latch() for _ in range((len(live) - 1).bit_length())]

    @cache
    def letters(chosen: tuple[int, ...]) -> int:
        return builder.letters(compress(dfa.alphabet.symbols, chosen))

    def enters(marked: Sequence[int]) -> int:
        """A decision diagram over the state's bits for: this letter leads to a marked state."""
        level = list(map(letters, zip(*[map(marked.__getitem__, c) for c in columns], strict=True)))
        for bit in reversed(bits):
            # An odd one out moves up as it is, since the codes above it never occur.
            pairs = zip(level[::2], level[1::2], strict=False)
            level = [builder.choose(bit, high, low) for low, high in pairs] + level[len(level) & ~1 :]
        return level[0]

    if failed != FALSE:
        builder.drive(failed, builder.either(failed, enters(dead)))
    for shift, bit in enumerate(reversed(bits)):
        builder.drive(bit, builder.both(failed ^ 1, enters([number >> shift & 1 for number in code])))
    return builder.both(failed ^ 1, enters([state in dfa.accepting for state in range(dfa.states)]))
