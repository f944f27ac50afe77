"""The route `unroll`. It wins on witnesses of moderate length in models whose automata are huge."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from itertools import pairwise

from automata.checking.question import Question
from automata.circuit.builder import CircuitBuilder
from automata.circuit.circuit import Circuit
from automata.circuit.cnf import Solver
from automata.circuit.gates import FALSE, TRUE
from automata.language import Language
from automata.search import Found, Proved, Request, Search
from automata.support.errors import LimitReached
from automata.support.limits import Limits
from uhat.routes.signals.from_question import witness_signal
from uhat.routes.signals.network import Signals
from uhat.routes.unroll.encoding import Unrolling

_SIZE_OF_A_GATE = 10  # For `--max-size`.


def search(question: Question, request: Request) -> Search:
    yield 0
    signals, witness = witness_signal(question, request.limits)
    cleared = 0
    circuits = [_circuit(language, request.limits) for language in signals.languages]
    while question.max_length is None or cleared < question.max_length:
        longest = cleared + cleared // 3 + 2
        words = BoundedWords(
            signals, witness, min(longest, question.max_length or longest), request.limits, circuits
        )
        if found := (yield from words.shortest(cleared, request)):
            return found
        cleared = words.longest
        yield cleared
    if request.certify:
        raise LimitReached("unrolling gives no certificate; choose another engine")
    return Proved()


def _circuit(language: Language, limits: Limits) -> Circuit:
    """Its first property is acceptance. Its second says that the guesses suit a word that ends here."""
    builder = CircuitBuilder(language.alphabet, limits)
    return builder.finish([builder.encode(language), TRUE])


class BoundedWords:
    """The SAT problem whose solutions are the witnesses of up to `longest` letters."""

    def __init__(
        self, signals: Signals, witness: int, longest: int, limits: Limits, circuits: Sequence[Circuit] = ()
    ) -> None:
        self.alphabet, self.longest = signals.alphabet, longest
        self.solver = solver = Solver()
        self.letters = [[solver.variable() for _ in signals.bits] for _ in range(longest)]
        self.used = [*(solver.variable() for _ in range(longest - 1)), TRUE]
        for earlier, later in pairwise(self.used):
            solver.require(earlier ^ 1, later)
        unrolling = Unrolling(signals, solver, self.letters, self.used, limits.max_size // _SIZE_OF_A_GATE)
        unrolling.spend(longest * (1 + len(signals.bits) + sum(len(c.gates) + c.latches for c in circuits)))
        unrolling.accepted = [self._run(circuit) for circuit in circuits]
        solver.require(unrolling.verdict(witness))

    def shortest(self, cleared: int, request: Request) -> Generator[int, None, Found | None]:
        """The caller knows that no witness has up to `cleared` letters."""
        solver = self.solver
        solver.require(self.used[-1 - cleared])
        solver.prefer(bit ^ 1 for letter in self.letters for bit in letter)
        if not (yield from solver.solve_in_turns(cleared)):
            return None
        while (length := sum(map(solver.value, self.used))) > cleared + 1:
            middle = (cleared + length) // 2
            if not (yield from solver.solve_in_turns(cleared, self.used[-1 - middle] ^ 1)):
                cleared = middle
        if request.first:
            solver.require(self.used[-1 - length] ^ 1 if length < self.longest else TRUE)
            for bit in (bit for letter in self.letters[-length:] for bit in reversed(letter)):
                # The last solution stays in place when there is none with this bit clear.
                clear = not solver.value(bit) or (yield from solver.solve_in_turns(cleared, bit ^ 1))
                solver.require(bit ^ clear)
        codes = (sum(solver.value(bit) << k for k, bit in enumerate(letter)) for letter in self.letters)
        return Found.of_word([min(code, self.alphabet.size - 1) for code in codes][-length:], request)

    def _run(self, circuit: Circuit) -> int:
        """The literal for: the circuit accepts. Its latches stay clear until the word starts."""
        solver = self.solver
        state = [FALSE] * circuit.latches
        for letter, used in zip(self.letters, self.used, strict=True):
            guesses = [solver.variable() for _ in range(circuit.guesses)]
            values = circuit.evaluate([*reversed(letter), *guesses, *state], 1, solver.both)
            solver.require(used ^ 1, values[circuit.constraint])
            state = [solver.both(used, values[literal]) for literal in circuit.next]
        accept, ending = circuit.properties
        solver.require(values[ending])
        return values[accept]
