"""Which engines to try on a question, and in what order."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable

from automata.checking.properties import Properties, Property
from automata.checking.race import Job, Race
from automata.checking.ties import signed_circuit
from automata.circuit.circuit import Circuit
from automata.circuit.reduction import cone_of_influence, reduce
from automata.circuit.stepper import can_step
from automata.engines import ENGINES, Engine, start_search
from automata.search import Request, advance
from automata.support.errors import LimitReached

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
    _race(properties, engine, _rank)
    if properties.tied:
        properties.favourite = _first_property(circuit, properties, engine)
    return properties


def _first_property(circuit: Circuit, properties: Properties, engine: str | None) -> int:
    """Which of two tied properties has the first word."""
    signed = signed_circuit(circuit, [prop.reduction.doomed for prop in properties.all])
    tie = Properties(signed, Request(properties.request.limits, span=slice(-1, None)), properties.known)
    tie.all[0].reduction = reduce(tie.all[0].reduction)
    _race(tie, engine, lambda prop, engine: engine.checker_rank)
    assert tie.found and tie.found.span
    return tie.found.span[0] & 1


def _glance(properties: Properties, prop: Property) -> None:
    """A moment of search in this process, so that small questions start no others."""
    circuit = prop.reduction.circuit
    if can_step(circuit) and len(circuit.gates) < _LARGEST_GLANCE:
        name = "explicit"
    else:
        name = "forward" if circuit.first_gate <= _MOST_BDD_VARIABLES else "bmc"
    search = start_search(name, circuit, properties.request)
    deadline = time.process_time() + _GLANCE_SECONDS
    with contextlib.suppress(LimitReached):
        while prop in properties.open and time.process_time() < deadline:
            properties.record(prop, ENGINES[name].option, advance(search))


def _rank(prop: Property, engine: Engine) -> int:
    circuit = prop.mirror or prop.reduction.circuit
    if circuit.guesses or circuit.alphabet.propositional:
        return engine.other_rank
    return engine.checker_rank if prop.reduction.doomed else engine.deterministic_rank


def _race(properties: Properties, option: str | None, rank: Callable[[Property, Engine], int]) -> None:
    allowed = [name for name, engine in ENGINES.items() if option in (None, engine.option)]
    jobs = []
    for prop in properties.open:
        for place, name in enumerate(sorted(allowed, key=lambda name: rank(prop, ENGINES[name]))):
            circuit = (ENGINES[name].mirrors and prop.mirror) or prop.reduction.circuit
            jobs.append(Job(prop, circuit, name, place))
    if jobs:
        Race(properties, sorted(jobs, key=lambda job: job.rank)).run()
