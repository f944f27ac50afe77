"""The syntax tree of a pattern, stored flat so that nothing recurses on its depth."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple


class Operator(Enum):
    LETTER = auto()  # One letter of `symbols`, or with `negated` any other.
    SEQUENCE = auto()  # Without parts, the empty word.
    EITHER = auto()
    BOTH = auto()
    NOT = auto()
    REPEAT = auto()  # From `low` to `high` times, where None is no bound.


class PatternNode(NamedTuple):
    kind: Operator
    parts: tuple[int, ...] = ()
    symbols: frozenset[str] = frozenset()
    negated: bool = False
    low: int = 0
    high: int | None = None


# Parts are indices of earlier nodes. The last node is the whole pattern.
Pattern = Sequence[PatternNode]


def matches_empty_word(pattern: Pattern) -> bool:
    empty: list[bool] = []
    for node in pattern:
        parts = [empty[part] for part in node.parts]
        if node.kind in (Operator.SEQUENCE, Operator.BOTH):
            empty.append(all(parts))
        elif node.kind is Operator.NOT:
            empty.append(not parts[0])
        else:
            empty.append(any(parts) or (node.kind is Operator.REPEAT and node.low == 0))
    return empty[-1]
