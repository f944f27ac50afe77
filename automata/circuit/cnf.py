"""A SAT solver over an and-inverter graph."""

from __future__ import annotations

from collections.abc import Generator, Iterable

from pysat.solvers import Glucose4

from automata.circuit.circuit import Circuit
from automata.circuit.gates import TRUE, Gates

_CONFLICTS_A_TURN = 2000


class Solver(Gates):
    """Gates whose clauses reach the solver only when a question or a requirement depends on them."""

    def __init__(self) -> None:
        super().__init__()
        self._solver = Glucose4()
        self._encoded: set[int] = set()
        self._model: list[int] = []
        self._solver.add_clause([_dimacs(TRUE)])

    def step(self, circuit: Circuit, state: Iterable[int] | None = None) -> list[int]:
        """Copy one step of a circuit, from `state` or from any. Returns our literal for each of its own."""
        inputs = [self.variable() for _ in range(circuit.inputs)]
        latches = [self.variable() for _ in circuit.next] if state is None else list(state)
        return circuit.evaluate(inputs + latches, 1, self.both)

    def require(self, *literals: int) -> None:
        """Add the clause that one of `literals` holds."""
        self._solver.add_clause(self._prepared(literals))

    def solve(self, *assumptions: int) -> bool:
        satisfiable = bool(self._solver.solve(self._prepared(assumptions)))
        if satisfiable:
            self._model = self._solver.get_model()
        return satisfiable

    def attempt(self, *assumptions: int) -> bool | None:
        """As `solve`, or None after a fixed number of conflicts. Another attempt goes on from there."""
        self._solver.conf_budget(_CONFLICTS_A_TURN)
        satisfiable: bool | None = self._solver.solve_limited(self._prepared(assumptions))
        if satisfiable:
            self._model = self._solver.get_model()
        return satisfiable

    def solve_in_turns(self, progress: int, *assumptions: int) -> Generator[int, None, bool]:
        while (satisfiable := self.attempt(*assumptions)) is None:
            yield progress
        return satisfiable

    def lower(self, progress: int, bits: Iterable[int]) -> Generator[int, None, None]:
        """Make the last model the least in the order of `bits`, and require it."""
        for bit in bits:
            # A failed attempt leaves the last model in place, and that one has the bit set.
            clear = not self.value(bit) or (yield from self.solve_in_turns(progress, bit ^ 1))
            self.require(bit ^ clear)

    def value(self, literal: int) -> bool:
        """In the last model. Ask only for variables and for gates that were encoded by then."""
        node = literal >> 1
        return (node < len(self._model) and self._model[node] > 0) != bool(literal & 1)

    def core(self) -> set[int]:
        """Assumptions that suffice for the last "no"."""
        return {2 * (abs(number) - 1) + (number < 0) for number in self._solver.get_core() or ()}

    def prefer(self, literals: Iterable[int]) -> None:
        """Have the next search try these first."""
        self._solver.set_phases([_dimacs(literal) for literal in literals])

    def encode(self, literals: Iterable[int]) -> None:
        encoded, operands, add = self._encoded, self.operands, self._solver.add_clause
        stack = [literal >> 1 for literal in literals]
        while stack:
            node = stack.pop()
            if (pair := operands[node]) and node not in encoded:
                encoded.add(node)
                gate, a, b = node + 1, _dimacs(pair[0]), _dimacs(pair[1])
                add([-gate, a])
                add([-gate, b])
                add([gate, -a, -b])
                stack += (pair[0] >> 1, pair[1] >> 1)

    def _prepared(self, literals: tuple[int, ...]) -> list[int]:
        self.encode(literals)
        return [_dimacs(literal) for literal in literals]


def _dimacs(literal: int) -> int:
    return -(literal >> 1) - 1 if literal & 1 else (literal >> 1) + 1
