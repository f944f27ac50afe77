"""Which strategies to try on a question, and in what order."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Sequence

from automata.engines.cases import Case, Cases
from automata.engines.outcome import Request
from automata.engines.race import Job, Race, advance, begin
from automata.engines.ties import signed_circuit
from automata.errors import LimitReached
from automata.symbolic.circuit import Circuit
from automata.symbolic.reduction import cone_of_influence, reduce
from automata.symbolic.stepper import can_step

# The modules of this package that have a `search`, with the name that `--engine` and results give each.
STRATEGIES = {
    "explicit": "explicit",
    "bounded": "sat",
    "induction": "sat",
    "forward": "bdd",
    "backward": "bdd",
    "squaring": "squaring",
    "external": "abc",
}
# The likeliest winners first.
_FOR_CHECKERS = ("squaring", "explicit", "induction", "bounded", "backward", "forward", "external")
_FOR_DETERMINISTIC = ("backward", "explicit", "bounded", "induction", "squaring", "forward", "external")
_FOR_OTHERS = ("bounded", "induction", "backward", "external", "forward", "explicit", "squaring")
_FORWARDS_ONLY = ("explicit", "bounded")

_GLANCE_SECONDS = 0.015
_LARGEST_GLANCE = 2000  # Gates of a circuit that explicit search compiles in about that time.
_MOST_BDD_VARIABLES = 36  # So few that no single operation, which cannot be stopped, takes long.


def settle(
    circuit: Circuit, request: Request, engine: str | None, mirror: Callable[[], Circuit | None]
) -> Cases:
    """Search until no case is open, or raise `LimitReached`."""
    cases = Cases(circuit, request)
    for case in cases.all if engine is None else ():
        _glance(cases, case)
    mirrored = mirror() if cases.open else None
    for k, case in enumerate(cases.all):
        if case in cases.open:
            case.reduction = reduce(case.reduction)
            case.mirror = mirrored and reduce(cone_of_influence(mirrored, mirrored.cases[k])).circuit
    _race(cases, engine, _ranking)
    if cases.tied:
        cases.favourite = _first_case(circuit, cases, engine)
    return cases


def _first_case(circuit: Circuit, cases: Cases, engine: str | None) -> int:
    """Which of two tied cases has the first word."""
    signed = signed_circuit(circuit, [case.reduction.doomed for case in cases.all])
    tie = Cases(signed, Request(cases.request.limits, span=slice(-1, None)), cases.known)
    tie.all[0].reduction = reduce(tie.all[0].reduction)
    _race(tie, engine, lambda case: _FOR_CHECKERS)
    assert tie.found and tie.found.span
    return tie.found.span[0] & 1


def _glance(cases: Cases, case: Case) -> None:
    """A moment of search in this process, so that small questions start no others."""
    circuit = case.reduction.circuit
    if can_step(circuit) and len(circuit.gates) < _LARGEST_GLANCE:
        strategy = "explicit"
    else:
        strategy = "forward" if circuit.first_gate <= _MOST_BDD_VARIABLES else "bounded"
    search = begin(strategy, circuit, cases.request)
    deadline = time.process_time() + _GLANCE_SECONDS
    with contextlib.suppress(LimitReached):
        while case in cases.open and time.process_time() < deadline:
            cases.record(case, STRATEGIES[strategy], advance(search))


def _ranking(case: Case) -> Sequence[str]:
    circuit = case.mirror or case.reduction.circuit
    if circuit.guesses or circuit.alphabet.propositional:
        return _FOR_OTHERS
    # An error latch is how a model checks every position of a long, regular word.
    return _FOR_CHECKERS if case.reduction.doomed else _FOR_DETERMINISTIC


def _race(cases: Cases, engine: str | None, ranking: Callable[[Case], Sequence[str]]) -> None:
    jobs = []
    for case in cases.open:
        allowed = [strategy for strategy in ranking(case) if engine in (None, STRATEGIES[strategy])]
        for rank, strategy in enumerate(allowed):
            circuit = (strategy not in _FORWARDS_ONLY and case.mirror) or case.reduction.circuit
            jobs.append(Job(case, circuit, strategy, STRATEGIES[strategy], rank))
    if jobs:
        Race(cases, sorted(jobs, key=lambda job: job.rank)).run()
