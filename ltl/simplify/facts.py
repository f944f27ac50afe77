"""What can be seen about formulas without an automaton. Every fact holds at each position of each word.

Formulas here are in core form: their temporal operators are Y, O, S and X, F, U.
"""

from __future__ import annotations

import math

from automata.alphabet import Alphabet
from automata.support.limits import Effort
from ltl.formula import PAST, TRUE, Formula, Op, postorder, residue

STEPS = (Op.PREVIOUS, Op.NEXT)
SOMETIMES = (Op.ONCE, Op.EVENTUALLY)
SWEEPS = (Op.SINCE, Op.UNTIL)
CONNECTIVES = (Op.NOT, Op.AND, Op.OR, Op.XOR)

_DEEPEST = 5  # How far a proof looks into its operands.


class Facts:
    """Over propositions there is a single nameless letter, and an atom is like any other unknown."""

    def __init__(self, alphabet: Alphabet, effort: Effort) -> None:
        self.alphabet = alphabet
        self.effort = effort
        self.all_letters = 1 if alphabet.propositional else (1 << alphabet.size) - 1
        self._bounds: dict[Formula, tuple[int, int]] = {}
        self._proved: dict[tuple[Formula, bool, Formula, bool, int], bool] = {}

    def bounds(self, formula: Formula) -> tuple[int, int]:
        """The letters on which the formula must hold, and those on which it may."""
        known = self._bounds
        if formula not in known:
            ready = all(arg in known for arg in formula.args)
            for f in [formula] if ready else postorder(formula, descend=lambda f: f not in known):
                if f not in known:
                    known[f] = self._bounds_of(f)
        return known[formula]

    def letters(self, formula: Formula) -> int | None:
        """The letters on which the formula holds, if nothing else matters to it."""
        must, may = self.bounds(formula)
        return must if must == may else None

    def implies(self, f: Formula, g: Formula) -> bool:
        return self.never(f, True, g, False)

    def never(self, f: Formula, f_holds: bool, g: Formula, g_holds: bool, depth: int = _DEEPEST) -> bool:
        """Whether it is plain that `f` and `g` never have these truth values together."""
        while f.op is Op.NOT:
            f, f_holds = f.args[0], not f_holds
        while g.op is Op.NOT:
            g, g_holds = g.args[0], not g_holds
        if (f is g and f_holds != g_holds) or not self._possible(f, f_holds) & self._possible(g, g_holds):
            return True
        if not depth or self.effort.left < 0:
            return False
        key = (f, f_holds, g, g_holds, depth)
        if key not in self._proved:
            self.effort.left -= 10
            self._proved[key] = self._excludes(f, f_holds, g, g_holds, depth - 1) or self._excludes(
                g, g_holds, f, f_holds, depth - 1
            )
        return self._proved[key]

    def _excludes(self, f: Formula, f_holds: bool, g: Formula, g_holds: bool, depth: int) -> bool:
        """`never`, by cases on the operator of `f`."""
        if f.op in (Op.AND, Op.OR):
            parts = (self.never(arg, f_holds, g, g_holds, depth) for arg in f.args)
            return any(parts) if f_holds == (f.op is Op.AND) else all(parts)
        if f.op is Op.MOD:
            return g.op is Op.MOD and _positions_clash(f, f_holds, g, g_holds)
        if f.op in STEPS:
            if f_holds and f.op is g.op:
                return self.never(f.args[0], True, g.args[0], g_holds, depth)
        elif f.op not in SOMETIMES + SWEEPS:
            return False
        elif not f_holds:
            return self.never(f.args[-1], False, g, g_holds, depth)
        elif f.op in SWEEPS and all(self.never(arg, True, g, g_holds, depth) for arg in f.args):
            return True
        if not f_holds or (f.op in PAST) != (g.op in PAST):
            return False
        if not g_holds and _lasts(g):
            return self.never(f.args[-1], True, g, False, depth)
        if f.op in SWEEPS and f.op is g.op:
            (a, b), (c, d) = f.args, g.args
            # Two sweeps clash at the nearer of their goals; one implies another operand by operand.
            pairs = [(b, d), (b, c), (a, d)] if g_holds else [(a, c), (b, d)]
            return all(self.never(x, True, y, g_holds, depth) for x, y in pairs)
        return False

    def _possible(self, f: Formula, holds: bool) -> int:
        must, may = self.bounds(f)
        return may if holds else self.all_letters ^ must

    def _bounds_of(self, f: Formula) -> tuple[int, int]:
        every = self.all_letters
        if f.op is Op.ATOM:
            return (0, 1) if self.alphabet.propositional else (1 << self.alphabet.index[f.name],) * 2
        if f.op is Op.MOD:
            return 0, self.all_letters
        if not f.args:
            return (every, every) if f is TRUE else (0, 0)
        (must, may), (other_must, other_may) = self._bounds[f.args[0]], self._bounds[f.args[-1]]
        match f.op:
            case Op.NOT:
                return every ^ may, every ^ must
            case Op.AND:
                return must & other_must, may & other_may
            case Op.OR:
                return must | other_must, may | other_may
            case Op.XOR:
                return must & ~other_may | other_must & ~may, may & ~other_must | other_may & ~must
            case Op.SINCE | Op.UNTIL:
                return other_must, other_may and may | other_may
        return must if f.op in SOMETIMES else 0, may and every


def _positions_clash(f: Formula, f_holds: bool, g: Formula, g_holds: bool) -> bool:
    """Whether it is plain that no position gives two MODs these truth values."""
    (m, r), (n, s) = residue(f), residue(g)
    if not f_holds:
        return not g_holds and m == n == 2 and r != s
    return (r - s) % math.gcd(m, n) != 0 if g_holds else m % n == 0 and r % n == s


def _lasts(f: Formula) -> bool:
    """Whether `f`, once true, stays true away from the side where it looks."""
    if f.op in STEPS:
        inner = f.args[0]
        return inner is TRUE or (inner.op in SOMETIMES and (inner.op in PAST) == (f.op in PAST))
    return f.op in SOMETIMES
