"""The multiplication table of the syntactic monoid, as text and in LaTeX."""

from __future__ import annotations

from collections.abc import Sequence

from automata.algebra.monoid import Monoid
from automata.algebra.structure import Structure
from automata.dfa.dfa import Dfa
from automata.exports.diagram import symbol_label
from automata.exports.tikz import escape_latex
from automata.support.limits import Limits
from automata.support.quoting import quote
from automata.symbolic.dfa import SymbolicDfa

_EMPTY_WORD = "ε"


def named_monoid(dfa: Dfa | SymbolicDfa, limits: Limits) -> tuple[Monoid, list[str]]:
    """The monoid of a minimal DFA, and the first shortest word of each element."""
    structure = Structure(dfa, limits)
    monoid = Monoid(structure, limits)
    # No word may look like the empty one, or like one that is marked as idempotent.
    symbols = [symbol_label(quote(s) if s == _EMPTY_WORD or s[0] == "*" else s) for s in structure.symbols]
    gap = "" if all(len(symbol) == 1 for symbol in symbols) else " "
    names, size = [_EMPTY_WORD], 0
    for word in map(monoid.word, range(1, len(monoid.maps))):
        limits.check_size(size := size + len(word), "the list of the monoid's words")
        names.append(gap.join(map(symbols.__getitem__, word)))
    return monoid, names


def latex_name(name: str) -> str:
    return r"$\varepsilon$" if name == _EMPTY_WORD else escape_latex(name)


def barred_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines of equal length, with a bar between columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [" | ".join(map(str.ljust, row, widths)) for row in rows]


def write_monoid(dfa: Dfa | SymbolicDfa, limits: Limits) -> str:
    """Each entry is the element of its row times that of its column."""
    monoid, names = named_monoid(dfa, limits)
    head, *body = barred_lines(_table(monoid, names, limits))
    accepted = [name for name, targets in zip(names, monoid.maps, strict=True) if targets[0] in dfa.accepting]
    lines = [head, "-" * len(head), *body, "", f"accepted: {', '.join(accepted)}"]
    return "".join(line.rstrip() + "\n" for line in lines)


def write_monoid_latex(dfa: Dfa | SymbolicDfa, limits: Limits) -> str:
    """A `tabular`, which needs no package."""
    monoid, names = named_monoid(dfa, limits)
    head, *body = (" & ".join(row) + r" \\" for row in _table(monoid, list(map(latex_name, names)), limits))
    return "\n".join(
        [rf"\begin{{tabular}}{{l|{'l' * len(names)}}}", head, r"\hline", *body, "\\end{tabular}\n"]
    )


def _table(monoid: Monoid, names: list[str], limits: Limits) -> list[list[str]]:
    limits.check_size(len(names) ** 2 * max(map(len, names)), "the monoid's table")
    rows = ([name, *map(names.__getitem__, monoid.products(x))] for x, name in enumerate(names))
    return [["", *names], *rows]
