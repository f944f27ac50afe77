"""Boolean expressions over two positions, `i` and `j`.

An expression is a `Formula` made of constants, atoms, `!`, `&`, `|` and `<->`, so equal expressions are
one object. An atom's name packs a `Reference`. One that names no line tests the position: see `period`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from ltl.formula import FALSE, TRUE, Formula, Op, any_of, atom, both, either, negate, node, postorder

Position = Literal["i", "j"]

PERIOD = re.compile("MOD_[1-9][0-9]{0,17}_[0-9]{1,18}")


class Reference(NamedTuple):
    """What an atom tests: a letter or an earlier line, at one of the two positions."""

    name: str
    is_letter: bool
    position: Position

    @classmethod
    def of(cls, leaf: Formula) -> Reference:
        return cls(leaf.name[2:], leaf.name[1] == "Q", "i" if leaf.name[0] == "i" else "j")


def predicate(name: str, position: Position = "i") -> Formula:
    return atom(f"{position} {name}")


def letter(symbol: str, position: Position = "i") -> Formula:
    return atom(f"{position}Q{symbol}")


def period(name: str) -> tuple[int, int]:
    """The `m` and `r` of a name that matches `PERIOD`: the position, counted from 1, is `r` modulo `m`."""
    _, modulus, remainder = name.split("_")
    return int(modulus), int(remainder)


def one_of(symbols: Iterable[str]) -> Formula:
    return any_of(map(letter, symbols))


def same(f: Formula, g: Formula) -> Formula:
    """`f <-> g`, with constants folded."""
    if f is g:
        return TRUE
    for constant, other in ((f, g), (g, f)):
        if constant in (TRUE, FALSE):
            return other if constant is TRUE else negate(other)
    return node(Op.IFF, f, g)


def choose(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    if then is otherwise:
        return then
    if then is TRUE:
        return either(condition, otherwise)
    if otherwise is TRUE:
        return either(negate(condition), then)
    return either(both(condition, then), both(negate(condition), otherwise))


FOLDING: dict[Op, Callable[..., Formula]] = {Op.NOT: negate, Op.AND: both, Op.OR: either, Op.IFF: same}


def replaced(root: Formula, replacements: Mapping[Formula, Formula]) -> Formula:
    """`root` with subexpressions replaced and constants folded."""
    done: dict[Formula, Formula] = {}
    for f in postorder(root, descend=lambda f: f not in replacements):
        if f in replacements:
            done[f] = replacements[f]
        else:
            done[f] = FOLDING[f.op](*[done[arg] for arg in f.args]) if f.args else f
    return done[root]


def leaves(*roots: Formula) -> dict[Formula, Reference]:
    return {f: Reference.of(f) for f in postorder(*roots) if f.op is Op.ATOM}


def at(position: Position, root: Formula) -> Formula:
    """`root` with every atom read at `position`."""
    return replaced(root, {leaf: atom(position + leaf.name[1:]) for leaf in leaves(root)})


class Mentions(dict[Formula, str]):
    """The positions that an expression mentions: "", "i", "j" or "ij". Each is worked out once."""

    def __missing__(self, root: Formula) -> str:
        for f in postorder(root, descend=lambda f: f not in self) if root.args else (root,):
            if not f.args:
                self[f] = f.name[:1]
            elif f not in self:
                first, last = self[f.args[0]], self[f.args[-1]]
                self[f] = "ij" if first and last and first != last else first or last
        return self[root]

    def spine(self, root: Formula) -> list[Formula]:
        """In postorder, the subexpressions that mention both positions, and their operands."""
        return postorder(root, descend=lambda f: self[f] == "ij") if self[root] == "ij" else [root]

    def parts_at(self, position: Position, root: Formula) -> list[Formula]:
        """The largest subexpressions that mention no other position."""
        return [f for f in self.spine(root) if self[f] == position]


def operands(root: Formula, op: Op) -> list[Formula]:
    """The distinct operands of the chain of `&` or `|` at the top of `root`."""
    return [f for f in postorder(root, descend=lambda f: f.op is op) if f.op is not op]


def chains(root: Formula, descend: Callable[[Formula], bool]) -> list[tuple[Formula, Sequence[Formula]]]:
    """The subexpressions in postorder with their operands, where a chain of `&` or `|` is one operator.

    Where `descend` says no, a subexpression has no operands.
    """
    order: dict[Formula, Sequence[Formula]] = {}
    stack: list[tuple[Formula, Sequence[Formula] | None]] = [(root, None)]
    while stack:
        f, parts = stack.pop()
        if f in order:
            continue
        if parts is not None or not f.args or not descend(f):
            order[f] = parts or ()
            continue
        parts, op = f.args, f.op
        if op in (Op.AND, Op.OR) and op in (parts[0].op, parts[1].op):
            links = postorder(f, descend=lambda g: g.op is op and descend(g))  # noqa: B023
            parts = [g for g in links if g.op is not op or not descend(g)]
        stack += [(f, parts), *((part, None) for part in reversed(parts))]
    return list(order.items())
