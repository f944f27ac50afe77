"""From any recurrent network to a circuit: a latch for each bit of its state, and adders for its units."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from automata.circuit.arithmetic import at_least, clipped_quotient, weighted_sum
from automata.circuit.builder import CannotMirror, CircuitBuilder
from automata.circuit.gates import FALSE, TRUE
from uhat.model.layers import Number, Row
from uhat.notations.rnn.network import Rnn


class _Signal(NamedTuple):
    """The number `offset + step * bits`."""

    bits: Sequence[int]
    step: Number
    offset: Number = 0


def encode_rnn(rnn: Rnn, builder: CircuitBuilder) -> int:
    if builder.mirrored:
        raise CannotMirror
    scale = 1 << rnn.fraction_bits
    step = Fraction(1, scale) if scale > 1 else 1
    # Latches start at 0, so a bit that starts at 1 is stored negated.
    state = [
        [builder.latch() ^ (int(value * scale) >> place & 1) for place in range(rnn.bits)]
        for value in rnn.initial
    ]
    signals = [_Signal(bits, step) for bits in state]
    signals += (_embedded(rnn, k, builder) for k in range(rnn.embedding_width))
    for layer in rnn.layers:
        for row, bias in zip(layer.rows, layer.bias, strict=True):
            total, offset, divisor = _affine(row, bias, signals, scale, builder)
            signals.append(_Signal(clipped_quotient(builder, total, offset, divisor, rnn.bits), step))
    following = signals[len(signals) - len(state) :]
    for bits, signal in zip(state, following, strict=True):
        for stored, value in zip(bits, signal.bits, strict=True):
            builder.drive(stored & ~1, value ^ (stored & 1))
    total, offset, _ = _affine(rnn.accept, -rnn.threshold, following, 1, builder)
    return at_least(builder, total, 1 - offset)


def _embedded(rnn: Rnn, column: int, builder: CircuitBuilder) -> _Signal:
    values = [row.get(column, 0) for row in rnn.embedding]
    lowest, below = min(values), lcm(*(value.denominator for value in values))
    steps = {s: int((value - lowest) * below) for s, value in zip(rnn.alphabet.symbols, values, strict=True)}
    bits = [
        builder.letters(symbol for symbol, count in steps.items() if count >> place & 1)
        for place in range(max(steps.values()).bit_length())
    ]
    return _Signal(bits, Fraction(1, below), lowest)


def _affine(
    row: Row, bias: Number, signals: Sequence[_Signal], scale: int, builder: CircuitBuilder
) -> tuple[list[int], int, int]:
    """Bits, an offset and a divisor with `(bits + offset) / divisor = scale * (row . signals + bias)`."""
    weights: dict[int, Number] = {}
    offset = bias * scale
    for column, weight in row.items():
        signal = signals[column]
        offset += weight * scale * signal.offset
        for place, literal in enumerate(signal.bits):
            weights[literal] = weights.get(literal, 0) + weight * signal.step * (scale << place)
    weights.pop(FALSE, None)
    offset += weights.pop(TRUE, 0)
    # Adders take no negative weight, and -w * x is w * (1 - x) - w.
    offset += sum(weight for weight in weights.values() if weight < 0)
    divisor = lcm(offset.denominator, *(weight.denominator for weight in weights.values()))
    terms = [(abs(int(weight * divisor)), literal ^ (weight < 0)) for literal, weight in weights.items()]
    # A bit of a weight costs one full adder, of at most nine gates.
    gates = len(builder.operands) + 9 * sum(weight.bit_count() for weight, _ in terms)
    builder.limits.check_size(gates, "the network's circuit")
    return weighted_sum(builder, terms), int(offset * divisor), divisor
