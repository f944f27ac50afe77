"""Deterministic automata with listed states."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from automata.alphabet import Alphabet, Word
from automata.language import Language, Trace, require_same_symbols
from automata.support.limits import Limits
from automata.support.notes import note
from automata.support.numbers import counted

if TYPE_CHECKING:
    from automata.circuit.builder import CircuitBuilder

State = TypeVar("State", bound=Hashable)

_DRAWN_STATES = 60  # A notebook shows a larger DFA as text.


@dataclass(frozen=True, repr=False)
class Dfa(Language):
    """A complete DFA that starts in state 0. `transitions[state][k]` follows the alphabet's k-th symbol.

    Whether state 0 accepts has no bearing on the empty word, which no language holds.
    """

    kind: ClassVar[str] = "dfa"
    alphabet: Alphabet
    transitions: tuple[tuple[int, ...], ...]
    accepting: frozenset[int]

    @property
    def states(self) -> int:
        return len(self.transitions)

    def evaluate(self, word: Word) -> bool:
        return self._visits(word)[-1] in self.accepting

    def record(self, word: Word) -> Trace:
        visits = self._visits(word)
        return Trace(word, visits[-1] in self.accepting, {"state": visits})

    def encode(self, builder: CircuitBuilder) -> int:
        from automata.dfa.to_circuit import encode_dfa

        return encode_dfa(self, builder)

    def describe(self) -> dict[str, object]:
        bits = self.states * (self.alphabet.size * max(1, (self.states - 1).bit_length()) + 1)
        return {"states": self.states, "accepting": len(self.accepting), "size": str(bits)}

    def over(self, alphabet: Alphabet) -> Dfa:
        require_same_symbols(self.alphabet, alphabet)
        columns = [self.alphabet.index[symbol] for symbol in alphabet.symbols]
        return Dfa(
            alphabet, tuple(tuple(row[k] for k in columns) for row in self.transitions), self.accepting
        )

    def to_networkx(self) -> Any:
        """A `MultiDiGraph` with `alphabet` and `start`. Nodes have `accepting`, and edges `symbol`."""
        from automata.dfa.conversions import to_networkx

        return to_networkx(self)

    @staticmethod
    def from_networkx(graph: Any) -> Dfa:
        """The minimal DFA of a graph like those of `to_networkx`. Missing edges reject."""
        from automata.dfa.conversions import from_networkx

        return from_networkx(graph)

    def to_automata_lib(self) -> Any:
        """An `automata.fa.dfa.DFA`, which rejects the empty word."""
        from automata.dfa.conversions import to_automata_lib

        return to_automata_lib(self)

    @staticmethod
    def from_automata_lib(other: Any) -> Dfa:
        """The minimal DFA of an `automata.fa.dfa.DFA`, over its symbols in sorted order."""
        from automata.dfa.conversions import from_automata_lib

        return from_automata_lib(other)

    def _repr_svg_(self) -> str | None:
        from automata.exports.svg import write_svg

        return write_svg(self, Limits()) if self.states <= _DRAWN_STATES else None

    def __repr__(self) -> str:
        return f"<Dfa with {counted(self.states, 'state')} over {counted(self.alphabet.size, 'letter')}>"

    def _visits(self, word: Word) -> list[int]:
        state, visits = 0, []
        for letter in word:
            state = self.transitions[state][self.alphabet.code(letter)]
            visits.append(state)
        return visits


def from_partial(
    alphabet: Alphabet, targets: Sequence[Mapping[int, int]], start: int, accepting: Iterable[int]
) -> Dfa:
    """A user's automaton, made complete. `targets[state]` maps the codes of some letters to states."""
    dead, codes = len(targets), range(alphabet.size)
    swap = list(range(dead + 1))
    swap[0], swap[start] = start, 0
    rows = [tuple([swap[targets[state].get(code, dead)] for code in codes]) for state in swap[:dead]]
    if any(len(row) < alphabet.size for row in targets):
        rows.append((dead,) * alphabet.size)
    final = frozenset(swap[state] for state in accepting)
    if 0 in final:
        note("the DFA accepts the empty word, which is ignored")
    return Dfa(alphabet, tuple(rows), final)


def explore(
    start: State, successors: Callable[[State], Iterable[State]], limits: Limits
) -> tuple[Sequence[State], tuple[tuple[int, ...], ...]]:
    """The states reachable from `start`, numbered breadth-first, and the transitions between them."""
    states, numbers, rows = [start], {start: 0}, []
    for state in states:
        row = []
        for target in successors(state):
            number = numbers.setdefault(target, len(states))
            if number == len(states):
                states.append(target)
            row.append(number)
        rows.append(tuple(row))
        limits.check_states(len(states))
    return states, tuple(rows)
