"""Running the strategies side by side, until the first answers settle the question."""

from __future__ import annotations

import contextlib
import os
import selectors
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

from automata.engines.cases import Case, Cases
from automata.engines.outcome import Found, Proved, Request, Search
from automata.engines.ties import signed_circuit
from automata.errors import Error, LimitReached
from automata.processes import status
from automata.processes.budget import POLL_SECONDS, memory_limit
from automata.processes.child import Child
from automata.symbolic.circuit import Circuit
from automata.symbolic.reduction import Reduction, cone_of_influence, reduce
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
_STAGGER_SECONDS = 0.3
# By rank. On two cores the favourite gets one, the runner-up half of the other, and the rest a tenth each.
_NICENESS = (0, 3, 10)


class _Job(NamedTuple):
    case: Case
    strategy: str
    rank: int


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
        signed = signed_circuit(circuit, [case.reduction.doomed for case in cases.all])
        tie = Cases(signed, Request(request.limits, span=slice(-1, None)), cases.known)
        tie.all[0].reduction = reduce(tie.all[0].reduction)
        _race(tie, engine, lambda case: _FOR_CHECKERS)
        assert tie.found and tie.found.span
        cases.favourite = tie.found.span[0] & 1
    return cases


def _glance(cases: Cases, case: Case) -> None:
    """A moment of search in this process, so that small questions start no others."""
    circuit = case.reduction.circuit
    if can_step(circuit) and len(circuit.gates) < _LARGEST_GLANCE:
        strategy = "explicit"
    else:
        strategy = "forward" if circuit.first_gate <= _MOST_BDD_VARIABLES else "bounded"
    search = _search(strategy, circuit, cases.request)
    deadline = time.process_time() + _GLANCE_SECONDS
    with contextlib.suppress(LimitReached):
        while case in cases.open and time.process_time() < deadline:
            cases.record(case, STRATEGIES[strategy], _advance(search))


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
        jobs += [_Job(case, strategy, rank) for rank, strategy in enumerate(allowed)]
    if jobs:
        _Race(cases, sorted(jobs, key=lambda job: job.rank)).run()


class _Race:
    """Each job in a process of its own. One that fails or is killed leaves the others running."""

    def __init__(self, cases: Cases, jobs: list[_Job]) -> None:
        self.cases, self.waiting = cases, jobs
        self.running: dict[Child, _Job] = {}
        self.faults: list[Error] = []
        self.selector = selectors.DefaultSelector()
        self.cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.next_start = self.next_weighing = time.monotonic() + _STAGGER_SECONDS

    def run(self) -> None:
        try:
            while open_cases := self.cases.open:
                self._drop_settled(open_cases)
                self._start_some()
                for key, _ in self.selector.select(POLL_SECONDS / 2):
                    assert isinstance(key.fileobj, Child)
                    self._listen(key.fileobj)
                self._weigh()
        finally:
            for child in list(self.running):
                self._stop(child)
            self.selector.close()

    def _drop_settled(self, open_cases: list[Case]) -> None:
        for child in [child for child, job in self.running.items() if job.case not in open_cases]:
            self._stop(child)
        self.waiting = [job for job in self.waiting if job.case in open_cases]
        if set(open_cases) - {job.case for job in (*self.waiting, *self.running.values())}:
            # Every strategy for some case has given up. A fault of ours matters more than a limit.
            causes = [*dict.fromkeys(map(str, self.faults)), self.cases.known]
            raise next(
                (f for f in self.faults if not isinstance(f, LimitReached)), LimitReached("; ".join(causes))
            )

    def _start_some(self) -> None:
        while self.waiting and (len(self.running) < self.cores or time.monotonic() > self.next_start):
            case, strategy, rank = job = self.waiting.pop(0)
            circuit = (strategy not in _FORWARDS_ONLY and case.mirror) or case.reduction.circuit
            niceness = _NICENESS[min(rank, len(_NICENESS) - 1)]
            child = Child(_work, strategy, circuit, self.cases.request, niceness)
            self.running[child], self.next_start = job, time.monotonic() + _STAGGER_SECONDS
            self.selector.register(child, selectors.EVENT_READ)

    def _listen(self, child: Child) -> None:
        case, strategy, _ = self.running[child]
        for kind, value in child.receive():
            if kind in ("cleared", "result"):
                self.cases.record(case, STRATEGIES[strategy], value)
            elif kind in ("error", "died"):
                self.faults.append(
                    value if kind == "error" else LimitReached(f"an engine ended with {value}")
                )
            if kind in ("result", "error", "died"):
                self._stop(child)

    def _weigh(self) -> None:
        """Giving up the largest process leaves the others a chance within the memory limit."""
        if len(self.running) > 1 and (start := time.monotonic()) > self.next_weighing:
            sizes = {child: child.megabytes() for child in self.running}
            if sum(sizes.values()) > 0.7 * memory_limit(self.cases.request.limits):
                self._stop(max(sizes, key=sizes.__getitem__))
                self.faults.append(LimitReached("an engine reached the memory limit (raise --memory)"))
            self.next_weighing = start + max(POLL_SECONDS, 20 * (time.monotonic() - start))

    def _stop(self, child: Child) -> None:
        self.selector.unregister(child)
        del self.running[child]
        child.stop()


def _search(strategy: str, circuit: Circuit, request: Request) -> Search:
    search: Search = import_module(f"automata.engines.{strategy}").search(circuit, request)
    return search


def _advance(search: Search) -> int | Found | Proved:
    try:
        return next(search)
    except StopIteration as end:
        outcome: Found | Proved = end.value
        return outcome


def _work(strategy: str, circuit: Circuit, request: Request, niceness: int) -> int | Found | Proved:
    """One strategy, in a child, until its outcome or a cleared length that reaches `max_length`."""
    os.nice(niceness)
    # Merging latches in a large circuit is slow, so only one strategy waits for it.
    reduction = reduce(Reduction(circuit), thorough=True) if strategy == "induction" else Reduction(circuit)
    search = _search(strategy, reduction.circuit, request)
    reported, last = 0.0, 0
    while isinstance(news := _advance(search), int) and not request.excludes(news + 1):
        # The next step may take long, and the other case may be waiting for just this length.
        if news > last + last // 64 or (news > last and time.monotonic() - reported > POLL_SECONDS / 2):
            status.send("cleared", news)
            reported, last = time.monotonic(), news
    return Proved(reduction.lift(news.invariant)) if isinstance(news, Proved) and news.invariant else news
