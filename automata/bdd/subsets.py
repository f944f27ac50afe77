"""The subset construction for circuits with guesses, with each subset a BDD."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from automata.bdd.manager import AND, Bdd
from automata.bdd.ordering import by_structure
from automata.bdd.system import System
from automata.circuit.circuit import Circuit
from automata.circuit.invariant import StateSet


class Subsets:
    def __init__(self, circuit: Circuit) -> None:
        self._system = system = System(circuit, by_structure(circuit))
        self._bits = system.variables(system.bits)
        self.start = system.start.exists(system.goal)
        self.letters = self.class_of = list(range(circuit.alphabet.size))
        self._cubes = [
            system.cube((bit, bool(code >> k & 1)) for k, bit in enumerate(reversed(system.bits)))
            for code in self.letters
        ]

    def moves(self, state: Bdd) -> list[tuple[int, Hashable, bool]]:
        system = self._system
        steps = system.steps_from(state)
        targets = [steps.apply_exists(AND, cube, self._bits) for cube in self._cubes]
        return [
            (code, target.exists(system.goal), (target & system.goal).satisfiable())
            for code, target in enumerate(targets)
            if target.satisfiable()
        ]

    def union(self, states: Iterable[Bdd]) -> StateSet:
        return self._system.state_set(self._system.any_of(states))
