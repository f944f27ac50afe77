"""Running the routes, the translation and then the engines side by side, until the question is settled."""

from __future__ import annotations

import math
import time
from functools import partial
from typing import Any

from automata.checking.entrants import Entrant, share_time
from automata.checking.portfolio import prepare, ranked_engines
from automata.checking.properties import Properties
from automata.checking.question import Question
from automata.checking.standing import Standing
from automata.checking.ties import signed_circuit
from automata.circuit.reduction import reduce
from automata.engines import ROUTES
from automata.search import Request
from automata.support.errors import Error, LimitReached
from automata.support.numbers import format_grouped
from automata.support.processes.scheduler import Scheduler
from automata.support.status import report_known

_TRANSLATION = "translation"
# A route may search for ever. So without a time limit, routes that are left alone get this many times as
# long as the race has lasted, and at least some seconds.
_GRACE_FACTOR = 4
_GRACE_SECONDS = 10


def race_question(question: Question, standing: Standing, engine: str | None) -> None:
    """Bring `standing` to a verdict, or raise `LimitReached`."""
    request = standing.request
    race = _Race(standing, engine)
    translation = partial(prepare, question, request, engine)
    if standing.properties or engine:
        race.enter_engines(standing.properties or translation())
    else:
        race.enter(Entrant(_TRANSLATION, translation))
    for name in ROUTES if engine is None else ():
        race.enter(Entrant.route(name, question, request))
    race.run()


def first_property(properties: Properties, engine: str | None, known: str) -> int:
    """Which of two tied properties has the first word."""
    report_known(known)
    signed = signed_circuit(properties.circuit, [prop.reduction.doomed for prop in properties.all])
    tie = Properties(signed, Request(properties.request.limits, span=slice(-1, None)))
    tie.all[0].reduction = reduce(tie.all[0].reduction)
    race = _Race(Standing(tie.request), engine, known)
    race.enter_engines(tie, checker=True)
    race.run()
    assert tie.found and tie.found.span
    return tie.found.span[0] & 1


class _Race:
    """An entrant that fails or is killed leaves the others running."""

    def __init__(self, standing: Standing, engine: str | None, known: str = "") -> None:
        """`known` stands in for the progress of a search that is not the user's own question."""
        self.standing, self.engine, self.known = standing, engine, known
        self.scheduler = Scheduler(standing.request.limits)
        self.entrants: list[Entrant] = []
        self.faults: dict[Entrant, Error] = {}
        self.start, self.deadline = time.monotonic(), math.inf

    @property
    def running(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant in self.scheduler.jobs]

    def enter(self, entrant: Entrant) -> None:
        self.entrants.append(entrant)
        self.scheduler.jobs.append(entrant)

    def enter_engines(self, properties: Properties, *, checker: bool = False) -> None:
        self.standing.adopt(properties)
        for prop in properties.open:
            names = ranked_engines(prop, self.engine, checker=checker)
            if properties.request.max_length and not self.engine:
                names.remove("abc")  # It would only run a second `bmc`.
            for rank, name in enumerate(names):
                self.enter(Entrant.engine(name, prop, properties.request, rank, len(properties.open)))

    def run(self) -> None:
        reported = ""
        with self.scheduler:
            while not self.standing.settled:
                self._drop_settled()
                self._require_hope()
                share_time(self.running)
                if (progress := self._progress()) != reported:
                    report_known(reported := progress)
                for entrant, kind, value in self.scheduler.listen():
                    assert isinstance(entrant, Entrant)
                    self._hear(entrant, kind, value)

    def _hear(self, entrant: Entrant, kind: str, value: Any) -> None:
        if kind == "known":
            entrant.remark = value
        elif kind == "obstacle":
            entrant.meet_obstacle()
        elif kind == "error":
            if entrant.name == _TRANSLATION and not isinstance(value, LimitReached):
                raise value
            self.faults[entrant] = value
        elif entrant.name == _TRANSLATION and kind == "result":
            self.entrants.remove(entrant)
            self.enter_engines(value)
        elif kind in ("cleared", "result"):
            entrant.cleared = value if isinstance(value, int) else entrant.cleared
            if entrant.prop and self.standing.properties:
                self.standing.properties.record(entrant.prop, entrant.name, value)
            else:
                self.standing.record_route(entrant.name, value)

    def _drop_settled(self) -> None:
        unsettled = self.standing.properties.open if self.standing.properties else []
        for entrant in [e for e in self.entrants if e.prop and e.prop not in unsettled]:
            self.entrants.remove(entrant)
            if entrant in self.scheduler.jobs:
                self.scheduler.remove(entrant)

    def _require_hope(self) -> None:
        running, now = self.running, time.monotonic()
        served = {entrant.prop for entrant in running if entrant.name not in ROUTES}
        if served and all(entrant.prop in served for entrant in self.entrants if entrant.name not in ROUTES):
            return
        # The translation has given up, or every engine for some property.
        if self.deadline == math.inf and not self.standing.request.limits.timeout:
            self.deadline = now + max(_GRACE_SECONDS, _GRACE_FACTOR * (now - self.start))
        if now > self.deadline or not any(entrant.name in ROUTES for entrant in running):
            # A fault of ours matters more than a limit.
            faults = [fault for fault in self.faults.values() if not isinstance(fault, LimitReached)]
            raise faults[0] if faults else LimitReached(self._progress(ended=True))

    def _progress(self, *, ended: bool = False) -> str:
        """What is known, how far each entrant has got, and what the user could try."""
        stops = [
            f"{entrant.name} stopped: {self.faults[entrant]}"
            for entrant in self.entrants
            # One that stops before it has begun does not apply to the question.
            if entrant in self.faults and (entrant.cleared or ended or entrant.name == _TRANSLATION)
        ]
        parts = [self.standing.known, *self._reaches(), *stops, self._advice()]
        return "; ".join(dict.fromkeys(filter(None, [self.known, *stops] if self.known else parts)))

    def _reaches(self) -> list[str]:
        reaches = [f"{e.name}: {e.remark}" for e in self.running if e.remark]
        if any(entrant.name == _TRANSLATION and not entrant.remark for entrant in self.running):
            reaches.append("the translation has not finished")
        # Under one name, the best engine counts for each property, and the worst property for the question.
        best: dict[str, dict[object, int]] = {}
        for entrant in self.entrants:
            by_property = best.setdefault(entrant.name, {})
            by_property[entrant.prop] = max(by_property.get(entrant.prop, 0), entrant.cleared)
        lengths = {name: min(by_property.values()) for name, by_property in best.items()}
        listed = ", ".join(f"{name} {format_grouped(length)}" for name, length in lengths.items() if length)
        return [*reaches, f"lengths ruled out: {listed}"] if listed and len(best) > 1 else reaches

    def _advice(self) -> str:
        if self.standing.properties and self.standing.properties.found:
            return ""
        cleared = self.standing.cleared
        bound = f"--max-length {cleared}" if 0 < cleared < 10**18 else "--max-length"
        return f"try {bound} or --assume to ask about fewer words"
