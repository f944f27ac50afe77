"""From a formula to a B-RASP program of linear size.

Each temporal operator is one search with a strict mask, whose score mentions only `j`. So the
transformer is polynomial too, as Bergsträßer, Cotterell and Lin show.
"""

from __future__ import annotations

from collections import Counter

from automata.support.limits import Limits
from ltl.formula import FALSE, FUTURE, PAST, TRUE, Formula, Op, both, either, negate, postorder, residue
from ltl.language import Ltl
from uhat.notations.brasp.builder import ProgramBuilder
from uhat.notations.brasp.expressions import letter, predicate, same
from uhat.notations.brasp.program import Program

_DEEPEST = 12  # A deeper expression gets a line of its own.
_STEPS = {Op.NEXT: FALSE, Op.PREVIOUS: FALSE, Op.WEAK_NEXT: TRUE, Op.WEAK_PREVIOUS: TRUE}
_TEMPORAL = PAST | FUTURE


def ltl_to_brasp(ltl: Ltl, limits: Limits) -> Program:
    """The program for a formula over letters."""
    order = postorder(ltl.formula)
    limits.check_size(len(order), "the program")
    uses = Counter(arg for f in order for arg in f.args)
    translator = _Translator(ProgramBuilder(ltl.alphabet))
    values, depths = translator.values, dict[Formula, int]()
    for f in order:
        values[f] = translator.apply(f, ltl.names.get(f))
        depths[f] = 1 + max(map(depths.__getitem__, f.args), default=0)
        if uses[f] > 1 or depths[f] > _DEEPEST or f in ltl.names:
            values[f] = translator.literal(values[f], ltl.names.get(f))
        if _is_literal(values[f]):
            depths[f] = 0
    finish = translator.builder.first if ltl.at == "first" else translator.builder.define
    finish("accepted", values[ltl.formula])
    return translator.builder.finish()


class _Translator:
    def __init__(self, builder: ProgramBuilder) -> None:
        self.builder = builder
        self.values: dict[Formula, Formula] = {}
        # For each operator that sweeps: its value at the neighbour, and at none.
        self.neighbours: dict[Formula, tuple[Formula, Formula]] = {}

    def literal(self, value: Formula, name: str | None = None) -> Formula:
        return value if _is_literal(value) else self.builder.define(name or "holds", value)

    def apply(self, f: Formula, name: str | None) -> Formula:
        a, b = [*(self.values[arg] for arg in f.args), FALSE, FALSE][:2]
        if f.op in _STEPS:
            return self._step(f, a, name)
        if f.op in _TEMPORAL:
            return self._sweep(f, self.literal(a), self.literal(b))
        match f.op:
            case Op.ATOM:
                return letter(f.name)
            case Op.MOD:
                return predicate("MOD_{}_{}".format(*residue(f)))
            case Op.NOT:
                return negate(a)
            case Op.AND:
                return both(a, b)
            case Op.OR:
                return either(a, b)
            case Op.IMPLIES:
                return either(negate(a), b)
            case Op.IFF:
                return same(a, b)
            case Op.XOR:
                return negate(same(a, b))
        return f

    def _step(self, f: Formula, value: Formula, name: str | None) -> Formula:
        ahead, (operand,) = f.op in FUTURE, f.args
        if operand in self.neighbours and (operand.op in FUTURE) == ahead:
            neighbour, default = self.neighbours[operand]
            if default is _STEPS[f.op]:
                return neighbour
        return self.builder.nearest(name or f.op.name.lower(), TRUE, value, _STEPS[f.op], ahead=ahead)

    def _sweep(self, f: Formula, a: Formula, b: Formula) -> Formula:
        """Each of these operators is `goal | (hold & itself at the neighbour)`."""
        hold, goal, default = {
            Op.UNTIL: (a, b, FALSE),
            Op.SINCE: (a, b, FALSE),
            Op.WEAK_UNTIL: (a, b, TRUE),
            Op.EVENTUALLY: (TRUE, a, FALSE),
            Op.ONCE: (TRUE, a, FALSE),
            Op.ALWAYS: (a, FALSE, TRUE),
            Op.HISTORICALLY: (a, FALSE, TRUE),
            Op.RELEASE: (b, both(a, b), TRUE),
            Op.TRIGGERED: (b, both(a, b), TRUE),
            Op.STRONG_RELEASE: (b, both(a, b), FALSE),
        }[f.op]
        decides = either(goal, negate(hold))
        neighbour = self.builder.nearest(f.op.name.lower(), decides, goal, default, ahead=f.op in FUTURE)
        self.neighbours[f] = neighbour, default
        return either(goal, both(hold, neighbour))


def _is_literal(value: Formula) -> bool:
    return not (value.args[0] if value.op is Op.NOT else value).args
