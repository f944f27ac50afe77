"""Graphs whose paths spell each word together with a label for each of its positions."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from heapq import heappop, heappush
from operator import or_
from typing import Generic, TypeVar

from automata.support.limits import Effort

Edge = tuple[int, int, int]  # A letter, a label and the target.
# The edges that leave each state. Every state lies on a path from START, which no edge enters, to
# END, which none leaves. So the edges into END are the last positions.
LabelGraph = list[list[Edge]]
START, END = 0, 1

Item = TypeVar("Item", bound=Hashable)


class Numbering(dict[Item, int], Generic[Item]):
    """Gives each item the next free number when it is first looked up."""

    def __missing__(self, item: Item) -> int:
        number = self[item] = len(self)
        return number


def bit_places(bits: int) -> Iterator[int]:
    """The places of the bits that are set, from the lowest."""
    digits = bin(bits)[:1:-1]
    place = digits.find("1")
    while place >= 0:
        yield place
        place = digits.find("1", place + 1)


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def relabelled(graph: LabelGraph, labels: Sequence[int] | Mapping[int, int], effort: Effort) -> LabelGraph:
    effort.spend(1 + edge_count(graph) // 3)
    return [list(dict.fromkeys([(letter, labels[k], t) for letter, k, t in edges])) for edges in graph]


def edge_count(graph: LabelGraph) -> int:
    return sum(map(len, graph))


def mirrored(state: int) -> int:
    """A state's number in the reversed graph."""
    return state ^ 1 if state <= END else state


def reverse_graph(graph: LabelGraph, effort: Effort) -> LabelGraph:
    effort.spend(1 + edge_count(graph) // 3)
    result: LabelGraph = [[] for _ in graph]
    for state, edges in enumerate(graph):
        source = mirrored(state)
        for letter, label, target in edges:
            result[target].append((letter, label, source))
    result[START], result[END] = result[END], result[START]
    return result


def ending_in(graph: LabelGraph, labels: Container[int], effort: Effort) -> LabelGraph:
    """The paths whose last label is one of these."""
    kept = [[edge for edge in edges if edge[2] != END or edge[1] in labels] for edges in graph]
    useful = {START, *map(mirrored, depth_first(reverse_graph(kept, effort), effort)[0])}
    effort.spend(len(graph) + edge_count(graph) // 2)
    number = {state: k for k, state in enumerate(sorted(useful))}
    return [[(a, label, number[t]) for a, label, t in kept[state] if t in number] for state in number]


def propagate(
    graph: LabelGraph, initial: int, kept: list[int], added: list[int], effort: Effort
) -> list[int]:
    """For each state, the union of the bits that its paths leave, if each label keeps some and adds some."""
    cost = 1 + max(added, default=0).bit_length() // 3000
    order, rank = depth_first(graph, effort)
    bits = [0] * len(graph)
    bits[START] = initial
    queue, waiting = list(range(len(order))), [True] * len(graph)
    while queue:
        state = order[heappop(queue)]
        waiting[state] = False
        here, edges = bits[state], graph[state]
        effort.spend(1 + cost * len(edges))
        for _, label, target in edges:
            old = bits[target]
            new = old | here & kept[label] | added[label]
            if new != old:
                bits[target] = new
                if not waiting[target]:
                    waiting[target] = True
                    heappush(queue, rank[target])
    return bits


def depth_first(graph: LabelGraph, effort: Effort) -> tuple[list[int], list[int]]:
    """The states in reverse postorder, which only cycles run against, and each state's place in it."""
    effort.spend(len(graph) + edge_count(graph) // 8)
    seen, order = [False] * len(graph), []
    stack = [(START, iter(graph[START]))]
    while stack:
        for _, _, target in stack[-1][1]:
            if not seen[target]:
                seen[target] = True
                stack.append((target, iter(graph[target])))
                break
        else:
            order.append(stack.pop()[0])
    order.reverse()
    rank = [0] * len(graph)
    for place, state in enumerate(order):
        rank[state] = place
    return order, rank


def shrink(graph: LabelGraph, effort: Effort, *, forwards: bool) -> LabelGraph:
    """The same labelled words, after a pass that split states by their pasts, or else by their futures.

    That pass leaves many states with equal futures, or else with equal pasts, and those are merged.
    """
    if forwards:
        return merge_bisimilar(graph, effort)
    return reverse_graph(merge_bisimilar(reverse_graph(graph, effort), effort), effort)


def merge_bisimilar(graph: LabelGraph, effort: Effort) -> LabelGraph:
    """The quotient by bisimulation, which spells the same labelled words."""
    size = len(graph)
    if size <= 2:
        return graph
    effort.spend(size + edge_count(graph))
    symbols: Numbering[tuple[int, int]] = Numbering()
    moves = [[(symbols[letter, label] * size, t) for letter, label, t in edges] for edges in graph]
    sources: list[list[int]] = [[] for _ in graph]
    for state, edges in enumerate(graph):
        for _, _, target in edges:
            sources[target].append(state)
    block = [START, END] + [2] * (size - 2)
    blocks = [{START}, {END}, set(range(2, size))]
    stale = set(range(2, size))
    while stale:
        # A stale state has an edge into a block that is new, so it differs from all that are not stale.
        splits: dict[int, dict[frozenset[int], list[int]]] = {}
        for state in sorted(stale):
            if len(blocks[block[state]]) > 1:
                effort.spend(2 + len(moves[state]) // 6)
                signature = frozenset([symbol + block[target] for symbol, target in moves[state]])
                splits.setdefault(block[state], {}).setdefault(signature, []).append(state)
        stale = set()
        for old, by_signature in splits.items():
            parts = sorted(by_signature.values(), key=len)
            rest = blocks[old]
            for part in parts:
                rest.difference_update(part)
            # The largest part keeps its number, so a state moves at most log(size) times.
            if len(rest) < len(parts[-1]):
                blocks[old] = set(parts.pop())
                parts += [sorted(rest)] if rest else []
            for part in parts:
                effort.spend(1 + len(part))
                for state in part:
                    block[state] = len(blocks)
                    stale.update(sources[state])
                blocks.append(set(part))
    return [
        sorted({(letter, label, block[target]) for letter, label, target in graph[min(states)]})
        for states in blocks
    ]
