"""A B-RASP program, as defined by Yang, Chiang and Angluin.

See "Masked Hard-Attention Transformers Recognize Exactly the Star-Free Languages".
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from automata.alphabet import Alphabet, Word
from automata.language import Language, Trace, require_same_symbols
from automata.support.limits import Limits
from automata.support.numbers import counted
from ltl.formula import Formula, postorder
from uhat.model.model import Mask, Model, Tie

if TYPE_CHECKING:
    from automata.circuit.builder import CircuitBuilder


@dataclass(frozen=True)
class Selector:
    """The leftmost or rightmost `j` where the mask and the score hold."""

    tie: Tie
    mask: Mask
    score: Formula


@dataclass(frozen=True)
class Line:
    """With a `search`, the line is `value` at the position found, or else `default`.

    Only a score, and the value that goes with it, may mention `j`.
    """

    name: str
    value: Formula
    search: Selector | None = None
    default: Formula | None = None
    comment: str = ""

    @property
    def expressions(self) -> tuple[Formula, ...]:
        if self.search is None or self.default is None:
            return (self.value,)
        return self.search.score, self.value, self.default


@dataclass(frozen=True, repr=False)
class Program(Language):
    """The words on whose last position the last line holds."""

    kind: ClassVar[str] = "brasp"
    alphabet: Alphabet
    lines: tuple[Line, ...]
    comment: str = ""

    @property
    def size(self) -> int:
        """The symbols of the program: one for each line and search, and its expressions as trees."""
        sizes: dict[Formula, int] = {}
        expressions = [expression for line in self.lines for expression in line.expressions]
        for f in postorder(*expressions):
            sizes[f] = 1 + sum(sizes[arg] for arg in f.args)
        return sum(sizes[f] for f in expressions) + sum(2 if line.search else 1 for line in self.lines)

    def evaluate(self, word: Word) -> bool:
        from uhat.notations.brasp.evaluator import program_accepts

        return program_accepts(self, word)

    def record(self, word: Word) -> Trace:
        from uhat.notations.brasp.evaluator import program_trace

        return program_trace(self, word)

    def to_model(self, limits: Limits) -> Model:
        from uhat.notations.brasp.to_dsl import program_to_model

        return program_to_model(self, limits)

    def encode(self, builder: CircuitBuilder) -> int:
        return self.to_model(builder.limits).encode(builder)

    def describe(self) -> dict[str, object]:
        searches = [line.search for line in self.lines if line.search]
        return {
            "lines": len(self.lines),
            "attention_lines": len(searches),
            "masks": [mask.value for mask in Mask if any(search.mask is mask for search in searches)],
            "size": str(self.size),
        }

    def over(self, alphabet: Alphabet) -> Program:
        require_same_symbols(self.alphabet, alphabet)
        return replace(self, alphabet=alphabet)

    def __repr__(self) -> str:
        lines, letters = counted(len(self.lines), "line"), counted(self.alphabet.size, "letter")
        return f"<Program with {lines} over {letters}>"
