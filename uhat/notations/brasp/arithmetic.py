"""Boolean expressions as DSL arithmetic on values that are always 0 or 1."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from automata.reading.symbols import quote
from ltl.formula import FALSE, TRUE, Formula, Op, negate
from uhat.notations.brasp.expressions import Reference, operands
from uhat.notations.brasp.names import Names

# The coefficient of each term, by its DSL text. The constant's text is empty.
Sum = dict[str, int]

_ONE: Sum = {"": 1}
_INLINE = 60  # A longer operand gets a name, which bounds both nesting and repetition.


class Arithmetic:
    """Turns expressions at one position into sums, and collects the DSL lines that they need."""

    def __init__(self, names: Names) -> None:
        self.lines: list[str] = []
        self.stem = "v"  # Of the names of intermediate values.
        self._names = names
        self._sums: dict[Formula, Sum] = {TRUE: _ONE, FALSE: {}}

    def bind(self, expression: Formula, term: str) -> None:
        """From now on, write `term` for `expression`."""
        self._sums.setdefault(expression, {term: 1})

    def define(self, name: str, value: Sum) -> None:
        self.lines.append(f"{name} = {_text(value)}")

    def rename(self, expression: Formula, name: str) -> None:
        if expression.args:
            self._sums[expression] = {name: 1}

    def indexed(self, expression: Formula, index: str) -> str:
        """The text `e[index]`."""
        text = _text(self._short(expression, self.sum(expression)))
        is_atomic = text.isidentifier() or text == "1" or (expression.op is Op.ATOM and text[0] in "'\"")
        return f"{text}[{index}]" if is_atomic else f"({text})[{index}]"

    def sum(self, root: Formula) -> Sum:
        stack: list[tuple[Formula, Sequence[Formula] | None]] = [(root, None)]
        while stack:
            f, parts = stack.pop()
            if f in self._sums:
                continue
            if parts is None:
                parts = self._parts(f)
                stack += [(f, parts), *((part, None) for part in reversed(parts))]
            else:
                self._sums[f] = self._combine(f, parts)
        return self._sums[root]

    def _parts(self, f: Formula) -> Sequence[Formula]:
        return operands(f, f.op) if f.op in (Op.AND, Op.OR) else f.args

    def _combine(self, f: Formula, parts: Sequence[Formula]) -> Sum:
        if f.op is Op.ATOM:
            return {quote(Reference.of(f).name): 1}
        sums = [self._short(part, self._sums[part]) for part in parts]
        if f.op is Op.NOT:
            return _minus(_ONE, sums[0])
        if f.op is Op.IFF:
            return _minus(_ONE, {f"abs({_text(_minus(*sums))})": 1})
        if f.op is Op.OR:
            return total(sums) if _exclusive(parts) else {f"min(1, {_text(total(sums))})": 1}
        excess = total([*sums, {"": 1 - len(sums)}])
        return excess if _exclusive([negate(part) for part in parts]) else {f"relu({_text(excess)})": 1}

    def _short(self, expression: Formula, value: Sum) -> Sum:
        if expression.args and len(_text(value)) > _INLINE:
            name = self._names.fresh(self.stem)
            self.define(name, value)
            self.rename(expression, name)
        return self._sums[expression]


def total(sums: Iterable[Sum]) -> Sum:
    result: Sum = {}
    for addend in sums:
        for term, coefficient in addend.items():
            result[term] = result.get(term, 0) + coefficient
    return {term: coefficient for term, coefficient in result.items() if coefficient}


def _minus(a: Sum, b: Sum) -> Sum:
    return total([a, {term: -coefficient for term, coefficient in b.items()}])


def _exclusive(parts: Sequence[Formula]) -> bool:
    """Whether it is plain that at most one holds: they are distinct letters, or two that contradict."""
    if all(part.op is Op.ATOM and Reference.of(part).is_letter for part in parts):
        return len(set(parts)) == len(parts)
    if len(parts) != 2:
        return False
    first, second = (operands(part, Op.AND) for part in parts)
    return not set(first).isdisjoint(map(negate, second))


def _text(value: Sum) -> str:
    pieces = []
    for term, coefficient in sorted(value.items(), key=lambda item: (item[1] < 0, not item[0])):
        size = abs(coefficient)
        pieces += [
            "-" if coefficient < 0 else "+",
            f"{size}*{term}" if term and size > 1 else term or str(size),
        ]
    return " ".join(pieces).removeprefix("+ ") or "0"
