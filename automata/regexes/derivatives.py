"""Matching by the definition: a word `aw` matches when `w` matches the derivative by `a`.

See Brzozowski, "Derivatives of Regular Expressions". Nothing here is shared with the automata that
decisions use, so a replayed witness checks them.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from automata.alphabet import Letter, Word
from automata.regexes.syntax import Operator, Pattern

# (LETTER, (), symbols, negated), (SEQUENCE, (first, rest)), (REPEAT, (part,), low, high),
# (NOT, (part,)), or EITHER or BOTH with a frozenset of parts.
Term = tuple[Any, ...]

_NOTHING, _EMPTY_WORD, _ANYTHING = range(3)
_KEPT_ENTRIES = 500_000


def matches(pattern: Pattern, word: Word) -> bool:
    """In time linear in the word. Derivatives are remembered, so most steps are one look-up."""
    terms = _Terms()
    current = terms.of_pattern(pattern)
    allowance = terms.entries + _KEPT_ENTRIES
    for letter in word:
        current = terms.derivative(current, letter)
        if terms.entries > allowance:
            terms, current = terms.only(current)
            allowance = 4 * terms.entries + _KEPT_ENTRIES
    return terms.nullable[current]


class _Terms:
    """Patterns by number, equal up to the order and repetition of options."""

    def __init__(self) -> None:
        self.terms: list[Term] = [(None, ())] * 3
        self.nullable = [False, True, True]
        self.numbers: dict[Term, int] = {}
        self.derivatives: dict[Letter, dict[int, int]] = {}
        self.entries = 0

    def of_pattern(self, pattern: Pattern) -> int:
        made: list[int] = []
        for node in pattern:
            parts = [made[part] for part in node.parts]
            if node.kind is Operator.LETTER:
                term = self._add((node.kind, (), node.symbols, node.negated), False)
            elif node.kind is Operator.SEQUENCE:
                term = _EMPTY_WORD
                for part in reversed(parts):
                    term = self._then(part, term)
            elif node.kind is Operator.REPEAT:
                term = self._repeat(parts[0], node.low, node.high)
            else:
                term = self._boolean(node.kind, parts)
            made.append(term)
        return made[-1]

    def derivative(self, root: int, letter: Letter) -> int:
        known = self.derivatives.get(letter)
        if known is None:
            known = {_NOTHING: _NOTHING, _EMPTY_WORD: _NOTHING, _ANYTHING: _ANYTHING}
            self.derivatives[letter] = known
        pending = [root]
        while root not in known:
            term = self.terms[pending[-1]]
            needed = (
                term[1][:1] if term[0] is Operator.SEQUENCE and not self.nullable[term[1][0]] else term[1]
            )
            if missing := [part for part in needed if part not in known]:
                pending += missing
            elif (number := pending.pop()) not in known:
                known[number] = self._derive(term, [known[part] for part in needed], letter)
                self.entries += 1
        return known[root]

    def only(self, root: int) -> tuple[_Terms, int]:
        """A table that holds just one term, so that memory does not grow with the word."""
        used = {root}
        for number in range(root, _ANYTHING, -1):
            if number in used:
                used.update(self.terms[number][1])
        kept, renamed = _Terms(), {number: number for number in range(3)}
        for number in sorted(used - renamed.keys()):
            kind, parts, *more = self.terms[number]
            term = (kind, type(parts)(renamed[part] for part in parts), *more)
            renamed[number] = kept._add(term, self.nullable[number])
        return kept, renamed[root]

    def _derive(self, term: Term, derived: list[int], letter: Letter) -> int:
        kind, parts = term[:2]
        if kind is Operator.LETTER:
            return _EMPTY_WORD if (letter in term[2]) != term[3] else _NOTHING
        if kind is Operator.SEQUENCE:
            return self._boolean(Operator.EITHER, [self._each_then(derived[0], parts[1]), *derived[1:]])
        if kind is Operator.REPEAT:
            low, high = term[2:]
            return self._each_then(derived[0], self._repeat(parts[0], max(low - 1, 0), high and high - 1))
        return self._boolean(kind, derived)

    def _each_then(self, first: int, rest: int) -> int:
        """Each option goes on by itself (Antimirov), which keeps the terms polynomial in number."""
        kind, parts = self.terms[first][:2]
        if kind is not Operator.EITHER:
            return self._then(first, rest)
        return self._boolean(kind, [self._then(part, rest) for part in parts])

    def _then(self, first: int, rest: int) -> int:
        if _NOTHING in (first, rest):
            return _NOTHING
        if _EMPTY_WORD in (first, rest):
            return rest if first == _EMPTY_WORD else first
        return self._add((Operator.SEQUENCE, (first, rest)), self.nullable[first] and self.nullable[rest])

    def _repeat(self, part: int, low: int, high: int | None) -> int:
        if high == 0:
            return _EMPTY_WORD
        # Empty copies make up any lower bound.
        low = 0 if self.nullable[part] else low
        return self._add((Operator.REPEAT, (part,), low, high), low == 0)

    def _boolean(self, kind: Operator, operands: Iterable[int]) -> int:
        if kind is Operator.NOT:
            (part,) = operands
            if part in (_NOTHING, _ANYTHING):
                return _ANYTHING if part == _NOTHING else _NOTHING
            return self._add((kind, (part,)), not self.nullable[part])
        neutral, decisive = (_NOTHING, _ANYTHING) if kind is Operator.EITHER else (_ANYTHING, _NOTHING)
        parts: set[int] = set()
        for operand in operands:
            if self.terms[operand][0] is kind:
                parts |= self.terms[operand][1]
            elif operand != neutral:
                parts.add(operand)
        if decisive in parts:
            return decisive
        if len(parts) < 2:
            return parts.pop() if parts else neutral
        nullable = (any if kind is Operator.EITHER else all)(map(self.nullable.__getitem__, parts))
        return self._add((kind, frozenset(parts)), nullable)

    def _add(self, term: Term, nullable: bool) -> int:
        number = self.numbers.setdefault(term, len(self.terms))
        if number == len(self.terms):
            self.terms.append(term)
            self.nullable.append(nullable)
            self.entries += 1 + len(term[1])
        return number
