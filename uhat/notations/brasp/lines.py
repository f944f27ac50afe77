"""The lines of a program."""

from __future__ import annotations

from typing import NamedTuple

from ltl.formula import Formula
from uhat.model.layers import Mask, Tie


class Selector(NamedTuple):
    """The leftmost or rightmost `j` where the mask and the score hold."""

    tie: Tie
    mask: Mask
    score: Formula


class Line(NamedTuple):
    """With a `search`, the line is `value` at the position found, or else `default`.

    Only a score, and the value that goes with it, may mention `j`.
    """

    name: str
    value: Formula
    search: Selector | None = None
    default: Formula | None = None
    comment: str = ""

    @property
    def expressions(self) -> tuple[Formula, ...]:
        if self.search is None or self.default is None:
            return (self.value,)
        return self.search.score, self.value, self.default
