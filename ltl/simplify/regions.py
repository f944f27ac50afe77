"""Rewriting a Boolean combination of a few formulas from its truth table."""

from __future__ import annotations

from itertools import combinations, product

from automata.support.limits import Exhausted
from ltl.covers import Variable, binary, separate, set_bits
from ltl.formula import FALSE, PAST, TRUE, Formula, Op, postorder
from ltl.letters import letter_test, letter_test_size
from ltl.simplify.facts import CONNECTIVES, SOMETIMES, STEPS, SWEEPS, Facts

MOST_LEAVES = 8
_MOST_POINTS = 1 << 15


class Regions:
    """A region is a cone of connectives. It ends at tests of letters and at leaves, its unknowns."""

    def __init__(self, facts: Facts, *, fold: bool) -> None:
        """`fold` lets `x | Y O x` become `O x`."""
        self.facts = facts
        self.fold = fold
        self.sealed: set[Formula] = set()  # Connectives that count as leaves.
        self._settled: set[Formula] = set()  # Nodes that the result has anyway.
        self._rewritten: dict[tuple[Formula, Formula], Formula] = {}

    def is_inner(self, f: Formula) -> bool:
        return f.op in CONNECTIVES and f not in self.sealed and self.facts.letters(f) is None

    def rewrite(self, formula: Formula, ignored: Formula = FALSE) -> Formula:
        """A formula no larger, which agrees with `formula` wherever `ignored` is false."""
        if (formula, ignored) not in self._rewritten:
            result = self._candidate(formula, ignored)
            if result is not formula:
                old, new = self._fresh(formula), self._fresh(result)
                result, fresh = (result, new) if len(new) <= len(old) else (formula, old)
                self._settled.update(fresh)
            self._rewritten[formula, ignored] = result
        return self._rewritten[formula, ignored]

    def _fresh(self, root: Formula) -> list[Formula]:
        def counts(f: Formula) -> bool:
            return f.op in CONNECTIVES and f not in self._settled and f not in self.sealed

        return [f for f in postorder(root, descend=counts) if f not in self._settled]

    def _candidate(self, formula: Formula, ignored: Formula) -> Formula:
        facts = self.facts
        letters = facts.letters(formula)
        if letters in (0, facts.all_letters):
            return TRUE if letters else FALSE
        if facts.effort.left < 0:
            return formula
        if ignored is FALSE and letters is not None:
            facts.effort.left -= facts.alphabet.size // 8
            return letter_test(facts.alphabet, letters)
        if ignored is FALSE and not self.is_inner(formula.args[0] if formula.op is Op.NOT else formula):
            return formula
        try:
            return self._from_table(formula, ignored)
        except Exhausted:
            return formula

    def _from_table(self, formula: Formula, ignored: Formula) -> Formula:
        leaves = self._leaves(formula, ignored)
        if len(leaves) > MOST_LEAVES:
            return formula if ignored is FALSE else self._candidate(formula, FALSE)
        # Where the operands of a leaf are made of the other leaves, the table can relate it to them.
        folds = [f for f in leaves if self.fold and _is_delayed_sweep(f) and self._spans(leaves, f.args[0])]
        defined = [f for f in leaves if f.op in CONNECTIVES and self._spans(leaves, f)]
        operands = [arg for f in [*defined, *(fold.args[0] for fold in folds)] for arg in f.args]
        order = postorder(formula, ignored, *operands, descend=self.is_inner)
        self.facts.effort.spend(100 + 10 * len(order))
        table = _Table(self.facts, order, leaves)
        if len(table.classes) << len(leaves) > _MOST_POINTS:
            return formula
        care = table.fill() & ~table.points[ignored]
        for leaf in defined:
            care &= ~(table.points[leaf] ^ table.connect(leaf))
        variables = [table.letter_variable()] if len(table.classes) > 1 else []
        variables += [binary(leaf, table.points[leaf], table.universe) for leaf in leaves]
        for delayed in folds:
            sweep = delayed.args[0]
            hold = table.points[sweep.args[0]] if sweep.op in SWEEPS else table.universe
            points = table.points[sweep.args[-1]] | hold & table.points[delayed]
            if sweep in leaves:
                care &= ~(points ^ table.points[sweep])
            else:
                variables.append(binary(sweep, points, table.universe))
        on = table.points[formula]
        return separate(care & on, care & ~on, variables, self.facts.effort).formula

    def _spans(self, leaves: list[Formula], f: Formula) -> bool:
        return set(leaves).issuperset(self._leaves(*f.args))

    def _leaves(self, *roots: Formula) -> list[Formula]:
        order = postorder(*roots, descend=self.is_inner)
        self.facts.effort.spend(5 * len(order))
        return [f for f in order if not self.is_inner(f) and self.facts.letters(f) is None]


class _Table:
    """Truth tables over points: a class of letters that no node tells apart, and a value for each leaf."""

    def __init__(self, facts: Facts, order: list[Formula], leaves: list[Formula]) -> None:
        self.facts, self.order, self.leaves = facts, order, leaves
        self.classes = [facts.all_letters]
        for letters in dict.fromkeys(bound for f in order for bound in facts.bounds(f)):
            facts.effort.spend(len(self.classes))
            self.classes = [part for c in self.classes for part in (c & letters, c & ~letters) if part]
        self.classes.sort(key=lambda letters: letters & -letters)
        self.rows = 1 << len(leaves)
        self.universe = (1 << len(self.classes) * self.rows) - 1
        self.points: dict[Formula, int] = {}

    def fill(self) -> int:
        """Compute the points of each node, and return the points that may occur."""
        points, possible = self.points, self.universe
        for k, leaf in enumerate(self.leaves):
            points[leaf] = self.universe // ((1 << (1 << k)) + 1) << (1 << k)
            must, may = map(self._on_letters, self.facts.bounds(leaf))
            possible &= (points[leaf] | ~must) & (may | ~points[leaf])
        for (f, g), (p, q) in product(combinations(self.leaves, 2), product((True, False), repeat=2)):
            if self.facts.never(f, p, g, q):
                possible &= ~((points[f] if p else ~points[f]) & (points[g] if q else ~points[g]))
        for f in self.order:
            if (letters := self.facts.letters(f)) is not None:
                points[f] = self._on_letters(letters)
            elif f not in points:
                points[f] = self.connect(f)
        return possible

    def connect(self, f: Formula) -> int:
        """The points of a connective, from those of its operands."""
        a, b = self.points[f.args[0]], self.universe if f.op is Op.NOT else self.points[f.args[1]]
        return a & b if f.op is Op.AND else a | b if f.op is Op.OR else a ^ b

    def letter_variable(self) -> Variable:
        alphabet = self.facts.alphabet

        def letters(values: int) -> int:
            return sum(self.classes[k] for k in set_bits(values))

        return Variable(
            [((1 << self.rows) - 1) << k * self.rows for k in range(len(self.classes))],
            lambda values: letter_test(alphabet, letters(values)),
            lambda values: letter_test_size(alphabet, letters(values)),
        )

    def _on_letters(self, letters: int) -> int:
        block = (1 << self.rows) - 1
        return sum(block << k * self.rows for k, part in enumerate(self.classes) if part & letters)


def _is_delayed_sweep(f: Formula) -> bool:
    return f.op in STEPS and f.args[0].op in SOMETIMES + SWEEPS and (f.op in PAST) == (f.args[0].op in PAST)
