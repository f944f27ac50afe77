"""Text for the B-RASP simulator of Yang, Chiang and Angluin, whose syntax is narrower than ours.

The simulator skips a line that it cannot parse, and takes only the number 1 for a yes.
"""

from __future__ import annotations

from automata.reading.symbols import comment_lines
from automata.support.errors import InputError
from automata.support.limits import Limits
from automata.support.quoting import quote
from ltl.formula import TRUE, Formula, Op, negate, node, postorder
from uhat.notations.brasp.expressions import FOLDING, Mentions, Reference, at, choose, predicate
from uhat.notations.brasp.lines import Line
from uhat.notations.brasp.names import Names
from uhat.notations.brasp.printer import program_lines
from uhat.notations.brasp.program import Program


def write_simulator(program: Program, limits: Limits) -> str:
    for symbol in program.alphabet.symbols:
        if not (len(symbol) == 1 and symbol.isascii() and symbol.isalnum()):
            hint = "its symbols are single ASCII letters and digits; rename this one, or use --to brasp"
            raise InputError(f"the simulator cannot name the symbol {quote(symbol)}", hint)
    narrowing = _Narrowing()
    for line in program.lines:
        narrowing.add(line)
    limits.check_size(Program(program.alphabet, tuple(narrowing.lines)).size, "the program")
    letters = [f"Q_{symbol}(i)" for symbol in program.alphabet.symbols]
    lines = program_lines(narrowing.lines, bracket_defaults=True)
    return "\n".join([*comment_lines(program.comment), *letters, *lines, ""])


class _Narrowing:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        # Its expressions go through math.js, whose other reserved words are in lower case.
        self._names = Names(["NaN", "Infinity"])
        self._renamed: dict[str, str] = {}
        self._mentions = Mentions()

    def add(self, line: Line) -> None:
        search = line.search and line.search._replace(score=self._narrowed(line.search.score))
        value, default = (f and _number(self._narrowed(f)) for f in (line.value, line.default))
        assert value
        name = self._renamed[line.name] = self._names.fresh(line.name[0].upper() + line.name[1:])
        self.lines.append(Line(name, value, search, default, line.comment))

    def _narrowed(self, root: Formula) -> Formula:
        done: dict[Formula, Formula] = {}
        for f in postorder(root):
            args = [done[arg] for arg in f.args]
            if f.op is Op.IFF:
                first, second = map(self._named, args)
                done[f] = choose(first, second, negate(second))
            else:
                done[f] = FOLDING[f.op](*args) if args else self._leaf(f)
        return done[root]

    def _leaf(self, leaf: Formula) -> Formula:
        if leaf.op is not Op.ATOM or (reference := Reference.of(leaf)).is_letter:
            return leaf
        if reference.name not in self._renamed:
            raise InputError(f"the simulator has no {reference.name}", "use --to brasp")
        return predicate(self._renamed[reference.name], reference.position)

    def _named(self, operand: Formula) -> Formula:
        """Without `<->`, its operands are written twice. A line for each keeps the text linear."""
        position = self._mentions[operand]
        if position not in ("i", "j") or not any(arg.args for arg in operand.args):
            return operand
        self.lines.append(Line(self._names.fresh("Part"), _number(at("i", operand))))
        return predicate(self.lines[-1].name, "i" if position == "i" else "j")


def _number(f: Formula) -> Formula:
    """There, `!` gives `true` or `false`, and `&` gives 1 or 0."""
    return node(Op.AND, TRUE, f) if f.op is Op.NOT else f
