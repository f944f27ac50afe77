"""The right answer for each word, as a Moore machine."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from automata.alphabet import Alphabet
from automata.dfa.dfa import Dfa
from automata.dfa.graphs import reachable, reversed_graph
from automata.dfa.operations import live_states
from automata.dfa.table import explore
from automata.support.limits import Limits

Letters = tuple[str, ...]


@dataclass(frozen=True)
class Oracle:
    """It starts in state 0. The answer of a state is None where the words that end there are not asked."""

    alphabet: Alphabet
    transitions: Sequence[Sequence[int]]
    answers: Sequence[Hashable]

    @staticmethod
    def of_verdicts(dfa: Dfa) -> Oracle:
        """Is the word accepted?"""
        return Oracle(dfa.alphabet, dfa.transitions, [state in dfa.accepting for state in range(dfa.states)])

    @staticmethod
    def of_next_letters(dfa: Dfa) -> Oracle:
        """With which letters does some accepted word go on? Only proper prefixes of such words are asked."""
        live, symbols = live_states(dfa), dfa.alphabet.symbols
        allowed = [tuple(symbols[k] for k, q in enumerate(row) if q in live) for row in dfa.transitions]
        return Oracle(dfa.alphabet, dfa.transitions, [letters or None for letters in allowed])

    def restricted(self, assume: Dfa, limits: Limits) -> Oracle:
        """Only the words of `assume` are asked. It has the same alphabet."""
        pairs, rows = explore(
            (0, 0), lambda at: zip(self.transitions[at[0]], assume.transitions[at[1]], strict=True), limits
        )
        return Oracle(
            self.alphabet, rows, [self.answers[p] if q in assume.accepting else None for p, q in pairs]
        )

    @cached_property
    def moves(self) -> list[list[tuple[str, int]]]:
        """For each state, the letters and targets after which some word is still asked."""
        asked = (state for state, answer in enumerate(self.answers) if answer is not None)
        useful, symbols = reachable(reversed_graph(self.transitions), asked), self.alphabet.symbols
        return [[(symbols[k], q) for k, q in enumerate(row) if q in useful] for row in self.transitions]

    def after(self, word: Iterable[str], state: int = 0) -> int:
        index = self.alphabet.index
        for letter in word:
            state = self.transitions[state][index[letter]]
        return state

    def answer(self, word: Letters) -> Hashable:
        """None if the word is not asked. The empty word never is."""
        return self.answers[self.after(word)] if word else None
