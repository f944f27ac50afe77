"""The sets onto which words map some states, and how words that come back to such a set permute it.

These sets are far fewer than the elements of the monoid, and yet they show all its groups.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from automata.algebra.structure import Codes, Structure, route
from automata.dfa.graphs import Successors, components, growing_graph
from automata.support.limits import Limits


class Counter(NamedTuple):
    """`word` leads from each of two or more states to the next, and from the last to the first."""

    word: Codes
    states: list[int]


def counter_of(structure: Structure, word: Codes, starts: Iterable[int]) -> Counter | None:
    """A cycle that the powers of `word` reach from one of `starts`."""
    seen: set[int] = set()
    for state in starts:
        walk = []
        while state not in seen:
            seen.add(state)
            walk.append(state)
            state = structure.run(state, word)
        if state in walk[:-1]:
            return Counter(word, walk[walk.index(state) :])
    return None


class Hop(NamedTuple):
    """A letter that maps one set onto another, and the order in which the states arrive."""

    source: int
    letter: int
    target: int
    order: list[int]


class Orbit:
    """Sets that words map onto one another: the component of `root` in the graph of sets."""

    def __init__(
        self, structure: Structure, graph: Successors, component: list[int], root: int, states: list[int]
    ) -> None:
        self._structure, self._graph, self._component = structure, graph, component
        self.root, self.states = root, states
        self.orders = {root: states}  # Each set as the first shortest word from the root leaves it.
        self.depths = {root: 0}

    def steps(self, node: int, order: list[int]) -> Iterator[Hop]:
        for letter, target in enumerate(self._graph[node]):
            if self._component[target] == self._component[node]:
                yield Hop(node, letter, target, [*map(self._structure.columns[letter].__getitem__, order)])

    def closing_steps(self) -> Iterator[Hop]:
        """Search breadth-first, filling in `orders` and `depths`, and give each step to a known set."""
        queue = [self.root]
        for node in queue:
            for step in self.steps(node, self.orders[node]):
                if step.target in self.orders:
                    yield step
                else:
                    self.orders[step.target], self.depths[step.target] = step.order, self.depths[node] + 1
                    queue.append(step.target)

    def way_to(self, node: int) -> Codes:
        return [] if node == self.root else route(self._graph, self.root, [node])

    def way_back(self, node: int) -> Codes:
        return [] if node == self.root else route(self._graph, node, [self.root])


def orbits(structure: Structure, states: list[int], home: list[int], limits: Limits) -> Iterator[Orbit]:
    """Those of the images of `states`, of which only the part within their component `home` is kept.

    The search looks at ever larger parts of the graph, so pieces of an orbit may come before the whole.
    """
    inside = frozenset(home)
    held = 0

    def images(image: frozenset[int]) -> list[frozenset[int]]:
        nonlocal held
        held += len(image)
        limits.check_size(held, "the search for a counter")
        moved = (inside.intersection(map(column.__getitem__, image)) for column in structure.columns)
        return [image if len(image) > 1 else frozenset() for image in moved]

    for sets, graph in growing_graph([frozenset(states)], images, limits):
        component, done = components(graph), set()
        for root, image in enumerate(sets):
            if component[root] not in done:
                done.add(component[root])
                yield Orbit(structure, graph, component, root, sorted(image))
