"""A trace as rows of short texts, for the terminal and the notebook alike."""

from __future__ import annotations

from decimal import Context, Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from automata.alphabet import Letter
from automata.language import Trace
from automata.support.numbers import format_number

NOTHING = "-"
_LONGEST_EXACT = 12


class TableRow(NamedTuple):
    kind: Literal["position", "letter", "head", "value"]
    label: str
    cells: list[str]


def trace_table(trace: Trace, positions: int | None = None) -> list[TableRow]:
    """The rows for the first `positions` letters. A long number is rounded, and marked with `~`."""
    word = trace.word[:positions]
    rows = [
        TableRow("position", "position", [str(k) for k in range(1, len(word) + 1)]),
        TableRow("letter", "letter", [printable(_letter(letter)) for letter in word]),
    ]
    for name, targets in trace.heads.items():
        cells = [NOTHING if target is None else str(target) for target in targets[:positions]]
        rows.append(TableRow("head", f"{printable(name)} ->", cells))
    for name, values in trace.values.items():
        texts = {value: _number(value) for value in set(values[:positions])}
        rows.append(TableRow("value", printable(name), [texts[value] for value in values[:positions]]))
    return rows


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
