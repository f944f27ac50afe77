"""What the registry says about a notation. `uhat.notations.registry` has the rows.

The class of a language holds its data and its definition. Readers, writers, translations and displays
stand above it, and code that needs one looks it up here. Each is named as "module:function" and imported
on first use, so a command loads only what it runs.
"""

from __future__ import annotations

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple


class Notation(NamedTuple):
    extensions: tuple[str, ...] = ()
    prefix: str | None = None  # Of a SPEC that is given inline, such as `ltl:`.

    # `read(source, options)` gives the language of a text. A JSON file is known by its "format" key
    # instead, and its reader is `read(document)`.
    read: str | None = None
    json_format: str | None = None

    # `write(language, limits)` gives text or bytes. The language is first translated to the notation
    # `written_from`, which by default is this one.
    write: str | None = None
    written_from: str | None = None

    # `encode(language, builder)` adds the language to a circuit. Without it, the language is first
    # translated to the notation `lowers_to`, and so it is for any translation that `to` lacks. A row may
    # have both, and circuits then use `encode`.
    encode: str | None = None
    lowers_to: str | None = None
    to: Mapping[str, str] = {}  # Each is `translate(language, limits)`.

    show: Mapping[str, str] = {}  # For "html", "svg" or "text": `show(language)`.


NOTATIONS: dict[str, Notation] = {}


def call(function: str, *args: object) -> Any:
    """Call a function that the registry names."""
    return resolve_name(function)(*args)
