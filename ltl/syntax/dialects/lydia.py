"""The LTLf syntax of Lydia. A bare X is weak, and U and R bind looser than & and |."""

from ltl.formula import FALSE, TRUE, Op, node
from ltl.syntax.tables import LtlSyntax

_LAST = node(Op.WEAK_NEXT, FALSE)
_LYDIA = LtlSyntax(
    signs={Op(sign): sign for sign in "FGU"} | {Op.NEXT: "X[!]", Op.WEAK_NEXT: "X", Op.RELEASE: "R V"},
    levels=[
        ("left", [Op.IFF]),
        ("right", [Op.IMPLIES]),
        *(("left", [op]) for op in (Op.UNTIL, Op.RELEASE, Op.OR, Op.AND)),
    ],
    # `end` holds only past the last letter, and only there does `tt` differ from `true`.
    constants={"true": TRUE, "tt": TRUE, "false": FALSE, "ff": FALSE, "end": FALSE, "last": _LAST},
    name=r"[a-z_][a-z0-9_]*+",
    remarks={"alse": "Lydia takes False for F alse, and its constant is false"},
    summary="Lydia has atoms in lower case, the Boolean operators, and X[!] X F G U R",
)
SYNTAXES = [_LYDIA]
