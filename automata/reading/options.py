"""What a user can tell the readers besides the text."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from automata.alphabet import Alphabet
from automata.support.limits import Limits

Dialect = Literal["spot", "black", "lydia", "ltlf2dfa", "python"]
DIALECTS: tuple[Dialect, ...] = get_args(Dialect)
LTL_DIALECTS = tuple(dialect for dialect in DIALECTS if dialect != "python")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Every reader is `read(source, options)`, and heeds the fields that apply to its notation."""

    # For a text that declares none; propositional for `--props`. The caller reconciles it with a
    # declared alphabet afterwards, through `Language.over`.
    alphabet: Alphabet | None = None
    beside: Alphabet | None = None  # What another operand declares.
    tracks: tuple[str, ...] = ()  # The propositions in the order given, for a text that leaves them unnamed.
    at: Literal["first", "last"] | None = None
    dialect: Dialect | None = None
    parameters: Mapping[str, int] = field(default_factory=dict)
    output: str | None = None  # A model with outputs is read as the words whose last letter gets this one.
    limits: Limits = field(default_factory=Limits)  # On the products and tables of the DSL.

    def known_symbols(self) -> Collection[str]:
        """Those that the user has declared anywhere, so that a reader need not doubt them."""
        alphabet = self.alphabet or self.beside
        return alphabet.index if alphabet else ()
