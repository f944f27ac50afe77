"""Languages that are star-free given the position modulo some number.

They are those whose DFA counts nothing but length: words of equal length never permute a set of states
in different ways. See Barrington, Compton, Straubing and Thérien, "Regular Languages in NC1".
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from automata.algebra.holonomy import Counter, Orbit, counter_of, orbits
from automata.algebra.structure import Codes, Structure
from automata.support.errors import InternalError, LimitReached

Permutation = Sequence[int]

_MOST_PAIRS = 100_000


class PaddedCounter(NamedTuple):
    """`padding` is as long as the counter's word, and leads each of its states back to itself."""

    counter: Counter
    padding: Codes


def least_modulus(structure: Structure, known: Counter) -> int | PaddedCounter:
    """The least m such that no word whose length is a multiple of m counts, or else why there is none.

    Two states of a `known` counter are followed first, since pairs are few and mostly show a no.
    """
    home = next(states for states in structure.cyclic_components if known.states[0] in states)
    with suppress(LimitReached):
        for orbit in orbits(structure, known.states[:2], home, structure.limits.capped(_MOST_PAIRS)):
            if _modulus_of(orbit) is None:
                return _padded_counter(structure, orbit)
    modulus = 1
    for states in structure.cyclic_components:
        for orbit in orbits(structure, states, states, structure.limits) if len(states) > 1 else ():
            if (needed := _modulus_of(orbit)) is None:
                return _padded_counter(structure, orbit)
            modulus = math.lcm(modulus, needed)
    return modulus


def _modulus_of(orbit: Orbit) -> int | None:
    """Each loop in the orbit has a permutation and a length, and these pairs generate a group.

    Euclid's algorithm on the lengths leaves one generator, and pairs of length 0. The permutation
    depends on the length alone exactly when all those are the identity.
    """
    identity = list(range(len(orbit.states)))
    generator, period = identity, 0
    seen = set()
    for source, _, target, order in orbit.closing_steps():
        loop = identity if order == orbit.orders[target] else _rearranging(orbit.orders[target], order)
        length = orbit.depths[source] + 1 - orbit.depths[target]
        if (key := (length, *loop)) in seen:
            continue
        seen.add(key)
        while length:
            undone = _power(loop, -(period // length))
            generator, period, loop, length = loop, length, [undone[k] for k in generator], period % length
        if loop != identity:
            return None
    # Loops are multiples of the period anyway, so only the primes of the generator's order are needed.
    turns = _order(generator)
    whole = needless = max(period, 1) * turns
    while (common := math.gcd(needless, turns)) > 1:
        needless //= common
    return whole // needless


def _padded_counter(structure: Structure, orbit: Orbit) -> PaddedCounter:
    """Of two loops of one length that differ, a power of the first pads. Ending it in the second counts."""

    def turns(word: Codes) -> int:
        return _order(_rearranging(orbit.states, [structure.run(state, word) for state in orbit.states]))

    first, second = sorted(_loops_that_differ(structure, orbit), key=turns)
    structure.limits.check_size(len(first) * turns(first) * len(orbit.states), "the word that counts")
    start = first * (turns(first) - 1)
    counter = counter_of(structure, start + second, orbit.states)
    if counter is None:
        raise InternalError("two loops that permute states differently give no counter")
    return PaddedCounter(counter, start + first)


def _loops_that_differ(structure: Structure, orbit: Orbit) -> tuple[Codes, Codes]:
    """Follow all words of each length in turn, until two leave one set in different orders."""
    layer, size = {orbit.root: (orbit.states, Codes())}, 0
    while True:
        before, layer = layer, {}
        for node, (order, word) in before.items():
            for _, letter, target, moved in orbit.steps(node, order):
                first_order, first_word = layer.setdefault(target, (moved, [*word, letter]))
                if first_order != moved:
                    back = orbit.way_back(target)
                    return first_word + back, [*word, letter, *back]
            size += len(order)
            structure.limits.check_size(size, "the search for a counter")


def _rearranging(old: list[int], new: list[int]) -> list[int]:
    place = {state: k for k, state in enumerate(old)}
    return [place[state] for state in new]


def _cycles(permutation: Permutation) -> Iterator[list[int]]:
    seen = set()
    for k in permutation:
        cycle = []
        while k not in seen:
            seen.add(k)
            cycle.append(k)
            k = permutation[k]
        if cycle:
            yield cycle


def _order(permutation: Permutation) -> int:
    return math.lcm(*map(len, _cycles(permutation)))


def _power(permutation: Permutation, exponent: int) -> list[int]:
    power = list(permutation)
    for cycle in _cycles(permutation):
        for place, k in enumerate(cycle):
            power[k] = cycle[(place + exponent) % len(cycle)]
    return power
