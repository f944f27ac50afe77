"""How far loops will expand, found before they run, so that a hopeless file is refused at once.

Only ranges are worked out, with the constants that they need, and for thousands of passes at a time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import add, mul, neg, sub
from typing import Any, NamedTuple

from automata.errors import InputError
from automata.limits import MAX_BITS, MAX_EXPANSION
from automata.reading.numbers import parse_rational
from automata.reading.source import Source
from uhat.dsl.syntax import Node
from uhat.model.graph import plain
from uhat.model.model import Number

_BATCH = 4096
_GROWTH = 8
_FEW_VARIABLES = 8  # Each level of nesting holds a column for each variable, so deep batches are shorter.
_Column = list[Any]  # A number for each pass of a batch.


class _Batch(NamedTuple):
    passes: int
    variables: dict[str, _Column]


_OUTSIDE = _Batch(1, {})


class _Unknown(Exception):
    """The text has a fault, which running it will name, or its ranges show only by running it."""


def lines_of(loop: Node) -> int:
    """What one pass of a loop or a sum counts for, without the loops inside it."""
    return max(1, len(loop.parts) - 1)


def too_many_passes(source: Source, span: Node) -> InputError:
    problem = f"loops expand to more than {MAX_EXPANSION:,} lines and terms, which is the limit"
    return source.error(span.at, problem, "use a shorter range")


def require_bounded(source: Source, statements: Sequence[Node], parameters: Mapping[str, int]) -> None:
    """Refuse statements whose loops are sure to pass the limit. Others are counted again as they run."""
    if needed := _needed_names(statements):
        with suppress(_Unknown):
            _Forecast(source, needed, parameters).run(statements, _OUTSIDE)


def _needed_names(statements: Sequence[Node]) -> set[str]:
    """The texts in ranges, and in the lines that define those."""
    definitions = defaultdict(list)
    pending: list[Node] = []
    for statement in statements:
        for node in statement.walk():
            if node.kind == "range":
                pending += node.parts
            elif node.kind in ("define", "param"):
                definitions[_target(node).text].append(node)
    needed = set()
    while pending:
        for node in pending.pop().walk():
            needed.add(node.text)
            pending += definitions.pop(node.text, ())
    return needed


def _target(statement: Node) -> Node:
    return statement.parts[0] if statement.kind == "define" else Node("name", statement.at, statement.text)


class _Forecast:
    def __init__(self, source: Source, needed: set[str], parameters: Mapping[str, int]) -> None:
        self.source, self.needed, self.parameters = source, needed, parameters
        self.constants: dict[str, dict[tuple[Number, ...], Number]] = defaultdict(dict)
        self.number = cache(lambda text: plain(parse_rational(text)))
        self.size = 0
        self.outermost = Node("range", 0)  # It takes the blame, unless one range alone is too long.

    def run(self, nodes: Sequence[Node], batch: _Batch) -> None:
        for node in self._matters(nodes):
            if node.kind in ("define", "param"):
                self.run(node.parts, batch)
                self._define(node, batch)
                continue
            span = node.parts[0]
            self.run(span.parts, batch)
            self.outermost = span if batch is _OUTSIDE else self.outermost
            ranges = self._ranges(span, batch)
            counts = [r.stop - r.start for r in ranges if r]
            self.size += lines_of(node) * sum(counts)
            if self.size > MAX_EXPANSION:
                raise too_many_passes(self.source, span if max(counts) > MAX_EXPANSION else self.outermost)
            body = node.parts[1:]
            for inner in _batches(span.text, ranges, batch, self.needed) if self._matters(body) else ():
                self.run(body, inner)

    def _matters(self, nodes: Sequence[Node]) -> list[Node]:
        """The outermost loops, sums and needed definitions. They nest no deeper than brackets may."""
        found, stack = [], list(reversed(nodes))
        while stack:
            node = stack.pop()
            defines = node.kind in ("define", "param") and _target(node).text in self.needed
            if defines or node.kind in ("loop", "total"):
                found.append(node)
            else:
                stack += reversed(node.parts)
        return found

    def _define(self, statement: Node, batch: _Batch) -> None:
        target = _target(statement)
        if statement.kind == "param" and target.text in self.parameters:
            self.constants[target.text][()] = self.parameters[target.text]
            return
        try:
            indices = _rows([self._column(part, batch) for part in target.parts], batch)
            self.constants[target.text].update(
                zip(indices, self._column(statement.parts[-1], batch), strict=True)
            )
        except _Unknown:
            if batch.passes == 1:
                raise
            # The line may use what it defined in the pass before.
            for k in range(batch.passes):
                self._define(statement, _Batch(1, {v: [column[k]] for v, column in batch.variables.items()}))

    def _ranges(self, span: Node, batch: _Batch) -> list[range]:
        lows, highs = [_whole(self._column(end, batch)) for end in span.parts]
        return list(map(range, lows, map(add, highs, repeat(1))))

    def _column(self, expression: Node, batch: _Batch) -> _Column:
        stack: list[_Column] = []
        for node, count in expression.postfix():
            operands = stack[len(stack) - count :]
            del stack[len(stack) - count :]
            try:
                stack.append(
                    self._total(node, batch) if node.kind == "total" else self._step(node, operands, batch)
                )
            except (KeyError, ZeroDivisionError, InputError):
                raise _Unknown from None
        return stack[0]

    def _total(self, node: Node, batch: _Batch) -> _Column:
        span, term = node.parts
        ranges, terms = self._ranges(span, batch), []
        for inner in _batches(span.text, ranges, batch, self.needed):
            terms += self._column(term, inner)
        return [sum(terms[a:b]) for a, b in pairwise(accumulate(map(len, ranges), initial=0))]

    def _step(self, node: Node, operands: list[_Column], batch: _Batch) -> _Column:
        if node.kind == "number":
            return [self.number(node.text)] * batch.passes
        if node.kind == "name":
            if not operands and node.text in batch.variables:
                return batch.variables[node.text]
            return list(map(self.constants[node.text].__getitem__, _rows(operands, batch)))
        if node.kind == "signed" or (node.kind == "call" and node.text in ("abs", "relu")):
            return list(map(_UNARY[node.text], operands[0]))
        if node.kind not in ("expr", "product", "power") and not (
            node.kind == "call" and node.text in _BINARY
        ):
            raise _Unknown
        column = operands[0]
        for sign, right in zip(
            repeat(node.text) if node.kind == "call" else node.text, operands[1:], strict=False
        ):
            column = _short(list(map(_BINARY[sign], column, _whole(right) if sign == "^" else right)))
        return column


def _batches(variable: str, ranges: Sequence[range], outer: _Batch, needed: set[str]) -> Iterator[_Batch]:
    """The passes of a loop that has one of `ranges` in each pass of `outer`."""
    counts = list(map(len, ranges))
    streams = {v: chain.from_iterable(map(repeat, column, counts)) for v, column in outer.variables.items()}
    if variable in needed:
        streams[variable] = chain.from_iterable(ranges)
    left, passes = sum(counts), outer.passes
    largest = _BATCH // (1 + len(streams) // _FEW_VARIABLES)
    # Batches start small, since a range that explodes can have an end too long to work out in a later pass.
    while passes := min(left, _GROWTH * passes, largest):
        yield _Batch(passes, {v: list(islice(stream, passes)) for v, stream in streams.items()})
        left -= passes


def _rows(columns: list[_Column], batch: _Batch) -> Iterator[tuple[Number, ...]]:
    return zip(*columns, strict=True) if columns else repeat((), batch.passes)


def _whole(column: _Column) -> _Column:
    if set(map(type, column)) == {int}:
        return column
    if any(x.denominator != 1 for x in column):
        raise _Unknown
    return list(map(int, column))


def _short(column: _Column) -> _Column:
    whole = set(map(type, column)) == {int}
    longest = max(map(abs, column)) if whole else max(abs(x.numerator) | x.denominator for x in column)
    if longest.bit_length() > MAX_BITS:
        raise _Unknown
    return column


def _quotient(x: Number, y: Number) -> Number:
    return Fraction(x, y) if x % y else x // y


def _power(base: Number, exponent: int) -> Number:
    if ((abs(base.numerator) | base.denominator).bit_length() - 1) * abs(exponent) > MAX_BITS:
        raise _Unknown
    return (Fraction(base) if exponent < 0 else base) ** exponent


_UNARY: dict[str, Callable[[Any], Any]] = {
    "+": plain,
    "-": neg,
    "abs": abs,
    "relu": lambda x: x if x > 0 else 0,
}
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": add, "-": sub, "/": _quotient, "^": _power, "min": min, "max": max},
    **dict.fromkeys("*×·⋅", mul),
}
