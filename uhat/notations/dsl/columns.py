"""Arithmetic for thousands of passes of a loop at a time, which lets a forecast outrun the loop itself."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import add, mul, neg, sub
from typing import Any, NamedTuple

from automata.support.errors import InputError
from automata.support.limits import MAX_BITS
from automata.support.numbers import parse_rational
from uhat.model.graph import plain
from uhat.model.layers import Number
from uhat.notations.dsl.constants import power
from uhat.notations.dsl.syntax import Syntax

Column = list[Any]  # A number for each pass of a batch.
Indices = tuple[Number, ...]

_BATCH = 4096
_GROWTH = 8
_FEW_VARIABLES = 8  # Each level of nesting holds a column for each variable, so deep batches are shorter.


class Batch(NamedTuple):
    passes: int
    variables: dict[str, Column]


OUTSIDE = Batch(1, {})


class Unknown(Exception):
    """The text has a fault, which running it will name, or the answer shows only by running it."""


class Columns:
    """`look_up` gives a name, a letter or a read for each pass, or raises `KeyError`.

    Only the loop variables that are `needed` get a column.
    """

    def __init__(
        self, look_up: Callable[[Syntax, Iterable[Indices]], Column], needed: Collection[str]
    ) -> None:
        self._look_up, self._needed = look_up, needed
        self._number = cache(lambda text: plain(parse_rational(text)))

    def of(self, expression: Syntax, batch: Batch) -> Column:
        stack: list[Column] = []
        for node, count in expression.postfix():
            operands = stack[len(stack) - count :]
            del stack[len(stack) - count :]
            try:
                stack.append(
                    self._total(node, batch) if node.kind == "total" else self._step(node, operands, batch)
                )
            except (KeyError, ZeroDivisionError, OverflowError, InputError):
                raise Unknown from None
        return stack[0]

    def ranges(self, span: Syntax, batch: Batch) -> list[range]:
        lows, highs = [_whole(self.of(end, batch)) for end in span.parts]
        return list(map(range, lows, map(add, highs, repeat(1))))

    def passes(self, span: Syntax, ranges: Sequence[range], outer: Batch) -> Iterator[Batch]:
        """Those of a loop that has one of `ranges` in each pass of `outer`."""
        counts = list(map(len, ranges))
        streams = {
            v: chain.from_iterable(map(repeat, column, counts)) for v, column in outer.variables.items()
        }
        if span.text in self._needed:
            streams[span.text] = chain.from_iterable(ranges)
        left, passes = sum(counts), outer.passes
        largest = _BATCH // (1 + len(streams) // _FEW_VARIABLES)
        # Batches start small, since the end of a range that explodes soon gets too long to work out.
        while passes := min(left, _GROWTH * passes, largest):
            yield Batch(passes, {v: list(islice(stream, passes)) for v, stream in streams.items()})
            left -= passes

    def _total(self, node: Syntax, batch: Batch) -> Column:
        span, term = node.parts
        ranges, terms = self.ranges(span, batch), []
        for inner in self.passes(span, ranges, batch):
            terms += self.of(term, inner)
        return [sum(terms[a:b]) for a, b in pairwise(accumulate(map(len, ranges), initial=0))]

    def _step(self, node: Syntax, operands: list[Column], batch: Batch) -> Column:
        if node.kind == "number":
            return [self._number(node.text)] * batch.passes
        if node.kind == "name" and not operands and node.text in batch.variables:
            return batch.variables[node.text]
        if node.kind in ("name", "letter", "read"):
            return self._look_up(node, rows(operands, batch))
        if node.kind == "signed" or (node.kind == "call" and node.text not in _BINARY):
            return list(map(_UNARY[node.text], operands[0]))
        column, signs = operands[0], repeat(node.text) if node.kind == "call" else node.text
        for sign, right in zip(signs, operands[1:], strict=False):
            column = _short(list(map(_BINARY[sign], column, _whole(right) if sign == "^" else right)))
        return column


def rows(columns: Sequence[Column], batch: Batch) -> Iterator[Indices]:
    return zip(*columns, strict=True) if columns else repeat((), batch.passes)


def _whole(column: Column) -> Column:
    if set(map(type, column)) == {int}:
        return column
    if any(x.denominator != 1 for x in column):
        raise Unknown
    return list(map(int, column))


def _short(column: Column) -> Column:
    whole = set(map(type, column)) == {int}
    longest = max(map(abs, column)) if whole else max(abs(x.numerator) | x.denominator for x in column)
    if longest.bit_length() > MAX_BITS:
        raise Unknown
    return column


def _quotient(x: Number, y: Number) -> Number:
    return Fraction(x, y) if x % y else x // y


_UNARY: dict[str, Callable[[Any], Any]] = {
    "+": plain,
    "-": neg,
    "abs": abs,
    "relu": lambda x: x if x > 0 else 0,
}
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": add, "-": sub, "/": _quotient, "^": power, "min": min, "max": max},
    **dict.fromkeys("*×·⋅", mul),
}
