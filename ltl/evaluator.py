"""Where a formula holds on a word, from the meaning of each operator and with no automaton.

A set of positions is an integer, whose lowest bit is the first position.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from automata.alphabet import Word
from ltl.formula import PAST, Formula, Op, postorder, residue


def positions(roots: Sequence[Formula], word: Word) -> list[int]:
    """For each root, the positions where it holds. A subformula's are dropped after their last use."""
    order = postorder(*roots)
    last_reader: dict[Formula, Formula | None] = {arg: f for f in order for arg in f.args}
    last_reader.update(dict.fromkeys(roots))
    atoms = _occurrences({f.name for f in order if f.op is Op.ATOM}, word)
    everywhere = (1 << len(word)) - 1
    holds: dict[Formula, int] = {}
    for f in order:
        if f.op is Op.ATOM:
            holds[f] = atoms.pop(f.name)
            continue
        if f.op is Op.MOD:
            holds[f] = _every(*residue(f), len(word))
            continue
        holds[f] = _apply(f.op, everywhere, *[holds[arg] for arg in f.args])
        for arg in f.args:
            if last_reader[arg] is f:
                holds.pop(arg, None)  # It may be both operands.
    return [holds[root] for root in roots]


def _occurrences(names: Collection[str], word: Word) -> dict[str, int]:
    rows = {name: bytearray(len(word) // 8 + 1) for name in names}
    for i, letter in enumerate(word):
        for name in (letter,) if isinstance(letter, str) else letter:
            if name in rows:
                rows[name][i >> 3] |= 1 << (i & 7)
    return {name: int.from_bytes(row, "little") for name, row in rows.items()}


def _every(modulus: int, remainder: int, length: int) -> int:
    digits = bytearray(b"0" * length)
    first = (remainder - 1) % modulus
    digits[first::modulus] = b"1" * len(range(first, length, modulus))
    return int(digits[::-1], 2)


def _apply(op: Op, everywhere: int, a: int = 0, b: int = 0) -> int:
    def away(where: int, distance: int) -> int:
        """The positions that have one of `where` at this distance, on the side where `op` looks."""
        return (where << distance) & everywhere if op in PAST else where >> distance

    def reach(hold: int, goal: int) -> int:
        # `goal` grows to the positions that meet it in under `distance` steps through `hold`, and
        # `hold` shrinks to those where it lasts for `distance` steps.
        distance, hold = 1, hold & ~goal
        while gained := hold & away(goal, distance):
            goal |= gained
            hold &= away(hold, distance)
            distance *= 2
        return goal

    match op:
        case Op.NEXT | Op.PREVIOUS:
            return away(a, 1)
        case Op.AND:
            return a & b
        case Op.OR:
            return a | b
        case Op.NOT:
            return everywhere ^ a
        case Op.XOR:
            return a ^ b
        case Op.IFF:
            return everywhere ^ a ^ b
        case Op.IMPLIES:
            return (everywhere ^ a) | b
        case Op.WEAK_NEXT | Op.WEAK_PREVIOUS:
            return everywhere ^ away(everywhere ^ a, 1)
        case Op.EVENTUALLY | Op.ONCE:
            return reach(everywhere, a)
        case Op.ALWAYS | Op.HISTORICALLY:
            return everywhere ^ reach(everywhere, everywhere ^ a)
        case Op.UNTIL | Op.SINCE:
            return reach(a, b)
        case Op.RELEASE | Op.TRIGGERED:
            return everywhere ^ reach(everywhere ^ a, everywhere ^ b)
        case Op.WEAK_UNTIL:
            return reach(a, b) | (everywhere ^ reach(everywhere, everywhere ^ a))
        case Op.STRONG_RELEASE:
            return reach(b, a & b)
    return everywhere if op is Op.TRUE else 0
