"""Classes that forbid one word to loop on two related states. Each test is polynomial in the DFA."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from automata.algebra.identities import (
    L_TRIVIAL,
    LOCALLY_COMMUTATIVE,
    LOCALLY_IDEMPOTENT,
    TWO_VARIABLE,
    Evidence,
    Instance,
    refutation,
)
from automata.algebra.structure import Codes, Structure, route
from automata.dfa.graphs import Successors, components, find_cycle, growing_graph, reachable, reversed_graph
from automata.dfa.minimization import refine

Pair = tuple[int, int]
_MERGED = (0, 0)


class _Lasso(NamedTuple):
    """`way` leads `state` and its successor by `letter` to two states that `loop` both fixes.

    `loop` has every letter of `way`, and `letter`.
    """

    state: int
    letter: int
    way: Codes
    loop: Codes


def refute_l_triviality(structure: Structure) -> Evidence | None:
    if (lasso := _find_lasso(structure, returning=False)) is None:
        return None
    state, letter, way, loop = lasso
    return refutation(
        structure, *(Instance(L_TRIVIAL, state, {"x": loop, "y": y}) for y in (way, [letter, *way]))
    )


def refute_two_variables(structure: Structure) -> Evidence | None:
    """Checking `x^n y x^n = x^n` for single letters `y` is enough, by induction on `y`."""
    if (lasso := _find_lasso(structure, returning=True)) is None:
        return None
    state, letter, way, loop = lasso
    first, second = structure.run(state, way), structure.run(state, [letter, *way])
    between = structure.path(first, [second], sorted(set(loop)))
    return refutation(structure, Instance(TWO_VARIABLE, first, {"x": loop, "y": between}))


def _find_lasso(structure: Structure, *, returning: bool) -> _Lasso | None:
    """With `returning`, the loop's letters must also lead back from the way's end to its `state`."""
    component = structure.component

    def successors(pair: Pair) -> list[Pair]:
        return [
            _MERGED if p == q or (returning and component[p] != component[pair[0]]) else (p, q)
            for p, q in (structure.side_by_side(pair) if pair != _MERGED else ())
        ]

    seeds = [(state, target) for state, row in enumerate(structure.rows) for target in row if target != state]
    for pairs, graph in growing_graph(seeds, successors, structure.limits):
        pair_component = components(graph)
        numbers = {pair: node for node, pair in enumerate(pairs)}
        for letters, ends in _by_content(graph, pair_component).items():
            within = [[row[k] for k in letters] for row in structure.rows]
            region = components(within) if returning else [0] * len(within)
            allowed = [
                [row[k] for k in letters if region[pairs[row[k]][0]] == region[pair[0]]] if row else []
                for pair, row in zip(pairs, graph, strict=True)
            ]
            leading = reachable(reversed_graph(allowed), ends)
            steps = (
                (s, k, numbers.get((s, row[k]))) for s, row in enumerate(structure.rows) for k in letters
            )
            for state, letter, node in steps:
                if node is None or node not in leading:
                    continue
                near = {end for end in ends if region[pairs[end][0]] == region[state]}
                way = [] if node in near else route(graph, node, near, letters)
                end = numbers[structure.run(state, way), structure.run(state, [letter, *way])]
                back = structure.path(pairs[end][0], [state], letters) if returning else []
                return _Lasso(
                    state, letter, way, _loop_with(graph, pair_component, end, {letter, *way, *back})
                )
    return None


def _by_content(graph: Successors, component: list[int]) -> dict[tuple[int, ...], list[int]]:
    """The nodes on cycles, by the letters that the cycles through them use."""
    members: dict[int, list[int]] = {}
    contents: dict[int, set[int]] = {}
    for node, row in enumerate(graph):
        if letters := [k for k, target in enumerate(row) if component[target] == component[node]]:
            members.setdefault(component[node], []).append(node)
            contents.setdefault(component[node], set()).update(letters)
    nodes: dict[tuple[int, ...], list[int]] = {}
    for number, content in contents.items():
        nodes.setdefault(tuple(sorted(content)), []).extend(members[number])
    return nodes


def _loop_with(graph: Successors, component: list[int], root: int, letters: set[int]) -> Codes:
    """A cycle through `root` that has all of `letters`, each of which labels an edge of its component."""
    members = [node for node, number in enumerate(component) if number == component[root]]
    word: Codes = []
    node = root
    for letter in sorted(letters):
        if letter not in word:
            sources = {source for source in members if component[graph[source][letter]] == component[root]}
            for k in [*([] if node in sources else route(graph, node, sources)), letter]:
                word.append(k)
                node = graph[node][k]
    return word if node == root else word + route(graph, node, [root])


def refute_local_testability(structure: Structure) -> Evidence | None:
    """The condition of Kim, McNaughton and McCloskey, on states p and q that one word both fixes.

    If p reaches q then q must not reach p, and the same words must keep q within reach of both.
    """
    sources = reversed_graph(structure.rows)
    for members in structure.cyclic_components:
        above = reachable(sources, members)
        block = refine(structure.rows, [state in above for state in range(len(sources))])
        # Each cycle has a step that does not raise the number of the state, and so meets an anchor.
        anchors = sorted({t for q in members for t in structure.rows[q] if t <= q}.intersection(members))
        starts = ((p, q) for ps in structure.cyclic_components if ps[0] in above for p in ps for q in anchors)
        suspects = (pair for pair in starts if _is_suspect(structure, block, pair))
        if cycle := find_cycle(suspects, partial(_suspects_after, structure, block), structure.limits):
            (p, q), way, loop = cycle
            pair = structure.run(p, way), structure.run(q, way)
            return refutation(structure, *_local_instances(structure, pair, loop, above))
    return None


def _is_suspect(structure: Structure, block: list[int], pair: Pair) -> bool:
    p, q = pair
    return p != q and (structure.component[p] == structure.component[q] or block[p] != block[q])


def _suspects_after(structure: Structure, block: list[int], pair: Pair) -> list[Pair | None]:
    component = structure.component
    home = component[pair[0]], component[pair[1]]
    return [
        (p, q) if (component[p], component[q]) == home and _is_suspect(structure, block, (p, q)) else None
        for p, q in structure.side_by_side(pair)
    ]


def _local_instances(structure: Structure, pair: Pair, loop: Codes, above: set[int]) -> Iterator[Instance]:
    p, q = pair
    down = structure.path(p, [q])
    if structure.component[p] == structure.component[q]:
        other = structure.path(q, [p])
    else:
        other = structure.separating_suffix(p, q, ends=above)
        other += structure.path(next(end for s in pair if (end := structure.run(s, other)) in above), [q])
    for state in pair:
        yield Instance(LOCALLY_IDEMPOTENT, state, {"x": loop, "y": down})
        yield Instance(LOCALLY_IDEMPOTENT, state, {"x": loop, "y": other})
        yield Instance(LOCALLY_COMMUTATIVE, state, {"x": loop, "y": down, "z": other})
