"""The two syntaxes of LTLf2DFA. Each takes the other's keyword, `start` or `last`, for an atom."""

from dataclasses import replace

from ltl.formula import FALSE, TRUE, Op, node
from ltl.syntax.tables import LtlSyntax

_FUTURE = LtlSyntax(
    signs={Op(sign): sign for sign in ("X", "WX", "F", "G", "U", "R")},
    levels=[
        ("chain", [Op.IFF]),
        *(("left", [op]) for op in (Op.IMPLIES, Op.OR, Op.AND)),
        *(("right", [op]) for op in (Op.UNTIL, Op.RELEASE, Op.SINCE, Op.TRIGGERED)),
    ],
    constants={"true": TRUE, "false": FALSE, "last": node(Op.WEAK_NEXT, FALSE)},
    any_case=True,
    name=r"[a-z][a-z0-9_]*+",
    macro="W?[A-Z][a-z]++",  # An operator is never split off a name.
    remarks={"start": "it is a keyword only beside a past operator"},
    summary="LTLf2DFA has atoms in lower case, apart from either X WX F G U R or Y WY O H S P",
)
_PAST = replace(
    _FUTURE,
    signs={Op(sign): sign for sign in ("Y", "WY", "O", "H", "S")} | {Op.TRIGGERED: "P"},
    constants={"true": TRUE, "false": FALSE, "start": node(Op.WEAK_PREVIOUS, FALSE)},
    remarks={"last": "it is a keyword only in a future formula"},
    selected_by="[YOHP]|S(?![EeTt])|S(?i:tart)",  # Not the S of FALSE or LAST.
    at="last",
)
SYNTAXES = [_PAST, _FUTURE]
