"""Iterative squaring, which finds the length of a shortest word without walking along it.

Burch, Clarke, McMillan, Dill and Hwang, "Symbolic Model Checking: 10^20 States and Beyond".
"""

from __future__ import annotations

from automata.bdd.long_word import LongWord
from automata.bdd.manager import Bdd
from automata.bdd.ordering import by_depth
from automata.bdd.period import FIRST_SAMPLE, Periodicity, find_period
from automata.bdd.powers import Powers
from automata.bdd.system import Frontier, System
from automata.circuit.circuit import Circuit
from automata.engines.forward import search_to_depth
from automata.search import Found, Proved, Request, Search


def search(circuit: Circuit, request: Request) -> Search:
    """Plain search first, until its run is long enough to show the circuit's period."""
    frontier, depth = Frontier(System(circuit, by_depth(circuit))), FIRST_SAMPLE
    while not (outcome := (yield from search_to_depth(frontier, depth, request))):
        if periodicity := find_period(frontier.system, frontier.layers):
            del frontier
            return (yield from search_in_periods(circuit, request, periodicity))
        depth *= 2
    return outcome


def search_in_periods(circuit: Circuit, request: Request, periodicity: Periodicity) -> Search:
    system = System(circuit, periodicity.order)
    lead = Frontier(system)
    if outcome := (yield from search_to_depth(lead, periodicity.lead, request)):
        return outcome
    powers = Powers(system, periodicity, lead.layers[-1])
    # `near[k]` holds the states that can finish after fewer than 2^k periods.
    near = [powers.finishing & powers.sources]
    reached = powers.origin  # After as few. Once either set stops growing, the two can never meet.
    while not (near[-1] & powers.origin).satisfiable():
        level = len(near) - 1
        yield periodicity.lead + (periodicity.period << level)
        near.append(near[-1] | powers.preimage(near[-1], level))
        if near[-1] == near[-2]:
            return _proved(lead, powers, powers.sources & ~near[-1], request)
        before, reached = reached, reached | powers.image(reached, level)
        if reached == before:
            return _proved(lead, powers, reached, request)
    count, states = 0, powers.origin
    for level in reversed(range(len(near) - 1)):
        if not (states & near[level]).satisfiable():
            count, states = count + (1 << level), powers.image(states, level)
    tail = [states]
    while len(tail) == 1 or not (tail[-1] & system.goal).satisfiable():
        tail.append(system.image(tail[-1]))
    word = LongWord(lead.layers, powers, count, tail)
    yield word.length - 1
    return Found.of(word.length, word.letters, request)


def _proved(lead: Frontier, powers: Powers, safe: Bdd, request: Request) -> Proved:
    """`safe` holds the origin, is closed under periods, and cannot finish."""
    if not request.certify:
        return Proved()
    invariant = lead.reached
    for _ in range(powers.period):
        invariant, safe = invariant | safe, lead.system.image(safe)
    return Proved(lead.system.state_set(invariant))
