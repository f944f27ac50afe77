"""Compiling a start token away.

Every position carries a copy of the start token's vector beside its own. A head that could pick the
start token must compare two bilinear scores, which no ReLU can do, so attention does it: the first
position shows the start token's key, once against the later keys and once against its own.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from automata.alphabet import Alphabet
from automata.trace import Trace
from uhat.model.bounds import Bound, row_bound, vector_bounds, with_attended
from uhat.model.graph import ONE, ZERO, Graph, Value
from uhat.model.layers import Affine, Attention, Layer, Mask, Number, Relu, Row, Tie
from uhat.model.layout import lay_out
from uhat.model.model import Model

Vector = list[Value]

_BACKWARDS = (Mask.BEFORE, Mask.UP_TO)


def without_start(model: Model, start: str, *, read_at_start: bool = False) -> Model:
    """A model over the other symbols that accepts `w` when `model` accepts `start w`.

    With `read_at_start` the verdict is read at the start token. The result has a constant number of
    heads for each of `model`, and looks only backwards if `model` does.
    """
    layers = tuple(
        replace(layer, name=f"head{k}") if isinstance(layer, Attention) else layer
        for k, layer in enumerate(model.layers)
    )
    compiler = _Compiler(replace(model, layers=layers, names=()), start)
    for layer, bounds in zip(layers, vector_bounds(model), strict=False):
        compiler.add(layer, bounds)
    read = compiler.start if read_at_start else compiler.own
    return lay_out(compiler.graph, accept=_dot(model.accept, read))


class _Offer(NamedTuple):
    """What the letters and the start token offer to one head. No value is larger than its magnitude."""

    tie: Tie
    key: Vector
    start_key: Vector
    value: Vector
    start_value: Vector
    magnitudes: list[Number]


class _Compiler:
    """`own` and `start` are the original's vectors at this position and at the start token."""

    def __init__(self, model: Model, start: str) -> None:
        rows = dict(zip(model.alphabet.symbols, model.embedding, strict=True))
        start_row = rows.pop(start)
        self.graph = graph = Graph(Alphabet(rows))
        columns = range(model.embedding_width)
        self.own = [graph.table({letter: row.get(k, 0) for letter, row in rows.items()}) for k in columns]
        self.start = [Value.of(start_row.get(k, 0)) for k in columns]
        self.not_first = graph.read(graph.head(Mask.BEFORE, Tie.RIGHTMOST), ONE)
        self.one_letter_runs: Mapping[str, Trace] = {letter: model.record([start, letter]) for letter in rows}
        self.causal = True

    def add(self, layer: Layer, bounds: Sequence[Bound]) -> None:
        if isinstance(layer, Relu):
            for vector in (self.own, self.start):
                for k in layer.coordinates:
                    vector[k] = self.graph.relu(vector[k])
        elif isinstance(layer, Affine):
            self.own, self.start = self._apply(layer, self.own), self._apply(layer, self.start)
        else:
            self._attention(layer, bounds)
            self.causal &= layer.mask in _BACKWARDS

    def _attention(self, head: Attention, bounds: Sequence[Bound]) -> None:
        nothing = [ZERO] * len(self.own)
        attended = ({k: w for k, w in row.items() if k >= len(nothing)} for row in head.output.rows)
        parts = {r: part for r, part in enumerate(attended) if part}
        both = with_attended(bounds)
        offer = _Offer(
            head.tie,
            self._apply(head.key, self.own),
            self._apply(head.key, self.start),
            [_dot(part, nothing + self.own) for part in parts.values()],
            [_dot(part, nothing + self.start) for part in parts.values()],
            [row_bound(part, 0, both).magnitude for part in parts.values()],
        )
        fetched = self._fetched_by_letter(head, offer), self._fetched_by_start(head, offer)
        self.own, self.start = (self._apply(head.output, v + nothing) for v in (self.own, self.start))
        for vector, results in zip((self.own, self.start), fetched, strict=True):
            for r, result in zip(parts, results, strict=True):
                vector[r] += result

    def _fetched_by_letter(self, head: Attention, offer: _Offer) -> Vector:
        query = self._apply(head.query, self.own)
        if head.mask in (Mask.AFTER, Mask.FROM):
            return self._attend(head.mask, head.tie, query, offer.key, offer.value)
        return self._contest(offer, head.mask, query, self._picks_lone_letter(head, 1))

    def _fetched_by_start(self, head: Attention, offer: _Offer) -> Vector:
        if head.mask in _BACKWARDS:
            return offer.start_value if head.mask is Mask.UP_TO else [ZERO] * len(offer.value)
        query = self._apply(head.query, self.start)
        if head.mask is Mask.AFTER:
            return self._attend(Mask.ALL, head.tie, query, offer.key, offer.value)
        return self._contest(offer, Mask.ALL, query, self._picks_lone_letter(head, 0))

    def _picks_lone_letter(self, head: Attention, index: int) -> Value:
        """Whether the head picks this position's letter on the word `start letter`, from `index`."""
        runs = self.one_letter_runs.items()
        return self.graph.table({letter: int(run.heads[head.name][index] == 2) for letter, run in runs})

    def _contest(self, offer: _Offer, mask: Mask, query: Vector, picks_lone_letter: Value) -> Vector:
        """The value that `query` picks among the start token and the letters that `mask` allows."""
        best = self._attend(mask, offer.tie, query, offer.key, offer.value)
        if any(q != ZERO for q in query):
            wins = self._start_wins(offer, mask, query, picks_lone_letter)
        elif offer.tie is Tie.LEFTMOST:
            return offer.start_value
        elif mask is Mask.BEFORE:
            wins = 1 - self.not_first
        else:
            return best
        picked = []
        for mine, theirs, magnitude in zip(best, offer.start_value, offer.magnitudes, strict=True):
            # For a bit b and |x| <= m, the product b x is relu(x + 2 m b - m) - m b.
            m = 1 << ceil(2 * magnitude).bit_length()
            picked.append(mine + self.graph.relu(theirs - mine + 2 * m * wins - m) - m * wins)
        return picked

    def _start_wins(self, offer: _Offer, mask: Mask, query: Vector, picks_lone_letter: Value) -> Value:
        """1 where the start token beats both the first letter and the later ones, else 0."""
        gap = _minus(offer.start_key, offer.key)
        first_gap = self._attend(Mask.UP_TO, Tie.LEFTMOST, [], [], gap)
        first_gap_later = self._attend(Mask.BEFORE, Tie.LEFTMOST, [], [], gap)
        # Both show the start token's key first. Later they show each letter's own, or the first letter's.
        against_rest = _minus(offer.key, _minus(first_gap_later, first_gap))
        against_first = _minus(offer.start_key, first_gap_later)
        backwards = mask is Mask.BEFORE or (mask is Mask.UP_TO and self.causal)
        duel = Mask.UP_TO if backwards else Mask.ALL
        (losses,) = self._attend(mask, offer.tie, query, against_rest, [self.not_first])
        losses += self._attend(duel, offer.tie, query, against_first, [self.not_first])[0]
        if mask is not Mask.BEFORE:
            # Where the duel sees one position only, its outcome depends on nothing but the letter there.
            not_last = ZERO if backwards else self._attend(Mask.AFTER, Tie.LEFTMOST, [], [], [ONE])[0]
            losses += self.graph.relu(picks_lone_letter - self.not_first - not_last)
        return self.graph.relu(1 - losses)

    def _attend(self, mask: Mask, tie: Tie, query: Vector, key: Vector, values: Vector) -> Vector:
        head = self.graph.head(mask, tie, zip(query, key, strict=True))
        return [self.graph.read(head, value) for value in values]

    def _apply(self, affine: Affine, vector: Vector) -> Vector:
        pairs = zip(affine.rows, affine.bias, strict=True)
        return [self.graph.share(_dot(row, vector, bias)) for row, bias in pairs]


def _dot(row: Row, vector: Vector, bias: Number = 0) -> Value:
    return Value.combination(((weight, vector[k]) for k, weight in row.items()), bias)


def _minus(left: Vector, right: Vector) -> Vector:
    return [a - b for a, b in zip(left, right, strict=True)]
