"""A model as a graph of values, with no coordinates or layers. Every compiler starts from it.

The DSL, B-RASP and matrices all give such a graph. This one accepts the words that end in `ab`:

    graph = Graph(Alphabet("ab"))
    previous = graph.head(Mask.BEFORE, Tie.RIGHTMOST, name="previous")
    after_a = graph.read(previous, graph.letter("a"))
    model = GraphModel(graph, accept=graph.letter("b") + after_a - 1)
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from automata.alphabet import Alphabet
from uhat.model.layers import Mask, Number, Tie

_SHARED_TERMS = 32
_SHARED_BITS = 256


class Value:
    """A number at each position: a constant plus multiples of nodes, by their index. It never changes."""

    __slots__ = ("constant", "terms")

    def __init__(self, terms: Mapping[int, Number], constant: Number = 0) -> None:
        self.terms = terms  # No multiple is zero.
        self.constant = constant

    @staticmethod
    def of(constant: Number) -> Value:
        return Value({}, constant)

    @staticmethod
    def combination(parts: Iterable[tuple[Number, Value]], constant: Number = 0) -> Value:
        """A weighted sum. Unlike a chain of `+`, it takes linear time."""
        terms: dict[int, Number] = {}
        for weight, value in parts:
            if value.constant:
                constant += weight * value.constant
            for node, multiple in value.terms.items():
                product = weight if multiple == 1 else weight * multiple
                terms[node] = terms[node] + product if node in terms else product
        for x in terms.values():
            if type(x) is not int or not x:
                terms = {node: plain(x) for node, x in terms.items() if x}
                break
        return Value(terms, constant if type(constant) is int else plain(constant))

    @property
    def bits(self) -> int:
        """The length of the longest numerator or denominator."""
        ones = 1
        for x in (self.constant, *self.terms.values()):
            ones |= abs(x) if type(x) is int else abs(x.numerator) | x.denominator
        return ones.bit_length()

    def __add__(self, other: Value | Number) -> Value:
        return Value.combination([(1, self), (1, other if isinstance(other, Value) else Value.of(other))])

    def __mul__(self, factor: Number) -> Value:
        return Value.combination([(factor, self)])

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Value:
        return self * -1

    def __sub__(self, other: Value | Number) -> Value:
        return Value.combination([(1, self), (-1, other if isinstance(other, Value) else Value.of(other))])

    def __rsub__(self, other: Number) -> Value:
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and (self.constant, self.terms) == (other.constant, other.terms)

    def __hash__(self) -> int:
        return hash((self.constant, frozenset(self.terms.items())))


ZERO, ONE = Value.of(0), Value.of(1)


class HeadNode(NamedTuple):
    """It maximises the sum of `query[i] * key[j]` over the pairs of `score`."""

    mask: Mask
    tie: Tie
    score: tuple[tuple[Value, Value], ...]
    name: str


class LetterTable(NamedTuple):
    """A number for each letter: those that are not zero, by the letter's index."""

    entries: tuple[tuple[int, Number], ...]


class PositionTable(NamedTuple):
    """A number for each position: those of `prefix`, and then those of `cycle` for ever."""

    prefix: tuple[Number, ...]
    cycle: tuple[Number, ...]

    def at(self, offset: int) -> Number:
        """The number at a position that is counted from 0."""
        late = offset - len(self.prefix)
        return self.prefix[offset] if late < 0 else self.cycle[late % len(self.cycle)]


class Pointwise(NamedTuple):
    """The ReLU of a value if `rectified`. Otherwise the value itself, so that sums share it as one term."""

    value: Value
    rectified: bool


class Read(NamedTuple):
    """A value where a head looks, or 0 where it sees nothing."""

    head: int
    value: Value


Leaf = LetterTable | PositionTable
Node = Leaf | Pointwise | Read


class Graph:
    """Equal nodes are one node, and a node follows those that it reads.

    The values in `names` appear in traces. They are computed even if acceptance does not need them.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.nodes: list[Node] = []
        self.heads: list[HeadNode] = []
        self.names: dict[str, Value] = {}
        self.comments: dict[str, str] = {}  # To print above a name's line, or under "" above them all.
        self.categories: dict[str, Mapping[str, int]] = {}  # For a name that holds symbols, their codes.
        self.parameters: dict[str, int] = {}
        self._nodes: dict[Node, Value] = {}
        self._heads: dict[HeadNode, int] = {}

    def copy(self) -> Graph:
        """The same graph, to which nodes and names can be added."""
        twin = Graph(self.alphabet)
        vars(twin).update((name, part.copy()) for name, part in vars(self).items() if name != "alphabet")
        return twin

    def over(self, alphabet: Alphabet) -> Graph:
        """The same graph, for the same symbols in another order."""
        twin = self.copy()
        twin.alphabet, twin.nodes, twin._nodes = alphabet, [], {}
        for node in self.nodes:
            if isinstance(node, LetterTable):
                twin.table({self.alphabet.symbols[k]: x for k, x in node.entries})
            else:
                twin._node(node)
        return twin

    def letter(self, symbol: str) -> Value:
        """1 where the letter is `symbol`, else 0."""
        return self.table({symbol: 1})

    def table(self, numbers: Mapping[str, Number]) -> Value:
        """A number for each letter. Letters left out get 0."""
        entries = tuple(sorted((self.alphabet.index[s], plain(x)) for s, x in numbers.items() if x))
        return self._node(LetterTable(entries)) if entries else ZERO

    def position(self, prefix: Sequence[Number], cycle: Sequence[Number]) -> Value:
        """A number for each position. The cycle must not be empty."""
        if len({*prefix, *cycle}) == 1:
            return Value.of(plain(cycle[0]))
        return self._node(PositionTable(tuple(map(plain, prefix)), tuple(map(plain, cycle))))

    def relu(self, value: Value) -> Value:
        return self._node(Pointwise(value, True)) if value.terms else Value.of(max(value.constant, 0))

    def absolute(self, value: Value) -> Value:
        return self.relu(value) + self.relu(-value)

    def maximum(self, values: Sequence[Value]) -> Value:
        return self._tournament(values, lambda a, b: a + self.relu(b - a))

    def minimum(self, values: Sequence[Value]) -> Value:
        return self._tournament(values, lambda a, b: a - self.relu(a - b))

    def head(self, mask: Mask, tie: Tie, score: Iterable[tuple[Value, Value]] = (), name: str = "") -> int:
        """A head, for `read`. It maximises the sum of `query[i] * key[j]` over the pairs of `score`."""
        # The constant of a key adds the same to all the scores that one position compares.
        pairs = by_query((query, Value(key.terms)) for query, key in score)
        head = HeadNode(mask, tie, tuple((query, key) for query, key in pairs if key.terms), name)
        index = self._heads.setdefault(head, len(self.heads))
        if index == len(self.heads):
            self.heads.append(head)
        return index

    def read(self, head: int, value: Value) -> Value:
        """`value` where the head looks, or 0 where it sees nothing. So `ONE` tells which."""
        multiples = [*value.terms.values(), value.constant] if value.constant else [*value.terms.values()]
        if not multiples:
            return ZERO
        # Reading is linear, so a factor can move out, and more reads are then equal.
        factor = multiples[0] if len(multiples) == 1 else -1 if max(multiples) < 0 else 1
        if factor == 1:
            return self._node(Read(head, value))
        return self._node(Read(head, value * Fraction(1, factor))) * factor

    def hold(self, value: Value) -> Value:
        """The same value as a node of its own."""
        return self._node(Pointwise(value, False)) if value.terms else value

    def share(self, value: Value) -> Value:
        """The same value, held if it is large. Sums of earlier sums then stay linear in size."""
        return self.hold(value) if len(value.terms) > _SHARED_TERMS or value.bits > _SHARED_BITS else value

    def by_letter(self, value: Value) -> dict[int, Number]:
        """The sum of a value's letter tables, where it is not zero, by the letter's index."""
        sums: dict[int, Number] = {}
        for index, multiple in value.terms.items():
            if isinstance(node := self.nodes[index], LetterTable):
                for letter, number in node.entries:
                    sums[letter] = sums.get(letter, 0) + multiple * number
        return {letter: x if type(x) is int else plain(x) for letter, x in sums.items() if x}

    def operands(self, head: int) -> list[Value]:
        """The queries and keys of a head."""
        return [value for pair in self.heads[head].score for value in pair]

    def cone(self, roots: Iterable[Value]) -> list[int]:
        """The nodes that the values depend on, in ascending order."""
        needed = {index for value in roots for index in value.terms}
        heads = set()
        for index in reversed(range(len(self.nodes))):
            node = self.nodes[index]
            if index in needed and not isinstance(node, Leaf):
                needed.update(node.value.terms)
                if isinstance(node, Read) and node.head not in heads:
                    heads.add(node.head)
                    needed.update(k for value in self.operands(node.head) for k in value.terms)
        return sorted(needed)

    def heads_of(self, nodes: Iterable[int]) -> list[int]:
        """The heads that these nodes read, in the order of their first reads."""
        return list(dict.fromkeys(node.head for k in nodes if isinstance(node := self.nodes[k], Read)))

    def depths(self, roots: Iterable[Value]) -> dict[int, int]:
        """For each node of the values' cone, the longest chain of heads that leads up to it."""
        depths: dict[int, int] = {}
        scored: dict[int, int] = {}  # For each head, the depth of its queries and keys.

        def depth(value: Value) -> int:
            return max(map(depths.__getitem__, value.terms), default=0)

        for index in self.cone(roots):
            node = self.nodes[index]
            depths[index] = 0 if isinstance(node, Leaf) else depth(node.value)
            if isinstance(node, Read):
                if node.head not in scored:
                    scored[node.head] = max(map(depth, self.operands(node.head)), default=0)
                depths[index] = 1 + max(depths[index], scored[node.head])
        return depths

    def size(self, nodes: Sequence[int]) -> int:
        """The terms of these nodes, and of the heads that they read."""
        size = sum(len(value.terms) + 1 for head in self.heads_of(nodes) for value in self.operands(head))
        for node in map(self.nodes.__getitem__, nodes):
            size += 1 + (sum(map(len, node)) if isinstance(node, Leaf) else len(node.value.terms))
        return size

    def _node(self, node: Node) -> Value:
        fresh = Value({len(self.nodes): 1})
        value = self._nodes.setdefault(node, fresh)
        if value is fresh:
            self.nodes.append(node)
        return value

    @staticmethod
    def _tournament(values: Sequence[Value], better: Callable[[Value, Value], Value]) -> Value:
        level = list(values)
        while len(level) > 1:
            winners = list(map(better, level[::2], level[1::2]))
            level = winners + level[2 * len(winners) :]
        return level[0]


def by_query(score: Iterable[tuple[Value, Value]]) -> list[tuple[Value, Value]]:
    """The same sum of products, with the keys of each query added up. Constant queries count as `ONE`."""
    keys: dict[Value, list[tuple[Number, Value]]] = {}
    for query, key in score:
        weight, query = (1, query) if query.terms else (query.constant, ONE)
        keys.setdefault(query, []).append((weight, key))
    return [(query, Value.combination(parts)) for query, parts in keys.items()]


def plain(number: Number) -> Number:
    """Whole numbers are `int`, which is many times faster than `Fraction`."""
    return number.numerator if number.denominator == 1 else number
