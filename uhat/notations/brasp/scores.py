"""Splitting an expression that mixes `i` and `j` into cases of what holds at one of them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import accumulate
from math import prod
from typing import NamedTuple

from automata.support.limits import Effort, Limits
from ltl.formula import FALSE, TRUE, Formula, Op, any_of, both, either, negate
from uhat.notations.brasp.exclusions import Exclusions
from uhat.notations.brasp.expressions import FOLDING, Mentions, Position, Reference, chains, leaves, replaced
from uhat.notations.brasp.program import Program

_NODE_EFFORT = 10
_FREE_NODES = 20  # For each operator of a score, so that only more than linear work counts.

Cases = dict[Formula, Formula]  # What is left of an expression, if not 0, and the guard under which it is.
Group = dict[str, list[Formula]]  # Atoms by the letter that they claim. At most one letter's atoms hold.


class _Branches(NamedTuple):
    """What is left of an expression if no atom of a group holds, and for each letter that changes that."""

    usual: Formula
    changed: dict[str, Formula]


class CaseSplitter:
    def __init__(self, program: Program, limits: Limits, effort: Effort) -> None:
        self.program, self.limits, self.effort = program, limits, effort
        self.mentions = Mentions()
        self._work = 0
        self._spellings: dict[Formula, tuple[Formula, list[Formula]]] = {}

    def bound(self, position: Position, root: Formula) -> int:
        """About how many cases there can be."""
        parts = [f for f in self._spelled(root)[1] if self.mentions[f] == position]
        atoms, sizes = dict.fromkeys(leaves(*parts)), []
        while group := self._largest_group(atoms):
            sizes.append(len(group) + 1)
            for members in group.values():
                for atom in members:
                    del atoms[atom]
        return min(prod(sizes) << len(atoms), 1 << len(parts))

    def cases(self, position: Position, root: Formula) -> Cases:
        """The guards exclude each other, and mention `position`. What is left does not."""
        cases: Cases = {}
        spelled, spine = self._spelled(root)
        pending = {spelled: TRUE}
        self.spend(-_FREE_NODES * len(spine))
        while pending:
            splits: list[tuple[Formula, Formula]] = []
            for rest, guard in pending.items():
                if parts := self.mentions.parts_at(position, rest):
                    splits += ((left, both(guard, test)) for left, test in self._split(position, rest, parts))
                else:
                    _merge(cases, [(rest, guard)])
            pending = _merge({}, splits)
        return cases

    def products(self, root: Formula) -> list[tuple[Formula, Formula]]:
        """Pairs of an expression at `i` and one at `j`. One pair holds where `root` does, and none elsewhere.

        `A(i) <-> B(j)` gives `A B + (1 - A)(1 - B)`, the construction of Bergsträßer, Cotterell and Lin.
        """
        if self.bound("i", root) <= self.bound("j", root):
            return [(guard, rest) for rest, guard in self.cases("i", root).items()]
        return list(self.cases("j", root).items())

    def spend(self, nodes: int) -> None:
        self._work += _NODE_EFFORT * nodes
        self.effort.spend(_NODE_EFFORT * nodes)
        self.limits.check_size(self._work, "the expansion of a score that mixes i and j")

    @cached_property
    def _exclusions(self) -> Exclusions:
        return Exclusions(self.program.lines)

    def _spelled(self, root: Formula) -> tuple[Formula, list[Formula]]:
        """With the letters in place of lines that test nothing else, and the spine of that."""
        if root not in self._spellings:
            spelled = replaced(root, self._exclusions.of_letters) if self._exclusions.of_letters else root
            self._spellings[root] = spelled, self.mentions.spine(spelled)
        return self._spellings[root]

    def _largest_group(self, atoms: Iterable[Formula]) -> Group:
        groups: dict[int, Group] = {}
        for atom in atoms:
            for number, symbol in self._exclusions.claims(atom).items():
                groups.setdefault(number, {}).setdefault(symbol, []).append(atom)
        return max((group for group in groups.values() if len(group) > 1), key=len, default={})

    def _split(
        self, position: Position, root: Formula, parts: list[Formula]
    ) -> list[tuple[Formula, Formula]]:
        """By a group of atoms if there is one, or else by the first part."""
        mentions = self.mentions
        group = self._largest_group(leaves(*parts)) if len(parts) > 1 else {}
        inside = ("ij", position) if group else ("ij",)
        group = group or {"": [parts[0].args[0] if parts[0].op is Op.NOT else parts[0]]}
        known: dict[Formula, _Branches] = {}
        for symbol, atoms in group.items():
            known |= {atom: _Branches(FALSE, {symbol: TRUE if len(atoms) == 1 else atom}) for atom in atoms}

        def descend(f: Formula) -> bool:
            return f not in known and (mentions[f] in inside or (f.op is Op.NOT and f.args[0] in known))

        for f, operands in chains(root, descend):
            if operands:
                known[f] = self._combine(f.op, [known[operand] for operand in operands])
            elif f not in known:
                known[f] = _Branches(f, {})
        usual, changed = known[root]
        tests = {symbol: any_of(group[symbol]) for symbol in changed}
        splits = [(changed[symbol], test) for symbol, test in tests.items()]
        letters = sum(Reference.of(test).is_letter for test in tests.values() if test.op is Op.ATOM)
        if letters < self.program.alphabet.size:
            splits.append((usual, negate(any_of(tests.values()))))
        return splits

    def _combine(self, op: Op, operands: Sequence[_Branches]) -> _Branches:
        """Each letter changes few operands of a long chain, and shares those before and after them."""
        join, usual = FOLDING[op], [operand.usual for operand in operands]
        changes: dict[str, dict[int, Formula]] = {}
        for k, operand in enumerate(operands):
            for symbol, left in operand.changed.items():
                changes.setdefault(symbol, {})[k] = left
        self.spend(len(operands) + sum(map(len, changes.values())))
        if op not in (Op.AND, Op.OR) or len(operands) == 2:
            changed = {
                symbol: join(*[own.get(k, f) for k, f in enumerate(usual)]) for symbol, own in changes.items()
            }
            return _Branches(join(*usual), changed)
        unit = TRUE if op is Op.AND else FALSE
        before = list(accumulate(usual, join, initial=unit))
        after = list(accumulate(reversed(usual), lambda rest, f: join(f, rest), initial=unit))[::-1]
        live = [k for k, f in enumerate(usual) if f is not unit]
        changed = {}
        for symbol, own in changes.items():
            first, last = min(own), max(own)
            between = sorted({*own, *live[bisect_left(live, first) : bisect_left(live, last)]})
            self.spend(len(between))
            changed[symbol] = join(
                reduce(join, (own.get(k, usual[k]) for k in between), before[first]), after[last + 1]
            )
        return _Branches(before[-1], changed)


def _merge(cases: Cases, splits: Iterable[tuple[Formula, Formula]]) -> Cases:
    for rest, guard in splits:
        if rest is not FALSE and guard is not FALSE:
            cases[rest] = either(cases.get(rest, FALSE), guard)
    return cases
