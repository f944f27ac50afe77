"""LALR parsers from lark, built once for each user, whose faults are `InputError`s."""

from __future__ import annotations

import os
import stat
import sys
import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from automata.reading.symbols import unclosed_quote
from automata.support.errors import InputError
from automata.support.quoting import QUOTES
from automata.support.source import Source
from automata.support.writing import cache_folder

if TYPE_CHECKING:
    from lark import Lark, UnexpectedInput

_END = "$END"
_MOST_LISTED = 8


class Grammar:
    """A lark grammar with the rule `start`. Declaring one costs nothing until it first parses.

    `actions` has a method for each rule or alias, which gets the list of children as soon as the rule
    is matched, so nothing recurses. All threads share it, so it must keep no state. Tokens know their
    offset as `start_pos`. `terms` says in words what a terminal is, such as {"NAME": "a name"}; a
    terminal that is plain text needs no entry.
    """

    def __init__(self, rules: str, actions: object, terms: Mapping[str, str] | None = None) -> None:
        self._rules = rules
        self._actions = actions
        self._terms = {_END: "the end of the input", **(terms or {})}

    def parse(self, source: Source, text: str | None = None) -> Any:
        """The result of `start`. `text` stands in for the source's, and must keep its offsets."""
        from lark import UnexpectedInput

        text = source.text if text is None else text
        try:
            return self._parser.parse(text)
        except UnexpectedInput as fault:
            raise self._explain(fault, source, text) from None

    @cached_property
    def _parser(self) -> Lark:
        from lark import Lark

        cache = _cache_file(self._rules) or False
        actions: Any = self._actions
        return Lark(self._rules, parser="lalr", transformer=actions, cache=cache)

    def _explain(self, fault: UnexpectedInput, source: Source, text: str) -> InputError:
        token = getattr(fault, "token", None)
        offset = fault.pos_in_stream or 0
        if token is not None and token.type == _END:
            offset, problem = len(text.rstrip()), "the input ends too early"
        elif text[offset] == "\n":
            problem = "the line ends too early"
        elif token is None and text[offset] in QUOTES:
            return unclosed_quote(source, offset)
        else:
            found = text[offset] if token is None else str(token)
            problem = f"{found[:40]!r} is not expected here"
        expected = sorted({self._describe(name) for name in _acceptable(fault)})
        if not expected or len(expected) > _MOST_LISTED:
            return source.error(offset, problem, "check for a missing operator, operand or bracket")
        listed = ", ".join(expected[:-1]) + " or " * (len(expected) > 1) + expected[-1]
        return source.error(offset, problem, f"expected {listed}")

    def _describe(self, terminal: str) -> str:
        if terminal in self._terms:
            return self._terms[terminal]
        pattern = self._parser.get_terminal(terminal).pattern
        return repr(pattern.value) if pattern.type == "str" else terminal.strip("_").lower().replace("_", " ")


def _acceptable(fault: UnexpectedInput) -> set[str]:
    """The terminals that could come next. LALR tables alone list too many, so each is tried."""
    parser = fault.interactive_parser
    if parser is None:
        return set()
    # lark copies the stack for each trial, and a deep copy would recurse over the values on it.
    parser.parser_state.value_stack[:] = [None] * len(parser.parser_state.value_stack)
    return set(parser.accepts())


def _cache_file(rules: str) -> str | None:
    """Where the parser's tables are kept. They are a pickle, so nobody else may be able to write there."""
    folder = cache_folder()
    if folder is None or not _is_private(folder):
        return None
    # lark itself rebuilds a file that is damaged, or is for another grammar or version.
    return os.path.join(folder, f"parser-{zlib.crc32(rules.encode()):08x}-{sys.implementation.cache_tag}")


def _is_private(folder: str) -> bool:
    """Whether only this user can enter the folder, and no other can swap it for their own."""
    status = os.stat(folder)
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        return False
    while folder != (parent := os.path.dirname(folder)):
        folder, status = parent, os.stat(parent)
        open_to_all = status.st_mode & stat.S_IWOTH and not status.st_mode & stat.S_ISVTX
        if open_to_all or status.st_uid not in (0, os.geteuid()):
            return False
    return True
