"""Circuits in the binary AIGER format, which hardware model checkers such as ABC read."""

from __future__ import annotations

from automata.circuit.circuit import Circuit
from automata.circuit.gates import Gates
from automata.exports.legend import input_legend
from automata.support.limits import Limits


def write_aiger(circuit: Circuit, limits: Limits) -> bytes:
    """One output, which is 1 in frame `k` when the inputs so far spell an accepted word of length `k + 1`.

    The inputs and latches are the circuit's, in order. One more latch remembers a broken constraint.
    """
    limits.check_size(circuit.first_gate + len(circuit.gates), "the circuit")
    graph = Gates()
    leaves = [graph.variable() for _ in range(circuit.inputs + circuit.latches)]
    broken = graph.variable()
    literal = circuit.evaluate(leaves, 1, graph.both)
    valid = graph.both(broken ^ 1, literal[circuit.constraint])
    output = graph.both(valid, literal[circuit.accept])
    gates = [(2 * node, pair) for node, pair in enumerate(graph.operands) if pair]
    header = f"aig {len(graph.operands) - 1} {circuit.inputs} {circuit.latches + 1} 1 {len(gates)}"
    data = bytearray(_lines([header, *(literal[value] for value in circuit.next), valid ^ 1, output]))
    for gate, (low, high) in gates:
        for delta in (gate - high, high - low):
            while delta > 127:
                data.append(delta & 127 | 128)
                delta >>= 7
            data.append(delta)
    names = [f"bit{k}" for k in range(circuit.alphabet.bits)] + [f"guess{k}" for k in range(circuit.guesses)]
    table = [f"i{k} {name}" for k, name in enumerate(names)]
    return bytes(data + _lines([*table, "o0 accept", "c", *input_legend(circuit)]))


def _lines(lines: list[object]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
