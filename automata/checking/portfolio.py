"""What precedes the race: translating a question, a glance at its circuit, and ranking the engines for it."""

from __future__ import annotations

import contextlib
import math
import time

from automata.checking.properties import Properties, Property
from automata.checking.question import Question
from automata.circuit.builder import CannotMirror
from automata.circuit.circuit import Circuit
from automata.circuit.reduction import cone_of_influence, reduce
from automata.circuit.stepper import can_step
from automata.engines import ENGINES, Engine, start_search
from automata.search import Request, advance
from automata.support.errors import LimitReached
from automata.support.limits import Exhausted
from automata.support.status import report_known

_GLANCE_SECONDS = 0.015
_LARGEST_GLANCE = 2000  # Gates of a circuit that explicit search compiles in about that time.
_MOST_BDD_VARIABLES = 36  # So few that no single operation, which cannot be stopped, takes long.


def glance(properties: Properties) -> None:
    """A moment of search in this process, so that small questions start no others."""
    for prop in properties.all:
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


def translate_question(question: Question, request: Request, patience: float = math.inf) -> Circuit:
    return question.circuit(request.limits, patience=patience, count_length=request.certify)


def prepare(
    question: Question, request: Request, engine: str | None, circuit: Circuit | None = None
) -> Properties:
    """All that the engines wait for: the circuit unless it is given, a glance at it, and its reduction."""
    properties = Properties(circuit or translate_question(question, request), request)
    if engine is None:
        glance(properties)
    if properties.open:
        report_known("the circuit is being reduced")
        mirrored = _mirror(question, properties.circuit, request)
        for k, prop in enumerate(properties.all):
            if prop in properties.open:
                prop.reduction = reduce(prop.reduction)
                prop.mirror = mirrored and reduce(cone_of_influence(mirrored, mirrored.properties[k])).circuit
    return properties


def _mirror(question: Question, circuit: Circuit, request: Request) -> Circuit | None:
    """The circuit for words read backwards, if it needs fewer guesses. Certificates read forwards."""
    if not circuit.guesses or request.certify:
        return None
    try:
        mirrored = question.circuit(request.limits, patience=1, mirrored=True)
    except (CannotMirror, Exhausted, LimitReached):
        return None
    return mirrored if mirrored.guesses < circuit.guesses else None


def ranked_engines(prop: Property, option: str | None, *, checker: bool = False) -> list[str]:
    """Those that `--engine` allows, the favourite first. With `checker`, the circuit counts as one."""
    circuit = prop.mirror or prop.reduction.circuit

    def rank(engine: Engine) -> int:
        if checker:
            return engine.checker_rank
        if circuit.alphabet.propositional:
            return engine.propositional_rank
        if circuit.guesses:
            return engine.guessing_rank
        return engine.checker_rank if prop.reduction.doomed else engine.deterministic_rank

    allowed = [name for name, engine in ENGINES.items() if option in (None, engine.option)]
    return sorted(allowed, key=lambda name: rank(ENGINES[name]))
