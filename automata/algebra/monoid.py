"""The syntactic monoid: words, up to what any context can tell apart."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from automata.algebra.structure import Codes, Structure
from automata.dfa.graphs import components
from automata.support.limits import Limits


class EggBox(NamedTuple):
    """A J-class. Its rows are R-classes, its columns are L-classes, and so its cells are H-classes."""

    cells: list[list[list[int]]]
    covers: list[int]  # The boxes directly below it, which come later in the list of all boxes.


class Monoid:
    """Elements are numbered in the order of their first shortest words, so 0 is the identity."""

    def __init__(self, structure: Structure, limits: Limits) -> None:
        self.maps = [tuple(range(len(structure.rows)))]  # Where each element leads from each state.
        self.right: list[list[int]] = []  # Each element times each letter.
        self._factors: list[tuple[int, int]] = []  # From 1 on, each as an earlier element times a letter.
        numbers = {self.maps[0]: 0}
        for element, targets in enumerate(self.maps):
            limits.check_size(len(self.maps) * len(targets) * len(structure.columns), "the monoid")
            self.right.append([])
            for letter, column in enumerate(structure.columns):
                longer = tuple(map(column.__getitem__, targets))
                self.right[-1].append(numbers.setdefault(longer, len(numbers)))
                if len(numbers) > len(self.maps):
                    self.maps.append(longer)
                    self._factors.append((element, letter))
            limits.check_states(len(self.maps), "the monoid")

    @property
    def semigroup(self) -> range:
        """The elements of the non-empty words. One of those may act as the identity."""
        return range(0 if any(0 in row for row in self.right) else 1, len(self.maps))

    def word(self, element: int) -> Codes:
        word = []
        while element:
            element, letter = self._factors[element - 1]
            word.append(letter)
        return word[::-1]

    def products(self, element: int) -> list[int]:
        """`element` times each element."""
        row = [element]
        for earlier, letter in self._factors:
            row.append(self.right[row[earlier]][letter])
        return row

    def is_idempotent(self, element: int) -> bool:
        targets = self.maps[element]
        return all(targets[state] == state for state in targets)

    @cached_property
    def egg_boxes(self) -> list[EggBox]:
        """Green's classes are the components of the graphs of multiplication by a letter."""
        left = list(zip(*map(self.products, self.right[0]), strict=True))
        either = [[*on_left, *on_right] for on_left, on_right in zip(left, self.right, strict=True)]
        r_class, l_class, j_class = components(self.right), components(left), components(either)
        box_of = [j_class[0] - number for number in j_class]  # The identity's is the first.
        members: list[list[int]] = [[] for _ in range(j_class[0] + 1)]
        for element, box in enumerate(box_of):
            members[box].append(element)
        below = [{box_of[y] for x in inside for y in either[x]} - {box} for box, inside in enumerate(members)]
        return [
            EggBox(_cells(inside, r_class, l_class), covers)
            for inside, covers in zip(members, _without_shortcuts(below), strict=True)
        ]


def _cells(elements: list[int], r_class: list[int], l_class: list[int]) -> list[list[list[int]]]:
    columns = dict.fromkeys(l_class[x] for x in elements)
    rows: dict[int, dict[int, list[int]]] = {}
    for x in elements:
        if r_class[x] not in rows:
            rows[r_class[x]] = {column: [] for column in columns}
        rows[r_class[x]][l_class[x]].append(x)
    return [list(row.values()) for row in rows.values()]


def _without_shortcuts(graph: list[set[int]]) -> list[list[int]]:
    """The transitive reduction of a graph whose edges lead to higher numbers."""
    reduced: list[list[int]] = [[] for _ in graph]
    reaches = [0] * len(graph)  # Sets of nodes, as bits.
    for node in reversed(range(len(graph))):
        for target in sorted(graph[node]):
            if not reaches[node] >> target & 1:
                reduced[node].append(target)
                reaches[node] |= reaches[target] | 1 << target
    return reduced
