"""A run on one word, and its table for the terminal and the notebook alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction

from automata.alphabet import Letter, Word
from automata.support.notebook import NOTHING, TableRow, table_html
from automata.support.numbers import format_number

_SHOWN_POSITIONS = 200
_LONGEST_EXACT = 12


@dataclass(frozen=True)
class Trace:
    """One run. Each row has an entry for each letter.

    `heads` gives the position where a head looks, counted from 1, or None where it sees nothing.
    """

    word: Word
    accepted: bool
    values: Mapping[str, Sequence[Fraction | int]] = field(default_factory=dict)
    heads: Mapping[str, Sequence[int | None]] = field(default_factory=dict)

    def table(self, positions: int | None = None) -> list[TableRow]:
        """The rows for the first `positions` letters. A long number is rounded, and marked with `~`."""
        word = self.word[:positions]
        rows = [
            TableRow("position", "position", [str(k) for k in range(1, len(word) + 1)]),
            TableRow("letter", "letter", [printable(_letter(letter)) for letter in word]),
        ]
        for name, targets in self.heads.items():
            cells = [NOTHING if target is None else str(target) for target in targets[:positions]]
            rows.append(TableRow("head", f"{printable(name)} ->", cells))
        for name, values in self.values.items():
            texts = {value: _number(value) for value in set(values[:positions])}
            rows.append(TableRow("value", printable(name), [texts[value] for value in values[:positions]]))
        return rows

    def _repr_html_(self) -> str:
        caption = f"<b>{'accepted' if self.accepted else 'rejected'}</b>"
        if len(self.word) > _SHOWN_POSITIONS:
            caption += f"; the first {_SHOWN_POSITIONS} of {len(self.word):,} positions"
        return table_html(caption, self.table(_SHOWN_POSITIONS))


def printable(text: str) -> str:
    """The text with control characters escaped, so that it cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _letter(letter: Letter) -> str:
    if not isinstance(letter, str):
        return "{" + ",".join(letter) + "}"
    return f"'{letter}'" if " " in letter else letter


def _number(value: Fraction | int) -> str:
    exact = format_number(value)
    if len(exact) <= _LONGEST_EXACT:
        return exact
    return f"~{Context(prec=5).divide(Decimal(value.numerator), Decimal(value.denominator)):g}"
