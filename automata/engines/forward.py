"""Breadth-first search from the start, on BDDs. It wins on proofs over many states."""

from __future__ import annotations

from collections.abc import Generator

from automata.bdd.ordering import by_structure
from automata.bdd.system import Frontier, System
from automata.circuit.circuit import Circuit
from automata.search import Found, Proved, Request, Search


def search(circuit: Circuit, request: Request) -> Search:
    frontier = Frontier(System(circuit, by_structure(circuit)))
    while True:
        if outcome := (yield from search_to_depth(frontier, frontier.depth + 1, request)):
            return outcome


def search_to_depth(
    frontier: Frontier, depth: int, request: Request
) -> Generator[int, None, Found | Proved | None]:
    """Search on to `depth`, unless the question is settled sooner."""
    system, layers = frontier.system, frontier.layers
    while frontier.depth < depth:
        yield frontier.depth
        if not frontier.advance():
            return Proved(system.state_set(frontier.reached) if request.certify else None)
        if (accepted := layers[-1] & system.goal).satisfiable():
            return Found.of_word(system.first_path([*layers[:-1], accepted])[0], request)
    return None
