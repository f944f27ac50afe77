"""Quoted symbols, which all text notations write alike."""

from __future__ import annotations

import re

QUOTES = "'\"‘’“”„"
# The pattern of a quoted symbol. Inside, a backslash escapes a quote or a backslash and is
# otherwise itself.
QUOTED = (
    r"'(?:[^'\\\n]|\\.)*+'"
    r'|"(?:[^"\\\n]|\\.)*+"'
    r"|[‘’](?:[^‘’\\\n]|\\.)*+[‘’]"
    r"|[“”„](?:[^“”\\\n]|\\.)*+[“”]"
)


def unquote(token: str) -> str:
    """The symbol that a match of `QUOTED` stands for. It may be empty, which callers refuse."""
    return re.sub(r"""\\([\\'"‘’“”])""", r"\1", token[1:-1]) if "\\" in token else token[1:-1]


def spelled(token: str) -> str:
    """The symbol that a token stands for, be it quoted or bare."""
    return unquote(token) if token[:1] in QUOTES else token


def quote(symbol: str) -> str:
    mark = '"' if "'" in symbol and '"' not in symbol else "'"
    return mark + symbol.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def quote_if_needed(symbol: str) -> str:
    return symbol if re.fullmatch(r"[A-Za-z0-9_]+", symbol) else quote(symbol)
