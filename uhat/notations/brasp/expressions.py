"""Boolean expressions over two positions, `i` and `j`.

An expression is a `Formula` made of constants, atoms, `!`, `&`, `|` and `<->`, so equal expressions are
one object. An atom's name packs a `Reference`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from ltl.formula import FALSE, TRUE, Formula, Op, any_of, atom, both, either, negate, node, postorder

Position = Literal["i", "j"]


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


_FOLDING: dict[Op, Callable[..., Formula]] = {Op.NOT: negate, Op.AND: both, Op.OR: either, Op.IFF: same}


def replaced(root: Formula, replacements: Mapping[Formula, Formula]) -> Formula:
    """`root` with subexpressions replaced and constants folded."""
    done: dict[Formula, Formula] = {}
    for f in postorder(root, descend=lambda f: f not in replacements):
        if f in replacements:
            done[f] = replacements[f]
        else:
            done[f] = _FOLDING[f.op](*[done[arg] for arg in f.args]) if f.args else f
    return done[root]


def leaves(*roots: Formula) -> dict[Formula, Reference]:
    return {f: Reference.of(f) for f in postorder(*roots) if f.op is Op.ATOM}


def at(position: Position, root: Formula) -> Formula:
    """`root` with every atom read at `position`."""
    return replaced(root, {leaf: atom(position + leaf.name[1:]) for leaf in leaves(root)})


def mentioned_positions(root: Formula) -> dict[Formula, str]:
    """For each subexpression, the positions that it mentions: "", "i", "j" or "ij"."""
    found: dict[Formula, str] = {}
    for f in postorder(root):
        mentioned = f.name[:1] + "".join(found[arg] for arg in f.args)
        found[f] = "i" * ("i" in mentioned) + "j" * ("j" in mentioned)
    return found


def parts_at(position: Position, root: Formula) -> list[Formula]:
    """The largest subexpressions that mention no other position."""
    mentions = mentioned_positions(root)
    return [f for f in postorder(root, descend=lambda f: mentions[f] == "ij") if mentions[f] == position]


def operands(root: Formula, op: Op) -> list[Formula]:
    """The distinct operands of the chain of `&` or `|` at the top of `root`."""
    return [f for f in postorder(root, descend=lambda f: f.op is op) if f.op is not op]


def evaluate_bits(order: Iterable[Formula], atoms: Mapping[Formula, int], ones: int) -> int:
    """The last expression of a postorder, on many assignments at once: one for each bit of `ones`."""
    values: dict[Formula, int] = {}
    value = 0
    for f in order:
        if f.op is Op.ATOM:
            value = atoms[f]
        elif f.op is Op.AND:
            value = values[f.args[0]] & values[f.args[1]]
        elif f.op is Op.OR:
            value = values[f.args[0]] | values[f.args[1]]
        elif f.op is Op.NOT:
            value = values[f.args[0]] ^ ones
        elif f.op is Op.IFF:
            value = values[f.args[0]] ^ values[f.args[1]] ^ ones
        else:
            value = ones if f is TRUE else 0
        values[f] = value
    return value
