"""Which strategies to try on a question, and in what order."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Sequence

from automata.checking.properties import Properties, Property
from automata.checking.race import Job, Race, advance, begin
from automata.checking.ties import signed_circuit
from automata.circuit.circuit import Circuit
from automata.circuit.reduction import cone_of_influence, reduce
from automata.circuit.stepper import can_step
from automata.search import Request
from automata.support.errors import LimitReached

# The modules of this package that have a `search`, with the name that `--engine` and results give each.
STRATEGIES = {
    "explicit": "explicit",
    "bmc": "sat",
    "pdr": "sat",
    "forward": "bdd",
    "backward": "bdd",
    "squaring": "squaring",
    "abc": "abc",
}
# The likeliest winners first.
_FOR_CHECKERS = ("squaring", "explicit", "pdr", "bmc", "backward", "forward", "abc")
_FOR_DETERMINISTIC = ("backward", "explicit", "bmc", "pdr", "squaring", "forward", "abc")
_FOR_OTHERS = ("bmc", "pdr", "backward", "abc", "forward", "explicit", "squaring")
_FORWARDS_ONLY = ("explicit", "bmc")

_GLANCE_SECONDS = 0.015
_LARGEST_GLANCE = 2000  # Gates of a circuit that explicit search compiles in about that time.
_MOST_BDD_VARIABLES = 36  # So few that no single operation, which cannot be stopped, takes long.


def settle(
    circuit: Circuit, request: Request, engine: str | None, mirror: Callable[[], Circuit | None]
) -> Properties:
    """Search until no property is open, or raise `LimitReached`."""
    properties = Properties(circuit, request)
    for prop in properties.all if engine is None else ():
        _glance(properties, prop)
    mirrored = mirror() if properties.open else None
    for k, prop in enumerate(properties.all):
        if prop in properties.open:
            prop.reduction = reduce(prop.reduction)
            prop.mirror = mirrored and reduce(cone_of_influence(mirrored, mirrored.properties[k])).circuit
    _race(properties, engine, _ranking)
    if properties.tied:
        properties.favourite = _first_property(circuit, properties, engine)
    return properties


def _first_property(circuit: Circuit, properties: Properties, engine: str | None) -> int:
    """Which of two tied properties has the first word."""
    signed = signed_circuit(circuit, [prop.reduction.doomed for prop in properties.all])
    tie = Properties(signed, Request(properties.request.limits, span=slice(-1, None)), properties.known)
    tie.all[0].reduction = reduce(tie.all[0].reduction)
    _race(tie, engine, lambda prop: _FOR_CHECKERS)
    assert tie.found and tie.found.span
    return tie.found.span[0] & 1


def _glance(properties: Properties, prop: Property) -> None:
    """A moment of search in this process, so that small questions start no others."""
    circuit = prop.reduction.circuit
    if can_step(circuit) and len(circuit.gates) < _LARGEST_GLANCE:
        strategy = "explicit"
    else:
        strategy = "forward" if circuit.first_gate <= _MOST_BDD_VARIABLES else "bmc"
    search = begin(strategy, circuit, properties.request)
    deadline = time.process_time() + _GLANCE_SECONDS
    with contextlib.suppress(LimitReached):
        while prop in properties.open and time.process_time() < deadline:
            properties.record(prop, STRATEGIES[strategy], advance(search))


def _ranking(prop: Property) -> Sequence[str]:
    circuit = prop.mirror or prop.reduction.circuit
    if circuit.guesses or circuit.alphabet.propositional:
        return _FOR_OTHERS
    # An error latch is how a model checks every position of a long, regular word.
    return _FOR_CHECKERS if prop.reduction.doomed else _FOR_DETERMINISTIC


def _race(properties: Properties, engine: str | None, ranking: Callable[[Property], Sequence[str]]) -> None:
    jobs = []
    for prop in properties.open:
        allowed = [strategy for strategy in ranking(prop) if engine in (None, STRATEGIES[strategy])]
        for rank, strategy in enumerate(allowed):
            circuit = (strategy not in _FORWARDS_ONLY and prop.mirror) or prop.reduction.circuit
            jobs.append(Job(prop, circuit, strategy, STRATEGIES[strategy], rank))
    if jobs:
        Race(properties, sorted(jobs, key=lambda job: job.rank)).run()
