"""Classes that forbid a kind of loop in the minimal DFA. Each test is about linear in the DFA."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from automata.algebra.identities import DEFINITE, STUTTER, Evidence, Identity, Instance, refutation
from automata.algebra.structure import Structure, route
from automata.dfa.graphs import find_cycle, reachable, reversed_graph


def refute_order(structure: Structure, block: Sequence[int], identity: Identity) -> Evidence | None:
    """A run that leaves a block of states and comes back to it."""
    component = structure.component
    for state, row in enumerate(structure.rows):
        for letter, target in enumerate(row):
            if component[target] == component[state] and block[target] != block[state]:
                loop = [letter, *structure.path(target, [state])]
                return refutation(structure, Instance(identity, state, {"x": loop, "y": [letter]}))
    return None


def refute_stuttering(structure: Structure) -> Evidence | None:
    for state, row in enumerate(structure.rows):
        for letter, target in enumerate(row):
            if structure.rows[target][letter] != target:
                return refutation(structure, Instance(STUTTER, state, {"x": [letter]}))
    return None


def refute_finiteness(structure: Structure) -> Evidence | None:
    """Words `prefix + x^n + suffix` that are accepted for each `n` from 1 on."""
    live = reachable(reversed_graph(structure.rows), structure.accepting)
    for state, *_ in structure.cyclic_components:
        if state in live:
            return {
                "accepted": "x^n",
                "prefix": structure.spell(structure.path(0, [state])),
                "x": structure.spell(route(structure.rows, state, [state])),
                "suffix": structure.spell(structure.path(state, structure.accepting)),
                "n": 1,
            }
    return None


def longest_path(structure: Structure, ends: Callable[[int], bool]) -> int:
    """The most changes of state on a run to an end. The DFA's only cycles must be self-loops."""
    changes: dict[int, int] = {}
    for state in sorted(range(len(structure.rows)), key=structure.component.__getitem__):
        onward = [changes[target] + 1 for target in structure.rows[state] if target in changes]
        if onward or ends(state):
            changes[state] = max(onward, default=0)
    return changes.get(0, 0)


def definiteness(structure: Structure) -> int | Evidence:
    """The fewest last letters that decide every verdict, or evidence that no number does."""
    group, rounds = _forgetting(structure)
    steps = ((state, k) for state, row in enumerate(structure.rows) for k in range(len(row)))
    apart = next(((s, k) for s, k in steps if group[s] != group[structure.rows[s][k]]), None)
    if apart is None:
        return rounds
    state, letter = apart

    def still_apart(pair: tuple[int, int]) -> list[tuple[int, int] | None]:
        return [(p, q) if group[p] != group[q] else None for p, q in structure.side_by_side(pair)]

    cycle = find_cycle([(state, structure.rows[state][letter])], still_apart, structure.limits)
    assert cycle is not None  # States of different groups have successors in different groups.
    _, way, loop = cycle
    return refutation(
        structure, *(Instance(DEFINITE, state, {"x": loop, "y": y}) for y in (way, [letter, *way]))
    )


def _forgetting(structure: Structure) -> tuple[list[int], int]:
    """Group the states that all long words lead to one state, and give the length that it takes.

    Each round merges states whose successors are merged (Perles, Rabin and Shamir). Only the smaller
    side of a merge is renamed, so long chains stay cheap.
    """
    rows, sources = structure.rows, reversed_graph(structure.rows)
    group = list(range(len(rows)))
    members = [[state] for state in group]
    holders: dict[tuple[int, ...], int] = {}
    changed, rounds = list(group), 0
    while True:
        twins = [(s, holders.setdefault(tuple(map(group.__getitem__, rows[s])), s)) for s in changed]
        renamed: list[int] = []
        for state, twin in twins:
            if group[state] != group[twin]:
                small, large = sorted((group[state], group[twin]), key=lambda g: len(members[g]))
                for member in members[small]:
                    group[member] = large
                renamed += members[small]
                members[large] += members[small]
                members[small] = []
        if not renamed:
            return group, rounds
        changed, rounds = sorted({source for state in renamed for source in sources[state]}), rounds + 1
