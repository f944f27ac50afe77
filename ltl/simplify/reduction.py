"""One sweep over a core formula, from the atoms up, that applies identities and rewrites regions."""

from __future__ import annotations

from collections.abc import Collection

from ltl.formula import FALSE, PAST, TRUE, Formula, Op, both, either, negate, node, postorder
from ltl.simplify.facts import CONNECTIVES, STEPS, SWEEPS, Facts
from ltl.simplify.regions import MOST_LEAVES, Regions


class Rewriter:
    """With `strict`, each `Y O x` and `X F x` keeps that shape or becomes false."""

    def __init__(self, facts: Facts, *, strict: bool) -> None:
        self.facts = facts
        self.strict = strict
        self.regions = Regions(facts, fold=not strict)
        self._supports: dict[Formula, frozenset[Formula]] = {}

    def images(self, root: Formula, named: Collection[Formula]) -> dict[Formula, Formula]:
        """An equivalent of each subformula. Named ones are kept whole inside the others."""
        images: dict[Formula, Formula] = {}
        for f in postorder(root):
            args = [images[arg] for arg in f.args]
            if f.op in CONNECTIVES:
                image = self._connective(f.op, args)
                if f in named or f is root:
                    image = self._seal(image)
            else:
                image = self._temporal(f.op, args) if args else f
            images[f] = image
        return images

    def _connective(self, op: Op, args: list[Formula]) -> Formula:
        if len(self._support(args[0]) | self._support(args[-1])) > MOST_LEAVES:
            # Too many unknowns for one table, so the operands become unknowns themselves.
            args = [self._seal(arg) for arg in args]
        a, b = args[0], args[-1]
        if op is Op.NOT:
            result = negate(a)
        elif op is not Op.XOR:
            result = both(a, b) if op is Op.AND else either(a, b)
        elif a is b or not {a, b}.isdisjoint((TRUE, FALSE)):
            result = either(both(a, negate(b)), both(negate(a), b)) if a is not b else FALSE
        else:
            result = node(op, a, b)
        letters = self.facts.letters(result)
        return FALSE if letters == 0 else TRUE if letters == self.facts.all_letters else result

    def _support(self, f: Formula) -> frozenset[Formula]:
        """The leaves of the region of `f`."""
        supports, is_inner = self._supports, self.regions.is_inner
        if f in self.regions.sealed:
            return frozenset([f])
        for g in [] if f in supports else postorder(f, descend=lambda g: g not in supports and is_inner(g)):
            if not is_inner(g):
                supports[g] = frozenset([g] if self.facts.letters(g) is None else [])
            elif g not in supports:
                supports[g] = supports[g.args[0]] | supports[g.args[-1]]
        return supports[f]

    def _seal(self, f: Formula) -> Formula:
        result = self.regions.rewrite(f)
        body = result.args[0] if result.op is Op.NOT else result
        if self.regions.is_inner(body):
            self.regions.sealed.add(body)
            self._supports.pop(result, None)
        return result

    def _temporal(self, op: Op, args: list[Formula]) -> Formula:
        goal = args[-1] if self.strict and op in STEPS else self.regions.rewrite(args[-1])
        if goal is FALSE:
            return FALSE
        if self.strict or op in STEPS:
            return node(op, goal)
        sometime = Op.ONCE if op in PAST else Op.EVENTUALLY
        if op in SWEEPS:
            hold = self.regions.rewrite(args[0], goal)
            if hold is FALSE or self.facts.implies(hold, goal) or (goal.op is op and goal.args[0] is hold):
                return goal
            if hold is not TRUE and goal.op is not sometime:
                return node(op, hold, goal)
        return _sometime(sometime, goal)


def _sometime(op: Op, goal: Formula) -> Formula:
    step, sweep = (Op.PREVIOUS, Op.SINCE) if op is Op.ONCE else (Op.NEXT, Op.UNTIL)
    while goal.op in (op, sweep):
        goal = goal.args[-1]
    if goal.op is Op.AND:
        for event, rest in (goal.args, goal.args[::-1]):
            # What happened at all happened a first time.
            if rest.op is Op.NOT and rest.args[0] is node(step, node(op, event)):
                return node(op, event)
    if goal is TRUE or goal is negate(node(step, TRUE)):
        return TRUE
    lasts = goal.op is step and (goal.args[0] is TRUE or goal.args[0].op is op)
    return goal if lasts else node(op, goal)
