"""What may and what must surround each label. That tells which keys can win, without listing sets of keys.

A winner says two things about the word: it occurs, and no better key does. A case in which such facts
contradict each other is dropped. Cases that occur never are, but a few that do not occur remain.

A set of labels is an integer. With `n` labels, bit `k` is the label `k` at an earlier position, bit `n + k`
the same at a later one, and bit `2n` the position itself.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from itertools import chain
from typing import NamedTuple

from automata.support.limits import Effort
from uhat.compiler.dense.graphs import LabelGraph, bit_places, propagate, reverse_graph, union


class Surroundings(NamedTuple):
    allowed: int  # No other label occurs.
    adjacent: int  # No other label is a neighbour.
    needs: tuple[int, ...]  # Some label of each of these sets occurs.


def surroundings_in(graph: LabelGraph, groups: list[int], effort: Effort) -> list[Surroundings]:
    """By label. `groups` says, as bits, which groups each label is in. One that no path avoids is a need."""
    count, every = len(groups), union(groups)
    cost, width = 1 + count // 3000, every.bit_length()
    effort.spend(sum(map(int.bit_count, groups)) * cost)
    members = [0] * width
    for label, bits in enumerate(groups):
        for group in bit_places(bits):
            members[group] |= 1 << label
    facts = [Surroundings(0, 0, ())] * count
    for shift, side in ((0, graph), (count, reverse_graph(graph, effort))):
        # A path has a bit for each group that it has avoided, and above those for each label that it has met.
        met = [1 << width + shift + label for label in range(count)]
        paths = propagate(side, every, [~bits for bits in groups], met, effort)
        entering, reaching, adjacent = [0] * len(side), [0] * count, [0] * count
        for _, label, target in chain.from_iterable(side):
            entering[target] |= met[label]
        for state, edges in enumerate(side):
            effort.spend(cost * len(edges))
            for _, label, _ in edges:
                reaching[label] |= paths[state]
                adjacent[label] |= entering[state]
        sets = [bits << shift for bits in members]
        for label, (allowed, near, needs) in enumerate(facts):
            needs += tuple(dict.fromkeys(map(sets.__getitem__, bit_places(every & ~reaching[label]))))
            facts[label] = Surroundings(
                allowed | reaching[label] >> width, near | adjacent[label] >> width, needs
            )
    return facts


def surroundings_after(
    old: int, origins: list[int], cases: list[Surroundings], outcomes: list[int], effort: Effort
) -> list[Surroundings]:
    """Those of the next stage's labels. Each case leads from one of the `old` labels to its outcome."""
    count, before = 1 + max(outcomes), (1 << old) - 1
    cost = 1 + count // 2000
    effort.spend(sum(2 + cost + len(facts.needs) // 4 for facts in cases))
    merged: dict[int, Surroundings] = {}
    parents, children = [0] * count, [0] * (2 * old + 1)
    for origin, facts, label in zip(origins, cases, outcomes, strict=True):
        parents[label] |= 1 << origin
        children[origin] |= 1 << label
        children[old + origin] |= 1 << count + label
        allowed, adjacent, needs = merged.get(label, facts)
        shared = needs if needs == facts.needs else tuple(filter(facts.needs.__contains__, needs))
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
