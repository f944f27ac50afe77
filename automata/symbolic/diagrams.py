"""Decision diagrams that map each set of propositions to a number, such as the next state."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A diagram is an integer: `~n` is the leaf with the number n, and any other is the index of a node.
NEVER, ALWAYS = ~0, ~1


class Decision(NamedTuple):
    level: int
    absent: int  # The diagram to go on with where the level's proposition does not hold.
    present: int


class Diagrams:
    """A table of reduced, ordered diagrams, so equal functions are equal integers.

    `order` gives the proposition that each level tests, by its index in the alphabet. A node comes
    after its children, so one pass through `nodes` computes a fact for all diagrams.
    """

    def __init__(self, order: Sequence[int]) -> None:
        self.order = order
        self.weights = [1 << (len(order) - 1 - k) for k in order]  # What each level adds to a letter's code.
        self.nodes: list[Decision] = []
        self._indices: dict[tuple[int, int, int], int] = {}

    def node(self, level: int, absent: int, present: int) -> int:
        if absent == present:
            return absent
        index = self._indices.setdefault((level, absent, present), len(self.nodes))
        if index == len(self.nodes):
            self.nodes.append(Decision(level, absent, present))
        return index

    def renumbered(self, roots: Iterable[int], numbers: Sequence[int]) -> tuple[Diagrams, list[int]]:
        """The diagrams, in a new table, with the leaf `numbers[n]` in place of each leaf n."""
        table = Diagrams(self.order)
        images = [0] * len(self.nodes) + [~number for number in reversed(numbers)]
        for index, (level, absent, present) in enumerate(self.nodes):
            images[index] = table.node(level, images[absent], images[present])
        return table, [images[root] for root in roots]

    def least_codes(self) -> dict[int, int]:
        """For diagrams with the leaves `NEVER` and `ALWAYS`: the first letter on which each holds."""
        least = {NEVER: 1 << len(self.order), ALWAYS: 0}
        for index, (level, absent, present) in enumerate(self.nodes):
            least[index] = min(least[absent], least[present] + self.weights[level])
        return least

    def letter_counts(self) -> dict[int, int]:
        """For diagrams with the leaves `NEVER` and `ALWAYS`: the number of letters on which each holds."""
        counts = {NEVER: 0, ALWAYS: 1 << len(self.order)}
        for index, (_, absent, present) in enumerate(self.nodes):
            counts[index] = (counts[absent] + counts[present]) // 2
        return counts
