"""Rewritings that follow a formula's shape."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from automata.support.errors import InputError
from ltl.formula import Formula, Op, both, either, negate, node, postorder

_PAST_OF = {
    Op.NEXT: Op.PREVIOUS,
    Op.WEAK_NEXT: Op.WEAK_PREVIOUS,
    Op.EVENTUALLY: Op.ONCE,
    Op.ALWAYS: Op.HISTORICALLY,
    Op.UNTIL: Op.SINCE,
    Op.RELEASE: Op.TRIGGERED,
}
MIRRORED = _PAST_OF | {past: future for future, past in _PAST_OF.items()}
_FOLDING: dict[Op, Callable[..., Formula]] = {Op.NOT: negate, Op.AND: both, Op.OR: either}


def rewrite(roots: Iterable[Formula], rule: Callable[..., Formula]) -> dict[Formula, Formula]:
    """The image of each subformula, where `rule(f, *images of its operands)` gives that of `f`."""
    images: dict[Formula, Formula] = {}
    for f in postorder(*roots):
        images[f] = rule(f, *[images[arg] for arg in f.args])
    return images


def rebuild(f: Formula, *args: Formula) -> Formula:
    """The operator of `f` on other operands."""
    return f if args == f.args else node(f.op, *args)


def folded(f: Formula, *args: Formula) -> Formula:
    """As `rebuild`, but `!`, `&` and `|` absorb constants."""
    return _FOLDING[f.op](*args) if f.op in _FOLDING else rebuild(f, *args)


def substitute(roots: Iterable[Formula], replacements: Mapping[Formula, Formula]) -> dict[Formula, Formula]:
    """The image of each subformula when all the replacements are made at once."""
    return rewrite(roots, lambda f, *args: replacements.get(f) or rebuild(f, *args))


def mirror(formula: Formula) -> Formula:
    """Past for future and future for past: it holds at the same letters of the reversed word.

    A MOD counts from the start of the word, so a formula with one is refused.
    """

    def rule(f: Formula, *args: Formula) -> Formula:
        if f.op is Op.MOD:
            raise InputError(f"MOD({f.name}) counts from the start, so the formula cannot be reversed")
        if f.op is Op.WEAK_UNTIL:
            return node(Op.TRIGGERED, args[1], node(Op.OR, *args))
        if f.op is Op.STRONG_RELEASE:
            return node(Op.SINCE, args[1], node(Op.AND, *args))
        return node(MIRRORED[f.op], *args) if f.op in MIRRORED else rebuild(f, *args)

    return rewrite([formula], rule)[formula]
