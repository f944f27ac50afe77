"""The operations of `columns.Lists` in numpy, for long words on large models.

Each column carries a bound on its entries. An operation uses machine integers only where the bounds show that
nothing overflows, and Python's integers otherwise.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from automata.alphabet import Letter, Word
from uhat.model.array_attention import Array, attend_in_bulk
from uhat.model.attention import Column, attend
from uhat.model.layers import Mask, Tie

_MACHINE_LIMIT = 2**63


class Bounded(NamedTuple):
    entries: Array  # Machine integers exactly if the bound is below their limit.
    bound: int  # At least 1, and at least the magnitude of each entry.


class Arrays:
    def __init__(self, word: Word) -> None:
        self.length = len(word)
        self._letters = {letter: k for k, letter in enumerate(dict.fromkeys(word))}
        self._word = np.fromiter(map(self._letters.__getitem__, word), np.intp, self.length)

    def by_letter(self, table: Mapping[Letter, int]) -> Bounded:
        used = table.keys() & self._letters.keys()
        numbers, bound = _held([table[letter] for letter in used])
        entries = np.zeros(len(self._letters), numbers.dtype)
        entries[[self._letters[letter] for letter in used]] = numbers
        return Bounded(entries[self._word], bound)

    def by_position(self, table: tuple[Sequence[int], Sequence[int]]) -> Bounded:
        prefix, cycle = table
        numbers, bound = _held([*prefix, *cycle])
        laps = np.tile(numbers[len(prefix) :], self.length // len(cycle) + 1)
        return Bounded(np.concatenate([numbers[: len(prefix)], laps])[: self.length], bound)

    def affine(self, constants: tuple[tuple[int, ...], int], *columns: Bounded) -> Bounded:
        weights, bias = constants

        def reach(columns: Sequence[Bounded]) -> int:
            return max(1, abs(bias) + sum(abs(w) * c.bound for w, c in zip(weights, columns, strict=True)))

        # Bounds grow from layer to layer, even where the values do not.
        if (bound := reach(columns)) >= _MACHINE_LIMIT:
            bound = reach([_measured(column.entries) for column in columns])
        kind = np.int64 if bound < _MACHINE_LIMIT else object
        total = np.full(self.length, bias, kind)
        for weight, column in zip(weights, columns, strict=True):
            entries = column.entries.astype(kind, copy=False)
            if weight == -1:
                total -= entries
            elif weight:
                total += entries if weight == 1 else entries * weight
        return _measured(total) if kind is object else Bounded(total, bound)

    def relu(self, constants: None, column: Bounded) -> Bounded:
        return Bounded(np.maximum(column.entries, 0), column.bound)

    def targets(self, head: tuple[Mask, Tie], *columns: Bounded) -> Bounded:
        rank = len(columns) // 2

        def reach(columns: Sequence[Bounded]) -> int:
            bounds = [column.bound for column in columns]
            return sum(map(mul, bounds[:rank], bounds[rank:]))

        if reach(columns) >= _MACHINE_LIMIT:
            columns = tuple(_measured(column.entries) for column in columns)
        if rank and (bound := reach(columns)) < _MACHINE_LIMIT:
            # Whole numbers up to 2^24 are exact in single precision, which multiplies several times faster.
            entries = np.array(
                [column.entries for column in columns], np.float32 if bound <= 2**24 else np.int64
            )
            return Bounded(attend_in_bulk(*head, entries[:rank], entries[rank:]), self.length)
        lists = [column.entries.tolist() for column in columns]
        return Bounded(np.array(attend(*head, self.length, lists[:rank], lists[rank:])), self.length)

    def fetch(self, constants: None, column: Bounded, targets: Bounded) -> Bounded:
        padded = np.zeros(self.length + 1, column.entries.dtype)  # Both -1 and the length find the last zero.
        padded[:-1] = column.entries
        return Bounded(padded.take(targets.entries), column.bound)

    def listed(self, column: Bounded) -> Column:
        return column.entries.tolist()  # type: ignore[no-any-return]


def _held(numbers: Sequence[int]) -> Bounded:
    bound = max(1, *map(abs, numbers)) if numbers else 1
    return Bounded(np.array(numbers, np.int64 if bound < _MACHINE_LIMIT else object), bound)


def _measured(entries: Array) -> Bounded:
    bound = max(1, int(entries.max()), -int(entries.min()))
    return Bounded(entries.astype(np.int64 if bound < _MACHINE_LIMIT else object, copy=False), bound)
