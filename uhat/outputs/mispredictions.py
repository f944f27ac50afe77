"""Whether a language model predicts the words of a specification, as the emptiness of a language."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from automata.alphabet import Alphabet, Word
from automata.circuit.builder import CircuitBuilder
from automata.dfa.dfa import Dfa
from automata.dfa.graphs import reversed_graph
from automata.language import Language
from automata.support.errors import InternalError
from uhat.model.transducer import Transducer
from uhat.outputs.last_output import LastOutput


@dataclass(frozen=True)
class Mispredictions(Language):
    """The proper prefixes of the words of `spec` after which the model's last output cannot follow."""

    kind: ClassVar[str] = "mispredictions"
    notation: ClassVar[str] = "mispredictions"
    model: Transducer
    spec: Language
    dfa: Dfa  # Of `spec`.

    @property
    def alphabet(self) -> Alphabet:  # type: ignore[override]
        return self.model.alphabet

    @property
    def context(self) -> int | None:
        return self.model.context

    def prefixes(self) -> Dfa:
        """The proper prefixes, which are all the words that matter."""
        return self._ending_in([state for state, allowed in enumerate(self._allowed) if allowed])

    def evaluate(self, word: Word) -> bool:
        allowed = self._allowed[self._state_after(word)]
        return bool(allowed) and self.model.frame.fits(len(word)) and self.predicted(word) not in allowed

    def predicted(self, word: Word) -> str:
        return self.model.transduce(word)[-1]

    def allowed(self, word: Word) -> tuple[str, ...]:
        """The letters that can follow. Each is replayed, in a whole word, on the specification as given."""
        state, symbols = self._state_after(word), self.alphabet.symbols
        for letter in self._allowed[state]:
            whole, now = [*word, letter], self.dfa.transitions[state][self.alphabet.index[letter]]
            while (closer := self._towards_acceptance[now]) is not None:
                whole.append(symbols[self.dfa.transitions[now].index(closer)])
                now = closer
            if not self.spec.evaluate(whole):
                raise InternalError("a continuation of the witness does not replay on the specification")
        return self._allowed[state]

    def encode(self, builder: CircuitBuilder) -> int:
        return builder.any_of(builder.both(*map(builder.encode, case)) for case in self.cases())

    def cases(self) -> list[tuple[Dfa, LastOutput]]:
        """It is the union of these: the specification is in some states, and the output is wrong there."""
        by_symbol: dict[tuple[str, ...], list[int]] = {}
        by_states: dict[tuple[str, ...], list[int]] = {}
        for state, allowed in enumerate(self._allowed):
            wrong = tuple(sorted(set(self.model.symbols).difference(allowed))) if allowed else ()
            for symbol in wrong:
                by_symbol.setdefault((symbol,), []).append(state)
            if wrong:
                by_states.setdefault(wrong, []).append(state)
        # Each case compiles the model once, so the grouping with fewer is taken.
        groups = min(by_states, by_symbol, key=len)
        return [(self._ending_in(states), LastOutput(self.model, wrong)) for wrong, states in groups.items()]

    def content(self) -> object:
        return [self.model.content(), self.spec.kind, self.spec.content()]

    def describe(self) -> dict[str, object]:
        return self.model.describe()

    def over(self, alphabet: Alphabet) -> Mispredictions:
        return Mispredictions(self.model.over(alphabet), self.spec.over(alphabet), self.dfa.over(alphabet))

    def _ending_in(self, states: list[int]) -> Dfa:
        return Dfa(self.alphabet, self.dfa.transitions, frozenset(states))

    def _state_after(self, word: Word) -> int:
        return int(self.dfa.record(word).values["state"][-1])

    @cached_property
    def _towards_acceptance(self) -> dict[int, int | None]:
        """For each state from which a word can still be accepted: a successor that is closer, if any."""
        closer: dict[int, int | None] = dict.fromkeys(sorted(self.dfa.accepting))
        queue, predecessors = list(closer), reversed_graph(self.dfa.transitions)
        for state in queue:
            for source in predecessors[state]:
                if source not in closer:
                    closer[source] = state
                    queue.append(source)
        return closer

    @cached_property
    def _allowed(self) -> list[tuple[str, ...]]:
        live, symbols = self._towards_acceptance, self.alphabet.symbols
        return [
            tuple(symbol for symbol, target in zip(symbols, row, strict=True) if target in live)
            for row in self.dfa.transitions
        ]
