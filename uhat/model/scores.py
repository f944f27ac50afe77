"""The score of a head, while an expression builds it: a polynomial in values at `i` and at `j`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from uhat.model.gadgets import Gadgets
from uhat.model.graph import ONE, Value, by_query
from uhat.model.layers import Number


class Score(NamedTuple):
    """The sum of `query[i] * key[j]` over `pairs`. `positions` says which of i and j the text mentions."""

    pairs: Sequence[tuple[Value, Value]]
    positions: frozenset[str]

    @staticmethod
    def at(position: str, value: Value) -> Score:
        return Score([(value, ONE) if position == "i" else (ONE, value)], frozenset(position))

    @staticmethod
    def constant(number: Number) -> Score:
        return Score([(Value.of(number), ONE)], frozenset())

    @staticmethod
    def total(scores: Sequence[Score]) -> Score:
        pairs = [pair for score in scores for pair in score.pairs]
        return Score(pairs, frozenset().union(*(score.positions for score in scores)))

    @property
    def bits(self) -> int:
        return max(value.bits for pair in self.pairs for value in pair)

    @property
    def value(self) -> Value:
        """Of a score that mentions only one position: what it reads there."""
        if "i" in self.positions:
            return Value.combination((key.constant, query) for query, key in self.pairs)
        return Value.combination((query.constant, key) for query, key in self.pairs)

    def scaled(self, factor: Number) -> Score:
        if factor == 1:
            return self
        pairs = [(q, k * factor) if k.terms else (q * factor, k) for q, k in self.pairs]
        return Score(pairs, self.positions)

    def times(self, other: Score, gadgets: Gadgets) -> Score:
        """Multiplied out. What a factor reads at one position alone stays one value."""
        left, right = self._collected(), other._collected()
        gadgets.spend(len(left) * len(right) - 1)
        pairs = [(gadgets.product(p, q), gadgets.product(k, m)) for p, k in left for q, m in right]
        return Score(pairs, self.positions | other.positions)

    def _collected(self) -> Sequence[tuple[Value, Value]]:
        """The pairs, with the terms in `i` alone added up, and the keys of each query too."""
        if len(self.positions) == 1:
            return Score.at(min(self.positions), self.value).pairs
        alone = Value.combination((key.constant, query) for query, key in self.pairs if not key.terms)
        return [(alone, ONE), *by_query((query, key) for query, key in self.pairs if key.terms)]
