"""Symbols are counted before a text is parsed, and the count never refuses a text that fits."""

import pytest

from automata.reading.options import ReadOptions
from automata.support.errors import InputError
from automata.support.source import Source
from uhat.loading import read

# Each names three symbols, among many things that look like one.
THREE = [
    ("ltl", None, "at first\nlet x = a U 'a' # d e\nlet y = GF \"b\"\nx xor y & true W X[!] ‘c’"),
    ("ltl", None, "props a-b c+d 'e f'\nat last let x = Y 'a-b'\nx S 'c+d' | \"e f\""),
    ("ltl", "spot", 'a Ub /* d e */ xorc & "\\a" VFb | F[1to3]GXc & G[2:inf] TRUE | "b"'),
    ("ltl", "black", "a AND {a} U wX {b\\}} AND NOT c S True"),
    ("regex", None, "α 'α' (\"req\"|'req'){12,34} ∨ ¬([^β]∗)"),
    ("brasp", None, "P(i) := Q_a(i) | Q_'a'(i) # Q_d(i)\nSQ_e(i) := Q_'#'(i)\nY(i) := SQ_e(i) & Q_c(i)"),
    ("uhat", None, "alphabet a b 'c d'\naccept 'a' > 0"),
]


def alphabet_of(notation, dialect, text):
    return read(Source.of_text(text), notation, ReadOptions(dialect=dialect)).alphabet


@pytest.mark.parametrize(("notation", "dialect", "text"), THREE)
def test_the_count_is_exact_and_comes_first(monkeypatch, notation, dialect, text):
    monkeypatch.setattr("automata.reading.symbols.MAX_ALPHABET", 3)
    assert len(alphabet_of(notation, dialect, text).symbols) == 3
    monkeypatch.setattr("automata.reading.symbols.MAX_ALPHABET", 2)
    with pytest.raises(InputError, match="more than 2 symbols"):
        alphabet_of(notation, dialect, text + " ) (")


@pytest.mark.parametrize("dialect", [None, "spot", "black"])
def test_the_symbol_that_is_too_many_is_pointed_at(dialect):
    text = "F ) " + " & ".join(f"p{k}" for k in range(70_000))
    with pytest.raises(InputError, match="65,536 symbols") as caught:
        alphabet_of("ltl", dialect, text)
    assert caught.value.column == text.index("p65536") + 1


def test_parsing_stops_at_a_symbol_that_the_count_missed(monkeypatch):
    monkeypatch.setattr("ltl.syntax.scanner.MAX_ALPHABET", 2)
    with pytest.raises(InputError, match="symbols, which is the limit") as caught:
        alphabet_of("ltl", "spot", "F(G1 & G0 & G1 & F1)")
    assert caught.value.column == 18


def test_the_bounds_of_spot_are_added_up_before_any_is_expanded():
    with pytest.raises(InputError, match="1,000,000 steps") as caught:
        alphabet_of("ltl", "spot", ") F[1:900000] a & X[900000] b")
    assert caught.value.column == 19
    assert len(alphabet_of("ltl", "spot", 'X[2] "X[9999999]" /* F[1:9999999] */').symbols) == 1
