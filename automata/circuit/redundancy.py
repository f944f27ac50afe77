"""Finding, by SAT, the latches that a circuit can do without."""

from __future__ import annotations

import operator
import random
from itertools import pairwise

from automata.circuit.circuit import Circuit
from automata.circuit.cnf import Solver
from automata.circuit.gates import FALSE

_SAMPLES = 256
# Solver calls times circuit size. Past these a reduction would cost more than it saves.
_QUICK_WORK = 200_000
_MOST_WORK = 20_000_000


def doomed_latches(circuit: Circuit) -> tuple[list[int], list[int]]:
    """Latches that stay set and rule acceptance out, and those of them that an accepting step can set.

    No accepted word passes through a state with such a latch set, so no step need set it.
    """
    rng = random.Random(0)
    leaves = [rng.getrandbits(_SAMPLES) for _ in range(circuit.inputs + circuit.latches)]
    samples = circuit.evaluate(leaves, (1 << _SAMPLES) - 1, operator.and_)
    accepting = samples[circuit.accept] & samples[circuit.constraint]
    candidates = [
        k
        for k, value in enumerate(circuit.next)
        if not samples[circuit.latch(k)] & (~samples[value] | accepting)
    ]
    if not candidates:
        return [], []
    solver = Solver()
    values = solver.step(circuit)
    solver.require(values[circuit.constraint])
    accept = values[circuit.accept]
    pairs = {k: (values[circuit.latch(k)], values[circuit.next[k]]) for k in candidates}
    solver.encode([accept, *(after for _, after in pairs.values())])
    doomed, late = [], []
    for _ in range(_MOST_WORK // _size(circuit)):
        if not pairs:
            break
        k = next(iter(pairs))
        latch, after = pairs.pop(k)
        # With many latches set, one accepting step clears them all.
        solver.prefer(other for other, _ in pairs.values())
        answers = (solver.attempt(latch, goal) for goal in (accept, after ^ 1))
        escapes = next((answer for answer in answers if answer is not False), False)
        if escapes:
            accepts = solver.value(accept)
            pairs = {
                j: (now, then)
                for j, (now, then) in pairs.items()
                if not solver.value(now) or (solver.value(then) and not accepts)
            }
        elif escapes is False and solver.attempt(after, accept) is False:
            doomed.append(k)
        elif escapes is False and solver.attempt(latch):  # Otherwise an earlier round has dealt with it.
            doomed.append(k)
            late.append(k)
    return doomed, late


def equal_latches(circuit: Circuit, *, thorough: bool) -> dict[int, int | None]:
    """The coarsest inductive partition of the latches and the constant 0.

    All start equal. A class splits when a step from a state that respects the classes tells its
    members apart (van Eijk, "Sequential Equivalence Checking Based on Structural Similarities").
    """
    if circuit.latches * _size(circuit) > (_MOST_WORK if thorough else _QUICK_WORK):
        return {}
    solver = Solver()
    values = solver.step(circuit)
    solver.require(values[circuit.constraint])
    # Index -1 is the constant.
    now = [*(values[circuit.latch(k)] for k in range(circuit.latches)), FALSE]
    after = [*(values[literal] for literal in circuit.next), FALSE]
    solver.encode(after)
    classes = [list(range(-1, circuit.latches))]
    while classes := [members for members in classes if len(members) > 1]:
        # Neighbours are compared, so that most pairs survive a split and keep their gates.
        pairs = [pair for members in classes for pair in pairwise(members)]
        assumed = solver.variable()
        solver.require(assumed ^ 1, *(solver.differ(after[j], after[k]) for j, k in pairs))
        broken = solver.attempt(assumed, *(solver.differ(now[j], now[k]) ^ 1 for j, k in pairs))
        if broken is None:
            return {}
        if not broken:
            return {k: first if first >= 0 else None for first, *others in classes for k in others}
        solver.require(assumed ^ 1)
        classes = [
            [k for k in members if solver.value(after[k]) == side]
            for members in classes
            for side in (False, True)
        ]
    return {}


def _size(circuit: Circuit) -> int:
    return 1 + circuit.latches + len(circuit.gates)
