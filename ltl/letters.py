"""Formulas for sets of letters, and the letters that spell out sets of propositions."""

from __future__ import annotations

from collections.abc import Sequence

from automata.alphabet import Alphabet
from ltl.formula import Formula, any_of, atom, either, negate


def spelled_atoms(sets: Alphabet) -> dict[Formula, Formula]:
    """For each proposition, the disjunction of the spelled-out sets that have it."""
    symbols = sets.spelled_out().symbols
    return {
        atom(name): _one_of(
            [atom(symbol) for code, symbol in enumerate(symbols) if code & sets.code((name,))]
        )
        for name in sets.symbols
    }


def letter_test(alphabet: Alphabet, letters: int) -> Formula:
    """The shorter way to say that the letter is among these, which have a bit each from the lowest."""
    inside = letters.bit_count()
    wanted = "1" if inside <= alphabet.size - inside else "0"
    bits = reversed(format(letters, f"0{alphabet.size}b"))
    listed = _one_of(
        [atom(symbol) for symbol, bit in zip(alphabet.symbols, bits, strict=True) if bit == wanted]
    )
    return listed if wanted == "1" else negate(listed)


def letter_test_size(alphabet: Alphabet, letters: int) -> int:
    inside = letters.bit_count()
    return max(1, min(2 * inside - 1, 2 * (alphabet.size - inside)))


def _one_of(formulas: Sequence[Formula]) -> Formula:
    """Their disjunction: a chain if short, which prints without parentheses, and else a balanced tree."""
    if len(formulas) > 16:
        return either(_one_of(formulas[: len(formulas) // 2]), _one_of(formulas[len(formulas) // 2 :]))
    return any_of(formulas)
