"""Bilinear scores, while an expression builds them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from uhat.model.graph import ONE, Value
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

    def scaled(self, factor: Number) -> Score:
        if factor == 1:
            return self
        pairs = [(q, k * factor) if k.terms else (q * factor, k) for q, k in self.pairs]
        return Score(pairs, self.positions)

    def times(self, other: Score) -> Score:
        """One factor mentions only i and the other only j. So each is one value, and nothing is expanded."""
        left, right = (self, other) if "i" in self.positions else (other, self)
        query = Value.combination((k.constant, q) for q, k in left.pairs)
        key = Value.combination((q.constant, k) for q, k in right.pairs)
        return Score([(query, key)], frozenset("ij"))
