"""Which of two long words comes first, when their lengths and prefixes are equal."""

from __future__ import annotations

from collections.abc import Sequence

from automata.alphabet import Alphabet
from automata.limits import MAX_ALPHABET, Limits
from automata.symbolic.builder import CircuitBuilder
from automata.symbolic.circuit import Circuit


def signed_circuit(circuit: Circuit, doomed: Sequence[Sequence[int]]) -> Circuit:
    """Accepts the words of both cases. Each code has a new lowest bit, set where the second case accepts.

    So the last letter of the first shortest word names its case. `doomed` lists the latches that rule
    each case out. A run stops once both are ruled out, as it would in the search of either.
    """
    old = circuit.alphabet
    listed = not old.propositional and 2 * old.size <= MAX_ALPHABET
    names = map(str, range(2 * old.size if listed else old.bits + 1))
    builder = CircuitBuilder(Alphabet(names, propositional=not listed), Limits())
    *bits, sign = builder.bits
    guesses = [builder.guess() for _ in range(circuit.guesses)]
    now = [builder.latch() for _ in circuit.next]
    values = circuit.evaluate([*bits, *guesses, *now], 1, builder.both)
    then = [values[literal] for literal in circuit.next]
    for latch, value in zip(now, then, strict=True):
        builder.drive(latch, value)

    def has_hope(state: list[int]) -> int:
        return builder.any_of(builder.all_of(state[k] ^ 1 for k in latches) for latches in doomed)

    builder.constraints += (
        values[circuit.constraint],
        builder.differ(sign, values[circuit.cases[1]]) ^ 1,
        has_hope(now),
        builder.either(has_hope(then), values[circuit.accept]),
    )
    return builder.finish([values[circuit.accept]])
