"""The syntactic semigroup: non-empty words, up to what any context can tell apart."""

from __future__ import annotations

from automata.algebra.structure import Structure
from automata.support.limits import Limits


def syntactic_semigroup(structure: Structure, limits: Limits) -> list[tuple[int, ...]]:
    """Its elements, each as the state that it leads to from each state of the minimal DFA.

    The syntactic monoid is the same with the identity map, which some word may already be.
    """
    elements = list(structure.columns)
    seen = set(elements)
    for element in elements:
        limits.check_size(len(elements) * len(element) * len(structure.columns), "the semigroup")
        for column in structure.columns:
            if (longer := tuple(map(column.__getitem__, element))) not in seen:
                seen.add(longer)
                elements.append(longer)
        limits.check_states(len(elements), "the semigroup")
    return elements
