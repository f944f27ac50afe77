"""A model as stages of integer arithmetic, cut down to the coordinates that something reads.

A stage is an attention layer with the position-wise layers after it. The last position alone decides,
so it needs more coordinates than the inner ones, and each stage is cut down once for either.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import lcm
from operator import add, mul
from typing import NamedTuple

from automata.support.limits import Effort
from uhat.model.layers import Affine, Attention, Mask, Relu, Tie
from uhat.model.model import Model

Vector = tuple[int, ...]
Form = dict[int, int]  # Weights by column.
_BIAS = -1  # The column of a form's constant.


class IntegerMap:
    """An affine map on vectors that list only `columns`. Other columns count as zero."""

    def __init__(self, forms: Iterable[Form], columns: Sequence[int], effort: Effort) -> None:
        place = {column: k for k, column in enumerate(columns)}
        self._rows: list[tuple[list[int], list[int] | None, int]] = []
        self._terms = self._bits = 0
        for form in forms:
            effort.spend(2 + len(form) // 2)
            used = [column for column in form if column in place]
            if 2 * len(used) > len(columns):
                weights, places = [form.get(column, 0) for column in columns], None
            else:
                weights, places = [form[column] for column in used], [place[column] for column in used]
            self._rows.append((weights, places, form.get(_BIAS, 0)))
            self._terms += len(weights)
            self._bits = max(self._bits, bit_length(weights))

    def __call__(self, vector: Vector, effort: Effort) -> Vector:
        effort.spend(1 + len(self._rows) // 2 + product_cost(self._terms, self._bits, bit_length(vector)))
        entry = vector.__getitem__
        return tuple(
            [
                sum(map(mul, weights, vector if places is None else map(entry, places)), bias)
                for weights, places, bias in self._rows
            ]
        )


def bit_length(numbers: Iterable[int]) -> int:
    return max(map(int.bit_length, numbers), default=0)


def product_cost(products: int, bits: int, other_bits: int) -> int:
    """The effort of summing so many products of numbers with these lengths."""
    return products * (32 + (1 + bits // 30) * (1 + other_bits // 30)) // 512


class StageMaps(NamedTuple):
    """What a stage computes at one kind of position."""

    query: IntegerMap | None  # None if the result does not depend on where the head looks.
    key: IntegerMap
    shown: list[int]  # The places in the vector that another position may fetch.
    own: IntegerMap
    fetched: IntegerMap  # Of the shown entries. Its result is added to that of `own`.
    clipped: list[list[bool]]  # Where a ReLU follows: for that sum, and then for each of `later`.
    later: list[IntegerMap]

    def finish(self, own: Vector, fetched: Vector, effort: Effort) -> Vector:
        effort.spend(2 + len(own) // 6)
        vector = _relu(map(add, own, fetched), self.clipped[0])
        for step, clipped in zip(self.later, self.clipped[1:], strict=True):
            vector = _relu(step(vector, effort), clipped)
        return vector


class Stage(NamedTuple):
    mask: Mask
    tie: Tie
    paths: tuple[StageMaps, StageMaps]  # At inner positions, and at the last.


@dataclass
class _Block:
    """Affine maps in a row, and the ReLU after them."""

    maps: list[list[Form]]
    clipped: set[int] = field(default_factory=set)


class _Layers(NamedTuple):
    mask: Mask
    tie: Tie
    width: int
    query: list[Form]
    key: list[Form]
    blocks: list[_Block]


def plan_stages(model: Model, effort: Effort) -> tuple[list[tuple[Vector, Vector]], list[Stage]]:
    """Each letter's vector at an inner and at the last position, and the stages that follow.

    The final vector is empty at inner positions. At the last it is one number, positive to accept.
    """
    embedding, unit = _scaled(Affine(model.embedding, (0,) * len(model.embedding)), 1, effort)
    needed: tuple[list[int], list[int]] = ([], [0])
    stages = []
    for layers in reversed(_group(model, unit, effort)):
        stage, needed = _cut(layers, needed, effort)
        stages.append(stage)
    effort.spend(len(embedding) * (1 + len(needed[1]) // 4))
    inner, last = ([tuple([form.get(k, 0) for k in columns]) for form in embedding] for columns in needed)
    return list(zip(inner, last, strict=True)), stages[::-1]


def _group(model: Model, unit: int, effort: Effort) -> list[_Layers]:
    """The layers in integers. All vectors at one depth are `unit` times their true value."""
    width = model.embedding_width
    effort.spend(width)
    # What precedes the first attention layer is a stage whose head fetches nothing.
    groups = [_Layers(Mask.BEFORE, Tie.LEFTMOST, width, [], [], [_Block([[{k: 1} for k in range(width)]])])]
    for layer in (*model.layers, Affine((model.accept,), (0,))):
        blocks = groups[-1].blocks
        if isinstance(layer, Relu):
            effort.spend(1 + len(layer.coordinates) // 8)
            blocks[-1].clipped.update(layer.coordinates)
            continue
        forms, factor = _scaled(layer.output if isinstance(layer, Attention) else layer, unit, effort)
        if isinstance(layer, Attention):
            # A positive factor on all scores keeps their order.
            query, key = _scaled(layer.query, unit, effort)[0], _scaled(layer.key, unit, effort)[0]
            groups.append(_Layers(layer.mask, layer.tie, width, query, key, [_Block([forms])]))
        elif blocks[-1].clipped:
            blocks.append(_Block([forms]))
        else:
            blocks[-1].maps.append(forms)
        width, unit = len(forms), unit * factor
    return groups


def _scaled(affine: Affine, unit: int, effort: Effort) -> tuple[list[Form], int]:
    """Integer forms for inputs that are `unit` times too large, and the further factor on their results."""
    weights = sum(map(len, affine.rows)) + len(affine.rows)
    effort.spend(1 + weights)
    factor = 1
    denominators = {w.denominator for row in affine.rows for w in row.values()}
    for denominator in sorted(denominators.union(bias.denominator for bias in affine.bias)):
        effort.spend(product_cost(4, factor.bit_length(), denominator.bit_length()))
        factor = lcm(factor, denominator)
    effort.spend(product_cost(weights, factor.bit_length(), unit.bit_length()))
    forms = []
    for row, bias in zip(affine.rows, affine.bias, strict=True):
        form = {k: w.numerator * (factor // w.denominator) for k, w in row.items() if w}
        if bias:
            form[_BIAS] = bias.numerator * (factor // bias.denominator) * unit
        forms.append(form)
    return forms, factor


def _cut(
    layers: _Layers, needed: tuple[list[int], list[int]], effort: Effort
) -> tuple[Stage, tuple[list[int], list[int]]]:
    """The stage that yields the `needed` coordinates, and the coordinates that it needs in turn."""
    width = layers.width
    chains = [_chain(layers.blocks, wanted, effort) for wanted in needed]
    firsts = [chain[0][0] for chain in chains]
    if layers.mask in (Mask.AFTER, Mask.FROM):
        # From the last position such a head sees nothing, or only that position.
        itself = {k: {k: 1} for k in range(width)}
        seen = {width + k: form if layers.mask is Mask.FROM else {} for k, form in itself.items()}
        firsts[1] = _compose(firsts[1], itself | seen, effort)
    fetched = [[{k - width: w for k, w in form.items() if k >= width} for form in first] for first in firsts]
    shown = _columns(fetched[0] + fetched[1])
    terms = [(q, k) for q, k in zip(layers.query, layers.key, strict=True) if shown and q and _columns([k])]
    query, key = [q for q, _ in terms], [k for _, k in terms]
    paths, inputs = [], []
    for chain, first, fetch in zip(chains, firsts, fetched, strict=True):
        looks = any(fetch)
        columns = sorted({*shown, *(k for k in _columns(first + key + query * looks) if k < width)})
        place = {column: k for k, column in enumerate(columns)}
        inputs.append(columns)
        paths.append(
            StageMaps(
                query=IntegerMap(query, columns, effort) if looks else None,
                key=IntegerMap(key, columns, effort),
                shown=[place[column] for column in shown],
                own=IntegerMap(first, columns, effort),
                fetched=IntegerMap(fetch, shown, effort),
                clipped=[clipped for _, clipped in chain],
                later=[IntegerMap(forms, _columns(forms), effort) for forms, _ in chain[1:]],
            )
        )
    return Stage(layers.mask, layers.tie, (paths[0], paths[1])), (inputs[0], inputs[1])


def _chain(blocks: list[_Block], wanted: list[int], effort: Effort) -> list[tuple[list[Form], list[bool]]]:
    """For each block, the forms of the results that are read, and which of them a ReLU clips."""
    chain = []
    for block in reversed(blocks):
        forms = [block.maps[-1][k] for k in wanted]
        for earlier in reversed(block.maps[:-1]):
            forms = _compose(forms, earlier, effort)
        effort.spend(1 + sum(map(len, forms)) // 4)
        chain.append((forms, [k in block.clipped for k in wanted]))
        wanted = _columns(forms)
    return chain[::-1]


def _compose(outer: list[Form], inner: Sequence[Form] | Mapping[int, Form], effort: Effort) -> list[Form]:
    composed = []
    for form in outer:
        total: Form = {}
        for column, weight in form.items():
            part = {_BIAS: 1} if column == _BIAS else inner[column]
            effort.spend(1 + 3 * product_cost(len(part), weight.bit_length(), bit_length(part.values())))
            for k, w in part.items():
                total[k] = total.get(k, 0) + weight * w
        composed.append({k: w for k, w in total.items() if w})
    return composed


def _columns(forms: Iterable[Form]) -> list[int]:
    return sorted({column for form in forms for column in form} - {_BIAS})


def _relu(entries: Iterable[int], clipped: list[bool]) -> Vector:
    return tuple([0 if clip and x < 0 else x for x, clip in zip(entries, clipped, strict=True)])
