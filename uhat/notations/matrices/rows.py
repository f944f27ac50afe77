"""Exact vectors and affine maps in JSON, as transformers and recurrent networks both store them."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

from automata.alphabet import Alphabet
from automata.reading.json_document import Json
from automata.support.limits import MAX_WIDTH
from automata.support.numbers import format_weight
from uhat.model.layers import Affine, Number, Row

_EXACT_IN_A_FLOAT = 2**53


class MatrixReader:
    """Reads the matrices of one document. Numbers and short rows recur, so each is parsed once."""

    def __init__(self) -> None:
        self._numbers: dict[str, Number] = {}
        self._rows: dict[tuple[str, str], tuple[int, Row]] = {}

    def vector(self, value: Json, length: int, counted: str) -> tuple[Number, ...]:
        """A dense list. `counted` says what it has one entry for."""
        raw = value.raw
        if value.length() != length:
            raise value.error(
                f"the width is {len(raw):,} here, where {length:,} is needed",
                f"give one number for each {counted}",
            )
        numbers = self._numbers
        with suppress(KeyError, TypeError):
            return tuple(map(numbers.__getitem__, raw))
        for k, text in enumerate(raw):
            if not isinstance(text, str) or text not in numbers:
                number = value.element(k).rational()
                numbers[str(text)] = number
        return tuple(map(numbers.__getitem__, raw))

    def row(self, value: Json, columns: int, counted: str) -> Row:
        """A dense list or a sparse `{column: weight}`."""
        if not value.is_object:
            vector = self.vector(value, columns, counted)
            return dict(compress(enumerate(vector), vector))
        row = {}
        for key, text in value.raw.items():
            if not (key.isascii() and key.isdigit() and len(key) < 10 and key == str(int(key))):
                raise value.member(key).error(
                    "this key is not a column", 'write columns as "0", "1" and so on'
                )
            if int(key) >= columns:
                raise value.member(key).error(
                    f"there is no column {key}, since the width is {columns:,}",
                    f"columns count from 0, one for each {counted}",
                )
            if not isinstance(text, str) or text not in self._numbers:
                self._numbers[str(text)] = value.member(key).rational()
            if weight := self._numbers[text]:
                row[int(key)] = weight
        return row

    def affine(self, value: Json, columns: int, counted: str, *other_keys: str) -> Affine:
        """An object with `weight` and perhaps `bias`."""
        value.allow_only(*other_keys, "weight", "bias")
        weight, bias = value.member("weight"), value.optional("bias")
        rows = tuple(self._matrix(weight, columns, counted))
        return Affine(rows, self.vector(bias, len(rows), "row of the weight") if bias else (0,) * len(rows))

    def embedding(self, value: Json, alphabet: Alphabet) -> tuple[int, tuple[Row, ...]]:
        """The width, and a row for each symbol, from an object of dense lists."""
        vectors: dict[str, Json] = {}
        for key, vector in value.members().items():
            symbol = unicodedata.normalize("NFC", key)
            if symbol not in alphabet.index:
                raise vector.error("this symbol is not in the alphabet", "add it there, or remove it here")
            if vectors.setdefault(symbol, vector) is not vector:
                raise vector.error("this symbol is a duplicate", "remove one")
        for symbol in alphabet.symbols:
            if symbol not in vectors:
                raise value.error(f"the symbol {symbol!r} has no vector", "give one for each symbol")
            vectors[symbol].length()
        width = _checked_width(vectors[alphabet.symbols[0]])
        counted = "coordinate of the first symbol"
        return width, tuple(self.row(vectors[symbol], width, counted) for symbol in alphabet.symbols)

    def _matrix(self, value: Json, columns: int, counted: str) -> Iterator[Row]:
        _checked_width(value)
        for k, raw in enumerate(value.raw):
            if isinstance(raw, dict) and len(raw) == 1:
                (entry,) = raw.items()
                if isinstance(entry[1], str):
                    known = self._rows.get(entry)
                    if known is None or known[0] >= columns:
                        row = self.row(value.element(k), columns, counted)
                        known = self._rows[entry] = int(entry[0]), row
                    yield known[1]
                    continue
            yield self.row(value.element(k), columns, counted)


def _checked_width(value: Json) -> int:
    if (width := value.length()) > MAX_WIDTH:
        raise value.error(f"the width is {width:,}, past the limit of {MAX_WIDTH:,}")
    return width


def number_text(number: Number) -> str:
    """A JSON number where every JSON reader keeps it exact, and otherwise a string."""
    if number.denominator == 1 and abs(number.numerator) <= _EXACT_IN_A_FLOAT:
        return str(number)
    return f'"{format_weight(number)}"'


def vector_text(numbers: Iterable[Number]) -> str:
    return "[" + ", ".join(map(number_text, numbers)) + "]"


def dense_text(row: Row, columns: int) -> str:
    entries = ["0"] * columns
    for k, weight in row.items():
        entries[k] = number_text(weight)
    return "[" + ", ".join(entries) + "]"


def row_text(row: Row, columns: int) -> str:
    """Dense or sparse, whichever is about the shorter."""
    if 3 * len(row) >= columns:
        return dense_text(row, columns)
    return "{" + ", ".join(f'"{k}": {number_text(row[k])}' for k in sorted(row)) + "}"


def affine_members(affine: Affine, columns: int) -> str:
    """The keys `weight` and `bias`, without braces around them."""
    weight = '"weight": [' + ", ".join(row_text(row, columns) for row in affine.rows) + "]"
    return f'{weight}, "bias": {vector_text(affine.bias)}' if any(affine.bias) else weight


def embedding_members(alphabet: Alphabet, embedding: Sequence[Row], width: int) -> str:
    """The keys `alphabet` and `embedding`, on lines of their own."""
    symbols = [json.dumps(symbol, ensure_ascii=False) for symbol in alphabet.symbols]
    vectors = (f"  {s}: {dense_text(row, width)}" for s, row in zip(symbols, embedding, strict=True))
    return f' "alphabet": [{", ".join(symbols)}],\n "embedding": {{\n' + ",\n".join(vectors) + "}"


def entries(affine: Affine) -> int:
    """The size that `--max-size` bounds: the weights that are not zero, and a bias for each row."""
    return len(affine.rows) + sum(map(len, affine.rows))
