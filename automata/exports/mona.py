"""Circuits as formulas of WS1S, for MONA."""

from __future__ import annotations

from collections import Counter

from automata.circuit.circuit import Circuit
from automata.exports.legend import input_legend
from automata.support.limits import Limits

_INLINE_CHARACTERS = 200


def write_mona(circuit: Circuit, limits: Limits) -> str:
    """A formula whose models are the accepted words: positions 0 to `last`, and a set for each letter bit.

    Guesses and latches are quantified sets. A gate that is shared or long becomes a predicate.
    """
    bits = [f"bit{k}" for k in range(circuit.alphabet.bits)]
    guesses = [f"guess{k}" for k in range(circuit.guesses)]
    latches = [f"latch{k}" for k in range(circuit.latches)]
    lines = ["ws1s;", *(f"# {line}" for line in input_legend(circuit)), "var1 last;"]
    lines += [f"var2 {', '.join(bits)};"] if bits else []
    texts = _define_gates(circuit, ["", *bits, *guesses, *latches], lines, limits)

    def text(literal: int) -> str:
        return "~" * (literal & 1) + texts[literal >> 1]

    conditions = [f"all1 p: p in {name} => p <= last" for name in bits + guesses]
    conditions += [
        f"0 notin {name} & all1 p: p + 1 in {name} <=> (p < last & {text(value)})"
        for name, value in zip(latches, circuit.next, strict=True)
    ]
    conditions += [
        f"all1 p: p <= last => {text(circuit.constraint)}",
        f"ex1 p: p = last & {text(circuit.accept)}",
    ]
    lines += [f"ex2 {', '.join(guesses + latches)}:"] if guesses + latches else []
    return "\n".join([*lines, " &\n".join(f"  ({condition})" for condition in conditions) + ";\n"])


def _define_gates(circuit: Circuit, names: list[str], lines: list[str], limits: Limits) -> list[str]:
    """The text of each node at position `p`. The predicates that it calls are added to `lines`."""
    texts = ["false", *(f"(p in {name})" for name in names[1:])]
    # A predicate sees no quantified set unless it is passed.
    hidden = [frozenset([node] if node > circuit.alphabet.bits else []) for node in range(len(names))]
    operands = [literal for gate in circuit.gates for literal in gate]
    uses = Counter(literal >> 1 for literal in (*operands, *circuit.next, circuit.constraint, circuit.accept))
    size = 0
    for node, gate in enumerate(circuit.gates, circuit.first_gate):
        text = "(" + " & ".join("~" * (literal & 1) + texts[literal >> 1] for literal in gate) + ")"
        hidden.append(hidden[gate[0] >> 1] | hidden[gate[1] >> 1])
        size += 1 + len(hidden[node])
        limits.check_size(size, "the MONA formula so far")
        if uses[node] > 1 or len(text) > _INLINE_CHARACTERS:
            sets = [names[leaf] for leaf in sorted(hidden[node])]
            lines.append(f"pred gate{node}({', var2 '.join(['var1 p', *sets])}) = {text};")
            text = f"gate{node}({', '.join(['p', *sets])})"
        texts.append(text)
    return texts
