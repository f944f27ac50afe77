"""Comparisons, products and tables of values, as small ReLU networks that are exact on every word.

A value is always a multiple of some `1/d`. So `d` times it is whole, and a whole number that is positive is
at least 1. That makes a test exact. A test then switches a value on or off, which gives all the rest.

A bit is a value that is 0 or 1. Each is a single ReLU, or 1 minus one, and never the difference of two that
have many values. So its bounds are tight, and a compiler that lists values has few to combine.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import product
from math import lcm, prod

from automata.support.errors import InputError, LimitReached
from automata.support.limits import MAX_BITS, MAX_DIGITS, Limits
from uhat.model.bounds import Bound, score_bound
from uhat.model.graph import ONE, ZERO, Graph, LetterTable, PositionTable, Value, plain
from uhat.model.layers import Number
from uhat.model.ranges import Ranges

FEW_CASES = 32  # A factor with more values is taken apart into its binary digits.
_CASE_SIZE = 16  # About the nodes and terms of one case of a table.
_SHORT_CYCLE = 10_000


class Gadgets:
    """Adds nodes to a graph. Raises `LimitReached` when they pass `max_size` in all."""

    def __init__(self, graph: Graph, limits: Limits) -> None:
        self.graph = graph
        self.ranges = Ranges(graph)
        self._limits = limits
        self._size = 0

    def spend(self, size: int) -> None:
        self._size += size
        self._limits.check_size(self._size, "the model")

    def positive(self, value: Value) -> Value:
        """The bit for: the value is above 0."""
        whole, low, high = self._whole(value)
        if low > 0 or high <= 0:
            return ONE if low > 0 else ZERO
        if (low, high) == (0, 1):
            return whole
        if table := self._tabulated(lambda x: int(x > 0), [value]):
            return table
        if high == 1:
            return self._relu(whole)
        return 1 - self._relu(1 - whole) if low == 0 else self._at_least_one(whole)

    def zero(self, value: Value) -> Value:
        """The bit for: the value is 0."""
        whole, low, high = self._whole(value)
        if low >= 0 or high <= 0:
            return 1 - self.positive(whole if low >= 0 else -whole)
        table = self._tabulated(lambda x: int(x == 0), [value])
        return table or self._relu(1 - self._relu(whole) - self._relu(-whole))

    def equal_to(self, value: Value, numbers: Iterable[Number]) -> dict[Number, Value]:
        """For each of the numbers, the bit for: the value is that number."""
        graph = self.graph
        if not all(isinstance(graph.nodes[k], LetterTable) for k in value.terms):
            return {x: self.zero(value - x) for x in numbers}
        column, letters = graph.by_letter(value), defaultdict[Number, dict[str, int]](dict)
        for k, symbol in enumerate(graph.alphabet.symbols):
            letters[column.get(k, 0) + value.constant][symbol] = 1
        self.spend(graph.alphabet.size)
        return {x: graph.table(letters[x]) for x in numbers}

    def all_positive(self, values: Sequence[Value]) -> Value:
        return self.positive(_total([self.positive(value) for value in values]) - (len(values) - 1))

    def any_positive(self, values: Sequence[Value]) -> Value:
        return self.positive(_total([self.positive(value) for value in values]))

    def choice(self, condition: Value, then: Value, otherwise: Value) -> Value:
        """`then` where the condition is positive, and `otherwise` elsewhere."""
        if table := self._tabulated(lambda c, x, y: x if c > 0 else y, [condition, then, otherwise]):
            return table
        bit, (a, b) = self.positive(condition), map(self.ranges.bound, (then, otherwise))
        bound = Bound(min(a.low, b.low), max(a.high, b.high), lcm(a.denominator, b.denominator))
        first, second = (self.ranges.values(value, FEW_CASES) for value in (then, otherwise))
        chosen = self._gated(bit, then, a) + self._gated(1 - bit, otherwise, b)
        return self.ranges.declared(chosen, bound, {*first, *second} if first and second else None)

    def product(self, left: Value, right: Value) -> Value:
        """One factor is written as a weighted sum of bits, and each bit switches the other."""
        if not left.terms or not right.terms:
            return left * right.constant if left.terms else right * left.constant
        bound = _checked(score_bound([self.ranges.bound(left)], [self.ranges.bound(right)]))
        if table := self._tabulated(lambda x, y: x * y, [left, right]):
            return table
        xs, ys = (self.ranges.values(value, FEW_CASES) for value in (left, right))
        if xs and left == right:
            return self.lookup(lambda x: x * x, [left])
        if self._bits_needed(right, ys) < self._bits_needed(left, xs):
            left, right, xs, ys = right, left, ys, xs
        base, bits = self._cases(left, xs) if xs else self._digits(left)
        switched = self.ranges.bound(right)
        parts = [(weight, self._gated(bit, right, switched)) for weight, bit in bits]
        numbers = {x * y for x in xs for y in ys} if xs and ys else None
        return self.ranges.declared(Value.combination([(base, right), *parts]), bound, numbers)

    def lookup(self, function: Callable[..., Number], values: Sequence[Value]) -> Value:
        """Any function of the values. It may also be asked about numbers that they never take."""
        if table := self._tabulated(function, values):
            return table
        most = 1 + self._limits.max_size // _CASE_SIZE
        domains = [self.ranges.values(value, most) or [] for value in values]
        if not 0 < prod(map(len, domains)) <= most:
            raise LimitReached(f"this table needs more than {most:,} cases; raise --max-size")
        results = {case: plain(function(*case)) for case in product(*domains)}
        ((usual, _),) = Counter(results.values()).most_common(1)
        tests = list(map(self.equal_to, values, domains))
        parts = [
            (result - usual, self.all_positive([test[x] for test, x in zip(tests, case, strict=True)]))
            for case, result in results.items()
            if result != usual
        ]
        numbers = set(results.values())
        return self.ranges.declared(Value.combination(parts, usual), _checked(Bound.of(numbers)), numbers)

    def winners(self, scores: Sequence[Value]) -> list[Value]:
        """For each score, the bit for: it is the highest, and the first among equals."""
        place = self._tabulated(lambda *numbers: numbers.index(max(numbers)), scores)
        if place:
            return list(self.equal_to(place, range(len(scores))).values())
        # Whole values in the order of the scores that never tie: of equal scores, the first is highest.
        unit = self.ranges.rank_unit(scores)
        ranks = [score * unit - number for number, score in enumerate(scores)]
        highest = self.graph.maximum(ranks)
        # Each argument is at most 1, which its bounds do not show.
        return [self.positive(self._relu(1 + rank - highest)) for rank in ranks]

    def _relu(self, value: Value) -> Value:
        self.spend(1 + len(value.terms))
        return self.graph.relu(value)

    def _whole(self, value: Value) -> tuple[Value, Number, Number]:
        """A positive multiple of the value that is whole, and its least and greatest."""
        low, high, denominator = self.ranges.bound(value)
        return value * denominator, low * denominator, high * denominator

    def _at_least_one(self, whole: Value) -> Value:
        return self._relu(1 - self._relu(1 - whole))

    def _gated(self, bit: Value, value: Value, bound: Bound) -> Value:
        """The value where the bit is 1, and 0 elsewhere."""
        if not bit.terms or not value.terms:
            return bit * value.constant if bit.terms else value * bit.constant
        return self._relu(value - bound.low - (1 - bit) * (bound.high - bound.low)) + bit * bound.low

    def _bits_needed(self, value: Value, numbers: Sequence[Number] | None) -> int:
        _, low, high = self._whole(value)
        return len(numbers) - 1 if numbers else FEW_CASES + int(high - low).bit_length()

    def _cases(self, value: Value, numbers: Sequence[Number]) -> tuple[Number, list[tuple[Number, Value]]]:
        """The value as a constant plus multiples of bits, with a bit for each of its other numbers."""
        base = 0 if 0 in numbers else numbers[0]
        return base, [(x - base, bit) for x, bit in self.equal_to(value, numbers).items() if x != base]

    def _digits(self, value: Value) -> tuple[Number, list[tuple[Number, Value]]]:
        """The same with the binary digits, highest first, which are few however many the numbers are."""
        low, high, denominator = self.ranges.bound(value)
        rest = (value - low) * denominator
        bits: list[tuple[Number, Value]] = []
        for place in reversed(range(int((high - low) * denominator).bit_length())):
            digit = self._at_least_one(rest - ((1 << place) - 1))
            rest = self.graph.share(rest - digit * (1 << place))
            bits.append((plain(Fraction(1 << place, denominator)), digit))
        return low, bits

    def _tabulated(self, function: Callable[..., Number], values: Sequence[Value]) -> Value | None:
        """The function as one table, if the values depend only on the letter, or only on the position."""
        nodes = {k: self.graph.nodes[k] for value in values for k in value.terms}
        if all(isinstance(node, LetterTable) for node in nodes.values()):
            return self._by_letter(function, values)
        tables = {k: node for k, node in nodes.items() if isinstance(node, PositionTable)}
        if len(tables) < len(nodes):
            return None
        prefix, cycles = max(len(t.prefix) for t in tables.values()), [len(t.cycle) for t in tables.values()]
        if (cycle := lcm(*cycles)) > max(_SHORT_CYCLE, *cycles):
            return None
        self.spend((prefix + cycle) * len(tables))
        numbers = [
            function(*(sum(x * tables[k].at(at) for k, x in v.terms.items()) + v.constant for v in values))
            for at in range(prefix + cycle)
        ]
        return self.graph.position(numbers[:prefix], numbers[prefix:])

    def _by_letter(self, function: Callable[..., Number], values: Sequence[Value]) -> Value:
        """Only the letters that some table lists are visited, since alphabets can be large."""
        symbols, columns = (
            self.graph.alphabet.symbols,
            [(self.graph.by_letter(v), v.constant) for v in values],
        )
        listed = set().union(*(column for column, _ in columns))
        self.spend(len(listed) * len(columns))
        numbers = {symbols[k]: function(*(column.get(k, 0) + c for column, c in columns)) for k in listed}
        usual = function(*(c for _, c in columns)) if len(listed) < len(symbols) else min(numbers.values())
        return self.graph.table({symbol: x - usual for symbol, x in numbers.items()}) + plain(usual)


def too_many_digits() -> InputError:
    return InputError(f"this gives a number of more than {MAX_DIGITS:,} digits, which is the limit")


def _checked(bound: Bound) -> Bound:
    if (int(bound.magnitude * bound.denominator) | bound.denominator).bit_length() > MAX_BITS:
        raise too_many_digits()
    return bound


def _total(values: Sequence[Value]) -> Value:
    return Value.combination((1, value) for value in values)
