"""How large a formula is. Every operator, atom and constant counts one, and `&` and `|` are binary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ltl.formula import FUTURE, PAST, Formula, Op, postorder

_TEMPORAL = PAST | FUTURE
STEPS = frozenset({Op.PREVIOUS, Op.WEAK_PREVIOUS, Op.NEXT, Op.WEAK_NEXT})


class Depths(NamedTuple):
    """How deep attention must go for the value of a formula at a position, and at its two neighbours."""

    here: int
    before: int
    after: int  # The same depth gives the value at the first position.


def dag_size(formula: Formula) -> int:
    """The number of distinct subformulas."""
    return len(postorder(formula))


def tree_size(formula: Formula) -> int:
    """The number of subformulas when none is shared. It can be exponential in the DAG size."""
    return _fold(formula, lambda f, sizes: 1 + sum(sizes))


def depth(formula: Formula) -> int:
    """The most operators that enclose one atom or constant."""
    return _fold(formula, lambda f, depths: 1 + max(depths, default=-1))


def temporal_depth(formula: Formula) -> int:
    """The most temporal operators that enclose one atom or constant."""
    return _fold(formula, lambda f, depths: (f.op in _TEMPORAL) + max(depths, default=0))


def attention_depths(formula: Formula) -> dict[Formula, Depths]:
    """For each subformula, its temporal depth when a strict since, `Y(f S g)`, counts as one operator.

    The same goes for `O`, `H` and `T`, for their mirror images, and through Boolean operators.
    """
    depths: dict[Formula, Depths] = {}
    for f in postorder(formula):
        here, before, after = map(max, depths[f.args[0]], depths[f.args[-1]]) if f.args else (0, 1, 1)
        if f.op in STEPS:
            here = before if f.op in PAST else after
            before = after = here + 1
        elif f.op in _TEMPORAL:
            here += 1
            before, after = here + (f.op in FUTURE), here + (f.op in PAST)
        depths[f] = Depths(here, before, after)
    return depths


def _fold(root: Formula, combine: Callable[[Formula, list[int]], int]) -> int:
    # Tree sizes can have as many bits as the DAG has nodes, so they are dropped after their last use.
    order = postorder(root)
    uses = Counter(arg for f in order for arg in f.args)
    values: dict[Formula, int] = {}
    for f in order:
        values[f] = combine(f, [values[arg] for arg in f.args])
        for arg in f.args:
            uses[arg] -= 1
            if not uses[arg]:
                del values[arg]
    return values[root]
