"""Who takes part in a race, and what share of the time each gets."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from automata.checking.properties import Property
from automata.checking.question import Question
from automata.circuit.circuit import Circuit
from automata.circuit.reduction import Reduction, reduce
from automata.engines import ENGINES, ROUTES, start_search
from automata.notation import call
from automata.search import Found, Proved, Request, Search, advance
from automata.support import status
from automata.support.processes.scheduler import Job


class _Weights(NamedTuple):
    usual: float
    lagging: float  # While someone else has ruled out twice as many lengths.


# On two cores, the leading engine gets about one core and a route about half of one. The engines of two
# properties divide their weights.
_TRANSLATION = _Weights(12, 12)
_ROUTE = _Weights(9, 1)
_FAVOURITE = _Weights(9, 7)
_RUNNER_UP = _Weights(4, 0.5)
_INDUCTIVE = _Weights(3, 3)
_OTHER = _Weights(1.5, 0.5)
_LEAD = 5  # Added for the engine that has got furthest, and again for the one that advances fastest.

# The translation, and then the favourite, have a core to themselves for this long. Most need no more.
_HEAD_START_SECONDS = 1
_SET_UP_SECONDS = 0.25  # An engine is not said to lag before it has had this much time.
_REPORT_SECONDS = 0.02


class Entrant(Job):
    """The translation, a route, or an engine on one property."""

    def __init__(
        self,
        name: str,
        work: Callable[[], object],
        weights: _Weights,
        prop: Property | None = None,
    ) -> None:
        super().__init__(work)
        self.name, self.weights, self.prop = name, weights, prop
        self.cleared = 0
        self.remark = ""  # What it last said of its progress.

    @staticmethod
    def translation(name: str, work: Callable[[], object]) -> Entrant:
        entrant = Entrant(name, work, _TRANSLATION)
        entrant.head_start = _HEAD_START_SECONDS
        return entrant

    @staticmethod
    def route(name: str, question: Question, request: Request) -> Entrant:
        return Entrant(name, partial(_run_route, ROUTES[name], question, request), _ROUTE)

    @staticmethod
    def engine(name: str, prop: Property, request: Request, *, rank: int, properties: int) -> Entrant:
        """`rank` is 0 for the favourite on this property, which is one of that many."""
        engine = ENGINES[name]
        circuit = (engine.mirrors and prop.mirror) or prop.reduction.circuit
        others = _INDUCTIVE if engine.inductive else _RUNNER_UP if rank == 1 else _OTHER
        work = partial(_run_engine, name, circuit, request)
        entrant = Entrant(engine.option, work, others if rank else _FAVOURITE, prop)
        entrant.head_start = 0 if rank else _HEAD_START_SECONDS / properties
        return entrant


def share_time(entrants: Sequence[Entrant]) -> None:
    """Set the weights. Whoever rules out lengths fastest tends to be the first to finish, too.

    An entrant that rules out none may be about to prove the claim outright, so it does not count as lagging.
    """
    furthest = max((entrant.cleared for entrant in entrants), default=0)
    engines: dict[Property, list[Entrant]] = {}
    for entrant in entrants:
        set_up = entrant.prop is None or entrant.seconds > _SET_UP_SECONDS
        lags = set_up and 0 < 2 * entrant.cleared <= furthest
        entrant.weight = entrant.weights.lagging if lags else entrant.weights.usual
        if entrant.prop:
            engines.setdefault(entrant.prop, []).append(entrant)
    for rivals in engines.values():
        # Among equals the favourite leads. Lengths can be too large for a float.
        max(rivals, key=lambda rival: rival.cleared).weight += _LEAD
        max(
            rivals, key=lambda rival: rival.cleared * 10**6 // (10 + int(1000 * rival.seconds))
        ).weight += _LEAD
        for rival in rivals:
            rival.weight /= len(engines)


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
