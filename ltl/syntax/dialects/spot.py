"""The LTLf syntax of Spot. A bare X is weak, and there is no past."""

import re
from functools import partial, reduce

from automata.support.errors import InputError
from automata.support.limits import MAX_EXPANSION
from ltl.formula import FALSE, TRUE, Formula, Op, node
from ltl.syntax.scanner import Scanner
from ltl.syntax.spelling import Spelling
from ltl.syntax.tables import BINARY_TEMPORAL, LtlSyntax, Prefix

_STRING = r'"(?:[^"\\]|\\.)*+"|[“„][^“”\n]*+[“”]'
_BOUNDS = r"([FGX])\s*+\[\s*+(?!\])(?:([0-9]+)\s*+(?:(\.\.|:|,|to)\s*+(?:([0-9]+)|\$|inf)?\s*+)?)?(!?)\]"


def _bounded(scanner: Scanner) -> list[Prefix]:
    """`X[!]`, `X[n]`, `F[n:m]` or `G[n:m]`, where `!` makes each step strong and m may be left out."""
    letter, first, ranged, last, strong = re.findall(_BOUNDS, scanner.token)[0]
    if (letter == "X") == bool(ranged):
        raise scanner.error(f"these bounds do not fit {letter}", "write X[2], F[1:3] or G[2:]")
    ends = first or "1", last or first or "1"
    scanner.expansion += MAX_EXPANSION + 1 if max(map(len, ends)) > 20 else max(map(int, ends))
    if scanner.expansion > MAX_EXPANSION:
        raise scanner.error(f"the bounds expand to more than {MAX_EXPANSION:,} steps, which is the limit")
    low, high = sorted(map(int, ends))
    step = Op.NEXT if strong else Op.WEAK_NEXT
    prefixes: list[Prefix] = [step] * low
    if last:
        prefixes.append(partial(_window, Op.OR if letter == "F" else Op.AND, step, high - low))
    elif ranged:
        prefixes.append(Op(letter))
    return prefixes


def _window(join: Op, step: Op, steps: int, operand: Formula) -> Formula:
    return reduce(lambda later, _: node(join, operand, node(step, later)), range(steps), operand)


def _spell_atom(name: str) -> str:
    if re.fullmatch(r"[a-z_][A-Za-z0-9_]*", name) and name.lower() not in ("true", "false", "xor"):
        return name
    if "\0" in name:
        raise InputError(f"Spot cannot read the symbol {name!r}")
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


_SPOT = LtlSyntax(
    signs={Op.NEXT: "Ⓧ", Op.WEAK_NEXT: "X () ○ ◯", Op.EVENTUALLY: "F <>", Op.ALWAYS: "G []"}
    | {Op.UNTIL: "U", Op.WEAK_UNTIL: "W", Op.RELEASE: "R V", Op.STRONG_RELEASE: "M"}
    | {Op.AND: r"* /\ ∩", Op.OR: r"+ \/ ∪", Op.XOR: "xor ^ ⊕", Op.IMPLIES: "-->", Op.IFF: "<-->"},
    levels=[
        ("right", [Op.IFF, Op.IMPLIES]),
        *(("left", [op]) for op in (Op.OR, Op.XOR, Op.AND)),
        ("right", BINARY_TEMPORAL),
    ],
    constants={"1": TRUE, "true": TRUE, "0": FALSE, "false": FALSE},
    any_case=True,
    # F, G and X are split off a name, unless a digit follows them.
    name=r"(?:[A-EH-WYZa-z_.]|[FGX][0-9])[A-Za-z0-9_.]*+",
    quoted=_STRING,
    verbatim=_STRING + '|["“„].*',
    comment=r"/\*(?s:.*?)\*/",
    glued="xor|[URVWM]",
    valued=r"=\s*[01]|[\u0304\u0305]",
    macro=_BOUNDS,
    expand=_bounded,
    hints={"{": "SEREs are not supported", '"': "close the quote", "'": "Spot takes double quotes"},
    summary="a file holds one formula, and Spot has neither past operators nor WX",
)
SYNTAXES = [_SPOT]
SPELLING = Spelling(_spell_atom, {Op.NEXT: "X[!]", Op.WEAK_NEXT: "X"})
