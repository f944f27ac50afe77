"""The LTLf syntax of Spot, which Lydia's files also follow. A bare X is weak, and there is no past."""

from __future__ import annotations

import re
from functools import partial
from typing import ClassVar

from automata.support.errors import InputError
from automata.support.limits import MAX_EXPANSION
from automata.support.source import Source
from ltl.formula import FALSE, TRUE, Formula, Op, node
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

_PREFIX = {
    **dict.fromkeys(("!", "~"), Op.NOT),
    **dict.fromkeys(("X", "()", "○", "◯"), Op.WEAK_NEXT),
    "Ⓧ": Op.NEXT,
    **dict.fromkeys(("F", "<>"), Op.EVENTUALLY),
    **dict.fromkeys(("G", "[]"), Op.ALWAYS),
    **PASTED_PREFIX,
}
_CONSTANTS = {"1": TRUE, "true": TRUE, "0": FALSE, "false": FALSE}
_STRING = r'"(?:[^"\\]|\\.)*+"|[“„][^“”\n]*+[“”]'
# F, G and X are split off a name, unless a digit follows them.
_NAME = re.compile(r"(?:[A-EH-WYZa-z_.]|[FGX][0-9])[A-Za-z0-9_.]*+")
_BOUNDS = re.compile(
    r"([FGX])\s*+\[\s*+(?:([0-9]+)\s*+(?:(\.\.|:|,|to)\s*+(?:([0-9]+)|\$|inf)?\s*+)?)?(!?)\]"
)
_VALUE = re.compile(r"=\s*([01])|[\u0304\u0305]")


class SpotScanner(Scanner):
    BLANKS = re.compile(r"(?:\s+|/\*(?s:.*?)\*/)*+")
    TOKEN = re.compile(rf"{_NAME.pattern}|{_STRING}|<(?:--?|=)>|(?:--?|=)>|&&|\|\||/\\|\\/|\[\]|<>|\(\)")
    INFIX: ClassVar = {
        **dict.fromkeys(("&", "&&", "*", "/\\", "∩"), Op.AND),
        **dict.fromkeys(("|", "||", "+", "\\/", "∪"), Op.OR),
        **dict.fromkeys(("xor", "^"), Op.XOR),
        **dict.fromkeys(("->", "-->", "=>"), Op.IMPLIES),
        **dict.fromkeys(("<->", "<-->", "<=>"), Op.IFF),
        **dict.fromkeys("RV", Op.RELEASE),
        **{op.value: op for op in (Op.UNTIL, Op.WEAK_UNTIL, Op.STRONG_RELEASE)},
        **PASTED_INFIX,
    }
    PRECEDENCE: ClassVar = {Op.IFF: 1, Op.IMPLIES: 1, Op.OR: 2, Op.XOR: 3, Op.AND: 4} | dict.fromkeys(
        BINARY_TEMPORAL, 5
    )
    INFIX_HINT = "a file holds one formula, and Spot has neither past operators nor WX"

    def __init__(self, source: Source) -> None:
        super().__init__(source, plain_outside(rf'{_STRING}|["“„].*', source))
        self._steps = 0  # That bounds have expanded to.

    def operand(self, token: str) -> Formula | list[Prefix]:
        if token in _PREFIX:
            bounds = _BOUNDS.match(self.text, self.at)
            if bounds and (bounds[2] or bounds[5]):
                return self._bounded(bounds)
            self.advance(len(token))
            return [_PREFIX[token]]
        if token.lower() in _CONSTANTS:
            self.advance(len(token))
            return _CONSTANTS[token.lower()]
        if len(token) > 1 and token[0] in '"“„':
            name = unescaped(token)
        elif _NAME.fullmatch(token) and token not in self.INFIX:
            name = token
        else:
            hints = {"{": "SEREs are not supported", '"': "close the quote", "'": "Spot takes double quotes"}
            raise self.no_operand(token, hints.get(token))
        formula = self.take_atom(name, len(token))
        if value := _VALUE.match(self.text, self.at):
            self.advance(len(value[0]))
            return formula if value[1] == "1" else node(Op.NOT, formula)
        return formula

    def infix(self, token: str) -> Op | None:
        # No name can stand here, so `a Ub` is `a U b`.
        return super().infix("xor" if token.startswith("xor") else token[0] if token[:1].isalpha() else token)

    def _bounded(self, bounds: re.Match[str]) -> list[Prefix]:
        """`X[!]`, `X[n]`, `F[n:m]` or `G[n:m]`, where `!` makes each step strong and m may be left out."""
        letter, first, ranged, last, strong = bounds.groups()
        if (letter == "X") == bool(ranged):
            raise self.error(f"these bounds do not fit {letter}", "write X[2], F[1:3] or G[2:]")
        ends = first or "1", last or first or "1"
        self._steps += MAX_EXPANSION + 1 if max(map(len, ends)) > 20 else max(map(int, ends))
        if self._steps > MAX_EXPANSION:
            raise self.error(f"the bounds expand to more than {MAX_EXPANSION:,} steps, which is the limit")
        low, high = sorted(map(int, ends))
        step = Op.NEXT if strong else Op.WEAK_NEXT
        prefixes: list[Prefix] = [step] * low
        if last:
            prefixes.append(partial(_window, Op.OR if letter == "F" else Op.AND, step, high - low))
        elif ranged:
            prefixes.append(_PREFIX[letter])
        self.advance(len(bounds[0]))
        return prefixes


def _window(join: Op, step: Op, steps: int, operand: Formula) -> Formula:
    formula = operand
    for _ in range(steps):
        formula = node(join, operand, node(step, formula))
    return formula


def _spell_atom(name: str) -> str:
    if re.fullmatch(r"[a-z_][A-Za-z0-9_]*", name) and name.lower() not in (*_CONSTANTS, "xor"):
        return name
    if "\0" in name:
        raise InputError(f"Spot cannot read the symbol {name!r}")
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


SPOT = Spelling(_spell_atom, {Op.NEXT: "X[!]", Op.WEAK_NEXT: "X"})
