"""Searches in graphs that list the successors of each node. None of them recurses."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from automata.support.limits import Limits

Successors = Sequence[Sequence[int]]
Node = TypeVar("Node", bound=Hashable)


def reversed_graph(graph: Successors) -> list[list[int]]:
    sources: list[list[int]] = [[] for _ in graph]
    for node, targets in enumerate(graph):
        for target in targets:
            sources[target].append(node)
    return sources


def reachable(graph: Successors, starts: Iterable[int]) -> set[int]:
    seen = set(starts)
    queue = list(seen)
    for node in queue:
        for target in graph[node]:
            if target not in seen:
                seen.add(target)
                queue.append(target)
    return seen


def distances(graph: Successors | Mapping[int, Sequence[int]], starts: Iterable[int]) -> dict[int, int]:
    """The fewest steps to each node that `starts` reach, in breadth-first order."""
    distance = dict.fromkeys(starts, 0)
    queue = list(distance)
    for node in queue:
        for target in graph[node]:
            if target not in distance:
                distance[target] = distance[node] + 1
                queue.append(target)
    return distance


def components(graph: Successors) -> list[int]:
    """The strongly connected component of each node, by Tarjan. No edge leads to a higher number."""
    component = [-1] * len(graph)
    low = [0] * len(graph)  # The lowest height on `opened` that a node reaches; 0 before its visit.
    opened: list[int] = []
    count = 0
    for root in range(len(graph)):
        if low[root]:
            continue
        opened.append(root)
        low[root] = 1
        path = [(root, 1, iter(graph[root]))]
        while path:
            node, height, targets = path[-1]
            for target in targets:
                if not low[target]:
                    opened.append(target)
                    low[target] = len(opened)
                    path.append((target, len(opened), iter(graph[target])))
                    break
                if component[target] < 0 and low[target] < low[node]:
                    low[node] = low[target]
            else:
                path.pop()
                if low[node] == height:
                    while len(opened) >= height:
                        component[opened.pop()] = count
                    count += 1
                elif low[node] < low[path[-1][0]]:
                    low[path[-1][0]] = low[node]
    return component


def shortest_path(
    start: Node,
    successors: Callable[[Node], Iterable[Node]],
    is_goal: Callable[[Node], bool],
    limits: Limits,
) -> list[int] | None:
    """The first shortest path of one step or more to a goal, as the index of the successor at each step."""
    queue, seen, arrivals = [start], {start}, [(0, 0)]
    for at, node in enumerate(queue):
        for index, target in enumerate(successors(node)):
            if is_goal(target):
                path = [index]
                while at:
                    at, index = arrivals[at]
                    path.append(index)
                return path[::-1]
            if target not in seen:
                seen.add(target)
                queue.append(target)
                arrivals.append((at, index))
        limits.check_states(len(queue), "the search")
    return None


def find_cycle(
    starts: Iterable[Node], successors: Callable[[Node], Iterable[Node | None]], limits: Limits
) -> tuple[Node, list[int], list[int]] | None:
    """A start, a path from it and a cycle from there, as indices of successors. None is no successor."""
    depth: dict[Node, int] = {}  # -1 once all that follows a node is searched.
    for start in starts:
        if start in depth:
            continue
        depth[start] = 0
        stack, steps = [(start, enumerate(successors(start)))], [0]
        while stack:
            for steps[-1], target in stack[-1][1]:
                if target is None:
                    continue
                if target not in depth:
                    depth[target] = len(stack)
                    stack.append((target, enumerate(successors(target))))
                    steps.append(0)
                    break
                if depth[target] >= 0:
                    return start, steps[: depth[target]], steps[depth[target] :]
            else:
                depth[stack.pop()[0]] = -1
                steps.pop()
            limits.check_states(len(depth), "the search")
    return None


def growing_graph(
    starts: Iterable[Node], successors: Callable[[Node], Iterable[Node]], limits: Limits
) -> Iterator[tuple[list[Node], Successors]]:
    """Ever larger parts of what `starts` reach, and last the whole. Nodes at the edge have no successors.

    A search in each part finds a small pattern early, even where the whole is past the limit.
    """
    nodes = list(dict.fromkeys(starts))
    numbers = {node: number for number, node in enumerate(nodes)}
    rows: list[tuple[int, ...]] = []
    pause = 1000
    for node in nodes:
        row = []
        for target in successors(node):
            row.append(numbers.setdefault(target, len(nodes)))
            if row[-1] == len(nodes):
                nodes.append(target)
        rows.append(tuple(row))
        if len(rows) in (pause, len(nodes)) or len(nodes) > limits.max_states:
            yield nodes, rows + [()] * (len(nodes) - len(rows))
            limits.check_states(len(nodes), "the search")
            pause *= 4
