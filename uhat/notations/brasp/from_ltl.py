"""From a formula to a B-RASP program of linear size.

Each temporal operator is one search with a strict mask, whose score mentions only `j`. So the
transformer is polynomial too, as Bergsträßer, Cotterell and Lin show. The search for `f S g` finds its value
at the previous position, so `Y(f S g)` needs no other.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Literal, NamedTuple

from automata.support.limits import Limits
from ltl.formula import (
    FALSE,
    FUTURE,
    PAST,
    TRUE,
    Formula,
    Op,
    any_of,
    both,
    either,
    negate,
    postorder,
    residue,
)
from ltl.language import Ltl
from ltl.measures import STEPS, attention_depths
from uhat.model.layers import Mask, Tie
from uhat.notations.brasp.builder import ProgramBuilder
from uhat.notations.brasp.expressions import FOLDING, at, letter, predicate, same
from uhat.notations.brasp.lines import Line, Selector
from uhat.notations.brasp.measures import needed_lines
from uhat.notations.brasp.program import Program

Place = Literal["here", "before", "after", "first"]

_DEEPEST = 12  # A deeper expression gets a line of its own.
_TEMPORAL = PAST | FUTURE
CONNECTIVES = {
    **FOLDING,
    Op.IMPLIES: lambda a, b: either(negate(a), b),
    Op.XOR: lambda a, b: negate(same(a, b)),
}
_LOOKS = {
    "before": (Tie.RIGHTMOST, Mask.BEFORE),
    "after": (Tie.LEFTMOST, Mask.AFTER),
    "first": (Tie.LEFTMOST, Mask.ALL),
}
_NON_STRICT_LOOKS = {**_LOOKS, "before": (Tie.RIGHTMOST, Mask.UP_TO), "after": (Tie.LEFTMOST, Mask.FROM)}


def ltl_to_brasp(ltl: Ltl, limits: Limits, *, strict: bool = True) -> Program:
    """The program for a formula over letters.

    Without `strict` it has no strict mask, and reads each run of one letter as a single position. That is the
    same language if the formula has no MOD and is stutter-invariant.
    """
    order = postorder(ltl.formula)
    limits.check_size(len(order), "the program")
    translator = (_Translator if strict else _RunTranslator)(ltl, order)
    for f in order:
        translator.add(f)
    verdict = translator.elsewhere("first", ltl.formula) if ltl.at == "first" else None
    translator.builder.define("accepted", verdict or translator.values["here", ltl.formula])
    program = translator.builder.finish()
    return replace(program, lines=tuple(needed_lines(program.lines)))


class _Search(NamedTuple):
    """`value` at the nearest position where `score` holds, or else `default`."""

    score: Formula
    value: Formula
    default: Formula


class _Translator:
    looks = _LOOKS

    def __init__(self, ltl: Ltl, order: list[Formula]) -> None:
        self.ltl, self.builder = ltl, ProgramBuilder(ltl.alphabet)
        self.uses = Counter(arg for f in order for arg in f.args)
        self.depths = attention_depths(ltl.formula)
        self.sweeps: dict[Formula, _Search] = {}
        # For a place and a subformula: its value there, how deep that nests, and its value if there is no
        # such place.
        self.values: dict[tuple[Place, Formula], Formula] = {}
        self.nesting: dict[tuple[Place, Formula], int] = {}
        self.defaults: dict[tuple[Place, Formula], Formula] = {}

    def add(self, f: Formula) -> None:
        operands = [self.values["here", arg] for arg in f.args]
        if f.op in STEPS:
            value = self.step(f, TRUE if f.op in (Op.WEAK_NEXT, Op.WEAK_PREVIOUS) else FALSE)
        elif f.op in _TEMPORAL:
            value = self.sweep(f, *_unfolded(f.op, *map(self._literal, operands)))
        elif f.op is Op.ATOM:
            value = letter(f.name)
        elif f.op is Op.MOD:
            value = predicate("MOD_{}_{}".format(*residue(f)))
        else:
            value = CONNECTIVES[f.op](*operands) if operands else f
        self._keep("here", f, self._literal(value, self.ltl.names[f]) if f in self.ltl.names else value)

    def step(self, f: Formula, default: Formula) -> Formula:
        place, (operand,) = _direction(f), f.args
        if not self._is_free(place, operand):
            return self.search(self._name(f), place, _Search(TRUE, self.values["here", operand], default))
        value = self.elsewhere(place, operand)
        if self.defaults[place, operand] is default:
            return value
        exists = self.search(f"any_{place}", place, _Search(TRUE, TRUE, FALSE))
        return both(exists, value) if default is FALSE else either(negate(exists), value)

    def sweep(self, f: Formula, hold: Formula, goal: Formula, default: Formula) -> Formula:
        self.sweeps[f] = _Search(either(goal, negate(hold)), goal, default)
        return either(goal, both(hold, self.elsewhere(_direction(f), f)))

    def elsewhere(self, place: Place, root: Formula) -> Formula:
        """The value at a neighbour or at the first position. It is put together there if that saves depth."""

        def descend(f: Formula) -> bool:
            return f.op in CONNECTIVES and (place, f) not in self.values and self._is_free(place, f)

        for f in postorder(root, descend=descend):
            if descend(f):
                self.defaults[place, f] = CONNECTIVES[f.op](*(self.defaults[place, arg] for arg in f.args))
                self._keep(place, f, CONNECTIVES[f.op](*(self.values[place, arg] for arg in f.args)))
            elif (place, f) not in self.values:
                free = self._is_free(place, f)
                search = self.sweeps[f] if free else _Search(TRUE, self.values["here", f], FALSE)
                self.defaults[place, f] = search.default
                name = f.op.name.lower() + "_at_first" * (place == "first") if free else place
                self._keep(place, f, self.search(name, place, search))
        return self.values[place, root]

    def search(self, name: str, place: Place, search: _Search) -> Formula:
        selector = Selector(*self.looks[place], at("j", search.score))
        return self.builder.add(Line(name, at("j", search.value), selector, search.default))

    def _is_free(self, place: Place, f: Formula) -> bool:
        """Whether the value at that place needs no more depth than the value here."""
        depths = self.depths[f]
        return (depths.before if place == "before" else depths.after) == depths.here

    def _keep(self, place: Place, f: Formula, value: Formula) -> None:
        nesting = 1 + max((self.nesting.get((place, arg), 0) for arg in f.args), default=0)
        value = self._literal(value) if self.uses[f] > 1 or nesting > _DEEPEST else value
        self.values[place, f], self.nesting[place, f] = value, 0 if _is_literal(value) else nesting

    def _literal(self, value: Formula, name: str = "holds") -> Formula:
        return value if _is_literal(value) else self.builder.define(name, value)

    def _name(self, f: Formula) -> str:
        return self.ltl.names.get(f) or f.op.name.lower()


class _RunTranslator(_Translator):
    """A step goes to the nearest position with another letter, so it needs no strict mask."""

    looks = _NON_STRICT_LOOKS

    def step(self, f: Formula, default: Formula) -> Formula:
        differs = any_of(both(letter(s), negate(letter(s, "j"))) for s in self.ltl.alphabet.symbols)
        selector, value = Selector(*self.looks[_direction(f)], differs), self.values["here", f.args[0]]
        return self.builder.add(Line(self._name(f), at("j", value), selector, default))

    def sweep(self, f: Formula, hold: Formula, goal: Formula, default: Formula) -> Formula:
        self.sweeps[f] = _Search(either(goal, negate(hold)), goal, default)
        return self.search(self._name(f), _direction(f), self.sweeps[f])


def _unfolded(op: Op, a: Formula, b: Formula = FALSE) -> tuple[Formula, Formula, Formula]:
    """Each of these operators is `goal | (hold & itself at the neighbour)`, with a default past the end."""
    return {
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
    }[op]


def _direction(f: Formula) -> Place:
    return "after" if f.op in FUTURE else "before"


def _is_literal(value: Formula) -> bool:
    return not (value.args[0] if value.op is Op.NOT else value).args
