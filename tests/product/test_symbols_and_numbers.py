"""Whatever we write, we read back: symbols, words and numbers."""

import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from automata.alphabet import Alphabet
from automata.reading.symbols import alphabet_line, read_symbols
from automata.support.numbers import format_number, parse_integer, parse_rational
from automata.support.source import Source

seeded = settings(derandomize=True, database=None, max_examples=200, deadline=None)
awkward = st.text("ab'\"\\#,{} \t‘”é\u00a0−", min_size=1, max_size=4).map(
    lambda s: unicodedata.normalize("NFC", s)
)
symbols = st.lists(awkward, min_size=1, max_size=5, unique=True)


@seeded
@given(symbols)
def test_alphabet_lines(listed):
    source = Source.of_text(alphabet_line(Alphabet(listed)))
    assert read_symbols(source, len("alphabet"), len(source.text)).symbols == tuple(listed)


@seeded
@given(symbols, st.booleans(), st.lists(st.integers(0, 31), min_size=1, max_size=4))
def test_words(listed, propositional, codes):
    alphabet = Alphabet(listed, propositional=propositional)
    word = [alphabet.letter(code % alphabet.size) for code in codes]
    assert alphabet.word(alphabet.show(word)) == word


@pytest.mark.parametrize("letters", ["\u1100\u1161\uac00", "\u09c7\u09be\u09cb"])
def test_letters_that_unicode_would_fuse_are_shown_apart(letters):
    alphabet = Alphabet(letters)
    assert alphabet.word(alphabet.show(letters[:2])) == list(letters[:2])


@seeded
@given(st.fractions(), st.sampled_from([0, 5000]))
def test_numbers(value, digits):
    assert parse_rational(format_number(value * 10**digits)) == value * 10**digits


@pytest.mark.parametrize("digits", [700, 1234, 1300, 50_000])
def test_long_numbers_print_exactly(digits):
    text = "".join(random.Random(digits).choices("123456789", k=digits))
    assert [format_number(sign * parse_integer(text)) for sign in (1, -1)] == [text, "-" + text]


def test_braces_and_primes_in_the_names_of_propositions():
    assert Alphabet(["{}"], propositional=True).word("{} {'{}'}") == [(), ("{}",)]
    assert Alphabet("x{}", propositional=True).word("{x}") == [("x",)]
    assert Alphabet(["p'"], propositional=True).word("{p'} {p'}") == [("p'",), ("p'",)]
