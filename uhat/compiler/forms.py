"""The model as linear forms over nonlinear nodes, in which affine maps cost nothing.

Each node takes integer values, and its argument is scaled to lowest terms. So equal computations
share a node however the coordinates were scaled or ordered.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from automata.support.limits import Effort
from uhat.model.model import Affine, Attention, Mask, Model, Number, Relu, Row, Tie

ONE = -1  # The node of the constant term. Nodes from 0 are the letters' indicators, then all others.

Form = dict[int, Number]  # Coefficients by node, none zero. Never changed once it is shared.
Terms = tuple[tuple[int, int], ...]  # A form in lowest integer terms, sorted by node.


class Head(NamedTuple):
    """The score is the sum of `weight * query(i) * key(j)` over `products`."""

    mask: Mask
    tie: Tie
    products: tuple[tuple[int, Terms, Terms], ...]


class Node(NamedTuple):
    """`argument` where the numbered `head` looks, or with no head its ReLU."""

    argument: Terms
    head: int | None = None


class Forms:
    def __init__(self, model: Model, effort: Effort) -> None:
        self.letters = model.alphabet.size
        self.nodes: dict[int, Node] = {}
        self.heads: list[Head] = []
        self.names: dict[int, str] = {}  # Of nodes that are not zero exactly where a named value is not.
        self._numbers: dict[Node, int] = {}
        self._head_numbers: dict[Head, int] = {}
        self._effort = effort
        self.accept = lowest_terms(self._run(model))[1]

    def needed(self) -> Iterator[int]:
        """The nodes that acceptance depends on, each after those that it reads."""
        seen: set[int] = set()
        stack = [(node, False) for node, _ in reversed(self.accept)]
        while stack:
            number, expanded = stack.pop()
            if expanded:
                yield number
            elif number >= self.letters and number not in seen:
                seen.add(number)
                argument, head = self.nodes[number]
                score = (
                    [terms for _, *pair in self.heads[head].products for terms in pair]
                    if head is not None
                    else []
                )
                stack.append((number, True))
                stack += [(node, False) for terms in (argument, *score) for node, _ in reversed(terms)]

    def _run(self, model: Model) -> Form:
        vector: list[Form] = [{} for _ in range(model.embedding_width)]
        for letter, row in enumerate(model.embedding):
            for column, weight in row.items():
                vector[column][letter] = weight
        vector = [self._folded(form) for form in vector]
        named = sorted(model.names, key=lambda value: -value.depth)
        for depth, layer in enumerate(model.layers, 1):
            if isinstance(layer, Relu):
                for column in layer.coordinates:
                    vector[column] = self._relu(vector[column])
            elif isinstance(layer, Affine):
                vector = self._affine(layer, vector)
            else:
                vector = self._attention(layer, vector)
            while named and named[-1].depth <= depth:
                value = named.pop()
                if value.depth == depth and len(form := self._row(value.row, value.bias, vector)) == 1:
                    self.names.setdefault(next(iter(form)), value.name)
        return self._row(model.accept, 0, vector)

    def _affine(self, affine: Affine, vector: Sequence[Form]) -> list[Form]:
        return [self._row(row, bias, vector) for row, bias in zip(affine.rows, affine.bias, strict=True)]

    def _row(self, row: Row, bias: Number, vector: Sequence[Form]) -> Form:
        if len(row) == 1 and not bias:
            ((column, weight),) = row.items()
            if weight == 1:
                return vector[column]
        self._effort.spend(sum(len(vector[column]) for column in row))
        return combine([(bias, {ONE: 1}), *((weight, vector[column]) for column, weight in row.items())])

    def _attention(self, layer: Attention, vector: list[Form]) -> list[Form]:
        head, width = self._head(layer, vector), len(vector)
        result = []
        for row, bias in zip(layer.output.rows, layer.output.bias, strict=True):
            if not row or max(row) < width:
                result.append(self._row(row, bias, vector))
                continue
            own = self._row({k: weight for k, weight in row.items() if k < width}, bias, vector)
            seen = self._row({k - width: weight for k, weight in row.items() if k >= width}, 0, vector)
            scale, terms = lowest_terms(self._folded(seen))
            if terms and terms[-1][1] < 0:
                scale, terms = -scale, tuple((node, -weight) for node, weight in terms)
            result.append(combine([(1, own), (scale, {self._node(Node(terms, head)): 1})]) if terms else own)
        return result

    def _head(self, layer: Attention, vector: Sequence[Form]) -> int:
        products: list[tuple[Number, Terms, Terms]] = []
        for query, key in zip(
            self._affine(layer.query, vector), self._affine(layer.key, vector), strict=True
        ):
            # A constant in a key adds the same to the score of every position.
            moving = {node: weight for node, weight in self._folded(key).items() if node != ONE}
            if moving and (query := self._folded(query)):
                (query_scale, query_terms), (key_scale, key_terms) = lowest_terms(query), lowest_terms(moving)
                products.append((query_scale * key_scale, query_terms, key_terms))
        weights = dict(lowest_terms({k: product[0] for k, product in enumerate(products)})[1])
        head = Head(
            layer.mask, layer.tie, tuple((weights[k], *product[1:]) for k, product in enumerate(products))
        )
        if head not in self._head_numbers:
            self._head_numbers[head] = len(self.heads)
            self.heads.append(head)
        return self._head_numbers[head]

    def _relu(self, form: Form) -> Form:
        if all(node < self.letters for node in form):
            self._effort.spend(self.letters)
            values = {k: form.get(k, 0) + form.get(ONE, 0) for k in range(self.letters)}
            return self._folded({k: value for k, value in values.items() if value > 0})
        scale, terms = lowest_terms(form)
        return {self._node(Node(terms)): scale}

    def _folded(self, form: Form) -> Form:
        """The form with equal weights on all letters written as a constant."""
        if 0 not in form or any(form.get(k) != form[0] for k in range(self.letters)):
            return form
        rest = {node: weight for node, weight in form.items() if not 0 <= node < self.letters}
        return combine([(1, rest), (form[0], {ONE: 1})])

    def _node(self, node: Node) -> int:
        self._effort.spend(10 + len(node.argument))
        number = self._numbers.setdefault(node, self.letters + len(self.nodes))
        self.nodes[number] = node
        return number


def combine(parts: Iterable[tuple[Number, Form]]) -> Form:
    total: Form = {}
    for factor, form in parts:
        for node, weight in form.items() if factor else ():
            total[node] = total.get(node, 0) + factor * weight
    return {node: weight for node, weight in total.items() if weight}


def lowest_terms(form: Form) -> tuple[Number, Terms]:
    """A positive scale and coprime integer terms whose product is `form`."""
    below = lcm(*(weight.denominator for weight in form.values()))
    whole = {node: weight.numerator * (below // weight.denominator) for node, weight in form.items()}
    above = gcd(*whole.values()) or 1
    terms = tuple(sorted((node, weight // above) for node, weight in whole.items()))
    return above if below == 1 else Fraction(above, below), terms
