"""Which keys score best for a query. A set of keys is an integer with a bit for each, from the lowest."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import mul, or_
from typing import NamedTuple

from automata.bdd.manager import Bdd
from uhat.model.layers import Tie

Vector = tuple[int, ...]


class Level(NamedTuple):
    """Keys that a head takes if it finds none of an earlier level. Among them the tie rule decides."""

    keys: Bdd
    tie: Tie
    certain: bool = False  # Where the head finds no earlier level, it finds this one.
    distance: int | None = None  # If the keys lie at one position: how far that is from the query's.


def leaders(query: Vector, keys: Sequence[Vector]) -> tuple[int, ...]:
    """For each score, from the best down, the keys that reach it."""
    by_score: dict[int, int] = {}
    for k, key in enumerate(keys):
        score = sum(map(mul, query, key))
        by_score[score] = by_score.get(score, 0) | 1 << k
    return tuple(accumulate((by_score[score] for score in sorted(by_score, reverse=True)), or_))
