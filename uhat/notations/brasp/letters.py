"""The alphabet of a program that is being read."""

from __future__ import annotations

from automata.alphabet import Alphabet
from automata.reading.symbols import too_many_symbols
from automata.support.errors import InputError
from automata.support.limits import MAX_ALPHABET
from automata.support.notes import note
from automata.support.quoting import quote
from automata.support.source import Source

_MOST_LISTED = 10


class ProgramLetters:
    """The alphabet is the one `given`, or else the letters that the program names, in their order."""

    def __init__(self, source: Source, given: Alphabet | None) -> None:
        self._source, self._given = source, given
        self._declared: dict[str, bool] = {}

    def add(self, symbol: str, offset: int, *, declared: bool = False) -> None:
        if not symbol:
            raise self._source.error(offset, "a symbol cannot be empty", "name a letter")
        if self._given and symbol not in self._given.index:
            problem = f"the letter {quote(symbol)} is not in the alphabet"
            raise self._source.error(offset, problem, "add it there, or check its spelling")
        self._declared[symbol] = declared or self._declared.get(symbol, False)
        if len(self._declared) > MAX_ALPHABET:
            raise too_many_symbols(self._source, offset)

    def alphabet(self) -> Alphabet:
        if self._given:
            return self._given
        if not self._declared:
            hint = "start it with a line like: alphabet a b"
            raise self._source.error(0, "the program tests no letter", hint)
        try:
            alphabet = Alphabet(self._declared)
        except InputError as fault:
            raise self._source.error(0, fault.problem, fault.hint) from None
        if not all(self._declared.values()):
            listed = " ".join(map(quote, alphabet.symbols[:_MOST_LISTED]))
            note(
                f"the alphabet {listed}{' ...' * (alphabet.size > _MOST_LISTED)} is taken from the letters "
                f"that {self._source.name} tests; to widen it give --alphabet, or an alphabet line"
            )
        return alphabet
