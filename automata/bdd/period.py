"""The period and the memory of a circuit, guessed from one long run.

Everything here is a heuristic. It chooses a variable order, a period and invariants to try, and no
verdict rests on it.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import NamedTuple

from automata.bdd.manager import Bdd
from automata.bdd.ordering import FEW_INPUTS, by_structure, depths, free_inputs
from automata.bdd.system import System
from automata.circuit.circuit import Circuit

FIRST_SAMPLE = 48  # Steps. Each further sample is twice as long.
_LONGEST_PERIOD = 256
_SHORT_LINE = 10


class Periodicity(NamedTuple):
    period: int
    lead: int  # The steps before the first period.
    order: list[int]  # For `System`, with the inputs of each step of a period as spare variables.
    memory: frozenset[int]  # The latches that hold their value for long.
    constants: dict[int, bool]  # Latches that seem to have one value whenever a period begins.


def period_input(circuit: Circuit, step: int, index: int) -> int:
    """The number of the spare variable for an input at one step of a period."""
    return -1 - step * circuit.inputs - index


def fixed_period(circuit: Circuit, period: int = 1, lead: int = 0) -> Periodicity:
    order = _wide_order(circuit, period) if free_inputs(circuit) else _order(circuit, period, {})
    return Periodicity(period, lead, order, frozenset(), {})


def delay_line_period(circuit: Circuit) -> Periodicity:
    """For a circuit with no period. A relation that shifts a long delay line only partway is exponential
    in the shift, so the longest line stands in for the period.
    """
    lengths: list[int] = []
    for source in map(circuit.delayed, range(circuit.latches)):
        lengths.append(1 if source is None else 1 + lengths[source])
    period = max(lengths, default=1)
    if not _SHORT_LINE < period <= _LONGEST_PERIOD or free_inputs(circuit) > FEW_INPUTS:
        return fixed_period(circuit)
    return Periodicity(period, period, _order(circuit, period, {}), frozenset(), {})


def find_period(system: System, layers: Sequence[Bdd]) -> Periodicity | None:
    """None if the run seems too short to tell."""
    circuit = system.circuit
    # The last steps may be on their way to an error that is not yet detected.
    length = (len(layers) - 1) * 7 // 8
    leaves = [bits & (1 << length) - 1 for bits in _sample_run(system, layers)]
    history, writes = leaves[circuit.inputs :], _writes(circuit, leaves, length)
    first_writes = {k: (times & -times).bit_length() for k, times in enumerate(writes)}
    warm = length // 2
    period = _period([values >> warm for values in history], length - warm)
    long_enough = length > 32 * (circuit.latches + 1)
    if not long_enough and (period is None or max(first_writes.values(), default=0) > length * 2 // 3):
        return None
    period = period or 1
    beats = sum(1 << time for time in range(0, length, period))
    memory = {
        k: first_writes[k] for k, times in enumerate(writes) if times.bit_count() * period * 3 < length * 2
    }
    # A period is simplest when it begins just after the registers were loaded.
    phase = max(range(period), key=lambda k: sum((times >> k & beats).bit_count() for times in writes))
    settled = max(period, max(first_writes.values(), default=0))
    lead = settled + (phase + 1 - settled) % period
    moments = beats << lead & (1 << length) - 1
    constants = {
        k: bool(values & moments)
        for k, values in enumerate(history)
        # A memory cell that was 0 throughout is most likely just waiting for its turn.
        if values & moments == moments or (not values & moments and k not in memory)
    }
    # A long run leaves its guesses little choice, but propositions stay free.
    wide = free_inputs(circuit) - circuit.guesses > FEW_INPUTS
    order = _wide_order(circuit, period) if wide else _order(circuit, period, memory)
    return Periodicity(period, lead, order, frozenset(memory), constants)


def _sample_run(system: System, layers: Sequence[Bdd]) -> list[int]:
    """For each input and latch, its values along some path to the last layer, one bit a step."""
    variables = [*system.inputs, *system.now[:-1]]
    inputs = system.variables(system.inputs)
    rows, states = [], layers[-1]
    for layer in reversed(layers[:-1]):
        # Each layer mentions every variable that matters, so a cube of it pins the state down.
        step = (system.steps_into(states) & layer).pick_cube_dd()
        values = step.pick_cube() or []
        rows.append(["01"[values[variable] is True] for variable in variables])
        states = step.exists(inputs)
    return [int("".join(column), 2) for column in zip(*rows, strict=True)]


def _writes(circuit: Circuit, leaves: list[int], length: int) -> list[int]:
    """For each latch, the steps at which its next value does not depend on its own."""
    ones = (1 << length) - 1
    values = circuit.evaluate(leaves, ones, operator.and_)
    writes = []
    for k, literal in enumerate(circuit.next):
        own = circuit.latch(k)
        flipped = {own: values[own ^ 1], own ^ 1: values[own]}
        for node in circuit.cone([literal]):
            if node >= circuit.first_gate:
                a, b = circuit.gates[node - circuit.first_gate]
                if a in flipped or b in flipped:
                    value = flipped.get(a, values[a]) & flipped.get(b, values[b])
                    flipped[2 * node], flipped[2 * node + 1] = value, value ^ ones
        writes.append(flipped.get(literal, values[literal]) ^ values[literal] ^ ones)
    return writes


def _period(history: list[int], length: int) -> int | None:
    """The shortest period of any latch that changes."""
    changing = [values for values in history if 0 < values < (1 << length) - 1]
    for period in range(2, min(length // 3, _LONGEST_PERIOD) + 1):
        if any(values >> period == values & (1 << length - period) - 1 for values in changing):
            return period
    return None


def _order(circuit: Circuit, period: int, memory: dict[int, int]) -> list[int]:
    """Control by depth, each input of a period beside the latches where it ends up; then memory by time."""
    depth = depths(circuit)
    keys = {node: (0, depth[node], 1) for node in by_structure(circuit)}
    for k, time in memory.items():
        keys[circuit.first_latch + k] = (1, time, depth[circuit.first_latch + k])
    for step in range(period):
        for index in range(circuit.inputs):
            keys[period_input(circuit, step, index)] = (0, period - step, 0)
    return sorted(keys, key=keys.__getitem__)


def _wide_order(circuit: Circuit, period: int) -> list[int]:
    """By structure, with the copies of an input side by side."""
    order = []
    for node in by_structure(circuit):
        order.append(node)
        if node < circuit.first_latch:
            order += (period_input(circuit, step, node - 1) for step in range(period))
    return order
