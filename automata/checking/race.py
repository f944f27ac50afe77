"""Running engines side by side, until their answers settle the question."""

from __future__ import annotations

import os
import selectors
import time
from typing import NamedTuple

from automata.checking.properties import Properties, Property
from automata.circuit.circuit import Circuit
from automata.circuit.reduction import Reduction, reduce
from automata.engines import ENGINES, start_search
from automata.search import Found, Proved, Request, advance
from automata.support import status
from automata.support.errors import Error, LimitReached
from automata.support.processes.budget import POLL_SECONDS, memory_limit
from automata.support.processes.child import Child

_STAGGER_SECONDS = 0.3
# By rank. On two cores the favourite gets one, the runner-up half of the other, and the rest a tenth each.
_NICENESS = (0, 3, 10)


class Job(NamedTuple):
    prop: Property
    circuit: Circuit
    engine: str
    rank: int


class Race:
    """Each job in a process of its own. One that fails or is killed leaves the others running."""

    def __init__(self, properties: Properties, jobs: list[Job]) -> None:
        self.properties, self.waiting = properties, jobs
        self.running: dict[Child, Job] = {}
        self.faults: list[Error] = []
        self.selector = selectors.DefaultSelector()
        self.cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.next_start = self.next_weighing = time.monotonic() + _STAGGER_SECONDS

    def run(self) -> None:
        try:
            while unsettled := self.properties.open:
                self._drop_settled(unsettled)
                self._start_some()
                for key, _ in self.selector.select(POLL_SECONDS / 2):
                    assert isinstance(key.fileobj, Child)
                    self._listen(key.fileobj)
                self._weigh()
        finally:
            for child in list(self.running):
                self._stop(child)
            self.selector.close()

    def _drop_settled(self, unsettled: list[Property]) -> None:
        for child in [child for child, job in self.running.items() if job.prop not in unsettled]:
            self._stop(child)
        self.waiting = [job for job in self.waiting if job.prop in unsettled]
        if set(unsettled) - {job.prop for job in (*self.waiting, *self.running.values())}:
            # Every engine for some property has given up. A fault of ours matters more than a limit.
            causes = [*dict.fromkeys(map(str, self.faults)), self.properties.known]
            raise next(
                (f for f in self.faults if not isinstance(f, LimitReached)), LimitReached("; ".join(causes))
            )

    def _start_some(self) -> None:
        while self.waiting and (len(self.running) < self.cores or time.monotonic() > self.next_start):
            job = self.waiting.pop(0)
            niceness = _NICENESS[min(job.rank, len(_NICENESS) - 1)]
            child = Child(_work, job.engine, job.circuit, self.properties.request, niceness)
            self.running[child], self.next_start = job, time.monotonic() + _STAGGER_SECONDS
            self.selector.register(child, selectors.EVENT_READ)

    def _listen(self, child: Child) -> None:
        job = self.running[child]
        for kind, value in child.receive():
            if kind in ("cleared", "result"):
                self.properties.record(job.prop, ENGINES[job.engine].option, value)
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
            if sum(sizes.values()) > 0.7 * memory_limit(self.properties.request.limits):
                self._stop(max(sizes, key=sizes.__getitem__))
                self.faults.append(LimitReached("an engine reached the memory limit (raise --memory)"))
            self.next_weighing = start + max(POLL_SECONDS, 20 * (time.monotonic() - start))

    def _stop(self, child: Child) -> None:
        self.selector.unregister(child)
        del self.running[child]
        child.stop()


def _work(engine: str, circuit: Circuit, request: Request, niceness: int) -> int | Found | Proved:
    """One engine, in a child, until its outcome or a cleared length that reaches `max_length`."""
    os.nice(niceness)
    # Merging latches in a large circuit is slow, so only one engine waits for it.
    reduction = reduce(Reduction(circuit), thorough=True) if ENGINES[engine].thorough else Reduction(circuit)
    search = start_search(engine, reduction.circuit, request)
    reported, last = 0.0, 0
    while isinstance(news := advance(search), int) and not request.excludes(news + 1):
        # The next step may take long, and the other property may be waiting for just this length.
        if news > last + last // 64 or (news > last and time.monotonic() - reported > POLL_SECONDS / 2):
            status.send("cleared", news)
            reported, last = time.monotonic(), news
    return Proved(reduction.lift(news.invariant)) if isinstance(news, Proved) and news.invariant else news
