"""Orders for BDD variables, derived from the circuit. Each lists its inputs and latches as nodes."""

from __future__ import annotations

from automata.circuit.circuit import Circuit

FEW_INPUTS = 10


def by_structure(circuit: Circuit) -> list[int]:
    """Depth first, each latch just after what it reads. This keeps independent parts apart."""
    first_latch, first_gate = circuit.first_latch, circuit.first_gate
    order = [] if circuit.alphabet.propositional else list(range(1, 1 + circuit.alphabet.bits))
    seen = {0, *order}
    roots = [circuit.accept >> 1, circuit.constraint >> 1, *range(1, first_gate)]
    # A guess goes with the latch that keeps it, or their equality would span the order.
    keepers = {literal >> 1: first_latch + k for k, literal in enumerate(circuit.next)}
    stack = [(node, False) for node in reversed(roots)]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            if node >= first_gate:
                stack += [(literal >> 1, False) for literal in reversed(circuit.gates[node - first_gate])]
            elif node >= first_latch:
                stack += [(node, True), (circuit.next[node - first_latch] >> 1, False)]
            else:
                order.append(node)
                stack.append((keepers.get(node, 0), False))
    return order


def depths(circuit: Circuit) -> dict[int, int]:
    """For each input and latch, the most latches that a signal passes on its way there, cycles aside."""
    first_latch, first_gate = circuit.first_latch, circuit.first_gate
    depth = dict.fromkeys(range(first_latch), 0)
    for node in by_structure(circuit):
        if node >= first_latch:
            cone = circuit.cone([circuit.next[node - first_latch]])
            depth[node] = 1 + max(depth.get(leaf, 0) for leaf in cone if leaf < first_gate)
    del depth[0]
    # A guess stays with the latch that keeps it.
    return depth | dict.fromkeys(range(1 + circuit.alphabet.bits, first_latch), 1)


def by_depth(circuit: Circuit) -> list[int]:
    """Parallel delay lines and the registers that copy them interleave, and what selects comes before
    what is selected. That parts inputs from their readers, which many inputs cannot afford.
    """
    order = by_structure(circuit)
    return order if free_inputs(circuit) > FEW_INPUTS else sorted(order, key=depths(circuit).__getitem__)


def free_inputs(circuit: Circuit) -> int:
    """The number of guesses and propositions."""
    return circuit.inputs if circuit.alphabet.propositional else circuit.guesses
