"""What is known of each property of a question, and what that adds up to.

A property is a signal of the circuit that must never hold. An equivalence has two, one for each inclusion.
Each is reduced and searched apart, since a latch that rules acceptance out in one need not in the other.
"""

from __future__ import annotations

from dataclasses import dataclass

from automata.circuit.circuit import Circuit
from automata.circuit.invariant import StateSet
from automata.circuit.reduction import Reduction, cone_of_influence
from automata.search import Found, Proved, Request


@dataclass(eq=False)
class Property:
    reduction: Reduction
    mirror: Circuit | None = None  # For the same words read backwards, if that takes fewer guesses.
    cleared: int = 0
    outcome: Found | Proved | None = None
    engine: str = ""


class Properties:
    def __init__(self, circuit: Circuit, request: Request) -> None:
        self.circuit, self.request = circuit, request
        self.all = [Property(cone_of_influence(circuit, accept)) for accept in circuit.properties]
        self.favourite = 0  # The property that wins a tie.

    @property
    def found(self) -> Found | None:
        """The first shortest word of any property so far."""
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
        words = [prop.outcome for prop in self.all if isinstance(prop.outcome, Found)]
        return [word for word in words if not self.request.excludes(word.length)]

    @property
    def open(self) -> list[Property]:
        """Those that could still change the answer."""
        found = self.found
        if found and not self.request.first:
            return []
        bound = found.length if found else self.request.max_length
        return [prop for prop in self.all if prop.outcome is None and (bound is None or prop.cleared < bound)]

    @property
    def cleared(self) -> int:
        """No property has a word up to this length."""
        unproved = [prop for prop in self.all if not isinstance(prop.outcome, Proved)]
        return min(
            (c.outcome.length - 1 if isinstance(c.outcome, Found) else c.cleared for c in unproved), default=0
        )

    @property
    def engines(self) -> str:
        found = self.found
        names = [prop.engine for prop in self.all if prop.engine and (found is None or prop.outcome is found)]
        return "+".join(dict.fromkeys(names))

    def record(self, prop: Property, engine: str, news: int | Found | Proved) -> None:
        """Take a length that an engine has cleared, or its outcome."""
        if prop.outcome is not None or (isinstance(news, int) and news <= prop.cleared):
            return
        prop.engine = engine
        if isinstance(news, int):
            prop.cleared = news
        else:
            prop.outcome = news

    def invariant(self) -> StateSet:
        """After a proof with a certificate requested: one invariant that excludes every property."""
        parts = [
            prop.reduction.lift(prop.outcome.invariant)
            for prop in self.all
            if isinstance(prop.outcome, Proved) and prop.outcome.invariant
        ]
        return StateSet.build(
            self.circuit.latches, lambda graph, state: graph.all_of(p.holds(graph, state) for p in parts)
        )


def _rank(word: Found) -> tuple[int, list[int]]:
    return word.length, list(word.start)
