"""Where a formula is read when nobody says."""

from __future__ import annotations

from itertools import compress, product

from automata.alphabet import Alphabet, Word
from ltl.evaluator import positions
from ltl.formula import FUTURE, PAST, Formula, Op, postorder
from ltl.language import End
from ltl.rewriting import MIRRORED

_MOST_TABULATED = 10  # Propositions, in the search for tautologies.
_POSITIONAL = PAST | FUTURE | {Op.MOD}
_UNBOUNDED = (Op.EVENTUALLY, Op.ONCE, Op.ALWAYS, Op.HISTORICALLY)


def natural_end(formula: Formula, alphabet: Alphabet) -> End | None:
    """The first position for a future formula, and the last for a past one.

    With both kinds of operator or neither it is None, unless the position plainly does not matter.
    """
    order = postorder(formula)
    ops = {f.op for f in order}
    if ops.isdisjoint(PAST) != ops.isdisjoint(FUTURE):
        return "first" if ops.isdisjoint(PAST) else "last"
    steady = _constants(order, alphabet)  # The subformulas that hold at all positions or at none.
    for f in order:
        sweeps_all = f.op in _UNBOUNDED and f.args[0].op is MIRRORED[f.op]
        inherits = f.op is not Op.ATOM and (f.op not in _POSITIONAL or f.op in _UNBOUNDED)
        if sweeps_all or (inherits and steady.issuperset(f.args)):
            steady.add(f)
    return "last" if formula in steady else None


def _constants(order: list[Formula], alphabet: Alphabet) -> set[Formula]:
    """The subformulas about one letter alone that all letters satisfy, or none does."""
    names = sorted(f.name for f in order if f.op is Op.ATOM)
    letters: Word = alphabet.symbols
    if alphabet.propositional:
        if len(names) > _MOST_TABULATED:
            return set()
        letters = [tuple(compress(names, row)) for row in product((0, 1), repeat=len(names))]
    timeless: set[Formula] = set()
    for f in order:
        if f.op not in _POSITIONAL and timeless.issuperset(f.args):
            timeless.add(f)
    tops = {arg for f in order if f not in timeless for arg in f.args} | {order[-1]}
    roots = list(tops & timeless)
    extremes = (0, (1 << len(letters)) - 1)
    return {f for f, where in zip(roots, positions(roots, letters), strict=True) if where in extremes}
