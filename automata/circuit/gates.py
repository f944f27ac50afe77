"""And-inverter graphs. A literal is twice a node, plus one when negated; node 0 is false."""

from __future__ import annotations

from collections.abc import Iterable

FALSE = 0
TRUE = 1


class Gates:
    """A growing graph in which equal gates are one node, and a gate follows its operands."""

    def __init__(self) -> None:
        self.operands: list[tuple[int, int] | None] = [None]
        self._known: dict[tuple[int, int], int] = {}

    def variable(self) -> int:
        self.operands.append(None)
        return 2 * len(self.operands) - 2

    def both(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        if a in (TRUE, b):
            return b
        gate = self._known.get((a, b))
        if gate is None:
            gate = self._known[a, b] = 2 * len(self.operands)
            self.operands.append((a, b))
        return gate

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def differ(self, a: int, b: int) -> int:
        return self.choose(a, b ^ 1, b)

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        if then == otherwise:
            return then
        if then == TRUE:
            return self.either(condition, otherwise)
        if otherwise == TRUE:
            return self.either(condition ^ 1, then)
        return self.either(self.both(condition, then), self.both(condition ^ 1, otherwise))

    def all_of(self, literals: Iterable[int]) -> int:
        """A balanced conjunction, so that its depth stays logarithmic."""
        level = list(literals) or [TRUE]
        while len(level) > 1:
            pairs = [self.both(a, b) for a, b in zip(level[::2], level[1::2], strict=False)]
            level = pairs + level[2 * len(pairs) :]
        return level[0]

    def any_of(self, literals: Iterable[int]) -> int:
        return self.all_of(literal ^ 1 for literal in literals) ^ 1
