"""What may and what must surround each label. That tells which keys can win, without listing sets of keys.

A winner says two things about the word: it occurs, and no better key does. A case in which such facts
contradict each other is dropped. Cases that occur never are, but a few that do not occur remain.

A set of labels is an integer. With `n` labels, bit `k` is the label `k` at an earlier position, bit `n + k`
the same at a later one, and bit `2n` the position itself.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from automata.support.limits import Effort
from uhat.compiler.dense.graphs import LabelGraph, bit_places, propagate, reverse_graph, union


class Surroundings(NamedTuple):
    allowed: int  # No other label occurs.
    adjacent: int  # No other label is a neighbour.
    needs: tuple[int, ...]  # Some label of each of these sets occurs.


def surroundings_in(graph: LabelGraph, groups: list[int], effort: Effort) -> list[Surroundings]:
    """By label. `groups` says for each label, as bits, which sets it is in. Those can become needs."""
    count, members = len(groups), defaultdict[int, int](int)
    cost = 1 + count // 3000
    effort.spend(count * count // 100 + sum(map(int.bit_count, groups)) * cost)
    for label, bits in enumerate(groups):
        for group in bit_places(bits):
            members[group] |= 1 << label
    allowed, adjacent, needs = [0] * count, [0] * count, [dict[int, None]() for _ in groups]
    every = union(groups)
    for shift, side in ((0, graph), (count, reverse_graph(graph, effort))):
        # A path keeps the bits of the groups that it has avoided, and above those gains the labels it has met.
        width = every.bit_length()
        kept, met = [~bits for bits in groups], [1 << width + shift + label for label in range(count)]
        paths = propagate(side, every, kept, met, effort)
        entering, avoided = [0] * len(side), [0] * count
        for edges in side:
            for _, label, target in edges:
                entering[target] |= met[label]
        for state, edges in enumerate(side):
            effort.spend(cost * len(edges))
            for _, label, _ in edges:
                avoided[label] |= paths[state]
                adjacent[label] |= entering[state]
        sets = {group: bits << shift for group, bits in members.items()}
        for label, bits in enumerate(avoided):
            allowed[label] |= bits >> width
            needs[label].update((sets[group], None) for group in bit_places(every & ~bits))
    return [Surroundings(a, b >> width, tuple(c)) for a, b, c in zip(allowed, adjacent, needs, strict=True)]


def surroundings_after(
    old: int, cases: list[tuple[int, Surroundings, int]], count: int, effort: Effort
) -> list[Surroundings]:
    """Those of the next stage's `count` labels. A case has one of `old` labels, its facts, and its new label."""
    cost, before = 1 + count // 2000, (1 << old) - 1
    effort.spend(len(cases) * (2 + cost) + count * count // 100)
    merged: dict[int, Surroundings] = {}
    parents, children = [0] * count, [0] * (2 * old + 1)
    for origin, facts, label in cases:
        parents[label] |= 1 << origin
        children[origin] |= 1 << label
        children[old + origin] |= 1 << count + label
        allowed, adjacent, needs = merged.get(label, facts)
        shared = tuple(filter(facts.needs.__contains__, needs))
        merged[label] = Surroundings(allowed | facts.allowed, adjacent | facts.adjacent, shared)

    @cache
    def lifted(bits: int) -> int:
        effort.spend(1 + bits.bit_count() * cost // 4)
        return union(map(children.__getitem__, bit_places(bits)))

    # A position that has the label k on some side must allow there what k is, and what k needs further on.
    brings, bringers, allowers = {}, defaultdict[int, int](int), defaultdict[int, int](int)
    for k, (allowed, _, needs) in merged.items():
        brings[k] = [parents[k], parents[k] << old, *(n for n in needs if n <= before or not n & before)]
        allowers[allowed] |= 1 << k
        for need in brings[k]:
            bringers[need] |= 1 << k + count * (need > before)
    effort.spend(len(bringers) * len(allowers) * cost // 2)
    barred = {a: union(bits for need, bits in bringers.items() if not need & a) for a in allowers}
    barring = {
        need: union(bits for a, bits in allowers.items() if not need & a) << count * (need <= before)
        for need in bringers
    }
    result = []
    for k, (allowed, adjacent, needs) in sorted(merged.items()):
        excluded = barred[allowed] | union(map(barring.__getitem__, brings[k]))
        latest = reversed(dict.fromkeys(map(lifted, reversed(needs))))
        result.append(Surroundings((1 << 2 * count) - 1 ^ excluded, lifted(adjacent), tuple(latest)))
    return result
