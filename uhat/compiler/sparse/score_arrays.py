"""The scores of many keys at once, in numpy and exactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import mul
from typing import Any

import numpy as np

from uhat.compiler.sparse.guards import Guards
from uhat.compiler.sparse.scores import Vector

Array = np.ndarray[Any, Any]

_BATCH = 1 << 18  # Scores that fit a cache.


class ScoreMatrix:
    """In floats if they hold every partial sum exactly, and otherwise in Python's integers."""

    def __init__(self, guards: Guards, queries: Sequence[Vector], keys: Sequence[Vector]) -> None:
        self.guards, rank = guards, len(keys[0])
        guards.work((len(queries) + len(keys)) * (1 + rank // 8))
        sizes = [
            [max(1, *map(abs, column)) for column in zip(*side, strict=True)] for side in (queries, keys)
        ]
        bits = sum(map(mul, *sizes)).bit_length()
        kind = np.float32 if bits <= 24 else np.float64 if bits <= 53 else object
        self._queries, self._keys = np.array(queries, kind), np.array(keys, kind).T.copy()
        # In operations, as `Guards.work` counts them.
        self._row_cost = (
            1 + len(keys) * (rank * (16 + bits // 16) * 8 if kind is object else 2 + rank // 4) // 4000
        )
        self.sorting_cost = 10 + len(keys) // (2 if kind is object else 100)

    def row(self, query: int) -> Array:
        self.guards.work(2 + self._row_cost)
        return self._rows(query, 1)[0]  # type: ignore[no-any-return]

    def best(self) -> Iterator[int]:
        """For each query, the set of the keys with the best score."""
        self.guards.work(len(self._queries) * self._row_cost)
        step = max(8, _BATCH // self._keys.shape[1])
        batches = (self._rows(k, step) for k in range(0, len(self._queries), step))
        return chain.from_iterable(map(as_set, s == s.max(axis=1, keepdims=True)) for s in batches)

    def _rows(self, first: int, count: int) -> Array:
        # A matrix product would start threads, which take the cores from the engines that run meanwhile.
        return np.einsum("qd,dk->qk", self._queries[first : first + count], self._keys)  # type: ignore[no-any-return]


class Leaders:
    """What `scores.leaders` gives, worked out only where it is read. Most lookups read only the first."""

    def __init__(self, matrix: ScoreMatrix, query: int) -> None:
        self._matrix, self._query = matrix, query

    @cached_property
    def _scores(self) -> tuple[Array, Array]:
        self._matrix.guards.work(self._matrix.sorting_cost)
        row = self._matrix.row(self._query)
        return row, np.unique(row)[::-1]

    def __len__(self) -> int:
        return len(self._scores[1])

    def __getitem__(self, level: int) -> int:
        row, thresholds = self._scores
        self._matrix.guards.work(3 + self._matrix.sorting_cost // 20)
        return as_set(row >= thresholds[level])


def as_set(members: Array) -> int:
    return int.from_bytes(np.packbits(members, bitorder="little").tobytes(), "little")
