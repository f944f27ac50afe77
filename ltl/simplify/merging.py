"""Identities such as `O a | O b = O(a | b)` and `Y a & !Y b = Y(a & !b)`, applied along whole chains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from ltl.formula import Formula, Op, all_of, any_of, negate, node, postorder
from ltl.rewriting import rebuild
from ltl.simplify.facts import SOMETIMES, STEPS, SWEEPS, Facts


def merged(
    root: Formula, facts: Facts, named: Collection[Formula], *, strict: bool
) -> dict[Formula, Formula]:
    """The image of each subformula when chains of `&` or `|` share a temporal operator where they can."""
    order = postorder(root)
    uses = Counter(arg for f in order for arg in f.args)
    links = {a for f in order if f.op in (Op.AND, Op.OR) for a in f.args if a.op is f.op and uses[a] == 1}
    links.difference_update(named)
    images: dict[Formula, Formula] = {}

    def kind(f: Formula, chain: Op) -> tuple[object, ...] | None:
        """Operands of a chain merge when they are of one kind."""
        negated = f.op is Op.NOT
        body = f.args[0] if negated else f
        disjoins = (chain is Op.OR) != negated
        if f in named or body in named or body.op not in STEPS + SOMETIMES + SWEEPS:
            return None
        if (uses[f] > 1 or uses[body] > 1) and facts.letters(body.args[-1]) is None:
            return None
        if strict or body.op not in STEPS:
            return (body.op, negated, *body.args[:-1]) if disjoins else None
        return body.op, False

    for f in order:
        if f in links:
            continue
        if f.op not in (Op.AND, Op.OR):
            images[f] = rebuild(f, *[images[arg] for arg in f.args])
            continue
        groups: dict[object, list[Formula]] = {}
        for part in postorder(*f.args, descend=links.__contains__):
            if part not in links:
                groups.setdefault(kind(part, f.op) or part, []).append(part)
        joined = (_merge(f.op, parts, images, strict=strict) for parts in groups.values())
        images[f] = all_of(joined) if f.op is Op.AND else any_of(joined)
    return images


def _merge(chain: Op, parts: list[Formula], images: dict[Formula, Formula], *, strict: bool) -> Formula:
    """Join possibly negated uses of one operator, which differ in their last operand, into one use."""
    if len(parts) == 1:
        return images[parts[0]]
    signs = [part.op is Op.NOT for part in parts]
    bodies = [images[part.args[0] if negated else part] for part, negated in zip(parts, signs, strict=True)]
    # Where the operator sees nothing, its uses are all false. That fixes the sign of the result.
    flipped = all(signs) if chain is Op.AND else any(signs)
    operands = [body.args[0].args[0] if strict else body.args[-1] for body in bodies]
    join = any_of if (chain is Op.OR) != flipped else all_of
    inside = join(negate(f) if negated != flipped else f for f, negated in zip(operands, signs, strict=True))
    first = bodies[0]
    result = node(first.op, *first.args[:-1], node(first.args[0].op, inside) if strict else inside)
    return negate(result) if flipped else result
