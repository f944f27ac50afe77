"""All formulas with a given number of nodes, as a SAT problem that example words narrow down.

The encoding follows Neider and Gavran, "Learning Linear Temporal Properties", on finite words.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import combinations, pairwise, product

from automata.alphabet import Alphabet, Word
from automata.circuit import gates
from automata.circuit.cnf import Solver
from ltl.evaluator import positions
from ltl.formula import FALSE, FUTURE, PAST, TRUE, Formula, Op, atom, node
from ltl.language import Ltl

# An operator's value from its operands `a` and `b` and from `n`, its own value at the neighbour on the
# side where it looks. For a step, `n` is the operand's value there. Each is a table of eight rows.
_A, _B, _N = 0b10101010, 0b11001100, 0b11110000
_UNARY = {
    Op.NOT: ~_A,
    **dict.fromkeys((Op.NEXT, Op.WEAK_NEXT, Op.PREVIOUS, Op.WEAK_PREVIOUS), _N),
    **dict.fromkeys((Op.EVENTUALLY, Op.ONCE), _A | _N),
    **dict.fromkeys((Op.ALWAYS, Op.HISTORICALLY), _A & _N),
}
_BINARY = {
    Op.AND: _A & _B,
    Op.OR: _A | _B,
    Op.XOR: _A ^ _B,
    Op.IFF: ~_A ^ _B,
    Op.IMPLIES: ~_A | _B,
    **dict.fromkeys((Op.UNTIL, Op.WEAK_UNTIL, Op.SINCE), _B | _A & _N),
    **dict.fromkeys((Op.RELEASE, Op.STRONG_RELEASE, Op.TRIGGERED), _B & (_A | _N)),
}
_TABLES = _UNARY | _BINARY
_TRUE_PAST_THE_END = {Op.WEAK_NEXT, Op.WEAK_PREVIOUS, Op.ALWAYS, Op.HISTORICALLY}
_TRUE_PAST_THE_END |= {Op.WEAK_UNTIL, Op.RELEASE, Op.TRIGGERED}
_SYMMETRIC = (Op.AND, Op.OR, Op.XOR, Op.IFF)


class Sketch:
    """Nodes in order, the root last. Each chooses a label, and its operands among the earlier ones.

    If some smallest formula for a language has this size, then one of them fits the sketch. Of
    the infinitely many MODs, only `mods` take part.
    """

    def __init__(self, size: int, alphabet: Alphabet, mods: Iterable[Formula] = ()) -> None:
        self.alphabet = alphabet
        self.solver = solver = Solver()
        self.leaves = [*map(atom, alphabet.symbols), *mods, TRUE, FALSE]
        kinds: list[Formula | Op] = [*self.leaves, *_TABLES]
        self.labels = [{kind: solver.variable() for kind in kinds} for _ in range(size)]
        self.lefts = [[solver.variable() for _ in range(k)] for k in range(size)]
        self.rights = [[solver.variable() for _ in range(k)] for k in range(size)]
        self.at_last = solver.variable()
        self._chosen: list[int] = []
        for k in range(size):
            self._shape(k)
        self._break_symmetries()

    def require(self, word: Word, verdict: bool) -> None:
        """Keep only the formulas that give `word` this verdict."""
        solver = self.solver
        values: list[list[int]] = []
        truths = dict(zip(self.leaves, positions(self.leaves, word), strict=True))
        for labels, lefts, rights in zip(self.labels, self.lefts, self.rights, strict=True):
            own = [solver.variable() for _ in word]
            for leaf, (i, value) in product(self.leaves, enumerate(own)):
                solver.require(labels[leaf] ^ 1, value ^ 1 ^ (truths[leaf] >> i & 1))
            if values:
                left, right = self._operand(lefts, values), self._operand(rights, values)
                for op in _TABLES:
                    self._define(op, labels[op], own, left, right)
            values.append(own)
        solver.require(self.at_last, values[-1][0] ^ (not verdict))
        solver.require(self.at_last ^ 1, values[-1][-1] ^ (not verdict))

    def candidate(self) -> Ltl | None:
        """A formula that fits all the examples, if there is one."""
        solver = self.solver
        if not solver.solve():
            return None
        built: list[Formula] = []
        self._chosen = [self.at_last ^ (not solver.value(self.at_last))]
        for labels, *sides in zip(self.labels, self.lefts, self.rights, strict=True):
            kind = next(kind for kind, label in labels.items() if solver.value(label))
            links = [(j, link) for side in sides for j, link in enumerate(side) if solver.value(link)]
            built.append(node(kind, *[built[j] for j, _ in links]) if isinstance(kind, Op) else kind)
            self._chosen += [labels[kind], *[link for _, link in links]]
        return Ltl(built[-1], self.alphabet, "last" if solver.value(self.at_last) else "first")

    def exclude_candidate(self) -> None:
        self.solver.require(*[choice ^ 1 for choice in self._chosen])

    def _shape(self, k: int) -> None:
        require, labels = self.solver.require, self.labels[k]
        require(*labels.values())
        self._at_most_one(labels.values())
        for side, users in ((self.lefts[k], _TABLES), (self.rights[k], _BINARY)):
            self._at_most_one(side)
            for op in users:
                require(labels[op] ^ 1, *side)
            for link in side:
                require(link ^ 1, *[labels[op] for op in users])
        if k + 1 < len(self.labels):
            require(*[side[k] for side in self.lefts[k + 1 :] + self.rights[k + 1 :]])

    def _break_symmetries(self) -> None:
        """Leaves come first and in order, and the other nodes in the order of their later operand."""
        require = self.solver.require
        for k, (labels, following) in enumerate(pairwise(self.labels)):
            earlier = gates.FALSE
            for leaf in self.leaves:
                require(following[leaf] ^ 1, earlier)
                earlier = self.solver.either(earlier, labels[leaf])
            for j, side in product(range(k), (self.lefts[k], self.rights[k])):
                require(side[j] ^ 1, *self.lefts[k + 1][j:], *self.rights[k + 1][j:])
        for labels, lefts, rights in zip(self.labels, self.lefts, self.rights, strict=True):
            for j, left in enumerate(lefts):
                # With equal operands, a binary operator is one of them or a constant.
                require(left ^ 1, rights[j] ^ 1)
                for op in _SYMMETRIC:
                    require(labels[op] ^ 1, left ^ 1, *rights[j + 1 :])

    def _at_most_one(self, choices: Iterable[int]) -> None:
        listed = list(choices)
        if len(listed) <= 40:
            for one, other in combinations(listed, 2):
                self.solver.require(one ^ 1, other ^ 1)
            return
        earlier = gates.FALSE
        for choice in listed:
            self.solver.require(earlier ^ 1, choice ^ 1)
            earlier = self.solver.either(earlier, choice)

    def _operand(self, links: list[int], values: list[list[int]]) -> list[int]:
        """The values of whichever node `links` choose."""
        copies = [self.solver.variable() for _ in values[0]]
        for link, row in zip(links, values, strict=True):
            for copy, value in zip(copies, row, strict=True):
                self.solver.require(link ^ 1, copy ^ 1, value)
                self.solver.require(link ^ 1, copy, value ^ 1)
        return copies

    def _define(self, op: Op, label: int, own: list[int], left: list[int], right: list[int]) -> None:
        table = _TABLES[op]
        seen = left if table == _N else own
        beyond = gates.TRUE if op in _TRUE_PAST_THE_END else gates.FALSE
        neighbours = [*seen[1:], beyond] if op in FUTURE else [beyond, *seen[:-1]] if op in PAST else own
        for value, *inputs in zip(own, left, right, neighbours, strict=True):
            for conditions, result in _implications(table):
                unless = [inputs[k] ^ bit for k, bit in conditions]
                self.solver.require(label ^ 1, value ^ result ^ 1, *unless)


@cache
def _implications(table: int) -> list[tuple[tuple[tuple[int, int], ...], int]]:
    """The least sets of input values that settle a table's result, each with that result."""
    found: list[tuple[tuple[tuple[int, int], ...], int]] = []
    for count in (1, 2, 3):
        for inputs, bits in product(combinations(range(3), count), product((0, 1), repeat=count)):
            conditions = tuple(zip(inputs, bits, strict=True))
            results = {table >> row & 1 for row in range(8) if all(row >> k & 1 == b for k, b in conditions)}
            if len(results) == 1 and not any(set(known) <= set(conditions) for known, _ in found):
                found.append((conditions, results.pop()))
    return found
