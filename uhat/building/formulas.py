"""A formula from operators and methods."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NoReturn

from automata.alphabet import Alphabet
from automata.reading.symbols import Offsets
from automata.support.errors import InputError
from automata.support.source import Source
from ltl.formula import FALSE, TRUE, Formula, Op, atom, modulo, node, postorder
from ltl.language import Ltl


@dataclass(frozen=True)
class Temporal:
    """A formula of LTL, with the operators `&`, `|`, `^` and `~`. They take `True` and `False` too."""

    _formula: Formula

    def __and__(self, other: Temporal | bool) -> Temporal:
        return self._under(Op.AND, other)

    def __or__(self, other: Temporal | bool) -> Temporal:
        return self._under(Op.OR, other)

    def __xor__(self, other: Temporal | bool) -> Temporal:
        return self._under(Op.XOR, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> Temporal:
        return self._under(Op.NOT)

    def implies(self, other: Temporal | bool) -> Temporal:
        return self._under(Op.IMPLIES, other)

    def next(self) -> Temporal:
        """`X`: there is a next position, and it holds there."""
        return self._under(Op.NEXT)

    def eventually(self) -> Temporal:
        return self._under(Op.EVENTUALLY)

    def always(self) -> Temporal:
        return self._under(Op.ALWAYS)

    def until(self, other: Temporal | bool) -> Temporal:
        return self._under(Op.UNTIL, other)

    def previous(self) -> Temporal:
        """`Y`: there is a position before, and it holds there."""
        return self._under(Op.PREVIOUS)

    def once(self) -> Temporal:
        return self._under(Op.ONCE)

    def historically(self) -> Temporal:
        return self._under(Op.HISTORICALLY)

    def since(self, other: Temporal | bool) -> Temporal:
        return self._under(Op.SINCE, other)

    def at(self, position: Literal["first", "last"], alphabet: Iterable[str] | None = None) -> Ltl:
        """The words on which it holds there. Without an alphabet, it is read as a text that declares none."""
        if position not in ("first", "last"):
            raise InputError(f"the position must be 'first' or 'last', not {position!r}")
        atoms = {f.name: 0 for f in postorder(self._formula) if f.op is Op.ATOM}
        mentions = Offsets(Source("<formula>", ""), atoms)
        language = Ltl(self._formula, Alphabet(atoms, propositional=True), position, undeclared=mentions)
        return language if alphabet is None else language.over(Alphabet(alphabet))

    def __bool__(self) -> NoReturn:
        raise InputError(
            "a formula is neither true nor false by itself", "use &, | and ~ for and, or and not"
        )

    def _under(self, op: Op, *others: Temporal | bool) -> Temporal:
        for other in others:
            if not isinstance(other, Temporal | bool):
                raise InputError(f"a {type(other).__name__} is not a formula", 'write an atom as holds("a")')
        operands = (x._formula if isinstance(x, Temporal) else TRUE if x else FALSE for x in others)
        return Temporal(node(op, self._formula, *operands))


def holds(symbol: str) -> Temporal:
    """The atom for a letter, or for a proposition."""
    return Temporal(atom(Alphabet([symbol]).symbols[0]))


def position_mod(modulus: int, remainder: int) -> Temporal:
    """`MOD`: the position, counted from 1, is `remainder` modulo `modulus`."""
    if type(modulus) is not int or type(remainder) is not int or modulus < 1:
        raise InputError("the modulus and the remainder must be whole numbers, and the modulus at least 1")
    return Temporal(modulo(modulus, remainder))
