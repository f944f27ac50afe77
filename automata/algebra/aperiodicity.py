"""Star-free languages: those whose minimal DFA has no counter (McNaughton and Papert)."""

from __future__ import annotations

from itertools import chain, islice, product

from automata.algebra.holonomy import Counter, Orbit, counter_of, orbits
from automata.algebra.structure import Structure

_SHORT_WORDS = 30


def find_counter(structure: Structure) -> Counter | None:
    """A counter lies within one strongly connected component. Short words are tried first.

    Some word counts exactly when some word permutes an image of the component and moves one of its states.
    """
    crowded = [states for states in structure.cyclic_components if len(states) > 1]
    letters = range(len(structure.columns))
    short = chain.from_iterable(product(letters, repeat=length) for length in range(1, 5))
    for word in islice(short, max(_SHORT_WORDS, len(letters))):
        if counter := counter_of(structure, list(word), chain.from_iterable(crowded)):
            return counter
    for states in crowded:
        for orbit in orbits(structure, states, states, structure.limits):
            if counter := _twist(structure, orbit):
                return counter
    return None


def _twist(structure: Structure, orbit: Orbit) -> Counter | None:
    """Carry an order of the states round the orbit, and see whether two ways disagree."""
    for source, letter, target, order in orbit.closing_steps():
        if order != orbit.orders[target]:
            back = orbit.way_back(target)
            one, other = orbit.way_to(target) + back, [*orbit.way_to(source), letter, *back]
            return counter_of(structure, one, orbit.states) or counter_of(structure, other, orbit.states)
    return None
