"""Formulas as a hash-consed DAG: equal formulas are one object. Nothing here recurses on depth."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from enum import Enum
from functools import reduce
from itertools import count
from typing import Any
from weakref import ref


class Op(Enum):
    """An operator. Its value is how it prints."""

    TRUE = "true"
    FALSE = "false"
    ATOM = "atom"
    MOD = "MOD"
    NOT = "!"
    AND = "&"
    OR = "|"
    XOR = "xor"
    IMPLIES = "->"
    IFF = "<->"
    NEXT = "X"
    WEAK_NEXT = "WX"
    EVENTUALLY = "F"
    ALWAYS = "G"
    UNTIL = "U"
    WEAK_UNTIL = "W"
    RELEASE = "R"
    STRONG_RELEASE = "M"
    PREVIOUS = "Y"
    WEAK_PREVIOUS = "WY"
    ONCE = "O"
    HISTORICALLY = "H"
    SINCE = "S"
    TRIGGERED = "T"

    __hash__ = object.__hash__


PAST = frozenset({Op.PREVIOUS, Op.WEAK_PREVIOUS, Op.ONCE, Op.HISTORICALLY, Op.SINCE, Op.TRIGGERED})
FUTURE = frozenset(
    {Op.NEXT, Op.WEAK_NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL, Op.WEAK_UNTIL, Op.RELEASE, Op.STRONG_RELEASE}
)


class Formula:
    """A node of the DAG. Make one with `node`, `atom` or the folding constructors below."""

    __slots__ = ("__weakref__", "args", "name", "op", "serial")

    op: Op
    args: tuple[Formula, ...]  # None, one or two: `&` and `|` are binary.
    name: str  # Of an atom, and the two numbers of a MOD; otherwise empty.
    serial: int  # Ascends from operands to results. It varies from run to run, so output never shows it.

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (flatten([self])[0],)

    def __repr__(self) -> str:
        return f"<Formula {self.name or self.op.value} #{self.serial}>"


class _Entry(ref[Formula]):
    """It keeps no formula alive. This is several times quicker than a `WeakValueDictionary`."""

    __slots__ = ("key",)

    key: tuple[object, ...]


_nodes: dict[tuple[object, ...], _Entry] = {}
_lock = threading.RLock()  # The collector may call `_forget` in the middle of `node`.
_serials = count()


def node(op: Op, *args: Formula, name: str = "") -> Formula:
    """Exactly this operator on these operands, with no rewriting."""
    # Keys hold serials and not operands, so that the table keeps no formula alive.
    key = (op, args[0].serial, args[-1].serial) if args else (op, name)
    with _lock:
        entry = _nodes.get(key)
        formula = entry() if entry else None
        if formula is None:
            formula = Formula()
            formula.op, formula.args, formula.name, formula.serial = op, args, name, next(_serials)
            entry = _nodes[key] = _Entry(formula, _forget)
            entry.key = key
        return formula


def _forget(entry: _Entry, nodes: dict[Any, _Entry] = _nodes, lock: threading.RLock = _lock) -> None:
    # The defaults outlive the module's names, which Python clears as it exits.
    with lock:
        if nodes.get(entry.key) is entry:
            del nodes[entry.key]


TRUE = node(Op.TRUE)
FALSE = node(Op.FALSE)


def atom(name: str) -> Formula:
    return node(Op.ATOM, name=name)


def modulo(modulus: int, remainder: int) -> Formula:
    """The position, counted from 1, is `remainder` modulo `modulus`."""
    return TRUE if modulus == 1 else node(Op.MOD, name=f"{modulus}, {remainder % modulus}")


def residue(f: Formula) -> tuple[int, int]:
    """The modulus and the remainder of a MOD."""
    modulus, remainder = f.name.split(",")
    return int(modulus), int(remainder)


def negate(f: Formula) -> Formula:
    if f.op is Op.NOT:
        return f.args[0]
    return FALSE if f is TRUE else TRUE if f is FALSE else node(Op.NOT, f)


def both(f: Formula, g: Formula) -> Formula:
    return _join(Op.AND, TRUE, FALSE, f, g)


def either(f: Formula, g: Formula) -> Formula:
    return _join(Op.OR, FALSE, TRUE, f, g)


def all_of(formulas: Iterable[Formula]) -> Formula:
    return reduce(both, formulas, TRUE)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return reduce(either, formulas, FALSE)


def _join(op: Op, unit: Formula, zero: Formula, f: Formula, g: Formula) -> Formula:
    if f is zero or g is zero:
        return zero
    if f is unit or f is g:
        return g
    return f if g is unit else node(op, f, g)


def postorder(*roots: Formula, descend: Callable[[Formula], bool] | None = None) -> list[Formula]:
    """Each distinct subformula once, operands first and from the left.

    Where `descend` says no, the node is listed and its operands are not.
    """
    order: list[Formula] = []
    seen: set[Formula] = set()
    stack: list[Formula | None] = [*reversed(roots)]  # None lies on a formula whose operands are under way.
    while stack:
        formula = stack.pop()
        if formula is None:
            order.append(stack.pop())  # type: ignore[arg-type]
        elif formula not in seen:
            seen.add(formula)
            if (descend is None or descend(formula)) and (args := formula.args):
                stack += (formula, None, args[-1], args[0])
            else:
                order.append(formula)
    return order


FlatNode = tuple[Op, str, tuple[int, ...]]


def flatten(roots: Iterable[Formula]) -> tuple[list[FlatNode], list[int]]:
    """The DAG as a list that pickles without recursion, and the index of each root."""
    roots = list(roots)
    order = postorder(*roots)
    index = {formula: k for k, formula in enumerate(order)}
    return [(f.op, f.name, tuple(index[a] for a in f.args)) for f in order], [index[root] for root in roots]


def unflatten(rows: Iterable[FlatNode]) -> list[Formula]:
    built: list[Formula] = []
    for op, name, args in rows:
        built.append(node(op, *[built[k] for k in args], name=name))
    return built


def _rebuild(rows: list[FlatNode]) -> Formula:
    return unflatten(rows)[-1]
