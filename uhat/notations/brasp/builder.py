"""Writing programs line by line, and turning them round."""

from __future__ import annotations

from dataclasses import replace

from automata.alphabet import Alphabet
from automata.support.errors import InputError
from ltl.formula import FALSE, TRUE, Formula
from uhat.model.layers import Mask, Tie
from uhat.notations.brasp.expressions import at, leaves, predicate
from uhat.notations.brasp.lines import Line, Selector
from uhat.notations.brasp.names import Names
from uhat.notations.brasp.program import Program

_FIRST = Selector(Tie.LEFTMOST, Mask.ALL, TRUE)


class ProgramBuilder:
    """Each method that adds a line returns its value at `i`. A name that is taken gets a suffix."""

    def __init__(self, alphabet: Alphabet, comment: str = "") -> None:
        self._program = Program(alphabet, (), comment)
        self._lines: list[Line] = []
        self._names = Names(Tie)
        self._comment = ""

    def explain(self, comment: str) -> None:
        """Put a comment above the next line."""
        self._comment = comment

    def define(self, name: str, value: Formula) -> Formula:
        return self.add(Line(name, value))

    def nearest(
        self, name: str, score: Formula, value: Formula, default: Formula = FALSE, *, ahead: bool = False
    ) -> Formula:
        """`value` at the nearest other position where `score` holds. Both are given in terms of `i`."""
        tie, mask = (Tie.LEFTMOST, Mask.AFTER) if ahead else (Tie.RIGHTMOST, Mask.BEFORE)
        return self.add(Line(name, at("j", value), Selector(tie, mask, at("j", score)), default))

    def previous(self, name: str, value: Formula) -> Formula:
        return self.nearest(name, TRUE, value)

    def first(self, name: str, value: Formula) -> Formula:
        """`value` at the first position of the word."""
        return self.add(Line(name, at("j", value), _FIRST, FALSE))

    def add(self, line: Line) -> Formula:
        name = self._names.fresh(line.name)
        self._lines.append(line._replace(name=name, comment=line.comment or self._comment))
        self._comment = ""
        return predicate(name)

    def finish(self) -> Program:
        return replace(self._program, lines=tuple(self._lines))


def reverse_program(program: Program) -> Program:
    """The program for the reversed words: masks and ties are mirrored, and one line is added."""
    names = {line.name for line in program.lines}
    for name, is_letter, _ in leaves(*(f for line in program.lines for f in line.expressions)).values():
        if not is_letter and name not in names:
            raise InputError(f"a program with {name} cannot be reversed", "positions count from the start")
    lines = [line._replace(search=line.search and _mirrored(line.search)) for line in program.lines]
    closing = Line(
        Names(names).fresh("verdict"),
        predicate(lines[-1].name, "j"),
        _FIRST,
        FALSE,
        "Closing layer: carry the verdict from the first position to the last.",
    )
    remark = "Every word is reversed here, so read the comments below from right to left."
    return Program(program.alphabet, (*lines, closing), f"{program.comment}\n{remark}".strip())


def _mirrored(search: Selector) -> Selector:
    return Selector(search.tie.mirrored, search.mask.mirrored, search.score)
