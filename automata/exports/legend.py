"""What the inputs of an exported circuit stand for."""

from __future__ import annotations

import json

from automata.circuit.circuit import Circuit


def input_legend(circuit: Circuit) -> list[str]:
    """Lines of ASCII for a comment. Symbols are JSON strings."""
    alphabet = circuit.alphabet
    lines = ["Words are read from their end."] if circuit.mirrored else []
    if alphabet.propositional:
        return lines + [f"bit{k}: {json.dumps(name)}" for k, name in enumerate(alphabet.symbols)]
    lines.append("The code of each letter, with bit0 first:")
    for code, symbol in enumerate(alphabet.symbols):
        lines.append(f"{code:0{alphabet.bits}b}: {json.dumps(symbol)}")
    return lines
