"""The propositional syntax of the BLACK satisfiability checker."""

from __future__ import annotations

import re
from typing import ClassVar

from automata.support.notes import note
from automata.support.source import Source
from ltl.formula import FALSE, TRUE, Formula, Op
from ltl.syntax.scanner import (
    BINARY_TEMPORAL,
    PASTED_INFIX,
    PASTED_PREFIX,
    Prefix,
    Scanner,
    plain_outside,
    unescaped,
)
from ltl.syntax.spelling import Spelling

_SIGNS = {Op.TRUE: "True", Op.FALSE: "False", Op.WEAK_NEXT: "wX", Op.WEAK_PREVIOUS: "Z"}
_PREFIX = {
    **{op.value: op for op in (Op.NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.PREVIOUS, Op.ONCE, Op.HISTORICALLY)},
    **{_SIGNS[op]: op for op in (Op.WEAK_NEXT, Op.WEAK_PREVIOUS)},
    **dict.fromkeys(("!", "~", "NOT"), Op.NOT),
    **PASTED_PREFIX,
}
_INFIX = {
    **{op.value: op for op in BINARY_TEMPORAL},
    "V": Op.RELEASE,
    **dict.fromkeys(("&", "&&", "AND"), Op.AND),
    **dict.fromkeys(("|", "||", "OR"), Op.OR),
    **dict.fromkeys(("->", "=>", "THEN"), Op.IMPLIES),
    **dict.fromkeys(("<->", "<=>", "IFF"), Op.IFF),
    **{sign: op for sign, op in PASTED_INFIX.items() if op is not Op.XOR},
}
_CONSTANTS = {"True": TRUE, "False": FALSE}
_FIRST_ORDER = ("next", "wnext", "prev", "wprev", "exists", "forall")
# Only some versions reserve these, so they are read as atoms but never written bare.
_RESERVED_LATER = ("Int", "Real", "to_int", "to_real", "div", "equal", "distinct")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*+")
_RAW = r"\{(?:[^}\\]|\\[}\\])*+\}"


class BlackScanner(Scanner):
    TOKEN = re.compile(rf"{_NAME.pattern}|{_RAW}|<[-=]>|[-=]>|&&|\|\|")
    INFIX = _INFIX
    PRECEDENCE: ClassVar = {Op.OR: 20, Op.AND: 30, Op.IMPLIES: 40, Op.IFF: 40} | dict.fromkeys(
        BINARY_TEMPORAL, 50
    )
    INFIX_HINT = "BLACK's terms and relations are not supported, and it reads GF or Fa as one atom"

    def __init__(self, source: Source) -> None:
        super().__init__(source, plain_outside(_RAW + "?", source))
        self._warned = False

    def operand(self, token: str) -> Formula | list[Prefix]:
        if token in _PREFIX or token in _CONSTANTS:
            self.advance(len(token))
            return [_PREFIX[token]] if token in _PREFIX else _CONSTANTS[token]
        if len(token) > 1 and token[0] == "{":
            return self.take_atom(unescaped(token), len(token))
        if token in _FIRST_ORDER:
            raise self.no_operand(token, "BLACK's first-order syntax is not supported")
        if not _is_bare(token):
            raise self.no_operand(token, "the constants are True and False" if token.isdigit() else None)
        if token.lower() in ("true", "false") and token not in self.mentions:
            note(f"BLACK reads {token} as an atom; its constant is {token.capitalize()}")
        return self.take_atom(token, len(token))

    def closes(self, waiting: Op, arriving: Op, depth: int, again: bool) -> bool:
        """BLACK groups from the left, but compares an operator only with the one just before it.

        So it reads `a & b U c | d` as `a & ((b U c) | d)`. Earlier operators are closed only once more of
        them wait than the precedence of the new one.
        """
        level = self.PRECEDENCE[arriving]
        closed = level < depth or (not again and self.PRECEDENCE[waiting] >= level)
        if not closed and self.PRECEDENCE[waiting] > level and not self._warned:
            self._warned = True
            note(
                f"{self.source.place(self.token_end - 1)}: BLACK puts this {arriving.value} inside the right "
                f"operand of an earlier {waiting.value}, against its own precedence; add parentheses"
            )
        return closed


def _is_bare(name: str) -> bool:
    reserved = name in _PREFIX or name in _INFIX or name in _CONSTANTS or name in _FIRST_ORDER
    return bool(_NAME.fullmatch(name)) and not reserved


def _spell_atom(name: str) -> str:
    plain = _is_bare(name) and name.lower() not in ("true", "false") and name not in _RESERVED_LATER
    return name if plain else "{" + re.sub(r"([}\\])", r"\\\1", name) + "}"


BLACK = Spelling(_spell_atom, _SIGNS)
