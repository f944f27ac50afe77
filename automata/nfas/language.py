"""An automaton with listed arrows, as a language."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

from automata.alphabet import Alphabet, Word
from automata.dfa.graphs import reachable
from automata.language import Language, require_same_symbols
from automata.reading.symbols import Offsets, too_many_symbols
from automata.support.errors import InputError, Place
from automata.support.limits import MAX_ALPHABET
from automata.support.notes import note
from automata.support.numbers import counted
from automata.support.source import Source

EMPTY_LABELS = ("<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@", "ε", "ϵ", "λ", "eps", "epsilon")


class Move(NamedTuple):
    """It reads one of `symbols`, or with `negated` any other letter. With None it reads nothing."""

    source: int
    target: int
    symbols: frozenset[str] | None
    negated: bool = False


@dataclass(frozen=True, repr=False)
class Automaton(Language):
    """The words that can lead from a start state to an accepting one. States count from 0."""

    kind: ClassVar[str] = "automaton"
    notation: ClassVar[str] = "automaton"
    alphabet: Alphabet
    states: int
    starts: frozenset[int]
    accepting: frozenset[int]
    moves: tuple[Move, ...]
    undeclared: Offsets | None = field(default=None, compare=False)  # Until an alphabet is declared.

    @property
    def adopts_alphabet(self) -> bool:
        return self.undeclared is not None

    @property
    def depends_on_alphabet(self) -> bool:
        return any(move.negated for move in self.moves)

    def evaluate(self, word: Word) -> bool:
        empty, reading = self._outgoing
        active = reachable(empty, self.starts)
        for letter in word:
            moves = (move for state in active for move in reading[state])
            active = reachable(empty, [m.target for m in moves if (letter in (m.symbols or ())) != m.negated])
        return not active.isdisjoint(self.accepting)

    def content(self) -> object:
        moves = [(*m[:2], None if m.symbols is None else sorted(m.symbols), m.negated) for m in self.moves]
        return sorted(self.starts), sorted(self.accepting), moves

    def describe(self) -> dict[str, object]:
        """The size counts states and transitions."""
        sizes = ((1 if m.symbols is None else len(m.symbols), m.negated) for m in self.moves)
        transitions = sum(self.alphabet.size - size if negated else size for size, negated in sizes)
        return {"states": self.states, "transitions": transitions, "size": str(self.states + transitions)}

    def over(self, alphabet: Alphabet) -> Automaton:
        if self.undeclared is None:
            # Sets of propositions are listed here, as in a DFA.
            if alphabet.propositional and alphabet.spelled_out() == self.alphabet:
                return self
            require_same_symbols(self.alphabet, alphabet)
        elif alphabet.propositional:
            hint, place = "give the letters with --alphabet a,b", Place(self.undeclared.source.name)
            raise InputError("this automaton is over letters, not propositions", hint, place)
        else:
            self.undeclared.require_within(alphabet)
        return replace(self, alphabet=alphabet, undeclared=None)

    def __repr__(self) -> str:
        return (
            f"<Automaton with {counted(self.states, 'state')} over {counted(self.alphabet.size, 'letter')}>"
        )

    @cached_property
    def _outgoing(self) -> tuple[list[list[int]], list[list[Move]]]:
        """For each state, the targets of its empty moves, and its other moves."""
        empty: list[list[int]] = [[] for _ in range(self.states)]
        reading: list[list[Move]] = [[] for _ in range(self.states)]
        for move in self.moves:
            if move.symbols is None:
                empty[move.source].append(move.target)
            else:
                reading[move.source].append(move)
        return empty, reading


def assemble_automaton(
    states: int,
    starts: Iterable[int],
    accepting: Iterable[int],
    moves: Sequence[Move],
    labels: Offsets,
    alphabet: Alphabet | None,
) -> Automaton:
    """Without an alphabet it is over the symbols of its labels, sorted, until it adopts another."""
    source, offsets = labels
    if len(offsets) > MAX_ALPHABET:
        raise too_many_symbols(source, list(offsets.values())[MAX_ALPHABET])
    if not offsets and alphabet is None:
        raise source.error(0, "the automaton names no symbol", "give the letters with --alphabet a,b")
    own = alphabet or Alphabet(sorted(offsets))
    automaton = Automaton(own, states, frozenset(starts), frozenset(accepting), tuple(moves), labels)
    automaton = automaton.over(alphabet) if alphabet else automaton
    if automaton.evaluate([]):
        note("the automaton accepts the empty word, which is ignored")
    return automaton


def is_empty_label(label: str, known: Collection[str], source: Source, offset: int) -> bool:
    """Whether it stands for a move that reads nothing. A declared symbol never does."""
    if label not in EMPTY_LABELS or label in known:
        return False
    if label.isalpha():
        source.remark(offset, f"{label} is read as an empty move; if it is a symbol, list it in --alphabet")
    return True
