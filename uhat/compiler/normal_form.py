"""A graph in normal form: its nodes take integer values, and sums are written out.

Each node's argument is scaled to lowest terms, and its terms that depend on the letter alone are one
table. So equal computations share a node, however a model's coordinates were scaled, ordered or mixed.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from math import gcd, lcm

from automata.support.limits import Effort
from uhat.model.graph import ZERO, Graph, LetterTable, PositionTable, Read, Value
from uhat.model.graph_model import GraphModel
from uhat.model.layers import Number


def normalize(model: GraphModel, effort: Effort) -> GraphModel:
    """The same language. Every `Pointwise` node of the result is a ReLU, and every number an `int`."""
    normalizer = _Normalizer(model.graph, effort)
    for index in model.graph.cone([model.accept]):
        normalizer.add(index)
    images, graph = normalizer.images, normalizer.graph
    for name, value in model.graph.names.items():
        if len(value.terms) == 1 and value.terms.keys() <= images.keys():
            graph.names[name] = normalizer.image(value)
    return GraphModel(graph, normalizer.lowest(normalizer.image(model.accept))[1], model.frame)


def split_letters(graph: Graph, value: Value) -> tuple[dict[int, Number], Value]:
    """The sum of a value's letter tables, by the letter's index, and the rest of the value."""
    letters: dict[int, Number] = {}
    rest = {}
    for index, multiple in value.terms.items():
        if isinstance(node := graph.nodes[index], LetterTable):
            for letter, number in node.entries:
                letters[letter] = letters.get(letter, 0) + multiple * number
        else:
            rest[index] = multiple
    letters = {letter: number for letter, number in letters.items() if number}
    if len(letters) == graph.alphabet.size and len(numbers := set(letters.values())) == 1:
        return {}, Value(rest, value.constant + numbers.pop())
    return letters, Value(rest, value.constant)


class _Normalizer:
    def __init__(self, source: Graph, effort: Effort) -> None:
        self.source, self.effort = source, effort
        self.graph = Graph(source.alphabet)
        self.images: dict[int, Value] = {}  # For each node of the source, its value in the new graph.
        self.heads: dict[int, int] = {}

    def add(self, index: int) -> None:
        node = self.source.nodes[index]
        if isinstance(node, LetterTable):
            self.images[index] = self._table(dict(node.entries))
        elif isinstance(node, PositionTable):
            scale = _common_factor([*node.prefix, *node.cycle])
            self.images[index] = self.graph.position(*([x // scale for x in part] for part in node)) * scale
        elif isinstance(node, Read):
            scale, value = self.lowest(self.image(node.value), signed=True)
            self.images[index] = self.graph.read(self._head(node.head), value) * scale
        elif node.rectified:
            self.images[index] = self._relu(self.image(node.value))
        else:
            letters, rest = split_letters(self.graph, self.image(node.value))
            self.images[index] = rest + self._table(letters)

    def image(self, value: Value) -> Value:
        self.effort.spend(10 + sum(len(self.images[k].terms) for k in value.terms))
        return Value.combination(((x, self.images[k]) for k, x in value.terms.items()), value.constant)

    def lowest(self, value: Value, *, signed: bool = False) -> tuple[Number, Value]:
        """A scale and a value of coprime integers, whose product is `value`.

        The scale is positive. With `signed` it is the value's last number that is positive instead.
        """
        letters, rest = split_letters(self.graph, value)
        terms = sorted(rest.terms.items())
        numbers = [rest.constant, *(x for _, x in sorted(letters.items())), *(x for _, x in terms)]
        self.effort.spend(len(numbers))
        if not any(numbers):
            return 1, ZERO
        scale = _common_factor(numbers) * (-1 if signed and numbers[-1] < 0 else 1)
        whole = Value({k: x // scale for k, x in terms}, rest.constant // scale)
        return scale, self._table({k: x // scale for k, x in letters.items()}) + whole if letters else whole

    def _table(self, letters: dict[int, Number]) -> Value:
        self.effort.spend(len(letters))
        symbols = self.graph.alphabet.symbols
        return self.graph.table({symbols[k]: x for k, x in letters.items()})

    def _relu(self, value: Value) -> Value:
        if all(isinstance(self.graph.nodes[k], LetterTable) for k in value.terms):
            letters, rest = split_letters(self.graph, value)
            floor = max(rest.constant, 0)
            return self._table({k: max(x + rest.constant, 0) - floor for k, x in letters.items()}) + floor
        scale, value = self.lowest(value)
        return self.graph.relu(value) * scale

    def _head(self, number: int) -> int:
        if number not in self.heads:
            head, weights, pairs = self.source.heads[number], [], []
            for query, key in head.score:
                letters, rest = split_letters(self.graph, self.image(key))
                # A constant in a key adds the same to the score of every position.
                key_scale, key = self.lowest(Value(rest.terms) + self._table(letters))
                query_scale, query = self.lowest(self.image(query))
                weights.append(query_scale * key_scale)
                pairs.append((query, key))
            common = _common_factor(weights) or 1
            score = [(query, key * (x // common)) for x, (query, key) in zip(weights, pairs, strict=True)]
            self.heads[number] = self.graph.head(head.mask, head.tie, score)
        return self.heads[number]


def _common_factor(numbers: Iterable[Number]) -> Number:
    """The greatest rational of which all these are whole multiples."""
    listed = list(numbers)
    above, below = gcd(*(x.numerator for x in listed)), lcm(*(x.denominator for x in listed))
    return above if below == 1 else Fraction(above, below)
