"""Into the few operators that the simplifier works with, and back to those that read best."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from ltl.formula import (
    FALSE,
    FUTURE,
    PAST,
    TRUE,
    Formula,
    Op,
    both,
    either,
    modulo,
    negate,
    node,
    postorder,
    residue,
)
from ltl.language import End
from ltl.letters import letter_test
from ltl.rewriting import rebuild, rewrite
from ltl.simplify.facts import CONNECTIVES, STEPS, Facts

_DUAL_OF = {
    Op.WEAK_NEXT: Op.NEXT,
    Op.WEAK_PREVIOUS: Op.PREVIOUS,
    Op.ALWAYS: Op.EVENTUALLY,
    Op.HISTORICALLY: Op.ONCE,
    Op.RELEASE: Op.UNTIL,
    Op.TRIGGERED: Op.SINCE,
}
_DUAL = {core: dual for dual, core in _DUAL_OF.items()}


def to_core(formula: Formula) -> dict[Formula, Formula]:
    """The image of each subformula under `!`, `&`, `|`, `xor`, Y, O, S, X, F and U."""

    def rule(f: Formula, *args: Formula) -> Formula:
        if f.op in _DUAL_OF:
            return negate(node(_DUAL_OF[f.op], *map(negate, args)))
        match f.op:
            case Op.IMPLIES:
                return either(negate(args[0]), args[1])
            case Op.IFF:
                return negate(node(Op.XOR, *args))
            case Op.WEAK_UNTIL:
                return negate(node(Op.UNTIL, negate(args[1]), negate(either(*args))))
            case Op.STRONG_RELEASE:
                return node(Op.UNTIL, args[1], both(*args))
        return rebuild(f, *args)

    return rewrite([formula], rule)


def read_at(formula: Formula, at: End) -> Formula:
    """A core formula without its outermost operators that look past the end where it is read."""
    outward = FUTURE if at == "last" else PAST
    images: dict[Formula, Formula] = {}

    def is_open(f: Formula) -> bool:
        return f.op in CONNECTIVES or (f.op in outward and f.op not in STEPS)

    for f in postorder(formula, descend=is_open):
        if f.op in outward:
            images[f] = FALSE if f.op in STEPS else images[f.args[-1]]
        else:
            images[f] = rebuild(f, *[images[arg] for arg in f.args]) if is_open(f) else f
    return images[formula]


def to_readable(formula: Formula, facts: Facts, named: Collection[Formula]) -> dict[Formula, Formula]:
    """The image of each subformula when `->`, `<->` and the dual operators absorb negations."""
    order = postorder(formula)
    uses = Counter(arg for f in order for arg in f.args)
    images: dict[Formula, Formula] = {}

    def is_negation(f: Formula) -> bool:
        return f.op is Op.NOT and f not in named

    def opposite(f: Formula) -> Formula | None:
        """The image of the negation of `f`, if that costs nothing."""
        letters, alphabet = facts.letters(f), facts.alphabet
        if is_negation(f):
            return images[f.args[0]]
        if f in named or f in (TRUE, FALSE):
            return None
        if letters is not None and not alphabet.propositional and alphabet.size == 2 * letters.bit_count():
            return letter_test(alphabet, facts.all_letters ^ letters)
        if f.op is Op.XOR and uses[f] == 1:
            return node(Op.IFF, *[images[arg] for arg in f.args])
        if f.op is Op.AND and uses[f] == 1:
            for premise, rest in (f.args, f.args[::-1]):
                if is_negation(rest):
                    return node(Op.IMPLIES, images[premise], images[rest.args[0]])
        return None

    for f in order:
        images[f] = rebuild(f, *[images[arg] for arg in f.args])
        if f.op is Op.NOT and f.args[0].op is Op.MOD and residue(f.args[0])[0] == 2:
            images[f] = modulo(2, residue(f.args[0])[1] + 1)
        elif f.op is Op.NOT and uses[inner := f.args[0]] == 1 and inner not in named:
            operands = [g for arg in inner.args if (g := opposite(arg))] if inner.op in _DUAL else []
            if inner.op is Op.XOR:
                images[f] = node(Op.IFF, *[images[arg] for arg in inner.args])
            elif operands and len(operands) == len(inner.args):
                images[f] = node(_DUAL[inner.op], *operands)
        elif f.op is Op.OR and f.args[1].op is not Op.OR and f.args[0].op is not Op.OR:
            for premise, conclusion in (f.args[::-1], f.args):
                if is_negation(premise) and images[premise].op is Op.NOT and not is_negation(conclusion):
                    images[f] = node(Op.IMPLIES, images[premise.args[0]], images[conclusion])
    return images
