"""A shorter formula for the same language, in about linear time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from automata.support.limits import Effort
from ltl.formula import FUTURE, PAST, Formula, Op, postorder
from ltl.language import Ltl
from ltl.measures import dag_size
from ltl.simplify.core_form import read_at, to_core, to_readable
from ltl.simplify.facts import Facts
from ltl.simplify.merging import merged
from ltl.simplify.reduction import Rewriter

_EFFORT = 1_000_000  # For truth tables and proofs. Past it, only the plain identities apply.
_MOST_ROUNDS = 5
_LARGEST_REPEATED = 5_000  # A larger formula gets one round: nobody will read it anyway.
_STRICT_PAIRS = {(Op.PREVIOUS, Op.ONCE), (Op.NEXT, Op.EVENTUALLY)}


def simplify(ltl: Ltl, *, everywhere: bool = False) -> Ltl:
    """A formula with no larger a DAG, the same language and what is left of the names.

    It gains no direction that it did not have. If its only temporal operators are `Y O` and `X F`,
    they stay so. With `everywhere` it keeps its truth at each position, not only where it is read.
    """
    facts = Facts(ltl.alphabet, Effort(_EFFORT))
    strict = _is_strictly_unary(ltl.formula)
    best, best_size = ltl, dag_size(ltl.formula)
    current = _mapped(ltl, to_core(ltl.formula))
    for _ in range(_MOST_ROUNDS if best_size <= _LARGEST_REPEATED else 1):
        before = current.formula
        if not everywhere:
            current = replace(current, formula=read_at(current.formula, ltl.at))
        current = _mapped(current, Rewriter(facts, strict=strict).images(current.formula, current.names))
        readable = _mapped(current, to_readable(current.formula, facts, current.names))
        if (size := dag_size(readable.formula)) < best_size:
            best, best_size = readable, size
        if best_size <= _LARGEST_REPEATED:
            current = _mapped(current, merged(current.formula, facts, current.names, strict=strict))
        if current.formula is before:
            break
    return best


def _is_strictly_unary(formula: Formula) -> bool:
    """Whether each temporal operator is one half of a `Y O` or an `X F`."""
    outer, inner = zip(*_STRICT_PAIRS, strict=True)
    for f in postorder(formula):
        if f.op in PAST | FUTURE and f.op not in outer + inner:
            return False
        if any((f.op in outer or a.op in inner) and (f.op, a.op) not in _STRICT_PAIRS for a in f.args):
            return False
    return formula.op not in inner


def _mapped(ltl: Ltl, images: Mapping[Formula, Formula]) -> Ltl:
    names: dict[Formula, str] = {}
    for f, name in ltl.names.items():
        if f in images and images[f].args:
            names.setdefault(images[f], name)
    return replace(ltl, formula=images[ltl.formula], names=names)
