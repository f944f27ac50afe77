"""From a pattern to automata."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from itertools import pairwise

from automata.alphabet import Alphabet
from automata.dfa.dfa import Dfa
from automata.dfa.graphs import reachable
from automata.dfa.minimization import quotient
from automata.dfa.operations import complement, edges, live_states, product
from automata.regexes.language import Regex
from automata.regexes.nfa import Nfa
from automata.regexes.syntax import Operator, Pattern, PatternNode
from automata.support.limits import Effort, Limits

Task = tuple[int, int, int]  # A node, and the two states that its words must lead between.


class Construction:
    """Automata for the nodes of one pattern. In all of them the empty word counts.

    They read `classes`, the groups of symbols that the pattern cannot tell apart. With `mirrored`
    they read words from the end.
    """

    def __init__(
        self, pattern: Pattern, alphabet: Alphabet, limits: Limits, *, mirrored: bool = False
    ) -> None:
        self.pattern, self.alphabet, self.limits, self.mirrored = pattern, alphabet, limits, mirrored
        self.effort = Effort()
        self._parts = [node.parts for node in pattern]
        memberships: dict[str, list[int]] = {symbol: [] for symbol in alphabet.symbols}
        for number, node in enumerate(pattern):
            for symbol in node.symbols:
                memberships[symbol].append(number)
        groups: dict[tuple[int, ...], list[str]] = {}
        for symbol, numbers in memberships.items():
            groups.setdefault(tuple(numbers), []).append(symbol)
        self.classes = list(groups.values())
        self._class_of = {symbol: k for k, group in enumerate(self.classes) for symbol in group}
        self._letters = Alphabet(group[0] for group in self.classes)
        self._codes: dict[PatternNode, frozenset[int]] = {}
        self._dfas: dict[int, Dfa] = {}

    def over_symbols(self, dfa: Dfa) -> Dfa:
        if len(self.classes) == self.alphabet.size:
            return dfa
        columns = [self._class_of[symbol] for symbol in self.alphabet.symbols]
        rows = tuple(tuple(map(row.__getitem__, columns)) for row in dfa.transitions)
        return Dfa(self.alphabet, rows, dfa.accepting)

    def nfa(self, root: int) -> Nfa:
        """Thompson's construction, of linear size but for the DFA of each `&` and `~`."""
        self._determinize_booleans(root)
        return self._thompson(root)

    def dfa(self, root: int) -> Dfa:
        self._determinize_booleans(root)
        return self._dfa(root)

    def _determinize_booleans(self, root: int) -> None:
        """Innermost first, so that nothing recurses."""
        for number in sorted(reachable(self._parts, [root]) - self._dfas.keys()):
            node = self.pattern[number]
            if node.kind is Operator.NOT:
                self._dfas[number] = complement(quotient(self._dfa(node.parts[0])))
            elif node.kind is Operator.BOTH:
                result, *others = sorted(map(quotient, map(self._dfa, node.parts)), key=lambda d: d.states)
                for other in others:
                    result = quotient(product(result, other, operator.and_, self.limits))
                self._dfas[number] = result

    def _dfa(self, number: int) -> Dfa:
        return self._dfas.get(number) or self._thompson(number).determinized(self.limits, self.effort)

    def _thompson(self, root: int) -> Nfa:
        nfa = Nfa(self._letters)
        tasks = [(root, nfa.start, nfa.end)]
        while tasks:
            number, source, target = tasks.pop()
            node = self.pattern[number]
            if number in self._dfas:
                self._embed(nfa, self._dfas[number], source, target)
            elif node.kind is Operator.LETTER:
                nfa.moves[source].append((self._codes_of(node), target))
            elif node.kind is Operator.EITHER:
                tasks += [(part, source, target) for part in reversed(node.parts)]
            elif node.kind is Operator.REPEAT:
                tasks += reversed([*self._repeat(nfa, node, source, target)])
            elif node.parts:
                stops = pairwise([source, *(nfa.state() for _ in node.parts[1:]), target])
                parts = node.parts[::-1] if self.mirrored else node.parts
                tasks += reversed([(part, *ends) for part, ends in zip(parts, stops, strict=True)])
            else:
                nfa.empty_moves[source].append(target)
        return nfa

    def _repeat(self, nfa: Nfa, node: PatternNode, source: int, target: int) -> Iterator[Task]:
        """Loops get states of their own, since other nodes share `source` and `target`."""
        (part,) = node.parts
        for copy in range(node.low - 1 if node.high is None else node.high):
            if copy >= node.low:
                nfa.empty_moves[source].append(target)
            following = nfa.state()
            yield part, source, following
            source = following
        if node.high is not None:
            nfa.empty_moves[source].append(target)
            return
        first = nfa.state()
        last = nfa.state() if node.low else first
        nfa.empty_moves[source].append(first)
        nfa.empty_moves[last] += (first, target)
        yield part, first, last

    def _embed(self, nfa: Nfa, dfa: Dfa, source: int, target: int) -> None:
        states = {state: nfa.state() for state in sorted(live_states(dfa))}
        self.limits.check_states(len(nfa.moves))
        self.effort.spend(len(states))
        if states:
            nfa.empty_moves[source].append(states[0])
        for state, copy in states.items():
            if state in dfa.accepting:
                nfa.empty_moves[copy].append(target)
            for following, symbols in edges(dfa, state).items():
                if following in states:
                    nfa.moves[copy].append((frozenset(map(self._letters.code, symbols)), states[following]))

    def _codes_of(self, node: PatternNode) -> frozenset[int]:
        if node not in self._codes:
            codes = frozenset(self._class_of[symbol] for symbol in node.symbols)
            self._codes[node] = frozenset(range(len(self.classes))) - codes if node.negated else codes
        return self._codes[node]


def regex_to_dfa(
    regex: Regex, limits: Limits, *, mirrored: bool = False, effort: Effort | None = None
) -> Dfa:
    construction = Construction(regex.pattern, regex.alphabet, limits, mirrored=mirrored)
    construction.effort = effort or Effort()
    return construction.over_symbols(construction.dfa(len(regex.pattern) - 1))
