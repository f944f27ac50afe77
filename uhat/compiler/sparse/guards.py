"""Guards: BDDs over the letter's bits and over variables that stand for formulas.

As BDDs, impossible combinations vanish and equal conditions merge.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from automata.alphabet import Alphabet
from automata.bdd.manager import Bdd, Bdds, fold
from automata.support.limits import Effort
from ltl.formula import FALSE, TRUE, Formula, Op, any_of, atom, both, either, negate, node
from uhat.model.layers import Mask, Tie

GuardTable = dict[int, Bdd]  # Where a node takes each of its values. The guards partition all cases.


class Guards(Bdds):
    def __init__(self, alphabet: Alphabet, effort: Effort) -> None:
        super().__init__(alphabet.bits, cache=1 << 16)
        self.alphabet = alphabet
        self.effort = effort
        self._meanings: dict[int, Formula] = {}
        self._variables: dict[Formula, Bdd] = {}
        self._formulas = {self.true: TRUE, self.false: FALSE}
        self._atoms: dict[tuple[Mask, Tie | None, Bdd, Bdd], Bdd] = {}
        bits = range(alphabet.bits)
        self.letters = [
            self.cube((bit, bool(code >> (len(bits) - 1 - bit) & 1)) for bit in bits)
            for code in range(alphabet.size - 1)
        ]
        # The last letter takes the unused codes, so every assignment means some letter.
        self.letters.append(~self.any_of(self.letters))

    def work(self, operations: int) -> None:
        self.effort.spend(2 * operations + self.tidy() // 2)

    def variable_for(self, formula: Formula) -> Bdd:
        if formula not in self._variables:
            variable = self.new_variable()
            self._meanings[variable] = formula
            self._variables[formula] = self.var(variable)
        return self._variables[formula]

    def exists(self, mask: Mask, tie: Tie, keys: Bdd) -> Bdd:
        """The mask allows a position where `keys` holds."""
        if keys == self.true and mask not in (Mask.BEFORE, Mask.AFTER):
            return self.true
        if (mask, None, keys, keys) not in self._atoms:
            formula = _exists(mask, tie, self.formula(keys))
            self._atoms[mask, None, keys, keys] = self.variable_for(formula)
        return self._atoms[mask, None, keys, keys]

    def chosen(self, mask: Mask, tie: Tie, keys: Bdd, value: Bdd) -> Bdd:
        """There is such a position, and `value` holds at the one that the tie rule takes."""
        hit, miss = keys & value, keys & ~value
        if hit == self.false:
            return hit
        if miss == self.false:
            return self.exists(mask, tie, keys)
        if keys == self.true and (mask, tie) in ((Mask.UP_TO, Tie.RIGHTMOST), (Mask.FROM, Tie.LEFTMOST)):
            return value
        atoms = self._atoms
        if (mask, tie, keys, hit) not in atoms:
            if (mask, tie, keys, miss) in atoms and (mask, None, keys, keys) in atoms:
                return atoms[mask, None, keys, keys] & ~atoms[mask, tie, keys, miss]
            formula = _chosen(mask, tie, self.formula(keys), self.formula(hit))
            atoms[mask, tie, keys, hit] = self.variable_for(formula)
        return atoms[mask, tie, keys, hit]

    def formula(self, guard: Bdd) -> Formula:
        if guard not in self._formulas:
            before = len(self._formulas)
            if ~guard in self._formulas:
                self._formulas[guard] = negate(self._formulas[~guard])
            else:
                self._formulas[guard] = any_of(
                    both(self._one_of(codes), fold(rest, self._formulas, self._branch))
                    for rest, codes in self._by_letter(guard).items()
                )
            self.effort.spend(15 * (len(self._formulas) - before))
        return self._formulas[guard]

    def _by_letter(self, guard: Bdd) -> dict[Bdd, list[int]]:
        """The codes of the letters under which `guard` leaves each condition on the other variables."""
        bits, size = self.alphabet.bits, self.alphabet.size
        groups: dict[Bdd, list[int]] = {}

        def walk(f: Bdd, low: int, bit: int) -> None:
            top = f.node_var()
            if top is None or top >= bits:
                groups.setdefault(f, []).extend(range(low, min(size, low + (1 << bits - bit))))
                return
            high_half, low_half = f.cofactors() or (f, f) if top == bit else (f, f)
            walk(low_half, low, bit + 1)
            if (middle := low + (1 << bits - bit - 1)) < size:
                walk(high_half, middle, bit + 1)

        walk(guard, 0, 0)
        groups.pop(self.false, None)
        return groups

    def _one_of(self, codes: list[int]) -> Formula:
        def listed(chosen: Iterable[int]) -> Formula:
            return any_of(atom(self.alphabet.symbols[code]) for code in chosen)

        if len(codes) == self.alphabet.size:
            return TRUE
        self.effort.spend(5 * min(len(codes), self.alphabet.size - len(codes)))
        if 2 * len(codes) <= self.alphabet.size:
            return listed(codes)
        return negate(listed(sorted(set(range(self.alphabet.size)) - set(codes))))

    def _branch(self, variable: int, high: Formula, low: Formula) -> Formula:
        test = self._meanings[variable]
        if high is TRUE:
            return either(test, low)
        if low is TRUE:
            return either(negate(test), high)
        if low is not FALSE and high is not FALSE and negate(low) is high:
            return node(Op.IFF, test, high)
        return either(both(test, high), both(negate(test), low))


def _operators(mask: Mask) -> tuple[Callable[[Formula], Formula], Op, Op, Op, Tie]:
    """What makes a mask strict, its step, "sometime" and sweep, and the tie rule that takes the nearest."""
    past = mask not in (Mask.AFTER, Mask.FROM)
    step = Op.PREVIOUS if past else Op.NEXT
    strict = (lambda f: node(step, f)) if mask in (Mask.BEFORE, Mask.AFTER) else (lambda f: f)
    if past:
        return strict, step, Op.ONCE, Op.SINCE, Tie.RIGHTMOST
    return strict, step, Op.EVENTUALLY, Op.UNTIL, Tie.LEFTMOST


def _exists(mask: Mask, tie: Tie, keys: Formula) -> Formula:
    strict, _, sometime, _, nearest = _operators(mask)
    # Heads that take the farthest position use only the strict "sometime", even of `true`.
    found = strict(TRUE if keys is TRUE and tie is nearest else node(sometime, keys))
    return node(Op.EVENTUALLY, found) if mask is Mask.ALL else found


def _chosen(mask: Mask, tie: Tie, keys: Formula, hit: Formula) -> Formula:
    strict, step, sometime, sweep, nearest = _operators(mask)
    if tie is nearest:
        found = strict(hit if keys is TRUE else node(sweep, negate(keys), hit))
    else:
        found = strict(node(sometime, both(hit, negate(node(step, node(sometime, keys))))))
    # A head without a mask sees what a head that looks back sees from the last position.
    if mask is Mask.ALL and tie is nearest:
        found = both(negate(node(Op.NEXT, TRUE)), found)
    return node(Op.EVENTUALLY, found) if mask is Mask.ALL else found
