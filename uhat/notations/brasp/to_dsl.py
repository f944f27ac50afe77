"""From a B-RASP program to a transformer, by way of DSL text that keeps its names and comments.

A head maximises the number of the score's conjuncts that hold. So it looks at the right position whenever
there is one, and the score is then tested again on what the head fetched.
"""

from __future__ import annotations

from automata.reading.options import ReadOptions
from automata.reading.symbols import alphabet_line
from automata.support.errors import InputError, LimitReached
from automata.support.limits import Limits
from automata.support.source import Source
from ltl.formula import FALSE, TRUE, Formula, Op, all_of, both, negate
from uhat.model.model import Mask, Model, Tie
from uhat.notations.brasp.arithmetic import Arithmetic, Sum, total
from uhat.notations.brasp.expressions import at, mentioned_positions, operands, parts_at, predicate, replaced
from uhat.notations.brasp.names import Names
from uhat.notations.brasp.printer import comment_lines
from uhat.notations.brasp.program import Line, Program, Selector
from uhat.notations.brasp.scores import as_dot_product

_KEYWORDS = (
    *("alphabet", "embed", "head", "accept", "param", "for", "in", "end", "sum", "i", "j"),
    *("relu", "abs", "min", "max", "leftmost", "rightmost", "maximizing", "minimizing"),
)
_MASKS = {Mask.BEFORE: "j < i", Mask.AFTER: "j > i", Mask.UP_TO: "j <= i", Mask.FROM: "j >= i", Mask.ALL: "j"}
_PLAIN_HEADS = {
    Selector(Tie.RIGHTMOST, Mask.BEFORE, TRUE): "previous",
    Selector(Tie.LEFTMOST, Mask.AFTER, TRUE): "next",
    Selector(Tie.LEFTMOST, Mask.ALL, TRUE): "first",
}


def program_to_model(program: Program, limits: Limits) -> Model:
    from uhat.notations.dsl.reader import read_dsl

    try:
        return read_dsl(Source("<the compiled program>", program_to_dsl(program, limits)), ReadOptions())
    except InputError as fault:
        raise LimitReached(f"the transformer for this program is too large: {fault.problem}") from None


def program_to_dsl(program: Program, limits: Limits) -> str:
    """Polynomial in the program if each conjunct of each score has a bounded number of parts on one side."""
    limits.check_size(program.size, "the program")
    compiler = _Compiler(program, limits)
    for line in program.lines:
        compiler.add(line)
    header = [*comment_lines(program.comment), alphabet_line(program.alphabet)]
    verdict = f"accept {compiler.renamed[program.lines[-1].name]} > 0"
    return "\n".join([*header, *compiler.arithmetic.lines, verdict]) + "\n"


class _Compiler:
    def __init__(self, program: Program, limits: Limits) -> None:
        self.limits = limits
        self.names = Names(_KEYWORDS)
        self.renamed = {line.name: self.names.fresh(line.name) for line in program.lines}
        self.arithmetic = Arithmetic(self.names)
        self.heads: dict[Selector, str] = {}

    def add(self, line: Line) -> None:
        arithmetic, name = self.arithmetic, self.renamed[line.name]
        arithmetic.stem = name
        if line.comment:
            arithmetic.lines += ["", *comment_lines(line.comment)]
        if line.search is None or line.default is None:
            arithmetic.define(name, arithmetic.sum(line.value))
            arithmetic.rename(line.value, name)
        else:
            arithmetic.define(name, self._attend(line.search, line.value, line.default))
        arithmetic.bind(predicate(line.name), name)

    def _attend(self, search: Selector, value: Formula, default: Formula) -> Sum:
        mentions = mentioned_positions(search.score)
        conjuncts = operands(search.score, Op.AND)
        key = all_of(f for f in conjuncts if "i" not in mentions[f])
        others = [f for f in conjuncts if "i" in mentions[f]]
        head = self._head(search, key, [f for f in others if "j" in mentions[f]])
        confirmed = self._fetch_within(all_of(others), head)

        def found_with(condition: Formula) -> Formula:
            if "i" in mentioned_positions(condition)[condition]:
                return all_of([self._fetch(key, head), confirmed, self._fetch_within(condition, head)])
            return both(self._fetch(both(key, condition), head), confirmed)

        if default is TRUE:
            return self.arithmetic.sum(negate(found_with(negate(value))))
        missed = both(default, negate(found_with(TRUE))) if default is not FALSE else FALSE
        return total([self.arithmetic.sum(found_with(value)), self.arithmetic.sum(missed)])

    def _head(self, search: Selector, key: Formula, mixed: list[Formula]) -> str:
        if search not in self.heads:
            pairs = [(TRUE, key), *(pair for f in mixed for pair in as_dot_product(f, self.limits))]
            # A term without `j` is the same for all positions, and so decides nothing.
            terms = [self._product(here, there) for here, there in pairs if there not in (TRUE, FALSE)]
            name = self.names.fresh(_PLAIN_HEADS.get(search, f"{self.arithmetic.stem}_head"))
            score = f" maximizing {' + '.join(terms)}" if terms else ""
            self.arithmetic.lines.append(f"head {name} = {search.tie} {_MASKS[search.mask]}{score}")
            self.heads[search] = name
        return self.heads[search]

    def _product(self, here: Formula, there: Formula) -> str:
        key = self.arithmetic.indexed(at("i", there), "j")
        return key if here is TRUE else f"{self.arithmetic.indexed(here, 'i')}*{key}"

    def _fetch(self, there: Formula, head: str) -> Formula:
        """An atom at `i` for: the head sees a position, and `there` holds at it."""
        if there is FALSE:
            return FALSE
        term = self.arithmetic.indexed(at("i", there), head)
        # No line has such a name, since it holds brackets.
        self.arithmetic.bind(predicate(term), term)
        return predicate(term)

    def _fetch_within(self, root: Formula, head: str) -> Formula:
        return replaced(root, {part: self._fetch(part, head) for part in parts_at("j", root)})
