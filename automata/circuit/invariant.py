"""Sets of latch states, in a form that pickles and that a certificate stores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from automata.circuit.gates import FALSE, TRUE, Gates


class StateSet(NamedTuple):
    """An and-inverter graph. Node 0 is false, the next nodes are the latches, and then come the gates."""

    latches: int
    gates: tuple[tuple[int, int], ...]
    root: int

    @classmethod
    def build(cls, latches: int, define: Callable[[Gates, list[int]], int]) -> StateSet:
        """The set that `define` draws in a graph, given the latches' literals."""
        graph = Gates()
        root = define(graph, [graph.variable() for _ in range(latches)])
        return cls(latches, tuple(pair for pair in graph.operands if pair), root)

    def holds(self, graph: Gates, state: Sequence[int]) -> int:
        """The literal in `graph` for: the state with these latch literals is in the set."""
        values = [FALSE, TRUE]
        for literal in state:
            values += (literal, literal ^ 1)
        for a, b in self.gates:
            literal = graph.both(values[a], values[b])
            values += (literal, literal ^ 1)
        return values[self.root]
