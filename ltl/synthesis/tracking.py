"""Past formulas that tell the state of a counter-free DFA.

The states fall into blocks, which a run enters at most once. Inside a block, each level of its cascade
is a latch: `keep S set`. Sets of states, of a level's sets and of tiles are integers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from automata.support.limits import Effort
from ltl.covers import Variable, separate, set_bits
from ltl.formula import FALSE, TRUE, Formula, Op, any_of, both, either, negate, node
from ltl.synthesis.cascade import LevelMove, States, decompose
from ltl.synthesis.phases import PhasedDfa
from ltl.synthesis.placeholders import Placeholders


class Tracker:
    """`sink` is a state that no letter leaves, and is in no block.

    Once the run is there the verdict is settled, so all other formulas may be wrong from then on.
    They may also say anything about a step to the DFA's `void`, which no word takes.
    """

    def __init__(self, dfa: PhasedDfa, blocks: Sequence[States], sink: int | None, effort: Effort) -> None:
        self.dfa, self.sink, self.effort = dfa, sink, effort
        self.ignored = {sink, dfa.void}
        effort.spend(sum(map(len, dfa.transitions)))
        classes: dict[tuple[int, ...], int] = {}
        for k, column in enumerate(zip(*dfa.transitions, strict=True)):
            classes[column] = classes.get(column, 0) | 1 << k
        self.classes = list(classes.values())  # Letters that act alike count as one.
        # An extra state stands for the time before the first letter.
        self.start = len(dfa.transitions)
        self.rows = [*zip(*classes, strict=True), tuple(column[0] for column in classes)]
        self.placeholders = Placeholders()
        self.later = self.placeholders.later
        self.blocks = {state: block for block in (_Block(self, b) for b in blocks) for state in block.states}
        self.arrivals: dict[int, list[tuple[int, int]]] = {}
        for state in [self.start, *self.blocks]:
            for letter, target in enumerate(self.rows[state]):
                self.arrivals.setdefault(target, []).append((state, letter))

    def acceptance(self) -> Formula:
        """The formula that holds at the last position of the accepted words."""
        verdict = self._among(_bits(self.dfa.accepting.intersection(self.blocks)))
        if self.sink is not None:
            sunk = node(Op.ONCE, self.entry(frozenset([self.sink])))
            verdict = (
                either(verdict, sunk) if self.sink in self.dfa.accepting else both(verdict, negate(sunk))
            )
        return self.placeholders.resolve(verdict)

    def entries(self, states: States) -> list[tuple[int, int]]:
        """The pairs of a state outside and a letter that lead to one of `states`."""
        return sorted(pair for q in states for pair in self.arrivals.get(q, ()) if pair[0] not in states)

    def entry(self, states: States) -> Formula:
        """That the run enters `states` here."""
        sources: dict[int, int] = {}
        for source in dict.fromkeys(source for source, _ in self.entries(states)):
            row = self.rows[source]
            needed = _bits(a for a, target in enumerate(row) if target in states)
            allowed = needed | _bits(a for a, target in enumerate(row) if target in self.ignored)
            letters = min(allowed, needed, key=self.letter_cost)
            sources[letters] = sources.get(letters, 0) | 1 << source
        self.effort.spend(50 * len(sources))
        return any_of(both(self.letter(letters), self.before(where)) for letters, where in sources.items())

    def before(self, states: int) -> Formula:
        """That the run was in one of `states` before this letter."""
        real = states & ~(1 << self.start)
        if real == states:
            return node(Op.PREVIOUS, self.later(self._among, real)) if real else FALSE
        return negate(node(Op.PREVIOUS, negate(self.later(self._among, real))))

    def letter(self, classes: int) -> Formula:
        return self.dfa.test(sum(self.classes[k] for k in set_bits(classes)))

    def letter_cost(self, classes: int) -> int:
        return self.dfa.test_size(sum(self.classes[k] for k in set_bits(classes)))

    def _among(self, states: int) -> Formula:
        if states.bit_count() == len(self.blocks):
            return TRUE if states else FALSE
        parts: dict[_Block, set[int]] = {}
        for state in set_bits(states):
            parts.setdefault(self.blocks[state], set()).add(state)
        self.effort.spend(20 + 5 * states.bit_count())
        return any_of(block.among(inside) for block, inside in parts.items())


class _Block:
    def __init__(self, tracker: Tracker, states: States) -> None:
        self.tracker, self.states, self.later = tracker, states, tracker.later
        self._unions: Counter[tuple[str, int]] = Counter()
        self._is_decomposed = False

    def among(self, states: set[int]) -> Formula:
        """That the run is in one of these states of the block."""
        if not self._is_decomposed:
            self._is_decomposed, tracker = True, self.tracker
            entries = tracker.entries(self.states)
            self.levels, self.refinements = decompose(tracker.rows, self.states, entries, tracker.effort)
            self._only_at_start = all(source == tracker.start for source, _ in entries)
        wanted = _bits(k for k, single in enumerate(self.levels[-1].sets) if single <= states)
        return both(self.later(self._active), self._current(len(self.levels) - 1, wanted))

    def _active(self) -> Formula:
        """That the run is in the block."""
        tracker, last = self.tracker, len(self.levels) - 1
        staying, leaving = list[LevelMove](), list[LevelMove]()
        for k, (state,) in enumerate(self.levels[last].sets):
            for letter, target in enumerate(tracker.rows[state]):
                if target not in tracker.ignored:
                    (staying if target in self.states else leaving).append(LevelMove(k, letter, 0))
        if not leaving and set(tracker.rows[tracker.start]) <= {*self.states, *tracker.ignored}:
            return TRUE
        stays = self._guard(last, staying, leaving) if leaving else TRUE
        return node(Op.SINCE, stays, self.later(tracker.entry, self.states))

    def _current(self, level: int, sets: int) -> Formula:
        """That one of `sets` is the level's current one. It is right while the run is in the block."""
        others = sets ^ (1 << len(self.levels[level].sets)) - 1
        if not sets or not others:
            return TRUE if sets else FALSE
        if (others.bit_count(), others) < (sets.bit_count(), sets):
            return negate(self.later(self._build_current, level, others))
        return self.later(self._build_current, level, sets)

    def _build_current(self, level: int, sets: int) -> Formula:
        if sets.bit_count() > 1 and self._too_many_unions("sets", level, len(self.levels[level].sets)):
            return any_of(self._current(level, 1 << k) for k in set_bits(sets))
        above = self.refinements[level - 1]
        touched = sorted({parent for k in set_bits(sets) for parent in above.parents[k]})
        self.tracker.effort.spend(50 + 2 * sum(len(above.tiles[parent]) for parent in touched))
        whole, parents = 0, dict[int, int]()
        for parent in touched:
            row = above.tiles[parent]
            if all(sets >> tile & 1 for tile in row if tile >= 0):
                whole |= 1 << parent
            else:
                tiles = _bits(k for k, tile in enumerate(row) if tile >= 0 and sets >> tile & 1)
                parents[tiles] = parents.get(tiles, 0) | 1 << parent
        split = [both(self._current(level - 1, p), self._latch(level - 1, t)) for t, p in parents.items()]
        return any_of([self._current(level - 1, whole), *split])

    def _latch(self, level: int, tiles: int) -> Formula:
        """That the current tile has one of these indices, if the level's current set is split."""
        others = tiles ^ (1 << max(map(len, self.refinements[level].tiles))) - 1
        if (others.bit_count(), others) < (tiles.bit_count(), tiles):
            return negate(self.later(self._build_latch, level, others))
        return self.later(self._build_latch, level, tiles)

    def _build_latch(self, level: int, tiles: int) -> Formula:
        rows, _, resets, keeps = self.refinements[level]
        if tiles.bit_count() > 1 and self._too_many_unions("tiles", level, max(map(len, rows))):
            return any_of(self._latch(level, 1 << k) for k in set_bits(tiles))
        setting = [move for move, tile in resets.items() if tiles >> tile & 1]
        clearing = [move for move, tile in resets.items() if not tiles >> tile & 1]
        goal = self._guard(level, setting, clearing + keeps)
        return node(Op.SINCE, self._guard(level, keeps, clearing), goal) if keeps else goal

    def _too_many_unions(self, kind: str, level: int, singles: int) -> bool:
        """Unions read better than their members, but each asks for more of them from the level above."""
        self._unions[kind, level] += 1
        return self._unions[kind, level] > 8 + singles

    def _guard(self, level: int, on: Sequence[LevelMove], off: Sequence[LevelMove]) -> Formula:
        """A formula that holds at the steps `on` and not at the steps `off`."""
        tracker, moves = self.tracker, [*on, *off]
        tracker.effort.spend(50 + 5 * len(moves))
        sources, letters, targets = zip(*moves, strict=True)

        def source_test(chosen: list[int]) -> Formula:
            inside = self._current(level, _bits(k for k in chosen if k >= 0))
            if min(sources) < 0 and not self._only_at_start:
                inside = both(node(Op.ONCE, self.later(tracker.entry, self.states)), inside)
            outside = tracker.before(_bits(~k for k in chosen if k < 0))
            return either(node(Op.PREVIOUS, inside) if inside is not FALSE else FALSE, outside)

        variables = [
            _variable(letters, lambda chosen: tracker.letter(_bits(chosen)), 1),
            _variable(sources, source_test, 3),
            _variable(targets, lambda chosen: self._current(level, _bits(chosen)), 3),
        ]
        wanted = (1 << len(on)) - 1
        return separate(wanted, wanted ^ (1 << len(moves)) - 1, variables, tracker.effort).formula


def _variable(column: Sequence[int], test: Callable[[list[int]], Formula], weight: int) -> Variable:
    """The variable that takes these values. Of a set of them and its complement, the smaller is tested."""
    points: dict[int, int] = dict.fromkeys(sorted(column), 0)
    for k, value in enumerate(column):
        points[value] |= 1 << k
    values, every = list(points), (1 << len(points)) - 1

    def formula(chosen: int) -> Formula:
        if 2 * chosen.bit_count() > len(values):
            return negate(test([values[k] for k in set_bits(every ^ chosen)]))
        return test([values[k] for k in set_bits(chosen)])

    def cost(chosen: int) -> int:
        return min(2 * weight * chosen.bit_count() - 1, 2 * weight * (every ^ chosen).bit_count())

    return Variable(list(points.values()), formula, cost)


def _bits(indices: Iterable[int]) -> int:
    return sum(1 << k for k in indices)
