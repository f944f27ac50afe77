"""B-RASP text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from automata.reading.symbols import alphabet_line, comment_lines
from automata.support.limits import Limits
from automata.support.quoting import quote_if_needed
from ltl.formula import TRUE, Formula, Op
from uhat.model.layers import Mask
from uhat.notations.brasp.expressions import Reference
from uhat.notations.brasp.lines import Line
from uhat.notations.brasp.output_program import OutputProgram
from uhat.notations.brasp.program import Program

_MASKS = {Mask.BEFORE: "j<i", Mask.AFTER: "i<j", Mask.UP_TO: "j<=i", Mask.FROM: "i<=j", Mask.ALL: "1"}


def write_brasp(program: Program, limits: Limits) -> str:
    limits.check_size(program.size, "the program")
    heading = [*comment_lines(program.comment), alphabet_line(program.alphabet)]
    return "\n".join([*heading, *program_lines(program.lines), ""])


def write_output_program(program: OutputProgram, limits: Limits) -> str:
    limits.check_size(program.body.size, "the program")
    entries = (f"{quote_if_needed(symbol)}: {_text(f)}" for symbol, f in program.conditions.items())
    return (
        write_brasp(replace(program.body, lines=program.lines), limits) + f"output {{{', '.join(entries)}}}\n"
    )


def program_lines(lines: Iterable[Line], *, bracket_defaults: bool = False) -> Iterator[str]:
    for line in lines:
        if line.comment:
            yield from ("", *comment_lines(line.comment))
        if line.search is None or line.default is None:
            yield f"{line.name}(i) := {_text(line.value)}"
            continue
        score, value, default = map(_text, line.expressions)
        default = f"({default})" if bracket_defaults and line.default.args else default
        yield f"{line.name}(i) := {line.search.tie} [{_MASKS[line.search.mask]}, {score}] {value} : {default}"


def _text(root: Formula) -> str:
    """Different binary operators are always kept apart by brackets, so no reader needs precedence."""
    pieces: list[str] = []
    stack: list[Formula | str] = [root]

    def push(operand: Formula, parent: Op) -> None:
        chained = operand.op is parent  # All three are associative.
        stack.extend([")", operand, "("] if len(operand.args) == 2 and not chained else [operand])

    while stack:
        item = stack.pop()
        if isinstance(item, str):
            pieces.append(item)
        elif item.op is Op.ATOM:
            name, is_letter, position = Reference.of(item)
            pieces.append(f"Q_{quote_if_needed(name)}({position})" if is_letter else f"{name}({position})")
        elif item.op is Op.NOT:
            pieces.append("!")
            push(item.args[0], item.op)
        elif item.args:
            push(item.args[1], item.op)
            stack.append(f" {item.op.value} ")
            push(item.args[0], item.op)
        else:
            pieces.append("1" if item is TRUE else "0")
    return "".join(pieces)
