"""What is known of each case of a question, and what that adds up to.

A question may have several cases, such as the two directions of an equivalence. Each is reduced and
searched apart, since what is an error latch in one is not in the other.
"""

from __future__ import annotations

from dataclasses import dataclass

from automata.engines.outcome import Found, Proved, Request
from automata.processes.status import report_known
from automata.reading.numbers import format_grouped
from automata.symbolic.circuit import Circuit
from automata.symbolic.invariant import StateSet
from automata.symbolic.reduction import Reduction, cone_of_influence

NOTHING_KNOWN = "no length has been ruled out yet"


@dataclass(eq=False)
class Case:
    reduction: Reduction
    mirror: Circuit | None = None  # For the same words read backwards, if that takes fewer guesses.
    cleared: int = 0
    outcome: Found | Proved | None = None
    engine: str = ""


class Cases:
    def __init__(self, circuit: Circuit, request: Request, known: str = "") -> None:
        """`known` stands in for the progress of a search that is not the user's own question."""
        self.latches, self.request = circuit.latches, request
        self.all = [Case(cone_of_influence(circuit, accept)) for accept in circuit.cases]
        self.favourite = 0  # The case that wins a tie.
        self._known, self._reported = known, ""

    @property
    def found(self) -> Found | None:
        """The first shortest word of any case so far."""
        words = self._words
        if self.tied:
            return words[self.favourite]
        return min(words, key=_rank, default=None)

    @property
    def tied(self) -> bool:
        """Whether it matters which of two words is the first, and their prefixes do not tell."""
        words = self._words
        return self.request.first and len(words) == 2 and _rank(words[0]) == _rank(words[1])

    @property
    def _words(self) -> list[Found]:
        words = [case.outcome for case in self.all if isinstance(case.outcome, Found)]
        return [word for word in words if not self.request.excludes(word.length)]

    @property
    def open(self) -> list[Case]:
        """Those that could still change the answer."""
        found = self.found
        if found and not self.request.first:
            return []
        bound = found.length if found else self.request.max_length
        return [case for case in self.all if case.outcome is None and (bound is None or case.cleared < bound)]

    @property
    def cleared(self) -> int:
        """No case has a word up to this length."""
        unproved = [case for case in self.all if not isinstance(case.outcome, Proved)]
        return min(
            (c.outcome.length - 1 if isinstance(c.outcome, Found) else c.cleared for c in unproved), default=0
        )

    @property
    def known(self) -> str:
        if self._known:
            return self._known
        cleared = self.cleared
        known = f"no word up to length {format_grouped(cleared)}" if cleared else NOTHING_KNOWN
        if words := self._words:
            length = format_grouped(min(word.length for word in words))
            known += f"; there is a counterexample of length {length}, perhaps not the first (--any takes it)"
        return known

    @property
    def engines(self) -> str:
        found = self.found
        names = [case.engine for case in self.all if case.engine and (found is None or case.outcome is found)]
        return "+".join(dict.fromkeys(names))

    def record(self, case: Case, engine: str, news: int | Found | Proved) -> None:
        """Take a length that an engine has cleared, or its outcome."""
        if case.outcome is not None or (isinstance(news, int) and news <= case.cleared):
            return
        case.engine = engine
        if isinstance(news, int):
            case.cleared = news
        else:
            case.outcome = news
        if (self.open or self.tied) and (known := self.known) != self._reported:
            self._reported = known
            report_known(known)

    def invariant(self) -> StateSet:
        """After a proof with a certificate requested: one invariant that excludes every case."""
        parts = [
            case.reduction.lift(case.outcome.invariant)
            for case in self.all
            if isinstance(case.outcome, Proved) and case.outcome.invariant
        ]
        return StateSet.build(
            self.latches, lambda graph, state: graph.all_of(p.holds(graph, state) for p in parts)
        )


def _rank(word: Found) -> tuple[int, list[int]]:
    return word.length, list(word.start)
