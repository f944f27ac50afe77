"""SAT on ever longer unrollings. It wins on short witnesses in wide circuits, and proves little."""

from __future__ import annotations

from automata.circuit.circuit import Circuit
from automata.circuit.cnf import Solver
from automata.circuit.gates import FALSE
from automata.search import Found, Proved, Request, Search


def search(circuit: Circuit, request: Request) -> Search:
    solver = Solver()
    state = [FALSE] * circuit.latches
    letters: list[list[int]] = []
    while True:
        yield len(letters)
        values = solver.step(circuit, state)
        letters.append([values[2 + 2 * bit] for bit in range(circuit.alphabet.bits)])
        solver.require(values[circuit.constraint])
        accept = values[circuit.accept]
        if accept != FALSE:
            solver.prefer(bit ^ 1 for letter in letters for bit in letter)
            if (yield from solver.solve_in_turns(len(letters) - 1, accept)):
                break
        solver.require(accept ^ 1)
        state = [values[literal] for literal in circuit.next]
        if len(letters) >> circuit.latches and not request.certify:
            return Proved()  # A shortest word visits no state twice.
    if circuit.mirrored:
        letters.reverse()
    if request.first:
        solver.require(accept)
        yield from solver.lower(len(letters) - 1, [bit for letter in letters for bit in letter])
    word = [sum(solver.value(bit) << k for k, bit in enumerate(reversed(letter))) for letter in letters]
    return Found.of_word(word, request)
