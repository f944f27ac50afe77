"""What other notations write in a pattern, and ours reads in another way."""

from __future__ import annotations

import re

from automata.support.quoting import QUOTED
from automata.support.source import Source

FOR_PYTHON = "for Python's syntax give --dialect python"
# Characters that are symbols here, with what their author probably wants.
HABITS = {
    **dict.fromkeys("^$", f"the whole word must match, so a pattern needs no anchors; {FOR_PYTHON}"),
    "\\": f"a pattern has no escapes, and quotes a symbol as in '*'; {FOR_PYTHON}",
    **dict.fromkeys("εϵλΛ", "write the empty word as ()"),
    **dict.fromkeys("·⋅∘", "a sequence needs no sign"),
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ", "write a repeat as a{2}"),
    **dict.fromkeys("\u00ad\u200c\u200d\u200e\u200f", "it is invisible, and may have come with a paste"),
    **dict.fromkeys("⋆＊", "write any number of copies as *"),
    "⁺": "write one or more copies as +",
    "∪": "write a union as |",
    "∩": "write an intersection as &",
    "Σ": "write any letter as .",
    "∅": "write the empty language as ~(.*)",
}

_TOKEN = re.compile(rf"{QUOTED}|\S")


def remark_on_unions(source: Source, start: int) -> None:
    """Point at a `+` that looks like a textbook's union, as in `(0+1)*` or `ab + ba`.

    That is so where each `+` has an operand after it and no programmer's operator occurs, and one stands
    in parentheses or after a blank.
    """
    if source.text.find("+", start) < 0:
        return
    depth, suspect, before = 0, None, ""
    for token in _TOKEN.finditer(source.text, start):
        sign = token[0]
        if sign in "|?[{.&~" or (before == "+" and sign in ")*+"):
            return
        depth += (sign == "(") - (sign == ")")
        if sign == "+" and suspect is None and (depth or source.text[token.start() - 1] == " "):
            suspect = token.start()
        before = sign
    if suspect is not None and before != "+":
        source.remark(suspect, "+ is read as one or more copies; write a union as |")
