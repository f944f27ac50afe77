"""Writing a formula out, in time linear in the text."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ltl.formula import Formula, Op

_CHAINS = (Op.AND, Op.OR)


@dataclass(frozen=True)
class Spelling:
    """The signs of one syntax. An operator left out of `signs` prints as in ours."""

    atom: Callable[[str], str]
    signs: Mapping[Op, str]

    def text(self, root: Formula, names: Mapping[Formula, str] | None = None) -> str:
        """One line, in which `names` stand for proper subformulas.

        Parentheses are left out only in chains of one `&` or `|`, so no reader's precedence matters.
        """
        known = names or {}
        pieces: list[str] = []
        stack: list[Formula | str] = [root]

        def is_binary(f: Formula) -> bool:
            return len(f.args) == 2 and f not in known

        while stack:
            f = stack.pop()
            if isinstance(f, str):
                pieces.append(f)
            elif f in known and f is not root:
                pieces.append(known[f])
            elif f.op is Op.ATOM:
                pieces.append(self.atom(f.name))
            elif f.op is Op.MOD:
                pieces.append(f"{self.sign(f.op)}({f.name})")
            elif not f.args:
                pieces.append(self.sign(f.op))
            elif len(f.args) == 2:
                left, right = f.args
                stack += (")", right, "(") if is_binary(right) else (right,)
                stack.append(f" {self.sign(f.op)} ")
                chained = left.op is f.op and f.op in _CHAINS
                stack += (")", left, "(") if is_binary(left) and not chained else (left,)
            elif is_binary(f.args[0]):
                stack += (")", f.args[0], self.sign(f.op) + "(")
            else:
                stack += (f.args[0], self.sign(f.op) + ("" if f.op is Op.NOT else " "))
        return "".join(pieces)

    def sign(self, op: Op) -> str:
        return self.signs.get(op, op.value)
