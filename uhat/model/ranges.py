"""What the values of a graph can be, on any word: their bounds, and where they are few, a list.

Both are sound and may be loose, since they forget how the terms of a sum depend on each other.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm

from uhat.model.bounds import Bound
from uhat.model.graph import Graph, Leaf, LetterTable, Node, PositionTable, Read, Value, plain
from uhat.model.layers import Number

_CHEAP_LIST = 1024


class Ranges:
    """The graph may grow between calls. Nothing is worked out before it is asked for."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._bounds: list[Bound] = []  # Of the first nodes.
        self._declared: dict[int, Collection[Number]] = {}
        self._listed: dict[int, dict[int, Collection[Number] | None]] = defaultdict(dict)  # For each `most`.
        self._allowance = 0  # The numbers that the current call may still put into long lists.

    def bound(self, value: Value) -> Bound:
        self._bound_nodes(max(value.terms, default=-1) + 1)
        return self._bound_of_sum(value)

    def of_nodes(self) -> Sequence[Bound]:
        self._bound_nodes(len(self._graph.nodes))
        return self._bounds

    def values(self, value: Value, most: int) -> list[Number] | None:
        """Ascending numbers that include all that the value takes, or None if `most` do not suffice."""
        self.bound(value)
        listed, waiting, self._allowance = self._listed[most], list(value.terms), 2 * most
        while waiting:
            node = self._graph.nodes[index := waiting[-1]]
            if index in listed:
                waiting.pop()
            elif known := self._declared.get(index) or self._multiples(self._bounds[index], 2):
                listed[index] = known
            elif isinstance(node, Leaf):
                listed[index] = self._numbers_of(node)
            elif missing := [k for k in node.value.terms if k not in listed]:
                waiting += missing
            elif (inner := self._values_of_sum(node.value, most)) is None:
                listed[index] = self._multiples(self._bounds[index], most)
            elif isinstance(node, Read):
                listed[index] = {0, *inner}
            else:
                listed[index] = {max(x, 0) for x in inner} if node.rectified else inner
        found = self._values_of_sum(value, most)
        return None if found is None else sorted(map(plain, found))

    def rank_unit(self, scores: Sequence[Value]) -> int:
        """Times this, scores that differ do so by at least their number."""
        return len(scores) * lcm(*(self.bound(score).denominator for score in scores))

    def declared(self, value: Value, bound: Bound, numbers: Collection[Number] | None = None) -> Value:
        """The same value, as a node that is known to keep within `bound` and to be one of `numbers`."""
        if len(value.terms) < 2:
            return value
        held = self._graph.hold(value)
        (index,) = held.terms
        self.bound(held)
        self._bounds[index] = bound
        if numbers:
            self._declared[index] = numbers
        return held

    def _bound_nodes(self, count: int) -> None:
        for node in self._graph.nodes[len(self._bounds) : count]:
            self._bounds.append(self._bound_of_node(node))

    def _bound_of_node(self, node: Node) -> Bound:
        if isinstance(node, Leaf):
            return Bound.of(self._numbers_of(node))
        bound = self._bound_of_sum(node.value)
        if isinstance(node, Read):
            return bound.with_zero()
        return Bound(max(bound.low, 0), max(bound.high, 0), bound.denominator) if node.rectified else bound

    def _bound_of_sum(self, value: Value) -> Bound:
        of_letter, rest = self._split(value)
        low, high, denominator = Bound.of(of_letter)
        for index, weight in rest.items():
            bottom, top, below = self._bounds[index]
            low += weight * (bottom if weight > 0 else top)
            high += weight * (top if weight > 0 else bottom)
            if below > 1 or type(weight) is not int:
                denominator = lcm(denominator, below // gcd(below, weight.numerator) * weight.denominator)
        return Bound(low, high, denominator)

    def _values_of_sum(self, value: Value, most: int) -> Collection[Number] | None:
        sums, rest = self._split(value)
        for index, weight in rest.items():
            part = self._listed[most][index]
            if part is None or not self._affords(len(sums) * len(part)):
                break
            sums = {total + addend for addend in [weight * x for x in part] for total in sums}
        else:
            if len(sums) <= most:
                return sums
        return self._multiples(self._bound_of_sum(value), most)

    def _split(self, value: Value) -> tuple[set[Number], Mapping[int, Number]]:
        """The values of the constant plus the letter tables, which are added exactly, and the other terms."""
        nodes = self._graph.nodes
        tables = {k: x for k, x in value.terms.items() if isinstance(nodes[k], LetterTable)}
        if len(tables) < 2:
            return {value.constant}, value.terms
        numbers = self._numbers_of(LetterTable(tuple(self._graph.by_letter(Value(tables)).items())))
        return {value.constant + x for x in numbers}, {
            k: x for k, x in value.terms.items() if k not in tables
        }

    def _numbers_of(self, table: Leaf) -> set[Number]:
        if isinstance(table, PositionTable):
            return {*table.prefix, *table.cycle}
        numbers = {x for _, x in table.entries}
        return numbers if len(table.entries) == self._graph.alphabet.size else numbers | {0}

    def _multiples(self, bound: Bound, most: int) -> list[Number] | None:
        """All the numbers that a bound allows, unless they are more than `most`."""
        low, high = int(bound.low * bound.denominator), int(bound.high * bound.denominator)
        if high - low >= most or not self._affords(high - low):
            return None
        return [plain(Fraction(k, bound.denominator)) for k in range(low, high + 1)]

    def _affords(self, numbers: int) -> bool:
        """Long lists share one allowance, so that a large model is given up as quickly as a small one."""
        if numbers > max(self._allowance, _CHEAP_LIST):
            return False
        self._allowance -= numbers * (numbers > _CHEAP_LIST)
        return True
