"""The number of accepted words of a length."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol, runtime_checkable

from automata.circuit.builder import CannotMirror, CircuitBuilder, WordScope
from automata.circuit.circuit import Circuit
from automata.counting.on_dfa import count_dfa
from automata.dfa.determinization import determinize, small_dfa
from automata.dfa.dfa import Dfa
from automata.dfa.minimization import minimize
from automata.engines import COUNTERS
from automata.language import Language
from automata.notation import call
from automata.support.errors import InputError, LimitReached
from automata.support.limits import Effort, Exhausted, Limits
from automata.support.processes.briefly import try_briefly

_SMALL_DFA = 1000
# Sets of propositions are listed as letters only within these.
_FEW_PROPOSITIONS = 4
_SHORT = 100_000


@runtime_checkable
class Countable(Protocol):
    """A language that counts its own words, as one that is not regular must."""

    def count(self, length: int, limits: Limits) -> int: ...


def count_words(language: Language, length: int, limits: Limits) -> int:
    """The circuit's count. If that takes more than a moment, it races the methods that need no circuit."""
    if type(length) is not int or length < 1:
        raise InputError(f"the length must be a whole number from 1, not {length!r}")
    if isinstance(language, Countable):
        return language.count(length, limits)
    if isinstance(language, Dfa):
        return count_dfa(minimize(language), length, limits)
    by_circuit = partial(_count_by_circuit, language, length, limits)
    with suppress(LimitReached):  # Running the words may still do.
        if (count := try_briefly(by_circuit)) is not None:
            return count
    from automata.support.processes.scheduler import first_result

    methods: list[Callable[[], int]] = [by_circuit]
    methods += (partial(call, counter, language, length, limits) for counter in COUNTERS)
    return first_result(limits, methods)


def _count_by_circuit(language: Language, length: int, limits: Limits) -> int:
    circuit = _circuit(language, length, limits)
    few = language.alphabet.bits <= _FEW_PROPOSITIONS and length <= _SHORT
    listed = few or not language.alphabet.propositional
    if listed and (dfa := small_dfa(circuit, _SMALL_DFA)):
        return count_dfa(minimize(dfa), length, limits)
    from automata.circuit.reduction import Reduction, reduce
    from automata.counting.on_diagrams import count_runs

    circuit = reduce(Reduction(circuit)).circuit
    # Diagrams win where the states are many and alike, and the DFA where they are few.
    allowance = 250_000
    while listed:
        with suppress(Exhausted):
            return count_runs(circuit, length, limits, Effort(allowance))
        try:
            dfa = determinize(circuit, limits, Effort(allowance / 2))
        except Exhausted:
            allowance *= 8
        except LimitReached:
            break
        else:
            return count_dfa(minimize(dfa), length, limits)
    return count_runs(circuit, length, limits, Effort())


def _circuit(language: Language, length: int, limits: Limits) -> Circuit:
    """Forwards or mirrored, whichever has fewer guesses. A mirrored language has as many words."""
    circuits = []
    for mirrored in (False, True):
        builder = CircuitBuilder(language.alphabet, limits, mirrored=mirrored)
        builder.scope = WordScope(max_length=length)
        try:
            circuits.append(builder.finish([builder.encode(language)]))
        except CannotMirror:
            break
        if not circuits[-1].guesses:
            break
    return min(circuits, key=lambda circuit: circuit.guesses)
