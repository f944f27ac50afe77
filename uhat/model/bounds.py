"""Sound bounds on the values that a model computes, on words of every length."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from math import lcm
from typing import NamedTuple

from uhat.model.layers import Affine, Attention, Number, Relu, Row
from uhat.model.model import Model


class Bound(NamedTuple):
    """Each value lies from `low` to `high`, and is a multiple of `1 / denominator`."""

    low: Number
    high: Number
    denominator: int

    @staticmethod
    def of(numbers: Collection[Number]) -> Bound:
        return Bound(min(numbers), max(numbers), lcm(*[number.denominator for number in numbers]))

    @property
    def magnitude(self) -> Number:
        return max(-self.low, self.high)

    def with_zero(self) -> Bound:
        return Bound(min(self.low, 0), max(self.high, 0), self.denominator)


def vector_bounds(model: Model) -> Iterator[list[Bound]]:
    """The bounds on each coordinate of the embedding, and then after each layer."""
    added = (*model.positions.prefix, *model.positions.cycle) or ({},)
    vector = [
        row_bound(
            {0: 1, 1: 1}, 0, [Bound.of([row.get(k, 0) for row in rows]) for rows in (model.embedding, added)]
        )
        for k in range(model.embedding_width)
    ]
    yield vector
    for layer in model.layers:
        if isinstance(layer, Relu):
            cut = set(layer.coordinates)
            vector = [
                Bound(max(b.low, 0), max(b.high, 0), b.denominator) if k in cut else b
                for k, b in enumerate(vector)
            ]
        elif isinstance(layer, Attention):
            vector = affine_bounds(layer.output, with_attended(vector))
        else:
            vector = affine_bounds(layer, vector)
        yield vector


def with_attended(vector: Sequence[Bound]) -> list[Bound]:
    """The bounds on what an attention layer's output reads."""
    return [*vector, *(bound.with_zero() for bound in vector)]


def affine_bounds(affine: Affine, vector: Sequence[Bound]) -> list[Bound]:
    return [row_bound(row, bias, vector) for row, bias in zip(affine.rows, affine.bias, strict=True)]


def row_bound(row: Row, bias: Number, vector: Sequence[Bound]) -> Bound:
    ends = [sorted((weight * vector[k].low, weight * vector[k].high)) for k, weight in row.items()]
    denominator = lcm(bias.denominator, *(w.denominator * vector[k].denominator for k, w in row.items()))
    return Bound(bias + sum(low for low, _ in ends), bias + sum(high for _, high in ends), denominator)


def score_bound(query: Sequence[Bound], key: Sequence[Bound]) -> Bound:
    pairs = list(zip(query, key, strict=True))
    corners = [(q.low * k.low, q.low * k.high, q.high * k.low, q.high * k.high) for q, k in pairs]
    denominator = lcm(*(q.denominator * k.denominator for q, k in pairs))
    return Bound(sum(map(min, corners)), sum(map(max, corners)), denominator)
