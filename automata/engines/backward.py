"""Breadth-first search from acceptance, on BDDs.

It substitutes into the latches that a set reads and builds no relation, so a step costs what the set
costs, however many latches there are. It wins on deep formulas.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache

from automata.bdd.manager import Bdd, fold
from automata.bdd.ordering import by_structure
from automata.bdd.system import System
from automata.circuit.circuit import Circuit
from automata.circuit.stepper import Stepper, can_step
from automata.search import Found, Proved, Request, Search

_SMALL = 32


def search(circuit: Circuit, request: Request) -> Search:
    system = System(circuit, by_structure(circuit))
    inputs, constraint = system.variables(system.inputs), system.function(circuit.constraint)
    compose = _composer(system)
    # `steps[k]` holds the inputs and states that lead into `layers[k]`. A layer has every state whose
    # nearest acceptance is that many steps away, and perhaps nearer ones.
    layers, steps, reached = [system.goal], list[Bdd](), system.false
    while not _has_start(layers[-1]):
        yield len(steps)
        steps.append(compose(layers[-1]) & constraint)
        layer = steps[-1].exists(inputs)
        new = layer & ~reached
        if not new.satisfiable():
            return Proved(system.state_set(~reached) if request.certify else None)
        reached |= layer
        size = layer.node_count()
        layers.append(layer if size <= _SMALL or size <= new.node_count() else new)
        system.tidy()
    if can_step(circuit) and not circuit.mirrored:
        return Found.of_word(_walk(system, steps[::-1]), request)
    if not (circuit.guesses or circuit.mirrored or circuit.alphabet.propositional):
        return Found.of_word(_walk_gates(system, steps[::-1]), request)
    return Found.of_word(system.first_path([system.start, *layers[-2::-1]], backward=True)[0], request)


def _composer(system: System) -> Callable[[Bdd], Bdd]:
    """The function that puts each latch's next value in its place."""

    def following(variable: int) -> Bdd:
        return system.function(system.next[system.latch_of[variable]])

    substitution = cache(lambda: Bdd.make_substitution([(v, following(v)) for v in system.now]))

    def compose(states: Bdd) -> Bdd:
        # The library's substitution walks all variables on every call.
        if states.node_count() * 20 < len(system.now):
            known = {system.true: system.true, system.false: system.false}
            return fold(states, known, lambda v, high, low: following(v).ite(high, low))
        return states.substitute(substitution())

    return compose


def _has_start(states: Bdd) -> bool:
    while (low := states.cofactor_false()) is not None:
        states = low
    return states.valid()


def _walk(system: System, steps: list[Bdd]) -> list[int]:
    """Follow the one state of a circuit without guesses, taking the least letter that stays on course."""
    stepper, bits = Stepper(system.circuit), {bit: k for k, bit in enumerate(reversed(system.bits))}
    state, word = stepper.start, []

    def allows(step: Bdd, code: int) -> bool:
        while (variable := step.node_var()) is not None:
            value = code & 1 << bits[variable] if variable in bits else state & 1 << system.latch_of[variable]
            step = (step.cofactor_true() if value else step.cofactor_false()) or step
        return step.valid()

    for step in steps:
        number = next(n for n, code in enumerate(stepper.letters) if allows(step, code))
        state = stepper.successor(state, number)
        word.append(stepper.letters[number])
    return word


def _walk_gates(system: System, steps: list[Bdd]) -> list[int]:
    """The same, where letters and latches are too many to try all letters at once."""
    circuit, word = system.circuit, []
    state = [0] * circuit.latches

    def branch(variable: int, high: Bdd, low: Bdd) -> Bdd:
        if variable in system.latch_of:
            return high if state[system.latch_of[variable]] else low
        return system.var(variable).ite(high, low)

    for step in steps:
        letters = fold(step, {system.true: system.true, system.false: system.false}, branch)
        code, _ = system.least(letters, system.bits)
        bits = [code >> place & 1 for place in reversed(range(circuit.inputs))]
        values = circuit.evaluate([*bits, *state], 1, operator.and_)
        state = [values[literal] for literal in circuit.next]
        word.append(code)
    return word
