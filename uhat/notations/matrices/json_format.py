"""A model as raw matrices in JSON."""

from __future__ import annotations

from automata.reading.json_document import Json
from automata.support.limits import Limits
from uhat.model.layers import Affine, Attention, Layer, Mask, Relu, Tie
from uhat.model.measures import affine_maps
from uhat.model.model import Model
from uhat.notations.matrices.rows import MatrixReader, affine_members, dense_text, embedding_members, entries

_INPUT = "coordinate of the layer's input"


def read_model(document: Json) -> Model:
    document.require_version(1)
    document.allow_only("format", "version", "alphabet", "embedding", "layers", "accept")
    matrices = MatrixReader()
    alphabet = document.member("alphabet").alphabet()
    embedding_width, embedding = matrices.embedding(document.member("embedding"), alphabet)
    layers, width = [], embedding_width
    for value in document.member("layers").elements():
        layer = _read_layer(value, width, matrices)
        layers.append(layer)
        if not isinstance(layer, Relu):
            width = len((layer.output if isinstance(layer, Attention) else layer).rows)
    accept = matrices.row(document.member("accept"), width, "coordinate of the final vector")
    return Model(alphabet, embedding_width, embedding, tuple(layers), accept)


def _read_layer(value: Json, width: int, matrices: MatrixReader) -> Layer:
    kind = value.member("type").choice(("attention", "relu", "affine"))
    if kind == "affine":
        return matrices.affine(value, width, _INPUT, "type")
    if kind == "relu":
        value.allow_only("type", "coordinates")
        listed = value.member("coordinates").elements()
        return Relu(tuple(dict.fromkeys(coordinate.integer(0, width - 1) for coordinate in listed)))
    value.allow_only("type", "mask", "tie", "query", "key", "output")
    mask = Mask(value.member("mask").choice(tuple(Mask)))
    tie = Tie(value.member("tie").choice(tuple(Tie)))
    query = matrices.affine(value.member("query"), width, _INPUT)
    key = matrices.affine(value.member("key"), width, _INPUT)
    if len(query.rows) != len(key.rows):
        raise value.member("key").error(
            f"the key has {len(key.rows):,} rows and the query {len(query.rows):,}",
            "a score is their inner product, so give both the same number",
        )
    output = matrices.affine(value.member("output"), 2 * width, f"{_INPUT} and then of the attended vector")
    return Attention(mask, tie, query, key, output)


def write_model(model: Model, limits: Limits) -> str:
    """The format holds no names, so those of values and heads are lost."""
    widths = model.widths
    size = model.alphabet.size * widths[0] + sum(entries(affine) for affine, _ in affine_maps(model))
    limits.check_size(size, "the model")
    layers = ",".join(
        f"\n  {{{_layer_members(layer, width)}}}" for layer, width in zip(model.layers, widths, strict=False)
    )
    return (
        '{"format": "uhat", "version": 1,\n'
        f"{embedding_members(model.alphabet, model.embedding, widths[0])},\n"
        f' "layers": [{layers}],\n'
        f' "accept": {dense_text(model.accept, widths[-1])}}}\n'
    )


def _layer_members(layer: Layer, width: int) -> str:
    if isinstance(layer, Relu):
        return f'"type": "relu", "coordinates": {list(layer.coordinates)}'
    if isinstance(layer, Affine):
        return f'"type": "affine", {affine_members(layer, width)}'
    return (
        f'"type": "attention", "mask": "{layer.mask}", "tie": "{layer.tie}",\n'
        f'   "query": {{{affine_members(layer.query, width)}}},\n'
        f'   "key": {{{affine_members(layer.key, width)}}},\n'
        f'   "output": {{{affine_members(layer.output, 2 * width)}}}'
    )
