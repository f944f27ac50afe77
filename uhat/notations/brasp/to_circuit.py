"""A program in a circuit: by its own formula, or else by its transformer.

The formula nearly always wins. But the compilers for models see which values really occur together, so they
can finish where a score has many cases of which few are possible.
"""

from __future__ import annotations

import math
from itertools import count

from automata.circuit.builder import CircuitBuilder
from automata.language import Language
from automata.support.errors import LimitReached
from automata.support.limits import Effort, Exhausted, Limits
from automata.support.status import report_known
from uhat.notations.brasp.program import Program
from uhat.notations.brasp.to_ltl import program_to_formula

_FIRST_EFFORT = 100_000
_GROWTH = 4


def encode_program(program: Program, builder: CircuitBuilder) -> int:
    """A builder of limited patience gets one turn of each way, since its owner will ask again."""
    patience, ways = builder.patience, [program_to_formula, _transformer]
    try:
        for scale in [patience] if patience < math.inf else (_GROWTH**turn for turn in count()):
            builder.patience = scale
            for way in list(ways):
                try:
                    return builder.encode(way(program, builder.limits, Effort(_FIRST_EFFORT * scale)))
                except Exhausted:
                    report_known("the cases of a score that mixes i and j are still being listed")
                except LimitReached:
                    ways.remove(way)
                    if not ways:
                        raise
    finally:
        builder.patience = patience
    raise Exhausted


def _transformer(program: Program, limits: Limits, effort: Effort) -> Language:
    from uhat.notations.brasp.to_graph import program_to_graph

    return program_to_graph(program, limits, effort)
