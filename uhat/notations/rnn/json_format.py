"""A recurrent network in JSON."""

from __future__ import annotations

from automata.reading.json_document import Json
from automata.support.limits import Limits
from uhat.model.layers import Number
from uhat.notations.matrices.rows import (
    MatrixReader,
    affine_members,
    dense_text,
    embedding_members,
    entries,
    number_text,
    vector_text,
)
from uhat.notations.rnn.network import Rnn

MAX_PRECISION = 64  # Bits on each side of the point.

_KEYS = (
    "format",
    "version",
    "alphabet",
    "embedding",
    "precision",
    "initial",
    "layers",
    "accept",
    "threshold",
)
_COLUMN = "state unit, coordinate of the embedding and unit of the earlier layers"


def read_rnn(document: Json) -> Rnn:
    document.require_version(1)
    document.allow_only(*_KEYS)
    matrices = MatrixReader()
    alphabet = document.member("alphabet").alphabet()
    width, embedding = matrices.embedding(document.member("embedding"), alphabet)
    precision = _read_precision(document.member("precision"))
    initial = tuple(_read_unit(value, *precision) for value in document.member("initial").elements())
    layers, columns = [], len(initial) + width
    for value in document.member("layers").elements():
        layers.append(matrices.affine(value, columns, _COLUMN))
        columns += len(layers[-1].rows)
    if not layers or len(layers[-1].rows) != len(initial):
        raise document.member("layers").error(
            f"the last layer is the new state, so it needs {len(initial):,} rows",
            "give it one row for each entry of initial",
        )
    accept = matrices.row(document.member("accept"), len(initial), "state unit")
    given = document.optional("threshold")
    threshold = given.rational() if given else 0
    return Rnn(alphabet, *precision, width, embedding, initial, tuple(layers), accept, threshold)


def _read_precision(value: Json) -> tuple[int, int]:
    value.allow_only("integer_bits", "fraction_bits")
    integer_bits = value.member("integer_bits").integer(0, MAX_PRECISION)
    fraction_bits = value.member("fraction_bits").integer(0, MAX_PRECISION)
    if not integer_bits + fraction_bits:
        raise value.error("a unit needs at least one bit")
    return integer_bits, fraction_bits


def _read_unit(value: Json, integer_bits: int, fraction_bits: int) -> Number:
    number = value.rational()
    if not 0 <= number < 1 << integer_bits or (1 << fraction_bits) % number.denominator:
        raise value.error(
            "a unit cannot hold this number",
            f"give a multiple of 2^-{fraction_bits} that is at least 0 and less than 2^{integer_bits}",
        )
    return number


def write_rnn(rnn: Rnn, limits: Limits) -> str:
    limits.check_size(rnn.alphabet.size * rnn.embedding_width + sum(map(entries, rnn.layers)), "the network")
    layers = ",".join(f"\n  {{{members}}}" for members in map(affine_members, rnn.layers, rnn.columns))
    threshold = f', "threshold": {number_text(rnn.threshold)}' if rnn.threshold else ""
    return (
        '{"format": "rnn", "version": 1,\n'
        f"{embedding_members(rnn.alphabet, rnn.embedding, rnn.embedding_width)},\n"
        f' "precision": {{"integer_bits": {rnn.integer_bits}, "fraction_bits": {rnn.fraction_bits}}},\n'
        f' "initial": {vector_text(rnn.initial)},\n'
        f' "layers": [{layers}],\n'
        f' "accept": {dense_text(rnn.accept, len(rnn.initial))}{threshold}}}\n'
    )
