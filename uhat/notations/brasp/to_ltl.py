"""From a program straight to a formula, as in Yang, Chiang and Angluin.

A search whose score does not mention `i` is one temporal operator. Any other score is split into cases.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from automata.support.limits import Effort, Limits
from ltl.formula import (
    FALSE,
    TRUE,
    Formula,
    Op,
    all_of,
    any_of,
    atom,
    both,
    either,
    modulo,
    negate,
    postorder,
)
from ltl.language import Ltl
from uhat.compiler.temporal import head_finds
from uhat.model.layers import Mask, Tie
from uhat.notations.brasp.expressions import FOLDING, Reference, choose, operands, period
from uhat.notations.brasp.lines import Line, Selector
from uhat.notations.brasp.measures import needed_lines
from uhat.notations.brasp.program import Program
from uhat.notations.brasp.scores import CaseSplitter

# From a formula to the one for: the search finds a position, and the first formula holds there.
Fetch = Callable[[Formula], Formula]


def program_to_formula(program: Program, limits: Limits, effort: Effort) -> Ltl:
    """Linear in the program, but for the cases of scores, on which `effort` is spent."""
    translator = _ProgramTranslator(CaseSplitter(program, limits, effort))
    for line in needed_lines(program.lines):
        translator.lines[line.name] = translator.line(line)
    return Ltl(translator.lines[program.lines[-1].name], program.alphabet, "last")


class _ProgramTranslator:
    def __init__(self, splitter: CaseSplitter) -> None:
        self.splitter, self.mentions = splitter, splitter.mentions
        self.lines: dict[str, Formula] = {}
        self._formulas = {TRUE: TRUE, FALSE: FALSE}  # Of expressions that mention one position.
        self._searches: dict[tuple[Selector, bool], Fetch] = {}

    def line(self, line: Line) -> Formula:
        if line.search is None or line.default is None:
            return self._formula(line.value)
        mentioned, default = self.mentions[line.value], self._formula(line.default)
        key = line.search, "j" in mentioned
        fetch = self._searches.get(key) or self._searches.setdefault(key, self._search(*key))
        if mentioned == "j" and default in (TRUE, FALSE):
            value = self._formula(line.value)
            return fetch(value) if default is FALSE else negate(fetch(negate(value)))
        values: dict[Formula, Formula] = {}
        for f in self.mentions.spine(line.value):
            if self.mentions[f] == "ij":
                values[f] = FOLDING[f.op](*[values[arg] for arg in f.args])
            else:
                values[f] = fetch(self._formula(f)) if self.mentions[f] == "j" else self._formula(f)
        return choose(fetch(TRUE), values[line.value], default)

    def _formula(self, root: Formula) -> Formula:
        formulas = self._formulas
        for f in postorder(root, descend=lambda f: f not in formulas) if root.args else (root,):
            if f not in formulas:
                args = [formulas[arg] for arg in f.args]
                formulas[f] = FOLDING[f.op](*args) if args else self._atom(Reference.of(f))
        return formulas[root]

    def _atom(self, reference: Reference) -> Formula:
        if reference.is_letter:
            return atom(reference.name)
        return self.lines.get(reference.name) or modulo(*period(reference.name))

    def _search(self, search: Selector, reads: bool) -> Fetch:
        """Unless the line `reads` something at `j`, it matters only whether there is one."""
        look = partial(_chosen, search.mask, search.tie)
        mentions, splitter = self.mentions, self.splitter
        if "i" not in mentions[search.score]:
            return partial(look, self._formula(search.score))
        conjuncts = operands(search.score, Op.AND)
        gate = self._formula(all_of(f for f in conjuncts if "j" not in mentions[f]))
        key = self._formula(all_of(f for f in conjuncts if mentions[f] == "j"))
        mixed = all_of(f for f in conjuncts if mentions[f] == "ij")
        queries, keys = splitter.bound("i", mixed), splitter.bound("j", mixed)
        alternatives = operands(mixed, Op.OR)
        if not reads and 1 < len(alternatives) < min(queries, keys) // 2:
            cases = [pair for f in alternatives for pair in splitter.products(f)]
        elif not reads:
            cases = splitter.products(mixed)
        elif queries <= keys**2:
            cases = [(guard, rest) for rest, guard in splitter.cases("i", mixed).items()]
        else:
            cases = list(splitter.cases("j", mixed).items())
        pairs = [(self._formula(here), both(key, self._formula(there))) for here, there in cases]
        if reads and queries > keys**2:
            pairs = self._winners(look, pairs)

        def fetch(value: Formula) -> Formula:
            splitter.spend(2 * len(pairs))
            return both(gate, any_of(both(query, look(keys, value)) for query, keys in pairs))

        return fetch

    def _winners(
        self, look: Callable[[Formula, Formula], Formula], pairs: list[tuple[Formula, Formula]]
    ) -> list[tuple[Formula, Formula]]:
        """Here the keys exclude each other, and several may match. The one that beats the others wins."""
        self.splitter.spend(4 * len(pairs) ** 2)
        winners = []
        for query, keys in pairs:
            rivals = (
                both(asks, look(either(keys, other), other)) for asks, other in pairs if other is not keys
            )
            winners.append((both(query, negate(any_of(rivals))), keys))
        return winners


def _chosen(mask: Mask, tie: Tie, keys: Formula, value: Formula) -> Formula:
    """The mask allows a position where `keys` holds, and `value` holds at the one that `tie` takes."""
    hit = both(keys, value)
    if hit is FALSE or (keys is not TRUE and keys is negate(value)):
        return FALSE
    if hit is TRUE and mask not in (Mask.BEFORE, Mask.AFTER):
        return TRUE
    return head_finds(mask, tie, keys, hit)
