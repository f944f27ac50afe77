"""What the evaluator of expressions and its forecasts must work out alike."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from automata.support.limits import MAX_BITS
from automata.support.numbers import format_number
from uhat.model.layers import Number


def power(base: Number, exponent: int) -> Number:
    """Raises `OverflowError`, before any work, where the result is sure to be too long."""
    doublings = max(abs(base.numerator), base.denominator).bit_length() - 1
    if doublings * abs(exponent) > MAX_BITS:
        raise OverflowError
    return (Fraction(base) if exponent < 0 else base) ** exponent


def indexed(name: str, indices: Sequence[Number]) -> str:
    """Such as `cell{2,3}`."""
    return f"{name}{{{','.join(map(format_number, indices))}}}" if indices else name
