"""Counting the accepting runs of a circuit on decision diagrams, by steps and for huge lengths by powers.

Counts are of the ways to finish, and are taken from the last step back. States with the same future
then have the same count, and a wrong guess has none.
"""

from __future__ import annotations

from automata.bdd.manager import Bdd
from automata.bdd.ordering import by_depth, by_structure, free_inputs
from automata.bdd.period import FIRST_SAMPLE, Periodicity, delay_line_period, find_period
from automata.bdd.powers import Powers
from automata.bdd.system import Frontier, System
from automata.circuit.circuit import Circuit
from automata.counting.weights import Arithmetic, Weights
from automata.support.limits import Effort, Exhausted, Limits
from automata.support.status import report_known

_MOST_STEPS = 2000
_STEP_COST = 100


def count_runs(circuit: Circuit, length: int, limits: Limits, effort: Effort) -> int:
    if length > _MOST_STEPS:
        # Powers can be dense. They get about as much work as the steps would take.
        share = Effort(min(effort.left, _STEP_COST * length))
        try:
            return count_in_periods(circuit, length, _periodicity(circuit, share), limits, share)
        except Exhausted:
            effort.spend(_STEP_COST * length)
    system = System(circuit, (by_structure if free_inputs(circuit) else by_depth)(circuit), effort)
    arithmetic = Arithmetic(system, limits)
    return arithmetic.at_start(_completions(arithmetic, system.start, length))


def count_in_periods(
    circuit: Circuit, length: int, periodicity: Periodicity, limits: Limits, effort: Effort
) -> int:
    system = System(circuit, periodicity.order, effort)
    arithmetic, lead = Arithmetic(system, limits), min(length - 1, periodicity.lead)
    count, rest = divmod(length - 1 - lead, periodicity.period)
    layers = _layers(system, system.start, lead)
    powers = Powers(system, periodicity, layers[-1])
    weights = _completions(arithmetic, powers.sources, rest + 1)
    labels = [variable for step in powers.inputs for variable in step]
    power = arithmetic.summed({1: _without_verdict(system, powers.labelled)}, labels)
    for level in range(count.bit_length()):
        report_known(f"the runs of {periodicity.period} times 2^{level} steps are counted")
        if level:
            power = arithmetic.product(
                arithmetic.renamed(power, system.then, system.middle, powers.ending_in_middle),
                arithmetic.renamed(power, system.now, system.middle, powers.starting_in_middle),
                system.middle[:-1],
            )
        if count >> level & 1:
            after = arithmetic.renamed(weights, system.now, system.then, system.advance)
            weights = arithmetic.product(power, after, system.then[:-1])
    return arithmetic.at_start(_back(arithmetic, weights, layers[:-1]))


def _completions(arithmetic: Arithmetic, states: Bdd, steps: int) -> Weights:
    """For each of `states`, the number of runs that accept after that many steps."""
    system, circuit = arithmetic.system, arithmetic.system.circuit
    *layers, last = _layers(system, states, steps - 1)
    accepting = last & system.function(circuit.constraint) & system.function(circuit.accept)
    return _back(arithmetic, arithmetic.before({1: system.true}, accepting), layers)


def _layers(system: System, states: Bdd, steps: int) -> list[Bdd]:
    """The states after each number of steps, whether or not the word so far is accepted."""
    layers, images = [states.exists(system.goal)], dict[Bdd, Bdd]()
    for _ in range(steps):
        if layers[-1] not in images:
            images[layers[-1]] = system.image(layers[-1]).exists(system.goal)
        layers.append(images[layers[-1]])
    return layers


def _back(arithmetic: Arithmetic, weights: Weights, layers: list[Bdd]) -> Weights:
    system = arithmetic.system
    source = relation = system.false
    for layer in reversed(layers):
        if layer != source:
            source, relation = layer, _without_verdict(system, system.transitions(layer))
        weights = arithmetic.before(weights, relation)
    return weights


def _without_verdict(system: System, relation: Bdd) -> Bdd:
    return relation.exists(system.goal & system.var(system.then[-1]))


def _periodicity(circuit: Circuit, effort: Effort) -> Periodicity:
    frontier, depth = Frontier(System(circuit, by_depth(circuit), effort)), FIRST_SAMPLE
    while frontier.advance():
        if frontier.depth == depth:
            if periodicity := find_period(frontier.system, frontier.layers):
                return periodicity
            depth *= 2
    return delay_line_period(circuit)
