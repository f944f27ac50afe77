"""The meaning of an expression: a number, a value of the graph, or a score."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import repeat

from automata.support.errors import InputError
from automata.support.limits import MAX_BITS, MAX_DIGITS, MAX_EXPANSION
from automata.support.numbers import format_number, parse_rational
from automata.support.quoting import quote, quote_if_needed, spelled
from automata.support.source import Source
from uhat.model.graph import Graph, Value, plain
from uhat.model.layers import Number
from uhat.notations.dsl.counts import ExpansionCounts
from uhat.notations.dsl.scores import Score
from uhat.notations.dsl.syntax import Syntax

# A whole number is an `int`, and a `Value` here is never constant.
Meaning = Number | Value | Score
_Rule = Callable[[Syntax, Sequence[Meaning]], Meaning]

_FUNCTIONS = ("relu", "abs", "min", "max", "sum")
_BILINEAR = "each term of a score is a constant times at most one e[i] and at most one e[j]"


class Expressions:
    """The names defined so far, and what expressions mean in terms of them."""

    def __init__(self, source: Source, graph: Graph) -> None:
        self.source = source
        self.graph = graph
        self.values: dict[str, Number | Value] = {}
        self.heads: dict[str, int] = {}
        self.counts = ExpansionCounts(source, graph)
        self._literals: dict[str, Meaning] = {}
        self._programs: dict[int, list[tuple[_Rule, Syntax, int]]] = {}  # By the `id` of an expression.
        self._rules: dict[str, _Rule] = {
            "number": self._literal,
            "letter": self._literal,
            "name": self._named,
            "expr": self._sum,
            "product": self._product,
            "signed": self._signed,
            "power": self._power,
            "read": self._read,
            "call": self._call,
            "total": self._total,
        }

    def error(self, node: Syntax, problem: str, hint: str | None = None) -> InputError:
        return self.source.error(node.at, problem, hint)

    def value(self, node: Syntax) -> Value:
        return self._as_value(node, self._meaning(node))

    def score(self, node: Syntax) -> Score:
        return self._as_score(node, self._meaning(node))

    def constant(self, node: Syntax, role: str) -> Number:
        return self._as_constant(node, self._meaning(node), role)

    def integer(self, node: Syntax, role: str) -> int:
        return self._as_integer(node, self._meaning(node), role)

    def name(self, node: Syntax) -> str:
        """The name with its indices worked out, as in `bit{3}`."""
        return self._spell(node, map(self._meaning, node.parts))

    def symbol(self, node: Syntax) -> str:
        symbol = spelled(node.text)
        symbols = self.graph.alphabet.symbols
        if symbol not in self.graph.alphabet.index:
            listed = " ".join(map(quote_if_needed, symbols[:20])) + " ..." * (len(symbols) > 20)
            raise self.error(node, f"{quote(symbol)} is not in the alphabet", f"the symbols are: {listed}")
        return symbol

    def require_new(self, node: Syntax, name: str) -> None:
        if name in self.values or name in self.heads:
            hint = f"a name is defined once; in a loop, give it an index, as in {node.text}{{k}}"
            raise self.error(node, f"{name} is already defined", hint)

    def passes(self, loop: Syntax) -> Iterator[int]:
        """Bind the variable of a loop or a sum to each of its numbers in turn, and count the passes."""
        span, *body = loop.parts
        low = self.integer(span.parts[0], "the end of a range")
        high = self.integer(span.parts[1], "the end of a range")
        self.require_new(span, span.text)
        self.counts.add_lines(span, max(0, high - low + 1) * max(1, len(body)))
        before = self.counts.lines
        for number in range(low, high + 1):
            self.values[span.text] = number
            yield number
            del self.values[span.text]
            if number == low:
                # If the inner loops are the same in each pass, the first pass tells what all will add.
                projected = before + (self.counts.lines - before) * (high - low + 1)
                if projected > MAX_EXPANSION and all(map(self._has_fixed_ranges, body)):
                    raise self.counts.too_many_lines(span)

    def _has_fixed_ranges(self, node: Syntax) -> bool:
        """Whether its ranges use only names that have a value now, outside the loop."""
        return all(name.text in self.values for span in node.find("range") for name in span.find("name"))

    def _meaning(self, expression: Syntax) -> Meaning:
        if not expression.parts:
            return self._rules[expression.kind](expression, ())
        program = self._programs.get(id(expression))
        if program is None:
            program = [(self._rules[node.kind], node, count) for node, count in expression.postfix()]
            self._programs[id(expression)] = program
        stack: list[Meaning] = []  # Operands wait here, so deep expressions use no call stack.
        for rule, node, count in program:
            if count:
                stack[-count:] = (rule(node, stack[-count:]),)
            else:
                stack.append(rule(node, ()))
        return stack.pop()

    def _literal(self, node: Syntax, _: Sequence[Meaning]) -> Meaning:
        if node.text not in self._literals:
            is_letter = node.kind == "letter"
            self._literals[node.text] = (
                self.graph.letter(self.symbol(node)) if is_letter else self._number(node)
            )
        return self._literals[node.text]

    def _number(self, node: Syntax) -> Number:
        try:
            return plain(parse_rational(node.text))
        except InputError as fault:
            raise self.error(node, fault.problem, fault.hint) from None

    def _named(self, node: Syntax, indices: Sequence[Meaning]) -> Meaning:
        name = self._spell(node, indices) if indices else node.text
        if name in self.values:
            return self.values[name]
        if name in self.heads:
            raise self.error(node, f"{name} is a head, not a value", f"read a value through it: x[{name}]")
        if name in self.graph.alphabet.index:
            raise self.error(node, f"{name} is not defined", f"to test the letter, quote it: {quote(name)}")
        if name in ("i", "j"):
            raise self.error(
                node, f"the position {name} is not a value", "a model has no positional encoding"
            )
        raise self._unknown(node, name, list(self.values))

    def _unknown(self, node: Syntax, name: str, known: list[str]) -> InputError:
        from difflib import get_close_matches

        near = get_close_matches(name[:100], known[-1000:], 1)
        hint = "define a name before its use" + (f"; did you mean {near[0]}?" if near else "")
        return self.error(node, f"{name} is not defined", hint)

    def _spell(self, node: Syntax, indices: Iterable[Meaning]) -> str:
        numbers = [
            index if type(index) is int else self._as_integer(node.parts[k], index, "an index")
            for k, index in enumerate(indices)
        ]
        return f"{node.text}{{{','.join(map(format_number, numbers))}}}" if numbers else node.text

    def _sum(self, node: Syntax, terms: Sequence[Meaning]) -> Meaning:
        return self._add(node, node.parts, "+" + node.text, terms)

    def _total(self, node: Syntax, _: Sequence[Meaning]) -> Meaning:
        if node.text != "sum":
            raise self.error(node, "only sum takes a range", "write it as sum(k in 1..n: e)")
        term, terms = node.parts[1], []
        for _pass in self.passes(node):
            terms.append(self._meaning(term))
            self.counts.add_nodes(terms)
        return self._add(node, repeat(term), "+" * len(terms), terms)

    def _add(self, node: Syntax, parts: Iterable[Syntax], signs: str, terms: Sequence[Meaning]) -> Meaning:
        constant: Number = 0
        values = []
        for k, term in enumerate(terms):
            if isinstance(term, Value):
                values.append((-1 if signs[k] == "-" else 1, term))
            elif isinstance(term, Score):
                scores = zip(signs, map(self._as_score, parts, terms), strict=True)
                return Score.total([score.scaled(-1 if sign == "-" else 1) for sign, score in scores])
            else:
                constant += -term if signs[k] == "-" else term
        return self._checked(node, Value.combination(values, constant) if values else constant)

    def _signed(self, node: Syntax, operands: Sequence[Meaning]) -> Meaning:
        return _scaled(operands[0], -1 if node.text == "-" else 1)

    def _product(self, node: Syntax, factors: Sequence[Meaning]) -> Meaning:
        left = factors[0]
        for k, operator in enumerate(node.text, 1):
            part, right = node.parts[k], factors[k]
            if operator == "/":
                divisor = self._as_constant(part, right, "a divisor")
                if not divisor:
                    raise self.error(part, "zero denominator", "write a fraction such as 1/3")
                left = _scaled(left, Fraction(divisor.denominator, divisor.numerator))
            elif not isinstance(left, (Value, Score)):
                left = _scaled(right, left)
            elif not isinstance(right, (Value, Score)):
                left = _scaled(left, right)
            elif isinstance(left, Value) and isinstance(right, Value):
                hint = "for values that are 0 or 1 use min(x, y); in a score write x[i] * y[j]"
                raise self.error(part, "a value can be multiplied only by a constant", hint)
            else:
                first, second = self._as_score(node, left), self._as_score(part, right)
                if twice := first.positions & second.positions:
                    problem = f"this is not bilinear: it multiplies two values at {max(twice)}"
                    raise self.error(part, problem, _BILINEAR)
                left = first.times(second)
            left = self._checked(part, left)
        return left

    def _power(self, node: Syntax, operands: Sequence[Meaning]) -> Meaning:
        base = self._as_constant(node.parts[0], operands[0], "the base of a power")
        exponent = self._as_integer(node.parts[1], operands[1], "an exponent")
        if not base and exponent < 0:
            raise self.error(node, "zero denominator", "0 has no negative powers")
        doublings = max(abs(base.numerator), base.denominator).bit_length() - 1
        if doublings * abs(exponent) > MAX_BITS:  # Working it out could take for ever.
            raise self._too_long(node)
        return self._checked(node, (Fraction(base) if exponent < 0 else base) ** exponent)

    def _read(self, node: Syntax, operands: Sequence[Meaning]) -> Meaning:
        operand, where = node.parts
        value = self._as_value(operand, operands[0])
        name = self._spell(where, operands[1:])
        if name in ("i", "j"):
            return Score.at(name, value)
        if name in self.heads:
            return meaning_of(self.graph.read(self.heads[name], value))
        if name in self.values:
            hint = "square brackets hold a head, i or j; an indexed name has braces, as in x{k}"
            raise self.error(where, f"{name} is not a head", hint)
        raise self._unknown(where, name, list(self.heads))

    def _call(self, node: Syntax, arguments: Sequence[Meaning]) -> Meaning:
        if node.text not in _FUNCTIONS:
            hint = f"the functions are: {', '.join(_FUNCTIONS)}"
            raise self.error(node, f"there is no function {node.text}", hint)
        if node.text == "sum":
            raise self.error(node, "sum takes a range", "write it as sum(k in 1..n: e)")
        graph = self.graph
        if node.text in ("min", "max"):
            values = list(map(self._as_value, node.parts, arguments))
            return meaning_of(graph.minimum(values) if node.text == "min" else graph.maximum(values))
        if len(arguments) > 1:
            raise self.error(node.parts[1], f"{node.text} takes one argument", "remove the others")
        value = self._as_value(node.parts[0], arguments[0])
        return meaning_of(graph.relu(value) if node.text == "relu" else graph.absolute(value))

    def _as_value(self, node: Syntax, meaning: Meaning) -> Value:
        if isinstance(meaning, Value):
            return meaning
        if isinstance(meaning, Score):
            problem = "[i] and [j] belong in the score of a head, which must be bilinear"
            raise self.error(node, problem, "a plain x is its value here; in a score write relu(x)[j]")
        return Value.of(meaning)

    def _as_score(self, node: Syntax, meaning: Meaning) -> Score:
        if isinstance(meaning, Value):
            raise self.error(node, "in a score, a value needs its position", "write it as e[i] or e[j]")
        return meaning if isinstance(meaning, Score) else Score.constant(meaning)

    def _as_constant(self, node: Syntax, meaning: Meaning, role: str) -> Number:
        if isinstance(meaning, (Value, Score)):
            hint = _BILINEAR if isinstance(meaning, Score) else "use numbers, params and loop variables"
            raise self.error(node, f"{role} must be a constant", hint)
        return meaning

    def _as_integer(self, node: Syntax, meaning: Meaning, role: str) -> int:
        number = self._as_constant(node, meaning, role)
        if number.denominator != 1:
            raise self.error(node, f"{role} must be a whole number, not {format_number(number)[:40]}")
        return number.numerator

    def _checked(self, node: Syntax, meaning: Meaning) -> Meaning:
        if isinstance(meaning, (Value, Score)):
            if meaning.bits > MAX_BITS:
                raise self._too_long(node)
            return meaning_of(meaning) if isinstance(meaning, Value) else meaning
        if (abs(meaning.numerator) | meaning.denominator).bit_length() > MAX_BITS:
            raise self._too_long(node)
        return plain(meaning)

    def _too_long(self, node: Syntax) -> InputError:
        return self.error(node, f"this gives a number of more than {MAX_DIGITS:,} digits, which is the limit")


def meaning_of(value: Value) -> Number | Value:
    return value if value.terms else value.constant


def _scaled(meaning: Meaning, factor: Number) -> Meaning:
    return meaning.scaled(factor) if isinstance(meaning, Score) else meaning * factor
