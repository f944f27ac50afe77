"""Running a model on a word by its definition. Witnesses are replayed here, so it uses no translation.

A coordinate is held as a column of integers, one for each position, over a fixed denominator. A column is
a list, or an array where the work is worth importing numpy. Both are exact.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from math import gcd, lcm
from typing import Any, NamedTuple

from automata.alphabet import Word
from automata.trace import Trace
from uhat.model.attention import Column
from uhat.model.columns import Lists
from uhat.model.graph import Graph, LetterTable, PositionTable, Read, Value
from uhat.model.layers import Affine, Attention, Mask, Matrices, NamedValue, Number, Positions, Relu, Row, Tie

WORTH_ARRAYS = 6_000_000  # Operations on entries of lists that take as long as importing numpy.
SHORTEST_ARRAY = 100


class _Coordinate(NamedTuple):
    column: int
    denominator: int  # Positive, so a column has the sign of its values.


class _Step(NamedTuple):
    """`operation(constants, *columns at sources)` gives a new column."""

    operation: str  # A method of `Lists` and of `Arrays`.
    constants: Any
    sources: tuple[int, ...]


class _Program(NamedTuple):
    """Each step comes with the column that it makes, and those that nothing reads after it."""

    steps: list[tuple[int, _Step, list[int]]]
    results: Sequence[int]
    terms: int  # Operations for each position.
    ranks: int  # Products for a query and a key, over all heads.
    entries: int  # Of the longest table. A head may well meet that many distinct keys.

    def run(self, word: Word) -> list[Column]:
        length = len(word)
        work = length * self.terms + min(length, self.entries) ** 2 * self.ranks
        maker: Any = Lists(word)
        if length >= SHORTEST_ARRAY and work >= WORTH_ARRAYS:
            from uhat.model.arrays import Arrays

            maker = Arrays(word)
        columns: dict[int, object] = {}
        for made, (operation, constants, sources), spent in self.steps:
            columns[made] = getattr(maker, operation)(constants, *map(columns.__getitem__, sources))
            for column in spent:
                del columns[column]
        return [maker.listed(columns[column]) for column in self.results]


class Evaluator:
    """The steps that compute a model's values, from its layers or from its graph, whichever was given."""

    def __init__(self) -> None:
        self.steps: list[_Step] = []
        self.heads: list[tuple[str, int, int]] = []  # Name, depth and column of targets.
        self.named: dict[str, _Coordinate] = {}
        self.score = _Coordinate(0, 1)
        self._known: dict[_Step, int] = {}
        self._entries = 0

    @classmethod
    def of_layers(cls, model: Matrices) -> Evaluator:
        self = cls()
        names_at: dict[int, list[NamedValue]] = {}
        for named in model.names:
            names_at.setdefault(named.depth, []).append(named)
        vector = list(map(self._embed, model.embedding_columns()))
        for k in range(len(vector)) if model.positions != Positions() else ():
            vector[k] = self._combine({0: 1, 1: 1}, 0, [vector[k], self._count(*model.positions.column(k))])
        shown = {}
        for depth, layer in enumerate((None, *model.layers)):
            if isinstance(layer, Relu):
                for k in layer.coordinates:
                    vector[k] = self._derive("relu", vector[k])
            elif isinstance(layer, Affine):
                vector = self._apply(layer, vector)
            elif layer is not None:
                vector = self._attend(layer, vector, depth)
            for named in names_at.get(depth, ()):
                shown[named.name] = self._combine(named.row, named.bias, vector)
        self.named = {named.name: shown[named.name] for named in model.names}
        self.score = self._combine(model.accept, 0, vector)
        return self

    @classmethod
    def of_graph(cls, graph: Graph, accept: Value) -> Evaluator:
        self = cls()
        nodes: list[_Coordinate] = []

        def column(value: Value) -> _Coordinate:
            return self._combine(value.terms, value.constant, nodes)

        @cache
        def targets(number: int) -> int:
            head = graph.heads[number]
            return self._look(head.mask, head.tie, [(column(q), column(k)) for q, k in head.score])

        for node in graph.nodes:
            if isinstance(node, LetterTable):
                nodes.append(self._embed({graph.alphabet.symbols[k]: x for k, x in node.entries}))
            elif isinstance(node, PositionTable):
                nodes.append(self._count(*node))
            elif isinstance(node, Read):
                nodes.append(self._derive("fetch", column(node.value), targets(node.head)))
            else:
                nodes.append(
                    self._derive("relu", column(node.value)) if node.rectified else column(node.value)
                )
        self.heads = [(head.name, k + 1, targets(k)) for k, head in enumerate(graph.heads)]
        self.named = {name: column(value) for name, value in graph.names.items()}
        self.score = column(accept)
        return self

    def accepts(self, word: Word) -> bool:
        """Time and memory are linear in the word's length."""
        return self._verdict.run(word)[0][-1] > 0

    def trace(self, word: Word) -> Trace:
        """The run with each named value, where each head looks, and as `accept` the product `<t, v_i>`."""
        shown = {**self.named, "accept" if "accept" not in self.named else "<t, v>": self.score}
        wanted = [*(coordinate.column for coordinate in shown.values()), *(c for _, _, c in self.heads)]
        columns = dict(zip(wanted, self._program(wanted).run(word), strict=True))
        values = {name: _exact(columns[column], denominator) for name, (column, denominator) in shown.items()}
        heads: dict[str, list[int | None]] = {}
        for name, depth, column in self.heads:
            targets = [target + 1 if 0 <= target < len(word) else None for target in columns[column]]
            # One head may serve several layers, and is then shown once.
            if heads.setdefault(name or f"layer {depth}", targets) != targets:
                heads[f"{name} (layer {depth})"] = targets
        return Trace(word, columns[self.score.column][-1] > 0, values, heads)

    @cached_property
    def _verdict(self) -> _Program:
        return self._program([self.score.column])

    def _program(self, results: Sequence[int]) -> _Program:
        """Only the steps that the `results` depend on."""
        needed, steps = set(results), []
        for made in reversed(range(len(self.steps))):
            if made in needed:
                step = self.steps[made]
                steps.append((made, step, list(set(step.sources) - needed)))
                needed.update(step.sources)
        terms = sum(1 + len(step.sources) * (8 if step.operation == "targets" else 1) for _, step, _ in steps)
        ranks = sum(
            4 + len(step.sources) for _, step, _ in steps if step.operation == "targets" and step.sources
        )
        return _Program(steps[::-1], results, terms, ranks, self._entries)

    def _step(self, operation: str, constants: object, *sources: int) -> int:
        step = _Step(operation, constants, sources)
        column = self._known.setdefault(step, len(self.steps))
        if column == len(self.steps):
            self.steps.append(step)
        return column

    def _derive(self, operation: str, source: _Coordinate, *others: int) -> _Coordinate:
        """For operations that keep the denominator."""
        return _Coordinate(self._step(operation, None, source.column, *others), source.denominator)

    def _embed(self, table: Mapping[str, Number]) -> _Coordinate:
        denominator = lcm(*(value.denominator for value in table.values()))
        whole = {s: x.numerator * (denominator // x.denominator) for s, x in table.items()}
        self.steps.append(_Step("by_letter", whole, ()))
        self._entries = max(self._entries, len(table))
        return _Coordinate(len(self.steps) - 1, denominator)

    def _count(self, prefix: Sequence[Number], period: Sequence[Number]) -> _Coordinate:
        denominator = lcm(*(value.denominator for value in (*prefix, *period)))
        whole = tuple(tuple(int(x * denominator) for x in part) for part in (prefix, period))
        self._entries = max(self._entries, len(prefix) + len(period))
        return _Coordinate(self._step("by_position", whole), denominator)

    def _apply(self, affine: Affine, vector: Sequence[_Coordinate]) -> list[_Coordinate]:
        return [self._combine(row, bias, vector) for row, bias in zip(affine.rows, affine.bias, strict=True)]

    def _combine(self, row: Row, bias: Number, vector: Sequence[_Coordinate]) -> _Coordinate:
        if len(row) == 1 and not bias:
            ((k, weight),) = row.items()
            if weight == 1:
                return vector[k]
        sources = [vector[k] for k in row]
        if type(bias) is int and all([type(w) is int for w in row.values()] + [d == 1 for _, d in sources]):
            return _Coordinate(self._step("affine", (tuple(row.values()), bias), *[c for c, _ in sources]), 1)
        below = [w.denominator * d for w, (_, d) in zip(row.values(), sources, strict=True)]
        denominator = lcm(bias.denominator, *below)
        weights = [w.numerator * (denominator // d) for w, d in zip(row.values(), below, strict=True)]
        offset = bias.numerator * (denominator // bias.denominator)
        common = gcd(denominator, offset, *weights)
        constants = tuple(weight // common for weight in weights), offset // common
        column = self._step("affine", constants, *[c for c, _ in sources])
        return _Coordinate(column, denominator // common)

    def _attend(self, layer: Attention, vector: list[_Coordinate], depth: int) -> list[_Coordinate]:
        query, key = layer.query, layer.key
        # A zero query or a constant key adds the same to every score that one position compares.
        telling = [k for k, row in enumerate(key.rows) if row and (query.rows[k] or query.bias[k])]
        pairs = [
            (
                self._combine(query.rows[k], query.bias[k], vector),
                self._combine(key.rows[k], key.bias[k], vector),
            )
            for k in telling
        ]
        targets = self._look(layer.mask, layer.tie, pairs)
        self.heads.append((layer.name, depth, targets))
        both, width = vector + vector, len(vector)
        for k in {k for row in layer.output.rows for k in row if k >= width}:
            both[k] = self._derive("fetch", both[k], targets)
        return self._apply(layer.output, both)

    def _look(self, mask: Mask, tie: Tie, pairs: Sequence[tuple[_Coordinate, _Coordinate]]) -> int:
        """The column of a head's targets, from its pairs of a query and a key."""
        below = [q.denominator * k.denominator for q, k in pairs]
        denominator = lcm(*below)
        scaled = [
            q.column if d == denominator else self._step("affine", ((denominator // d,), 0), q.column)
            for (q, _), d in zip(pairs, below, strict=True)
        ]
        return self._step("targets", (mask, tie), *scaled, *(k.column for _, k in pairs))


def _exact(column: Column, denominator: int) -> Sequence[Number]:
    values = {x: Fraction(x, denominator) if x % denominator else x // denominator for x in set(column)}
    return [values[x] for x in column]
