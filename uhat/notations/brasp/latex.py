"""A program in LaTeX, in the notation of Yang, Chiang and Angluin."""

from __future__ import annotations

import re
from dataclasses import replace

from automata.exports.tikz import escape_latex
from automata.support.limits import Limits
from ltl.formula import Op, atom
from ltl.syntax.spelling import Spelling
from uhat.model.layers import Mask, Tie
from uhat.notations.brasp.expressions import Reference, period
from uhat.notations.brasp.lines import Line
from uhat.notations.brasp.names import Names
from uhat.notations.brasp.output_program import OutputProgram
from uhat.notations.brasp.program import Program

_SIGNS = {
    Op.TRUE: "1",
    Op.FALSE: "0",
    Op.NOT: r"\lnot ",
    Op.AND: r"\land",
    Op.OR: r"\lor",
    Op.IFF: r"\leftrightarrow",
}
_TIES = {Tie.LEFTMOST: r"\blacktriangleleft", Tie.RIGHTMOST: r"\blacktriangleright"}
_MASKS = {
    Mask.BEFORE: "j < i",
    Mask.AFTER: "j > i",
    Mask.UP_TO: r"j \le i",
    Mask.FROM: r"j \ge i",
    Mask.ALL: "1",
}


def write_output_program_latex(program: OutputProgram, limits: Limits) -> str:
    """It ends in a line `Y_x` for each output x, which holds exactly where x is put out."""
    names = Names(line.name for line in program.lines)
    closing = (Line(names.fresh(f"Y_{x}"), program.ending_in([x]).lines[-1].value) for x in program.symbols)
    return write_brasp_latex(replace(program.body, lines=(*program.lines, *closing)), limits)


def write_brasp_latex(program: Program, limits: Limits) -> str:
    """A fragment for a document, which needs the package `amssymb`."""
    limits.check_size(program.size, "the program")
    defined = {line.name for line in program.lines}

    def spelled(packed: str) -> str:
        name, is_letter, position = Reference.of(atom(packed))
        if is_letter:
            return rf"Q_{{\mbox{{\scriptsize\texttt{{{escape_latex(name)}}}}}}}({position})"
        if name in defined:
            return f"{_predicate(name)}({position})"
        modulus, remainder = period(name)
        return rf"\mathsf{{MOD}}_{{{modulus}}}^{{{remainder}}}({position})"

    text, lines = Spelling(spelled, _SIGNS).text, []
    for line in program.lines:
        right = text(line.value)
        if line.search and line.default:
            tie, mask, score = line.search
            right = rf"{{{_TIES[tie]}}}_j\,[{_MASKS[mask]},\ {text(score)}]\ {right} : {text(line.default)}"
        # Each line is inline maths, which TeX breaks at operators where a display would overflow.
        lines.append(f"${_predicate(line.name)}(i) := {right}$")
    return "\\begin{flushleft}\n" + "\\par\n".join(lines) + "\n\\end{flushleft}\n"


def _predicate(name: str) -> str:
    """`P_l` gets a subscript, as in the paper. A longer name is a word in italics."""
    if short := re.fullmatch("([A-Za-z])(?:_([A-Za-z0-9]+))?", name):
        return short[1] + rf"_{{\mathit{{{short[2]}}}}}" * bool(short[2])
    return rf"\mbox{{\textit{{{escape_latex(name)}}}}}"
