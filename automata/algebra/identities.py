"""The identities that define classes, and the words on which they fail."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from automata.algebra.structure import Codes, Structure
from automata.support.errors import InternalError

Evidence = dict[str, object]  # Ready for JSON.


class Identity(NamedTuple):
    """In every context the two sides get the same verdict, when `n` is large and divisible enough."""

    left: str
    right: str
    condition: str = ""
    before_last_letter: bool = False  # Only contexts that go on for a letter or more count.

    def __str__(self) -> str:
        return f"{self.left} = {self.right}" + (f" {self.condition}" if self.condition else "")


_WITHIN = "where y has only letters of x"
APERIODIC = Identity("x^n x", "x^n")
QUASI_APERIODIC = Identity("x^n x", "x^n", "where the length of x is a multiple of the modulus")
R_TRIVIAL = Identity("x^n y", "x^n", _WITHIN)
L_TRIVIAL = Identity("y x^n", "x^n", _WITHIN)
TWO_VARIABLE = Identity("x^n y x^n", "x^n", _WITHIN)
LOCALLY_IDEMPOTENT = Identity("x^n y x^n y x^n", "x^n y x^n")
LOCALLY_COMMUTATIVE = Identity("x^n y x^n z x^n", "x^n z x^n y x^n")
DEFINITE = Identity("y x^n", "x^n")
STUTTER = Identity("x x", "x", "where x is a letter")
LEFTMOST = Identity("x^n y", "x^n", _WITHIN + " and a letter follows", before_last_letter=True)


class Instance(NamedTuple):
    """Words for the variables of an identity, and a state to read its sides from."""

    identity: Identity
    state: int
    words: Mapping[str, Codes]


def refutation(structure: Structure, *candidates: Instance) -> Evidence:
    """The first candidate whose sides lead to different states, in a context that shows it.

    `prefix + left + suffix` and `prefix + right + suffix` get different verdicts, for `n` and each
    multiple of it.
    """
    for identity, state, words in candidates:
        ends, tail, period = [], 1, 1
        for side in (identity.left, identity.right):
            end = state
            for factor in side.split():
                if factor in words:
                    end = structure.run(end, words[factor])
                    continue
                orbit, start = structure.orbit(end, words[factor.removesuffix("^n")])
                end = orbit[start + -start % (len(orbit) - start)]
                tail, period = max(tail, start), math.lcm(period, len(orbit) - start)
            ends.append(end)
        if ends[0] != ends[1]:
            suffix = structure.separating_suffix(*ends, empty=not identity.before_last_letter)
            accepted = structure.run(ends[0], suffix) in structure.accepting
            return {
                "fails": str(identity),
                "accepted": identity.left if accepted else identity.right,
                "rejected": identity.right if accepted else identity.left,
                "prefix": structure.spell(structure.path(0, [state])),
                **{name: structure.spell(word) for name, word in words.items()},
                "suffix": structure.spell(suffix),
                **({"n": tail + -tail % period} if "^n" in identity.left else {}),
            }
    raise InternalError(f"a pattern in the DFA does not refute {candidates[0].identity}")
