"""Several steps of a circuit as one relation, and its powers by repeated squaring.

The relation covers one whole period of the circuit, such as one cell of a tiling. A single step shifts
every delay line by one place, and BDDs for partial shifts grow exponentially when they are composed. After
a whole period each line is back in phase, so the relation only says how the stored data change.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from automata.bdd.manager import AND, Bdd
from automata.bdd.period import Periodicity, period_input
from automata.bdd.system import System

_CONTROL_PERIODS = 600


class Powers:
    """Exact on every state that whole periods reach from `origin`. Elsewhere transitions may be missing.

    `labelled` relates `now` to `then` and the inputs of each step. `finishing` holds the states from
    which a word is accepted within a period.
    """

    def __init__(self, system: System, periodicity: Periodicity, origin: Bdd) -> None:
        self.system, self.period, self.origin = system, periodicity.period, origin
        circuit = system.circuit
        self.inputs = [
            [system.variable[period_input(circuit, step, index)] for index in range(circuit.inputs)]
            for step in range(periodicity.period)
        ]
        self.labels = system.variables(variable for step in self.inputs for variable in step)
        self.now, self.middle, self.then = map(system.variables, (system.now, system.middle, system.then))
        self.ending_in_middle = system.renaming(system.then, system.middle)
        self.starting_in_middle = system.renaming(system.now, system.middle)
        constants = {
            k: value
            for k, value in periodicity.constants.items()
            if origin.imp(self._cube({k: value})).valid()
        }
        while not self._unroll(constants):
            system.tidy()
        relation = self.labelled.exists(self.labels)
        # A constant may be a memory latch too, and the relation says nothing where it has the other value.
        self.sources = self._control_invariant(relation, periodicity.memory) & self._cube(constants)
        self.labelled &= self.sources
        self._powers = [relation & self.sources]

    def power(self, level: int) -> Bdd:
        """The relation of exactly `2 ** level` periods."""
        while len(self._powers) <= level:
            half = self._powers[-1]
            self._powers.append(
                self.ending_in_middle(half).apply_exists(AND, self.starting_in_middle(half), self.middle)
            )
            self.system.tidy()
        return self._powers[level]

    def image(self, states: Bdd, level: int = 0) -> Bdd:
        return self.system.settle(states.apply_exists(AND, self.power(level), self.now))

    def preimage(self, states: Bdd, level: int = 0) -> Bdd:
        return self.power(level).apply_exists(AND, self.system.advance(states), self.then)

    def jump(self, states: Bdd, periods: int, move: Callable[[Bdd, int], Bdd]) -> Bdd:
        for level in reversed(range(periods.bit_length())):
            if periods >> level & 1:
                states = move(states, level)
        return states

    def restricted(self, labelled: Bdd) -> Powers:
        """The same periods with only some of the transitions."""
        other = copy(self)
        other.labelled, other._powers = labelled, [labelled.exists(self.labels)]
        return other

    def _cube(self, constants: dict[int, bool]) -> Bdd:
        return self.system.cube((self.system.now[k], value) for k, value in constants.items())

    def _unroll(self, constants: dict[int, bool]) -> bool:
        """Build the relation from states with these constants, or drop those that it does not keep."""
        system, circuit = self.system, self.system.circuit
        truth = (system.false, system.true)
        state = [truth[constants[k]] if k in constants else system.var(v) for k, v in enumerate(system.now)]
        allowed, finishing = system.true, system.false
        for variables in self.inputs:
            inputs = [system.var(variable) for variable in variables]
            known = dict(enumerate([system.false, *inputs, *state[:-1]]))
            allowed &= system.evaluate(circuit.constraint, known)
            # Where the constraint leaves an input no choice, the functions below need not read it.
            if (forced := [self._simplest(f, f, allowed) for f in inputs]) != inputs:
                known = dict(enumerate([system.false, *forced, *state[:-1]]))
            state = [
                self._simplest(system.evaluate(literal, known), before, allowed)
                for literal, before in zip(system.next, state, strict=True)
            ]
            finishing |= allowed.apply_exists(AND, state[-1], self.labels)
        broken = [k for k, value in constants.items() if state[k] != truth[value]]
        broken = [k for k in broken if (allowed & (state[k] ^ truth[constants[k]])).satisfiable()]
        # The other latches of a delay line hold data too, and would break one a round.
        lines = {self._line(k) for k in broken}
        for k in [k for k in constants if self._line(k) in lines]:
            del constants[k]
        if broken:
            return False
        assumed = self._cube(constants)
        for k in system.bottom_up:
            allowed &= system.var(system.then[k]).equiv(state[k])
            system.tidy()
        self.labelled, self.finishing = allowed & assumed, finishing & assumed
        return True

    def _line(self, latch: int) -> int:
        """The first latch of the delay line that this one is on."""
        while (source := self.system.circuit.delayed(latch)) is not None:
            latch = source
        return latch

    def _simplest(self, f: Bdd, before: Bdd, allowed: Bdd) -> Bdd:
        """A constant or the old value, if either equals `f` wherever the steps so far are allowed."""
        system = self.system
        within = f & allowed
        if within == system.false:
            return system.false
        if within == allowed:
            return system.true
        return before if within == before & allowed else f

    def _control_invariant(self, relation: Bdd, memory: frozenset[int]) -> Bdd:
        """A set that periods never leave: what the control part reaches when the memory is free."""
        system = self.system
        free = system.variables(system.now[k] for k in memory)
        control = relation.exists(free & system.variables(system.then[k] for k in memory))
        reached = layer = self.origin.exists(free)
        for _ in range(_CONTROL_PERIODS):
            layer = system.settle(layer.apply_exists(AND, control, self.now)) & ~reached
            if not layer.satisfiable():
                return reached
            reached |= layer
        return reached | system.settle(control.exists(self.now))
