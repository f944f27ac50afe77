"""What `info` tells of a language."""

from __future__ import annotations

from typing import Any

from automata.language import Language


def language_facts(language: Language) -> dict[str, Any]:
    """JSON data: the kind, the symbols, and the sizes that the notation has."""
    atoms = "propositions" if language.alphabet.propositional else "alphabet"
    return {"kind": language.kind, atoms: list(language.alphabet.symbols), **language.describe()}
