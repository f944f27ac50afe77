"""What a user can tell the readers besides the text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from automata.alphabet import Alphabet
from automata.support.limits import Limits


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Every reader is `read(source, options)`, and heeds the fields that apply to its notation."""

    # For a text that declares none; propositional for `--props`. The caller reconciles it with a
    # declared alphabet afterwards, through `Language.over`.
    alphabet: Alphabet | None = None
    at: Literal["first", "last"] | None = None
    dialect: Literal["spot", "black"] | None = None
    parameters: Mapping[str, int] = field(default_factory=dict)
    output: str | None = None  # A model with outputs is read as the words whose last letter gets this one.
    limits: Limits = field(default_factory=Limits)  # On the products and tables of the DSL.
