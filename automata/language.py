"""What every notation offers, so that commands and engines need not know any of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar, Self

from automata.alphabet import Alphabet, Word
from automata.support.errors import InputError

if TYPE_CHECKING:
    from automata.circuit.builder import CircuitBuilder


@dataclass(frozen=True)
class Trace:
    """One run. Each row has an entry for each letter.

    `heads` gives the position where a head looks, counted from 1, or None where it sees nothing.
    """

    word: Word
    accepted: bool
    values: Mapping[str, Sequence[Fraction | int]] = field(default_factory=dict)
    heads: Mapping[str, Sequence[int | None]] = field(default_factory=dict)

    def _repr_html_(self) -> str:
        from automata.exports.html import trace_html

        return trace_html(self)


class Language(ABC):
    """A set of finite, non-empty words, in some notation. Instances are immutable and picklable."""

    kind: ClassVar[str]
    alphabet: Alphabet

    @property
    def adopts_alphabet(self) -> bool:
        """Whether no alphabet was declared, so that another operand's applies."""
        return False

    @property
    def depends_on_alphabet(self) -> bool:
        """Whether a symbol that the text never names could be in its words."""
        return False

    def accepts(self, word: str | Iterable[str | Iterable[str]]) -> bool:
        """Whether the language has `word`, given as text or letter by letter."""
        return self.evaluate(self.alphabet.word(word))

    def trace(self, word: str | Iterable[str | Iterable[str]]) -> Trace:
        """The run on `word`, with each named value and where each head looks."""
        return self.record(self.alphabet.word(word))

    @abstractmethod
    def evaluate(self, word: Word) -> bool:
        """The verdict on checked letters, by the notation's own definition and no translation."""

    def record(self, word: Word) -> Trace:
        """The run on checked letters."""
        return Trace(word, self.evaluate(word))

    @abstractmethod
    def encode(self, builder: CircuitBuilder) -> int:
        """Add the language to a circuit. The literal returned holds when the word ends here, accepted.

        The builder's alphabet has the same symbols, perhaps in another order.
        """

    @abstractmethod
    def describe(self) -> dict[str, object]:
        """The JSON facts that `uhat info` prints beside the kind and the alphabet. One is `size`."""

    @abstractmethod
    def over(self, alphabet: Alphabet) -> Self:
        """The language over `alphabet`: its own symbols reordered, or any if it `adopts_alphabet`."""


def require_same_symbols(own: Alphabet, other: Alphabet) -> None:
    """Refuse alphabets that differ in more than their order."""
    if own.propositional != other.propositional:
        raise InputError(
            "letters and propositions cannot be mixed", "only a formula can be over propositions"
        )
    odd = [s for s in own.symbols if s not in other.index] + [s for s in other.symbols if s not in own.index]
    if odd:
        listed = " ".join(map(repr, odd[:20])) + (" ..." if len(odd) > 20 else "")
        raise InputError(f"the alphabets differ in {listed}", "declare the same symbols in both")
