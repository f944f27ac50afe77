"""From a DFA straight to a program with few heads, for two kinds of DFA that need no cascade.

Each head has the mask `j<i`, so it tells something about the state before the current letter.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from graphlib import TopologicalSorter

from automata.dfa.dfa import Dfa
from automata.dfa.graphs import components
from automata.dfa.minimization import refine
from automata.support.limits import Effort, Exhausted
from ltl.covers import Variable, binary, separate, set_bits
from ltl.formula import FALSE, TRUE, Formula, any_of, both, either, negate, postorder
from ltl.measures import dag_size
from uhat.model.layers import Mask, Tie
from uhat.notations.brasp.builder import ProgramBuilder
from uhat.notations.brasp.expressions import at, one_of
from uhat.notations.brasp.from_ltl import CONNECTIVES
from uhat.notations.brasp.lines import Line, Selector
from uhat.notations.brasp.program import Program

Step = tuple[int, int]  # A state, and the class of the letter that is read in it.

_LATCH_EFFORT = 200_000


class _Steps:
    """The smallest automaton whose steps accept, and not its states. Letters that act alike form a class."""

    def __init__(self, dfa: Dfa) -> None:
        verdicts = [tuple(map(dfa.accepting.__contains__, row)) for row in dfa.transitions]
        block = refine(dfa.transitions, verdicts)
        members = list({block[q]: q for q in range(dfa.states)}.values())
        classes: dict[tuple[tuple[int, bool], ...], list[str]] = {}
        for k, symbol in enumerate(dfa.alphabet.symbols):
            column = tuple((block[dfa.transitions[q][k]], verdicts[q][k]) for q in members)
            classes.setdefault(column, []).append(symbol)
        self.classes = list(classes.values())
        self.rows = [[column[q][0] for column in classes] for q in range(len(members))]
        self.accepted = [{a for a, column in enumerate(classes) if column[q][1]} for q in range(len(members))]

    def letter_in(self, chosen: Collection[int]) -> Formula:
        inside = [symbol for a in sorted(chosen) for symbol in self.classes[a]]
        outside = [symbol for a, symbols in enumerate(self.classes) if a not in chosen for symbol in symbols]
        return one_of(inside) if len(inside) <= len(outside) else negate(one_of(outside))

    def leading(self, state: int, targets: Collection[int]) -> Formula:
        return self.letter_in({a for a, target in enumerate(self.rows[state]) if target in targets})


def leftmost_program(dfa: Dfa) -> Program:
    """A program with only `j<i` and leftmost ties. The language must be in the class `leftmost_only`.

    A run then never returns to a state. So each state needs one head, which finds the first letter that
    leaves it.
    """
    steps, builder = _Steps(dfa), ProgramBuilder(dfa.alphabet)
    sources: dict[int, list[int]] = {q: [] for q in range(len(steps.rows))}
    exits = [sorted(set(row) - {q}) for q, row in enumerate(steps.rows)]
    for q, targets in enumerate(exits):
        for target in targets:
            sources[target].append(q)
    took: dict[tuple[int, int], Formula] = {}
    verdicts = []
    for q in TopologicalSorter(sources).static_order():
        entered = any_of(took[source, q] for source in sources[q]) if q else TRUE
        if len(sources[q]) > 1:
            entered = builder.define(f"entered{q}", entered)
        leaves = both(entered, steps.leading(q, exits[q]))
        for target in exits[q]:
            value = steps.leading(q, [target]) if len(exits[q]) > 1 else TRUE
            took[q, target] = _earliest(builder, f"from{q}to{target}", leaves, value)
        stayed = both(entered, negate(any_of(took[q, target] for target in exits[q])))
        verdicts.append(both(stayed, steps.letter_in(steps.accepted[q])))
    builder.define("accepted", any_of(verdicts))
    return builder.finish()


def latch_program(dfa: Dfa) -> Program | None:
    """A program whose heads each narrow the state down, or None if a brief search finds none.

    A head is a latch for a partition of the states: from the letter and the earlier heads, each step is known
    either to keep the part or to lead to a certain one. The head finds the last step of the second kind.
    """
    latches = _Latches(_Steps(dfa), ProgramBuilder(dfa.alphabet))
    try:
        while not latches.suffice():
            if not latches.add():
                return None
        return latches.finish()
    except Exhausted:
        return None


class _Latches:
    """They may be wrong once the run is in a sink, since one last head finds the first step into one."""

    def __init__(self, steps: _Steps, builder: ProgramBuilder) -> None:
        self.steps, self.builder, self.effort = steps, builder, Effort(_LATCH_EFFORT)
        self.sinks = [q for q, row in enumerate(steps.rows) if q and set(row) == {q}]
        self.states = [q for q in range(len(steps.rows)) if q not in self.sinks]
        self.letters = range(len(steps.classes))
        self.blocks = [set(self.states)]  # The states that the latches so far do not tell apart.
        self.all = self._points((q, a) for q in self.states for a in self.letters)
        columns = [self._points((q, a) for q in self.states) for a in self.letters]
        letter = Variable(columns, lambda chosen: steps.letter_in(set(set_bits(chosen))), int.bit_count)
        self.variables = [letter]

    def suffice(self) -> bool:
        """Whether the letter and the latches tell the verdict of a step, and the sink that it enters."""

        def outcomes(q: int) -> Hashable:
            sunk = tuple(target if target in self.sinks else None for target in self.steps.rows[q])
            return sunk, frozenset(self.steps.accepted[q])

        return all(len(set(map(outcomes, block))) == 1 for block in self.blocks)

    def add(self) -> bool:
        """Add one head, and say whether it tells more states apart."""
        rows, before = self.steps.rows, len(self.blocks)
        alike = [
            [(q, a) for q in block if rows[q][a] not in self.sinks]
            for block in self.blocks
            for a in self.letters
        ]
        self.effort.spend(5 * self.all.bit_count())
        part, resets, changes = self._partition(alike), 0, 0
        for group in alike:
            resets |= self._points(group) if len({part[rows[q][a]] for q, a in group}) == 1 else 0
            changes |= self._points(group) if any(part[rows[q][a]] != part[q] for q, a in group) else 0
        live = [step for group in alike for step in group]
        key = self._test(changes, self._points(live) & ~resets)
        values = {}
        for p in sorted({part[q] for q in self.states} - {part[0]}):
            sets = self._points((q, a) for q, a in live if part[rows[q][a]] == p)
            values[p] = self._test(resets & sets, resets & ~sets)
        for p in sorted(values, key=lambda p: dag_size(values[p])):
            self._read(key, values[p], {q for q in self.states if part[q] == p})
        return len(self.blocks) > before

    def _read(self, key: Formula, value: Formula, states: set[int]) -> None:
        """Add the line that holds after these states, unless it tells nothing new."""
        finer = [piece for block in self.blocks for piece in (block & states, block - states) if piece]
        if len(finer) > len(self.blocks):
            bit = self.builder.nearest(f"latch{len(self.variables)}", key, value)
            holds = self._points((q, a) for q in states for a in self.letters)
            self.variables.append(binary(bit, holds, self.all))
            self.blocks = finer

    def finish(self) -> Program:
        steps, every = self.steps, [(q, a) for q in self.states for a in self.letters]
        into = {
            sink: self._points((q, a) for q, a in every if steps.rows[q][a] == sink) for sink in self.sinks
        }
        sinking = sum(into.values())
        accepted = self._points((q, a) for q, a in every if a in steps.accepted[q])
        verdict, key = self._test(accepted, self.all & ~accepted), self._test(sinking, self.all & ~sinking)
        for sink, points in into.items():
            sunk = _earliest(self.builder, "settled", key, self._test(points, sinking & ~points))
            there = steps.letter_in(steps.accepted[sink])
            verdict = either(both(sunk, there), verdict if there is TRUE else both(negate(sunk), verdict))
        self.builder.define("accepted", verdict)
        return self.builder.finish()

    def _partition(self, alike: Sequence[Sequence[Step]]) -> list[int]:
        """Steps that look alike all keep the part or all lead to one, whichever joins fewer states."""
        rows = self.steps.rows
        joined: list[list[int]] = [[] for _ in rows]
        for group in alike:
            targets = sorted({rows[q][a] for q, a in group})
            keeping = [(q, rows[q][a]) for q, a in group if rows[q][a] != q]
            resetting = [(targets[0], target) for target in targets[1:]]
            for p, q in min(resetting, keeping, key=len):
                joined[p].append(q)
                joined[q].append(p)
        return components(joined)

    def _points(self, steps: Iterable[Step]) -> int:
        return sum(1 << q * len(self.letters) + a for q, a in steps)

    def _test(self, on: int, off: int) -> Formula:
        formula, done = separate(on, off, self.variables, self.effort).formula, dict[Formula, Formula]()
        for f in postorder(formula):  # Programs have no xor.
            done[f] = CONNECTIVES[f.op](*map(done.__getitem__, f.args)) if f.args else f
        return done[formula]


def _earliest(builder: ProgramBuilder, name: str, key: Formula, value: Formula) -> Formula:
    return builder.add(Line(name, at("j", value), Selector(Tie.LEFTMOST, Mask.BEFORE, at("j", key)), FALSE))
