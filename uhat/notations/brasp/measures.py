"""The heads and the attention depth of a program."""

from __future__ import annotations

from collections.abc import Sequence

from ltl.formula import postorder
from uhat.notations.brasp.expressions import Reference, leaves
from uhat.notations.brasp.lines import Line


def needed_lines(lines: Sequence[Line]) -> list[Line]:
    """The last line and those that it depends on."""
    names, needed = {f" {lines[-1].name}"}, []
    for line in reversed(lines):
        if f" {line.name}" in names:
            needed.append(line)
            names.update([f.name[1:] for f in postorder(*line.expressions)])
    return needed[::-1]


def count_heads(lines: Sequence[Line]) -> int:
    """Lines with the same tie, mask and score share a head."""
    return len({line.search for line in needed_lines(lines) if line.search})


def chain_of_heads(lines: Sequence[Line]) -> int:
    """The attention depth: a search is one deeper than its score, and than what it reads at `j`."""
    depths: dict[str, int] = {}

    def depth(reference: Reference) -> int:
        return 0 if reference.is_letter else depths.get(reference.name, 0)

    for line in lines:
        used = [depth(name) + (name.position == "j") for name in leaves(*line.expressions).values()]
        if line.search:
            used.append(1 + max(map(depth, leaves(line.search.score).values()), default=0))
        depths[line.name] = max(used, default=0)
    return depths[lines[-1].name]
