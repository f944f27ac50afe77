"""From a circuit to an exact recurrent network whose units are single bits."""

from __future__ import annotations

from collections.abc import Sequence
from operator import and_

from automata.circuit.circuit import Circuit
from automata.circuit.gates import FALSE, TRUE
from automata.support.errors import LimitReached
from automata.support.limits import MAX_WIDTH, Limits
from uhat.model.layers import Affine, Row
from uhat.notations.rnn.network import Rnn


def is_deterministic(circuit: Circuit) -> bool:
    """Whether it makes no guess, and its constraint only rules out codes that are no letter's."""
    if circuit.guesses:
        return False
    if any(circuit.first_latch <= node < circuit.first_gate for node in circuit.cone([circuit.constraint])):
        return False
    codes, places = range(circuit.alphabet.size), reversed(range(circuit.alphabet.bits))
    bits = [sum((code >> place & 1) << code for code in codes) for place in places]
    every_letter = (1 << len(codes)) - 1
    values = circuit.evaluate(bits + [0] * circuit.latches, every_letter, and_)
    return values[circuit.constraint] == every_letter


def circuit_to_rnn(circuit: Circuit, limits: Limits) -> Rnn:
    """A state unit for each latch of a deterministic circuit, and one for the verdict.

    The embedding is the letter's code, and the gate `a & b` is the unit `relu(a + b - 1)`.
    """
    state = [*circuit.next] if circuit.accept in circuit.next else [*circuit.next, circuit.accept]
    if len(state) > MAX_WIDTH:
        raise LimitReached(f"the network needs {len(state):,} state units, past the limit of {MAX_WIDTH:,}")
    bits = circuit.alphabet.bits
    levels = _levels(circuit, state)
    limits.check_size(3 * sum(map(len, levels)) + 2 * len(state), "the network")
    columns = {circuit.first_latch + k: k for k in range(circuit.latches)}
    computed = [*range(1, 1 + bits), *(node for level in levels for node in level)]
    columns |= {node: column for column, node in enumerate(computed, len(state))}
    layers = [
        _layer(
            [circuit.gates[node - circuit.first_gate] for node in level[start : start + MAX_WIDTH]], columns
        )
        for level in levels
        for start in range(0, len(level), MAX_WIDTH)
    ]
    layers.append(_layer([(literal,) for literal in state], columns))
    codes = range(circuit.alphabet.size)
    embedding = tuple({k: 1 for k in range(bits) if code >> (bits - 1 - k) & 1} for code in codes)
    accept = {state.index(circuit.accept): 1}
    return Rnn(circuit.alphabet, 1, 0, bits, embedding, (0,) * len(state), tuple(layers), accept)


def _levels(circuit: Circuit, literals: Sequence[int]) -> list[list[int]]:
    """The gates under the literals, grouped so that each reads only earlier groups."""
    depths: dict[int, int] = {}
    levels: dict[int, list[int]] = {}
    for node in circuit.cone(literals):
        if node >= circuit.first_gate:
            a, b = circuit.gates[node - circuit.first_gate]
            depths[node] = 1 + max(depths.get(a >> 1, 0), depths.get(b >> 1, 0))
            levels.setdefault(depths[node], []).append(node)
    return [levels[depth] for depth in sorted(levels)]


def _layer(conjunctions: Sequence[Sequence[int]], columns: dict[int, int]) -> Affine:
    rows: list[Row] = []
    biases = []
    for literals in conjunctions:
        rows.append({columns[x >> 1]: -1 if x & 1 else 1 for x in literals if x not in (FALSE, TRUE)})
        biases.append(1 - len(literals) + sum(literal & 1 for literal in literals))
    return Affine(tuple(rows), tuple(biases))
