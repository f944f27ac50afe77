"""Running a program by its own definition.

A line's values are one integer with a byte for each position, so a Boolean operator is one operation.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

from automata.alphabet import Word
from automata.trace import Trace
from ltl.formula import Formula, postorder
from uhat.model.layers import Mask, Tie
from uhat.notations.brasp.expressions import Reference, evaluate_bits, leaves
from uhat.notations.brasp.lines import Line, Selector


def lines_accept(lines: Sequence[Line], word: Word) -> bool:
    return _Run(lines, word).accepted


def lines_trace(lines: Sequence[Line], word: Word) -> Trace:
    run = _Run(lines, word)
    heads = {
        line.name: [j + 1 if j < len(word) else None for j in run.targets[line.search]]
        for line in lines
        if line.search
    }
    return Trace(word, run.accepted, {name: list(row) for name, row in run.rows.items()}, heads)


class _Run:
    def __init__(self, lines: Sequence[Line], word: Word) -> None:
        self.word = word
        self.ones = int.from_bytes(b"\1" * len(word))
        self.letters: dict[str, bytes] = {}
        self.rows: dict[str, bytes] = {}
        self.targets: dict[Selector, list[int]] = {}  # The word's length stands for "nothing found".
        for line in lines:
            self.rows[line.name] = self._line(line).to_bytes(len(word))
        self.accepted = bool(self.rows[lines[-1].name][-1])

    def _line(self, line: Line) -> int:
        if line.search is None or line.default is None:
            return self._expression(line.value, ())
        if line.search not in self.targets:
            self.targets[line.search] = self._search(line.search)
        targets = self.targets[line.search]
        found = _gather(b"\1" * len(self.word), targets)
        return found & self._expression(line.value, targets) | ~found & self._expression(line.default, ())

    def _expression(self, root: Formula, targets: Sequence[int]) -> int:
        atoms = {
            leaf: _gather(self._row(to), targets) if to.position == "j" else int.from_bytes(self._row(to))
            for leaf, to in leaves(root).items()
        }
        return evaluate_bits(postorder(root), atoms, self.ones)

    def _row(self, reference: Reference) -> bytes:
        if not reference.is_letter:
            return self.rows[reference.name]
        if reference.name not in self.letters:
            self.letters[reference.name] = bytes([symbol == reference.name for symbol in self.word])
        return self.letters[reference.name]

    def _search(self, search: Selector) -> list[int]:
        """Positions that the score cannot tell apart form a class. Each pair of classes is scored once."""
        references, order = leaves(search.score), postorder(search.score)
        here = [leaf for leaf, to in references.items() if to.position == "i"]
        there = [leaf for leaf, to in references.items() if to.position == "j"]
        keys = self._classes([references[leaf] for leaf in there])
        members, ones = list(keys.values()), (1 << len(keys)) - 1
        atoms = {
            leaf: int("".join(map(str, reversed(column))), 2)
            for leaf, column in zip(there, zip(*keys, strict=True), strict=True)
        }
        targets = [len(self.word)] * len(self.word)
        for query, askers in self._classes([references[leaf] for leaf in here]).items():
            atoms.update({leaf: ones * bit for leaf, bit in zip(here, query, strict=True)})
            matching = _set_bits(evaluate_bits(order, atoms, ones))
            candidates = sorted(chain.from_iterable(members[k] for k in matching))
            for i in askers:
                low, high = _allowed(search.mask, candidates, i)
                if low < high:
                    targets[i] = candidates[low if search.tie is Tie.LEFTMOST else high - 1]
        return targets

    def _classes(self, references: Sequence[Reference]) -> dict[tuple[int, ...], list[int]]:
        columns = zip(*map(self._row, references), strict=True) if references else repeat((), len(self.word))
        classes: dict[tuple[int, ...], list[int]] = {}
        for position, values in enumerate(columns):
            classes.setdefault(values, []).append(position)
        return classes


def _allowed(mask: Mask, candidates: list[int], i: int) -> tuple[int, int]:
    """The slice of the sorted `candidates` that position `i` may look at."""
    if mask is Mask.ALL:
        return 0, len(candidates)
    cut = (bisect_left if mask in (Mask.BEFORE, Mask.FROM) else bisect_right)(candidates, i)
    return (0, cut) if mask in (Mask.BEFORE, Mask.UP_TO) else (cut, len(candidates))


def _gather(row: bytes, targets: Sequence[int]) -> int:
    return int.from_bytes(bytes(map((row + b"\0").__getitem__, targets)))


def _set_bits(bits: int) -> Iterable[int]:
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest
