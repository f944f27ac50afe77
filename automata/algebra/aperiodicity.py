"""Star-free languages: those whose minimal DFA has no counter (McNaughton and Papert)."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, islice, product
from typing import NamedTuple

from automata.algebra.structure import Codes, Structure, route
from automata.dfa.dfa import Dfa
from automata.dfa.graphs import Successors, components, growing_graph
from automata.dfa.minimization import minimize
from automata.support.errors import InputError
from automata.support.limits import Limits

_SHORT_WORDS = 30


class Counter(NamedTuple):
    """`word` leads from each of two or more states to the next, and from the last to the first."""

    word: Codes
    states: list[int]


def require_star_free(dfa: Dfa, limits: Limits) -> None:
    """Raise `InputError`, with a cycle of the minimal DFA, unless the language is star-free."""
    structure = Structure(minimize(dfa), limits)
    counter = find_counter(structure)
    if counter is None:
        return

    def quoted(path: Codes) -> str:
        text = dfa.alphabet.show(structure.spell(path))
        return text if "'" in text or '"' in text else f"'{text}'"

    prefix = structure.path(0, counter.states[:1])
    states = counter.states if len(counter.states) <= 10 else [*counter.states[:9], "..."]
    cycle = " -> ".join(map(str, [*states, states[0]]))
    raise InputError(
        f"the language is not star-free: {f'after {quoted(prefix)}, ' if prefix else ''}it counts the word "
        f"{quoted(counter.word)} modulo {len(counter.states)}, on the cycle {cycle} of its minimal DFA",
        "UHATs, LTL and B-RASP define exactly the star-free languages; --to dfa and --to regex work for all",
    )


def find_counter(structure: Structure) -> Counter | None:
    """A counter lies within one strongly connected component. Short words are tried first."""
    crowded = [states for states in structure.cyclic_components if len(states) > 1]
    letters = range(len(structure.columns))
    short = chain.from_iterable(product(letters, repeat=length) for length in range(1, 5))
    for word in islice(short, max(_SHORT_WORDS, len(letters))):
        if counter := _cycle_of(structure, list(word), chain.from_iterable(crowded)):
            return counter
    for states in crowded:
        if counter := _counter_in(structure, states):
            return counter
    return None


def _cycle_of(structure: Structure, word: Codes, starts: Iterable[int]) -> Counter | None:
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


def _counter_in(structure: Structure, states: list[int]) -> Counter | None:
    """Search the images of the component under words, which are far fewer than the monoid's elements.

    Some word counts exactly when some word permutes an image and moves one of its states.
    """
    inside = frozenset(states)
    held = 0

    def images(image: frozenset[int]) -> list[frozenset[int]]:
        nonlocal held
        held += len(image)
        structure.limits.check_size(held, "the search for a counter")
        moved = (inside.intersection(map(column.__getitem__, image)) for column in structure.columns)
        return [image if len(image) > 1 else frozenset() for image in moved]

    for sets, graph in growing_graph([inside], images, structure.limits):
        component, done = components(graph), set()
        for root, image in enumerate(sets):
            if component[root] not in done:
                done.add(component[root])
                if counter := _twist(structure, graph, component, root, sorted(image)):
                    return counter
    return None


def _twist(
    structure: Structure, graph: Successors, component: list[int], root: int, states: list[int]
) -> Counter | None:
    """Carry an order of `states` round the component of `root`, and see whether two ways disagree."""
    orders, arrivals, queue = {root: states}, {root: (root, 0)}, [root]

    def way_to(node: int) -> Codes:
        word = []
        while node != root:
            node, letter = arrivals[node]
            word.append(letter)
        return word[::-1]

    for node in queue:
        for letter, target in enumerate(graph[node]):
            if component[target] != component[root]:
                continue
            order = list(map(structure.columns[letter].__getitem__, orders[node]))
            if target not in orders:
                orders[target], arrivals[target] = order, (node, letter)
                queue.append(target)
            elif orders[target] != order:
                back = [] if target == root else route(graph, target, [root])
                one, other = way_to(target) + back, [*way_to(node), letter, *back]
                return _cycle_of(structure, one, states) or _cycle_of(structure, other, states)
    return None
