"""The names of an embedding's rows, as a caller gives them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from automata.alphabet import Alphabet
from automata.reading.source import Source
from automata.reading.symbols import read_symbols


def token_names(tokens: Iterable[str], rows: int | None = None) -> tuple[str, ...]:
    """Text is one token a character, or a list like `<s>,a,b`.

    A comma may itself be a token, so the number of `rows` decides where it is known.
    """
    if not isinstance(tokens, str) or not re.search(r"[\s,]", tokens):
        return Alphabet(tokens).symbols
    if rows is None:
        is_list = len(set(tokens)) < len(tokens) or re.fullmatch(r"[<>\w]+(, ?[<>\w]+)+", tokens) is not None
    else:
        is_list = len(tokens) != rows
    return _listed(tokens) if is_list else Alphabet(tokens).symbols


def some_of(names: Sequence[str], chosen: Iterable[str]) -> set[str]:
    """The tokens that `chosen` means. Text is one of `names`, or one a character, or a list."""
    if not isinstance(chosen, str):
        return set(chosen)
    if chosen in names:
        return {chosen}
    return set(chosen if set(chosen) <= set(names) else _listed(chosen))


def _listed(text: str) -> tuple[str, ...]:
    source = Source.of_text(text, "tokens")
    return read_symbols(source, 0, len(source.text), comments=False).symbols
