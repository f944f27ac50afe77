"""The propositional syntax of the BLACK satisfiability checker."""

import re

from ltl.formula import FALSE, TRUE, Op
from ltl.syntax.scanner import Scanner
from ltl.syntax.spelling import Spelling
from ltl.syntax.tables import BINARY_TEMPORAL, LtlSyntax

_FIRST_ORDER = ("next", "wnext", "prev", "wprev", "exists", "forall")
# Only some versions reserve these, so they are read as atoms but never written bare.
_RESERVED_LATER = ("Int", "Real", "to_int", "to_real", "div", "equal", "distinct")
_RAW = r"\{(?:[^}\\]|\\[}\\])*+\}"


def _closes(scanner: Scanner, waiting: Op, arriving: Op, depth: int, again: bool) -> bool:
    """BLACK groups from the left, but compares an operator only with the one just before it.

    So it reads `a & b U c | d` as `a & ((b U c) | d)`. Earlier operators are closed only once more of
    them wait than the precedence of the new one, which is 20, 30, 40 or 50.
    """
    earlier, level = _BLACK.level[waiting], _BLACK.level[arriving]
    closed = 20 + 10 * level < depth or (not again and earlier >= level)
    if not closed and earlier > level:
        place = f"this {arriving.value} inside the right operand of an earlier {waiting.value}"
        scanner.source.remark(scanner.at, f"BLACK puts {place}, against its own precedence; add parentheses")
    return closed


_BLACK = LtlSyntax(
    signs={Op(sign): sign for sign in "XFGOHUWMST"}
    | {Op.WEAK_NEXT: "wX", Op.PREVIOUS: "Y ⊖", Op.WEAK_PREVIOUS: "Z", Op.RELEASE: "R V"}
    | {Op.NOT: "NOT", Op.AND: "AND", Op.OR: "OR", Op.IMPLIES: "THEN", Op.IFF: "IFF"},
    levels=[("left", ops) for ops in ([Op.OR], [Op.AND], [Op.IMPLIES, Op.IFF], BINARY_TEMPORAL)],
    closes=_closes,
    constants={"True": TRUE, "False": FALSE},
    name=r"[A-Za-z_][A-Za-z0-9_]*+",
    quoted=_RAW,
    verbatim=_RAW + "?",
    reserved=_FIRST_ORDER,
    hints=dict.fromkeys(_FIRST_ORDER, "BLACK's first-order syntax is not supported")
    | dict.fromkeys("01", "the constants are True and False"),
    remarks=dict.fromkeys(("true", "false", "TRUE", "FALSE"), "BLACK's constants are True and False"),
    summary="BLACK's terms and relations are not supported, and it reads GF or Fa as one atom",
)
_RESERVED = {*_BLACK.prefix, *_BLACK.infix, *_FIRST_ORDER, *_RESERVED_LATER}


def _spell_atom(name: str) -> str:
    plain = re.fullmatch(_BLACK.name, name) and name not in _RESERVED and name.title() not in _BLACK.constants
    return name if plain else "{" + re.sub(r"([}\\])", r"\\\1", name) + "}"


SYNTAXES = [_BLACK]
SPELLING = Spelling(
    _spell_atom, {Op.TRUE: "True", Op.FALSE: "False", Op.WEAK_NEXT: "wX", Op.WEAK_PREVIOUS: "Z"}
)
