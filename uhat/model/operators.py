"""What the operators mean, for the DSL and for models that Python builds.

A fault raises `InputError` without a place, which the DSL adds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from automata.support.errors import InputError
from automata.support.limits import MAX_BITS, Limits
from automata.support.numbers import format_number
from automata.support.quoting import listing, quote
from uhat.model.bounds import Bound
from uhat.model.gadgets import FEW_CASES, Gadgets, too_many_digits
from uhat.model.graph import ZERO, Graph, Value, plain
from uhat.model.layers import Number
from uhat.model.scores import Score

# A whole number is an `int`, and a `Value` here is never constant.
Quantity = Number | Value | Score


class Category(NamedTuple):
    """One of some symbols at each position, held as its code. A head that sees nothing reads the code 0."""

    code: Quantity
    codes: Mapping[str, int]


Meaning = Quantity | Category


class Operators:
    def __init__(self, graph: Graph, limits: Limits) -> None:
        self.graph = graph
        self.gadgets = Gadgets(graph, limits)
        # A symbol has one code in all categories, so that they compare as numbers do.
        self._codes = {s: code for codes in graph.categories.values() for s, code in codes.items()}
        self._last_code = max(self._codes.values(), default=0)
        self._token: Category | None = None

    def define(self, name: str, meaning: Meaning) -> Meaning:
        """Give a name to a value or a category, for traces. The result is to be used in its place."""
        if isinstance(meaning, Category):
            self.graph.categories[name] = meaning.codes
            return Category(quantity(self.define(name, meaning.code)), meaning.codes)
        self.graph.names[name] = shared = self.graph.share(as_value(meaning))
        return meaning_of(shared)

    def read(self, meaning: Meaning, where: int | str) -> Meaning:
        """Where a head looks, or for a score at the position "i" or "j"."""
        if isinstance(meaning, Category):
            return Category(quantity(self.read(meaning.code, where)), meaning.codes)
        value = as_value(meaning)
        return Score.at(where, value) if isinstance(where, str) else meaning_of(self.graph.read(where, value))

    def multiply(self, left: Meaning, right: Meaning) -> Quantity:
        left, right = quantity(left), quantity(right)
        if not isinstance(left, (Value, Score)):
            return checked(scaled(right, left))
        if not isinstance(right, (Value, Score)):
            return checked(scaled(left, right))
        if isinstance(left, Value) and isinstance(right, Value):
            return checked(self.gadgets.product(left, right))
        return checked(as_score(left).times(as_score(right), self.gadgets))

    def divide(self, dividend: Meaning, divisor: Meaning, operator: str = "/") -> Quantity:
        """The operator is `/`, or `//` or `%` as in Python."""
        by = as_constant(divisor, "a divisor")
        if not by:
            raise InputError("zero denominator", "write a fraction such as 1/3")
        if operator == "/":
            return checked(scaled(quantity(dividend), Fraction(by.denominator, by.numerator)))
        return self.lookup((lambda x: x % by) if operator == "%" else (lambda x: x // by), [dividend])

    def power(self, base: Meaning, exponent: int) -> Quantity:
        base = quantity(base)
        if not isinstance(base, (Value, Score)):
            return _constant_power(base, exponent)
        if exponent < 0:
            raise InputError("only a constant has negative powers", "a value can be divided by a constant")
        if isinstance(base, Value):
            low, high, denominator = self.gadgets.ranges.bound(base)
            for extreme in (low * denominator, high * denominator, denominator):
                _constant_power(extreme, exponent)  # This refuses too many digits before any work.
            if self.gadgets.ranges.values(base, FEW_CASES):
                return self.lookup(lambda x: x**exponent, [base])
        result: Quantity = 1
        for digit in format(exponent, "b"):
            result = self.multiply(result, result)
            result = self.multiply(result, base) if digit == "1" else result
        return result

    def compare(self, operator: str, left: Meaning, right: Meaning) -> Quantity:
        if operator in ("<=", ">=", "!="):
            return add([1, self.compare({"<=": ">", ">=": "<", "!=": "=="}[operator], left, right)], "+-")
        if operator == "==" and isinstance(left, Category) and isinstance(right, Category):
            return self._match(left, right)
        test = self.gadgets.zero if operator == "==" else self.gadgets.positive
        return pointwise(lambda x, y: test(y - x if operator == "<" else x - y), [left, right])

    def negation(self, condition: Meaning) -> Quantity:
        return pointwise(lambda value: 1 - self.gadgets.positive(value), [condition])

    def choose(self, condition: Meaning, then: Meaning, otherwise: Meaning) -> Meaning:
        if isinstance(then, Category) and isinstance(otherwise, Category):
            code = pointwise(self.gadgets.choice, [condition, then.code, otherwise.code])
            return Category(code, {**then.codes, **otherwise.codes})
        return pointwise(self.gadgets.choice, [condition, then, otherwise])

    def lookup(self, function: Callable[..., Number], arguments: Sequence[Meaning]) -> Quantity:
        return checked(pointwise(lambda *values: self.gadgets.lookup(function, values), arguments))

    def reduce(self, name: str, operands: Sequence[Meaning]) -> Quantity:
        """The `min`, `max`, `any` or `all` of some operands."""
        if not operands and name in ("min", "max"):
            raise InputError(f"{name} needs at least one value", "the range is empty")
        graph, gadgets = self.graph, self.gadgets
        function = {
            "min": graph.minimum,
            "max": graph.maximum,
            "any": gadgets.any_positive,
            "all": gadgets.all_positive,
        }[name]
        return pointwise(lambda *values: function(values), operands)

    def token(self) -> Category:
        """The letter at each position, or the start or end token."""
        if self._token is None:
            codes = self._coded(self.graph.alphabet.symbols)
            self._token = Category(self.graph.table(codes), codes)
        return self._token

    def category(self, scores: Mapping[str, Value]) -> Category:
        """The symbol with the highest score, and the first among equals."""
        codes = self._coded(scores)
        code = Value.combination(zip(codes.values(), self.gadgets.winners([*scores.values()]), strict=True))
        numbers = [*codes.values()]
        return Category(meaning_of(self.gadgets.ranges.declared(code, Bound.of(numbers), numbers)), codes)

    def symbol_of(self, category: Category, symbol: str) -> Category:
        """One symbol everywhere, to compare with the category."""
        if symbol not in category.codes:
            hint = f"its symbols are: {listing([*category.codes])}"
            raise InputError(f"this category has no symbol {quote(symbol)}", hint)
        return Category(category.codes[symbol], {symbol: category.codes[symbol]})

    def indicators(self, category: Category) -> dict[str, Value]:
        """For each symbol, 1 where the category has it, else 0."""
        bits = self.gadgets.equal_to(as_value(category.code), category.codes.values())
        return dict(zip(category.codes, bits.values(), strict=True))

    def _coded(self, symbols: Iterable[str]) -> dict[str, int]:
        for symbol in symbols:
            if symbol not in self._codes:
                self._codes[symbol] = self._last_code = self._last_code + 1
        return {symbol: self._codes[symbol] for symbol in symbols}

    def _match(self, left: Category, right: Category) -> Quantity:
        """Between `i` and `j`, equality is the inner product of one-hot vectors."""
        sides = {min(c.code.positions): c.code.value for c in (left, right) if isinstance(c.code, Score)}
        if len(sides) < 2:
            return self.compare("==", left.code, right.code)
        shared = [*(code for symbol, code in left.codes.items() if symbol in right.codes), 0]
        queries, keys = (self.gadgets.equal_to(sides[side], shared).values() for side in "ij")
        pairs = [pair for pair in zip(queries, keys, strict=True) if ZERO not in pair]
        return Score(pairs or [(ZERO, ZERO)], frozenset("ij"))


def add(terms: Sequence[Meaning], signs: str) -> Quantity:
    """The sum of the terms, each with its sign, `+` or `-`."""
    constant: Number = 0
    values = []
    for sign, term in zip(signs, terms, strict=True):
        if isinstance(term, Value):
            values.append((-1 if sign == "-" else 1, term))
        elif isinstance(term, (Score, Category)):
            signed = zip(signs, map(as_score, terms), strict=True)
            return Score.total([score.scaled(-1 if sign == "-" else 1) for sign, score in signed])
        else:
            constant += -term if sign == "-" else term
    return checked(Value.combination(values, constant) if values else constant)


def scaled(operand: Quantity, factor: Number) -> Quantity:
    return operand.scaled(factor) if isinstance(operand, Score) else operand * factor


def pointwise(function: Callable[..., Value], operands: Sequence[Meaning]) -> Quantity:
    """A function of values. In a score its operands must all be read at `i`, or all at `j`."""
    positions = {p for operand in operands if isinstance(operand, Score) for p in operand.positions}
    if not positions:
        return meaning_of(function(*map(as_value, operands)))
    if len(positions) > 1:
        hint = "a score is a polynomial in values e[i] and e[j], such as -(x[i] - x[j])^2"
        raise InputError("only a sum or a product can mix i and j", hint)
    return Score.at(min(positions), function(*(as_score(operand).value for operand in operands)))


def meaning_of(value: Value) -> Number | Value:
    return value if value.terms else value.constant


def quantity(meaning: Meaning) -> Quantity:
    if isinstance(meaning, Category):
        hint = "read it through a head, or compare it by == with another category or a quoted symbol"
        raise InputError("a category is not a number", hint)
    return meaning


def as_value(meaning: Meaning) -> Value:
    if isinstance(meaning, Value):
        return meaning
    if isinstance(number := quantity(meaning), (Value, Score)):
        raise InputError("[i] and [j] belong in the score of a head", "a plain x is its value here")
    return Value.of(number)


def as_score(meaning: Meaning) -> Score:
    if isinstance(meaning := quantity(meaning), Value):
        raise InputError("in a score, a value needs its position", "write it as e[i] or e[j]")
    return meaning if isinstance(meaning, Score) else Score.constant(meaning)


def as_constant(meaning: Meaning, role: str) -> Number:
    if isinstance(meaning, (Value, Score, Category)):
        raise InputError(f"{role} must be a constant", "use numbers, params and loop variables")
    return meaning


def as_integer(meaning: Meaning, role: str) -> int:
    number = as_constant(meaning, role)
    if number.denominator != 1:
        raise InputError(f"{role} must be a whole number, not {format_number(number)[:40]}")
    return number.numerator


def checked(result: Quantity) -> Quantity:
    """In its plainest form, and within the limit on digits."""
    if isinstance(result, (Value, Score)):
        if result.bits > MAX_BITS:
            raise too_many_digits()
        return meaning_of(result) if isinstance(result, Value) else result
    if (abs(result.numerator) | result.denominator).bit_length() > MAX_BITS:
        raise too_many_digits()
    return plain(result)


def _constant_power(base: Number, exponent: int) -> Quantity:
    if not base and exponent < 0:
        raise InputError("zero denominator", "0 has no negative powers")
    doublings = max(abs(base.numerator), base.denominator).bit_length() - 1
    if doublings * abs(exponent) > MAX_BITS:  # Working it out could take for ever.
        raise too_many_digits()
    return checked((Fraction(base) if exponent < 0 else base) ** exponent)
