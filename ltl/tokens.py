"""Removing a start or an end token from the words that a formula speaks of.

Each subformula gets two images. One is its value at the letters. The other is its value at the token, as a
formula that is read at the letter next to the token. The result is linear in the formula's size.
"""

from __future__ import annotations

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
from ltl.rewriting import folded, rebuild
from ltl.simplify.core_form import to_core
from ltl.simplify.facts import STEPS


def without_token(formula: Formula, token: str, side: End) -> tuple[Formula, Formula]:
    """The two images, for a token that stands once, at that end of each word."""
    core = to_core(formula)[formula]
    towards = PAST if side == "first" else FUTURE
    step, sometime = (Op.PREVIOUS, Op.ONCE) if side == "first" else (Op.NEXT, Op.EVENTUALLY)
    beside = negate(node(step, TRUE))
    inside: dict[Formula, Formula] = {}
    outside: dict[Formula, Formula] = {}
    for f in postorder(core):
        here, there = [inside[arg] for arg in f.args], [outside[arg] for arg in f.args]
        if f.op is Op.ATOM:
            inside[f], outside[f] = (FALSE, TRUE) if f.name == token else (f, FALSE)
        elif f.op is Op.MOD:
            modulus, remainder = residue(f)
            shifted, is_first = modulo(modulus, remainder - 1), TRUE if remainder == 1 else FALSE
            inside[f], outside[f] = (shifted, is_first) if side == "first" else (f, shifted)
        elif f.op not in PAST | FUTURE:
            inside[f], outside[f] = folded(f, *here), folded(f, *there)
        elif f.op not in towards:
            inside[f] = _temporal(f, here)
            holds = there[0] if len(there) == 2 else TRUE
            outside[f] = here[0] if f.op in STEPS else either(there[-1], both(holds, inside[f]))
        else:
            reaches = both(beside, there[-1])
            if f.op not in STEPS and reaches is not FALSE:
                holds = negate(node(sometime, negate(here[0]))) if len(here) == 2 else TRUE
                reaches = both(holds, TRUE if there[-1] is TRUE else node(sometime, reaches))
            inside[f], outside[f] = either(_temporal(f, here), reaches), FALSE if f.op in STEPS else there[-1]
    return inside[core], outside[core]


def _temporal(f: Formula, args: list[Formula]) -> Formula:
    return FALSE if args[-1] is FALSE else rebuild(f, *args)
