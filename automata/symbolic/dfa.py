"""Minimal automata whose edges are labelled with Boolean functions of the propositions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from automata.alphabet import Alphabet
from automata.dfa.table import explore
from automata.support.limits import Limits
from automata.symbolic.diagrams import ALWAYS, NEVER, Diagrams


@dataclass(frozen=True)
class SymbolicDfa:
    """Its states have the numbers that they have in the minimal DFA over the listed sets."""

    alphabet: Alphabet
    accepting: frozenset[int]
    diagrams: Diagrams
    roots: Sequence[int]  # For each state, the one of `diagrams` that maps each letter to the next state.
    labels: Diagrams
    edges: Sequence[dict[int, int]]  # For each state, the one of `labels` that leads to each successor.

    @property
    def states(self) -> int:
        return len(self.roots)

    @cached_property
    def transitions(self) -> list[list[int]]:
        """The successors of each state, each once, in the order of their first letters."""
        return [list(row) for row in self.edges]

    def multiplicities(self) -> list[dict[int, int]]:
        """For each state, the number of letters that lead to each successor."""
        counts = self.labels.letter_counts()
        return [{target: counts[label] for target, label in row.items()} for row in self.edges]

    def actions(self, limits: Limits) -> dict[tuple[int, ...], str]:
        """The distinct maps of the states that letters make, each with its first letter.

        All states' diagrams are followed side by side, and letters merge as soon as they agree.
        """
        nodes = self.diagrams.nodes
        firsts = {tuple(self.roots): 0}
        for level, weight in enumerate(self.diagrams.weights):
            tested = [index for index in set().union(*firsts) if index >= 0 and nodes[index].level == level]
            absent = {index: nodes[index].absent for index in tested}
            present = {index: nodes[index].present for index in tested}
            before, firsts = firsts, {}
            for column, code in before.items():
                for branch, first in ((absent, code), (present, code + weight)):
                    following = tuple(map(branch.get, column, column))
                    firsts[following] = min(first, firsts.get(following, first))
                limits.check_size(len(firsts) * self.states, "the table of letters that act differently")
        states = list(reversed(range(self.states)))  # A leaf, as an index, finds its own number.
        return {
            tuple(map(states.__getitem__, column)): self.alphabet.show([self.alphabet.letter(firsts[column])])
            for column in sorted(firsts, key=firsts.__getitem__)
        }


def minimal_symbolic_dfa(
    alphabet: Alphabet, diagrams: Diagrams, roots: Sequence[int], accepts: Sequence[bool], limits: Limits
) -> SymbolicDfa:
    """From an automaton whose states can all be reached from state 0, which does not accept."""
    block = _distances(diagrams, roots, accepts)
    # Moore's algorithm. Two states agree on every letter when their diagrams over blocks are equal.
    while True:
        merged, images = diagrams.renumbered(roots, block)
        numbers: dict[tuple[int, int], int] = {}
        finer = [numbers.setdefault(key, len(numbers)) for key in zip(block, images, strict=True)]
        if len(numbers) == len(set(block)):
            break
        block = finer
    root_of = dict(zip(block, images, strict=True))
    labels, edges = _edges(merged, root_of, limits)
    blocks, _ = explore(block[0], edges.__getitem__, limits)
    number = [0] * (1 + max(blocks))
    for state, old in enumerate(blocks):
        number[old] = state
    return SymbolicDfa(
        alphabet,
        frozenset(number[old] for old, verdict in zip(block, accepts, strict=True) if verdict),
        *merged.renumbered(map(root_of.__getitem__, blocks), number),
        labels,
        [{number[target]: label for target, label in edges[old].items()} for old in blocks],
    )


def _distances(diagrams: Diagrams, roots: Sequence[int], accepts: Sequence[bool]) -> list[int]:
    """The length of the shortest word that each state accepts, or else the number of states.

    From this partition, a long chain of states takes one round of refinement and not one for each.
    """
    parents: dict[int, list[int]] = {}
    for index, (_, absent, present) in enumerate(diagrams.nodes):
        parents.setdefault(absent, []).append(index)
        parents.setdefault(present, []).append(index)
    owners: dict[int, list[int]] = {}
    for state, root in enumerate(roots):
        owners.setdefault(root, []).append(state)
    distances = {state: 0 for state, verdict in enumerate(accepts) if verdict}
    queue = list(distances)
    for target in queue:
        above = [~target]
        for diagram in above:
            above += parents.pop(diagram, ())
            for state in owners.pop(diagram, ()):
                if state not in distances:
                    distances[state] = distances[target] + 1
                    queue.append(state)
    return [distances.get(state, len(roots)) for state in range(len(roots))]


def _edges(
    diagrams: Diagrams, roots: dict[int, int], limits: Limits
) -> tuple[Diagrams, dict[int, dict[int, int]]]:
    """For each state, the condition under which its diagram gives each leaf, by their first letters."""
    labels, size = Diagrams(diagrams.order), 0
    conditions = {~state: {state: ALWAYS} for state in roots}
    for index, (level, absent, present) in enumerate(diagrams.nodes):
        low, high = conditions[absent], conditions[present]
        conditions[index] = {
            target: labels.node(level, low.get(target, NEVER), high.get(target, NEVER))
            for target in low | high
        }
        size += len(conditions[index])
        limits.check_size(size, "the table of the automaton's labels")
    least = labels.least_codes()
    return labels, {
        state: dict(sorted(conditions[root].items(), key=lambda edge: least[edge[1]]))
        for state, root in roots.items()
    }
