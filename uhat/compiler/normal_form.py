"""A graph in normal form: its nodes take integer values, and sums are written out.

Each node's argument is scaled to lowest terms, and its terms that depend on the letter alone are one
table. So equal computations share a node, however a model's coordinates were scaled, ordered or mixed.
"""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from math import gcd, lcm

from automata.support.limits import Effort
from uhat.model.graph import ZERO, Graph, LetterTable, PositionTable, Read, Value, plain
from uhat.model.graph_model import GraphModel
from uhat.model.layers import Number


def normalize(model: GraphModel, effort: Effort) -> GraphModel:
    """The same language. Every `Pointwise` node of the result is a ReLU, and every number an `int`."""
    return Normalizer(model, effort).result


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


class Normalizer:
    """Gives `normalize` its `result`, and knows which node or head of the `source` each one came from."""

    def __init__(self, model: GraphModel, effort: Effort) -> None:
        self.source, self.effort = model.graph, effort
        self.graph = Graph(self.source.alphabet)
        self.origins: list[int] = []
        self.head_origins: dict[int, int] = {}
        self.images: dict[int, Value] = {}  # For each node of the source, its value in the new graph.
        self.heads: dict[int, int] = {}
        self._tables: dict[int, int] = {}  # The letter tables of the new graph, with their lengths.
        for index in self.source.cone([model.accept]):
            self.add(index)
            self.origins += [index] * (len(self.graph.nodes) - len(self.origins))
        for name, value in self.source.names.items():
            if len(value.terms) == 1 and value.terms.keys() <= self.images.keys():
                self.graph.names[name] = self.image(value)
        self.result = GraphModel(self.graph, self.lowest(self.image(model.accept))[1], model.frame)

    def add(self, index: int) -> None:
        node = self.source.nodes[index]
        if isinstance(node, LetterTable):
            self.images[index] = self._table(dict(node.entries))
        elif isinstance(node, PositionTable):
            self.effort.spend(len(node.prefix) + len(node.cycle))
            scale = _common_factor([*node.prefix, *node.cycle])
            self.images[index] = self.graph.position(*([x // scale for x in part] for part in node)) * scale
        elif isinstance(node, Read):
            scale, value = self.lowest(self.image(node.value), signed=True)
            self.images[index] = _times(self.graph.read(self._head(node.head), value), scale)
        elif node.rectified:
            self.images[index] = self._relu(self.image(node.value))
        else:
            self.images[index] = self.image(node.value)

    def image(self, value: Value) -> Value:
        """The value in the new graph, with at most one letter table."""
        images = self.images
        self.effort.spend(10 + sum([len(images[k].terms) for k in value.terms]))
        value = Value.combination([(x, images[k]) for k, x in value.terms.items()], value.constant)
        tables = [k for k in value.terms if k in self._tables]
        if len(tables) > 1:
            self.effort.spend(sum(self._tables[k] for k in tables) // 4)
            letters, rest = split_letters(self.graph, value)
            return rest + self._table(letters)
        return value

    def lowest(self, value: Value, *, signed: bool = False) -> tuple[Number, Value]:
        """A scale and a value of coprime integers, whose product is the image `value`.

        The scale is positive. With `signed` it is the value's last number that is positive instead.
        """
        terms = sorted(value.terms.items(), key=lambda term: (term[0] not in self._tables, term[0]))
        numbers = [value.constant, *[x for _, x in terms]]
        self.effort.spend(len(numbers))
        if not any(numbers):
            return 1, ZERO
        scale = _common_factor(numbers) * (-1 if signed and numbers[-1] < 0 else 1)
        return scale, Value({k: x // scale for k, x in terms}, value.constant // scale)

    def _table(self, letters: dict[int, Number]) -> Value:
        """A constant, or a multiple of a table of coprime integers whose last is positive."""
        self.effort.spend(5 + len(letters))
        alphabet, numbers = self.graph.alphabet, set(letters.values()) - {0}
        if len(numbers) == 1 and len(letters) == alphabet.size and all(letters.values()):
            return Value.of(plain(numbers.pop()))
        if not numbers:
            return ZERO
        scale = _common_factor(numbers) * (1 if letters[max(k for k, x in letters.items() if x)] > 0 else -1)
        whole = {x: x // scale for x in (0, *numbers)}
        table = self.graph.table({alphabet.symbols[k]: whole[x] for k, x in letters.items()})
        self._tables[next(iter(table.terms))] = len(letters)
        return _times(table, scale)

    def _relu(self, value: Value) -> Value:
        if value.terms.keys() <= self._tables.keys():
            letters, rest = split_letters(self.graph, value)
            floor = max(rest.constant, 0)
            return self._table({k: max(x + rest.constant, 0) - floor for k, x in letters.items()}) + floor
        scale, value = self.lowest(value)
        return _times(self.graph.relu(value), scale)

    def _head(self, number: int) -> int:
        if number not in self.heads:
            head, weights, pairs = self.source.heads[number], [], []
            for query, key in head.score:
                # A constant in a key adds the same to the score of every position.
                key_scale, key = self.lowest(Value(self.image(key).terms))
                query_scale, query = self.lowest(self.image(query))
                weights.append(query_scale * key_scale)
                pairs.append((query, key))
            common = _common_factor(weights) or 1
            score = [(query, _times(key, x // common)) for x, (query, key) in zip(weights, pairs, strict=True)]
            self.heads[number] = self.graph.head(head.mask, head.tie, score)
            self.head_origins.setdefault(self.heads[number], number)
        return self.heads[number]


def _times(value: Value, factor: Number) -> Value:
    return value if factor == 1 else value * factor


def _common_factor(numbers: Collection[Number]) -> Number:
    """The greatest rational of which all these are whole multiples."""
    above, below = gcd(*[x.numerator for x in numbers]), lcm(*[x.denominator for x in numbers])
    return above if below == 1 else Fraction(above, below)
