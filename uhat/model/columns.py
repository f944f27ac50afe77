"""The operations of the evaluator. A column holds an integer for each position of one word."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, cycle, islice
from operator import mul

from automata.alphabet import Letter, Word
from uhat.model.attention import Column, attend
from uhat.model.layers import Mask, Tie


class Lists:
    """Each operation takes its constants, and then the columns that it reads."""

    def __init__(self, word: Word) -> None:
        self.word = word

    def by_letter(self, table: Mapping[Letter, int]) -> Column:
        """Letters that the table leaves out get 0."""
        entry = table.get
        return [entry(letter, 0) for letter in self.word]

    def by_position(self, table: tuple[Sequence[int], Sequence[int]]) -> Column:
        """A prefix, and then a cycle."""
        return list(islice(chain(table[0], cycle(table[1])), len(self.word)))

    def affine(self, constants: tuple[tuple[int, ...], int], *columns: Column) -> Column:
        """From a weight for each column, and a bias."""
        weights, bias = constants
        if len(weights) > 3:
            return [sum(map(mul, weights, entries), bias) for entries in zip(*columns, strict=True)]
        if len(weights) == 3:
            a, b, c = weights
            return [a * x + b * y + c * z + bias for x, y, z in zip(*columns, strict=True)]
        if len(weights) == 2:
            a, b = weights
            return [a * x + b * y + bias for x, y in zip(*columns, strict=True)]
        return [weights[0] * x + bias for x in columns[0]] if weights else [bias] * len(self.word)

    def relu(self, constants: None, column: Column) -> Column:
        return [x if x > 0 else 0 for x in column]

    def targets(self, head: tuple[Mask, Tie], *columns: Column) -> Column:
        """Where a head looks, as `attend` gives it. The columns are its queries, and then its keys."""
        rank = len(columns) // 2
        return attend(*head, len(self.word), columns[:rank], columns[rank:])

    def fetch(self, constants: None, column: Column, targets: Column) -> Column:
        """The column at the targets, or 0 where there is none."""
        padded = [*column, 0]  # Both ways to say "no position", -1 and the length, find this zero.
        return [padded[target] for target in targets]

    def listed(self, column: Column) -> Column:
        return column
