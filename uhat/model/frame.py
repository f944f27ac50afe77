"""What surrounds the letters of a word: a start token, an end token, and a limit on its length."""

from __future__ import annotations

from typing import NamedTuple

from automata.alphabet import Alphabet, Letter, Word


class Frame(NamedTuple):
    """A model runs on `bos`, the word and `eos`. Positions count `bos` as the first."""

    bos: str | None = None
    eos: str | None = None
    context: int | None = None  # The most letters that fit a table of positions. No longer word is accepted.

    @property
    def marks(self) -> list[str]:
        return [token for token in (self.bos, self.eos) if token is not None]

    def tokens(self, letters: Alphabet) -> Alphabet:
        """The letters, and then the start and the end token."""
        return Alphabet([*letters.symbols, *self.marks]) if self.marks else letters

    def letters(self, tokens: Alphabet) -> Alphabet:
        return Alphabet(tokens.symbols[: -len(self.marks)]) if self.marks else tokens

    def around(self, word: Word) -> Word:
        before: list[Letter] = [self.bos] if self.bos else []
        return [*before, *word, *([self.eos] if self.eos else [])] if self.marks else word

    def fits(self, length: int) -> bool:
        return self.context is None or length <= self.context
