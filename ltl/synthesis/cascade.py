"""A counter-free automaton as a cascade of reset automata, by Zeiger's method of refining covers.

Each level follows a set that holds the current state, and the sets shrink from level to level. A letter
either maps one set onto the next, and then the state keeps its place in it, since nothing counts; or it
maps the set into a proper part of the next, and then the level below is reset to that part. This is the
holonomy decomposition, built only for the sets that occur.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from automata.dfa.graphs import components
from automata.support.errors import InternalError
from automata.support.limits import Effort

States = frozenset[int]
Rows = Sequence[Sequence[int]]


class LevelMove(NamedTuple):
    """A step that a level may take."""

    source: int  # One of its sets, or `~state` for a step from a state outside.
    letter: int
    target: int


class CascadeLevel(NamedTuple):
    sets: list[States]
    moves: list[LevelMove]


class Refinement(NamedTuple):
    """How a level leads to the next: some sets split into tiles, and a latch tells which is current."""

    tiles: list[list[int]]  # For each set, its tiles as sets of the next level. -1 never occurs there.
    parents: list[list[int]]  # For each set of the next level, the sets that have it as a tile.
    resets: Mapping[LevelMove, int]  # Steps that set the latch to the tile of this index.
    keeps: list[LevelMove]  # Steps that leave it.


def decompose(
    rows: Rows, block: States, entries: Iterable[tuple[int, int]], effort: Effort
) -> tuple[list[CascadeLevel], list[Refinement]]:
    """Levels from the whole `block` down to single states. Steps out of the block are disregarded.

    `entries` are the pairs of a state outside and a letter that lead into it.
    """
    moves = [LevelMove(~state, letter, 0) for state, letter in entries]
    moves += [LevelMove(0, a, 0) for a in range(len(rows[0])) if any(rows[q][a] in block for q in block)]
    levels, refinements = [CascadeLevel([block], moves)], []
    while max(map(len, levels[-1].sets)) > 1:
        level, refinement = _Splitter(rows, block, levels[-1], effort).refine()
        levels.append(level)
        refinements.append(refinement)
    return levels, refinements


class _Splitter:
    def __init__(self, rows: Rows, block: States, level: CascadeLevel, effort: Effort) -> None:
        self.rows, self.block, self.level, self.effort = rows, block, level, effort
        self.size = max(map(len, level.sets))
        effort.spend(len(level.moves) * (10 + self.size // 4))
        self.images = {
            move: self._image(level.sets[move.source] if move.source >= 0 else [~move.source], move.letter)
            for move in level.moves
            if len(level.sets[move.target]) == self.size
        }
        self.onto = [move for move, image in self.images.items() if len(image) == self.size]

    def refine(self) -> tuple[CascadeLevel, Refinement]:
        tiles = [[states] for states in self.level.sets]
        roots, orders = self._coordinates()
        places = {k: {state: place for place, state in enumerate(order)} for k, order in orders.items()}
        parts = {
            move: frozenset(map(places[move.target].__getitem__, image))
            for move, image in self.images.items()
            if move.target in roots and len(image) < self.size
        }
        shapes: dict[int, list[States]] = {root: [] for root in roots.values()}
        resets = {}
        for move in sorted(parts, key=lambda move: -len(parts[move])):
            known = shapes[roots[move.target]]
            self.effort.spend(len(known))
            resets[move] = next((k for k, shape in enumerate(known) if parts[move] <= shape), len(known))
            if resets[move] == len(known):
                known.append(parts[move])
        for k, order in orders.items():
            tiles[k] = [frozenset(order[place] for place in shape) for shape in shapes[roots[k]]]
        keeps = [move for move in self.onto if move.target in roots]
        level, numbered = self._next_level(tiles, resets, set(keeps))
        parents: list[list[int]] = [[] for _ in level.sets]
        for parent, row in enumerate(numbered):
            for tile in set(row) - {-1}:
                parents[tile].append(parent)
        return level, Refinement(numbered, parents, resets, keeps)

    def _coordinates(self) -> tuple[dict[int, int], dict[int, list[int]]]:
        """The sets to split, each with the root of its class and its states in the root's order.

        A class holds the largest sets that letters map onto one another. It must wait while another
        maps onto it, because such a step would neither keep its latch nor reset it.
        """
        leaving: list[list[LevelMove]] = [[] for _ in self.level.sets]
        for move in self.onto:
            leaving[move.source].append(move)
        classes = components([[move.target for move in moves] for moves in leaving])
        waiting = {classes[m.target] for m in self.onto if classes[m.source] != classes[m.target]}
        roots: dict[int, int] = {}
        orders: dict[int, list[int]] = {}
        for root, states in enumerate(self.level.sets):
            if len(states) < self.size or root in roots or classes[root] in waiting:
                continue
            roots[root], orders[root], queue = root, sorted(states), [root]
            for source in queue:
                for _, letter, target in leaving[source]:
                    if classes[target] == classes[root]:
                        order = [self.rows[state][letter] for state in orders[source]]
                        if target not in roots:
                            roots[target], orders[target] = root, order
                            queue.append(target)
                        elif orders[target] != order:
                            raise InternalError("an automaton that was found counter-free has a counter")
        return roots, orders

    def _next_level(
        self, tiles: list[list[States]], resets: Mapping[LevelMove, int], keeps: set[LevelMove]
    ) -> tuple[CascadeLevel, list[list[int]]]:
        """The tiles that can be reached, and the steps between them."""
        leaving: dict[int, list[LevelMove]] = {}
        for move in self.level.moves:
            leaving.setdefault(max(move.source, -1), []).append(move)
        numbers: dict[States, int] = {}
        numbered = [[-1] * len(row) for row in tiles]
        moves: dict[LevelMove, None] = {}
        queue: list[tuple[int, int]] = []

        def step(source: int, move: LevelMove, tile: int) -> None:
            row = numbered[move.target]
            if row[tile] < 0:
                row[tile] = numbers.setdefault(tiles[move.target][tile], len(numbers))
                queue.append((move.target, tile))
            moves[LevelMove(source, move.letter, row[tile])] = None

        for move in leaving[-1]:
            step(move.source, move, resets.get(move, 0))
        for parent, tile in queue:
            self.effort.spend(5 + 5 * len(leaving.get(parent, ())))
            for move in leaving.get(parent, ()):
                if any(self.rows[state][move.letter] in self.block for state in tiles[parent][tile]):
                    step(numbered[parent][tile], move, tile if move in keeps else resets.get(move, 0))
        return CascadeLevel(list(numbers), list(moves)), numbered

    def _image(self, states: Iterable[int], letter: int) -> States:
        return self.block.intersection([self.rows[state][letter] for state in states])
