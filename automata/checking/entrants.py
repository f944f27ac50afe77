"""Who takes part in a race, and what share of the time each gets."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from automata.checking.properties import Property
from automata.checking.question import Question
from automata.circuit.circuit import Circuit
from automata.circuit.reduction import Reduction, reduce
from automata.engines import ENGINES, PROVING_ROUTES, ROUTES, start_search
from automata.notation import call
from automata.search import Found, Proved, Request, Search, advance
from automata.support import status
from automata.support.processes.scheduler import Job


class _Share(NamedTuple):
    usual: float  # The weight.
    lagging: float  # The weight while it is far behind.
    head_start: float = 0  # Seconds. Most questions are settled within these.


_TRIAL_SECONDS = 0.15  # Enough for an engine to show its pace.

# On two cores, the leading engine gets about one core and a route about half of one. The engines of two
# properties divide their weights.
_TRANSLATION = _Share(10, 10, 2)
_OBSTRUCTED = _Share(6, 6)  # The translation, once a compiler has run out of an allowance.
_ROUTE = _Share(9, 1)
_PROVING = _Share(9, 6)  # It lags if it too must go length by length, which hints at a long witness.
_FAVOURITE = _Share(9, 7, 0.8)
_RUNNER_UP = _Share(4, 0.75)
_INDUCTIVE = _Share(3, 3)
_OTHER = _Share(2, 0.75)
_LEAD = 5  # Added for the engine that has got furthest, and again for the one that advances fastest.

_ROUTE_LENGTHS = 30  # A route that has ruled out nothing yet is credited with so many.
_REPORT_SECONDS = 0.02


class Entrant(Job):
    """The translation, a route, or an engine on one property."""

    def __init__(
        self,
        name: str,
        work: Callable[[], object],
        share: _Share = _TRANSLATION,
        prop: Property | None = None,
    ) -> None:
        super().__init__(work, head_start=share.head_start)
        self.name, self.share, self.prop = name, share, prop
        self.cleared = 0
        self.remark = ""  # What it last said of its progress.

    @property
    def pace(self) -> int:
        """Lengths ruled out in 1,000 seconds. They can be too many for a float."""
        return self.cleared * 10**6 // (10 + int(1000 * self.seconds))

    def meet_obstacle(self) -> None:
        self.share, self.head_start = _OBSTRUCTED, 0

    def weigh(self, *, lags: bool) -> None:
        self.weight = self.share.lagging if lags else self.share.usual

    @staticmethod
    def route(name: str, question: Question, request: Request) -> Entrant:
        return Entrant(name, partial(_run_route, ROUTES[name], question, request), _ROUTE)

    @staticmethod
    def engine(name: str, prop: Property, request: Request, rank: int, properties: int) -> Entrant:
        """`rank` is 0 for the favourite. The other engines of all `properties` share one trial each."""
        engine = ENGINES[name]
        circuit = (engine.mirrors and prop.mirror) or prop.reduction.circuit
        others = _INDUCTIVE if engine.inductive else _RUNNER_UP if rank == 1 else _OTHER
        others = others._replace(head_start=_TRIAL_SECONDS / properties)
        work = partial(_run_engine, name, circuit, request)
        return Entrant(engine.option, work, others if rank else _FAVOURITE, prop)


def share_time(entrants: Sequence[Entrant]) -> None:
    """Set the weights. Whoever rules out lengths fastest tends to be the first to finish, too.

    An engine that rules out none may be about to prove the claim outright, so it does not count as lagging.
    """
    engines: dict[Property, list[Entrant]] = {}
    for entrant in entrants:
        if entrant.prop:
            engines.setdefault(entrant.prop, []).append(entrant)
        else:
            _weigh_route(entrant, entrants)
    for rivals in engines.values():
        # Among equals the favourite leads.
        leader, fastest = max(rivals, key=attrgetter("cleared")), max(rivals, key=attrgetter("pace"))
        for rival in rivals:
            rival.weigh(lags=0 < 2 * rival.cleared <= leader.cleared and 4 * rival.pace <= fastest.pace)
            rival.weight += _LEAD * ((rival is leader) + (rival is fastest))
            rival.weight /= len(engines)


def _weigh_route(route: Entrant, entrants: Sequence[Entrant]) -> None:
    """Other routes cannot replace a proving one, however many lengths they rule out. Only engines can."""
    ahead = [other for other in entrants if other.cleared >= 2 * (route.cleared or _ROUTE_LENGTHS)]
    if route.name in PROVING_ROUTES and not any(other.prop for other in ahead):
        route.weight = _PROVING.lagging if ahead and route.cleared else _PROVING.usual
    else:
        route.weigh(lags=bool(ahead))


def _run_route(function: str, question: Question, request: Request) -> int | Found | Proved:
    return _run(call(function, question, request), request)


def _run_engine(engine: str, circuit: Circuit, request: Request) -> int | Found | Proved:
    # Merging latches in a large circuit is slow, so only one engine waits for it.
    reduction = reduce(Reduction(circuit), thorough=True) if ENGINES[engine].thorough else Reduction(circuit)
    news = _run(start_search(engine, reduction.circuit, request), request)
    return Proved(reduction.lift(news.invariant)) if isinstance(news, Proved) and news.invariant else news


def _run(search: Search, request: Request) -> int | Found | Proved:
    """In a child, until the outcome or a cleared length that reaches `max_length`."""
    reported, last = 0.0, 0
    while isinstance(news := advance(search), int) and not request.excludes(news + 1):
        # The next step may take long, and the other property may be waiting for just this length.
        if news > last + last // 16 or (news > last and time.monotonic() - reported > _REPORT_SECONDS):
            status.send("cleared", news)
            reported, last = time.monotonic(), news
    return news
