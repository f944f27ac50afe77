"""Unions of many items, such as letters or classes of keys, at a cost of about their logarithm.

A set of items is an integer with a bit for each, from the lowest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Unions(Generic[Item]):
    """A union joins those of its two halves, and all are kept. So sets that are alike share their work."""

    def __init__(self, items: Sequence[Item], join: Callable[[Item, Item], Item]) -> None:
        self.items, self._join = items, join
        self._known: dict[tuple[int, int], Item] = {}

    def of(self, members: int, first: int = 0) -> Item:
        """The union of a set that is not empty, whose lowest bit stands for the item `first`."""
        last = members.bit_length() - 1
        if members == 1 << last:
            return self.items[first + last]
        union = self._known.get((first, members))
        if union is None:
            half = 1 << last.bit_length() - 1
            union = self.of(members >> half, first + half)
            if lower := members & (1 << half) - 1:
                union = self._join(self.of(lower, first), union)
            self._known[first, members] = union
        return union
