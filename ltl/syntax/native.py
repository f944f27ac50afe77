"""Our own syntax."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import ClassVar

from automata.reading.symbols import plain_text, unclosed_quote
from automata.support.errors import InputError
from automata.support.notes import note
from automata.support.quoting import QUOTED, QUOTES, quote, unquote
from automata.support.source import Source
from ltl.formula import FALSE, TRUE, Formula, Op
from ltl.syntax.scanner import BINARY_TEMPORAL, PASTED_INFIX, PASTED_PREFIX, Prefix, Scanner, shorten
from ltl.syntax.spelling import Spelling

KEYWORDS = ("alphabet", "props", "at", "let")

_PREFIX = {
    **{op.value: op for op in (Op.EVENTUALLY, Op.ALWAYS, Op.PREVIOUS, Op.ONCE, Op.HISTORICALLY)},
    **dict.fromkeys(("!", "~"), Op.NOT),
    **dict.fromkeys(("X", "X[!]", "○", "◯"), Op.NEXT),
    **dict.fromkeys(("WX", "wX", "N"), Op.WEAK_NEXT),
    **dict.fromkeys(("WY", "wY", "Z"), Op.WEAK_PREVIOUS),
    **PASTED_PREFIX,
}
_INFIX = {
    **{op.value: op for op in BINARY_TEMPORAL},
    **dict.fromkeys(("&", "&&"), Op.AND),
    **dict.fromkeys(("|", "||"), Op.OR),
    **dict.fromkeys(("xor", "^"), Op.XOR),
    **dict.fromkeys(("->", "=>"), Op.IMPLIES),
    **dict.fromkeys(("<->", "<=>"), Op.IFF),
    **PASTED_INFIX,
}
_CONSTANTS = {"true": TRUE, "⊤": TRUE, "false": FALSE, "⊥": FALSE}
_UNARY = re.compile(r"X\[!\]|[Ww][XY]|[XFGYOHNZ]")
_RUN = re.compile(rf"(?:{_UNARY.pattern})++")
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(QUOTED)


class NativeScanner(Scanner):
    """`declared` are the symbols known so far, and `definitions` what `let` has named."""

    BLANKS = re.compile(r"(?:\s+|#.*)*+")
    TOKEN = re.compile(rf"\w++(?:(?<=X)\[!\])?|{QUOTED}|<[-=]>|[-=]>|&&|\|\|")
    INFIX = _INFIX
    PRECEDENCE: ClassVar = {Op.IFF: 1, Op.IMPLIES: 2, Op.XOR: 3, Op.OR: 4, Op.AND: 5} | dict.fromkeys(
        BINARY_TEMPORAL, 6
    )

    def __init__(self, source: Source) -> None:
        super().__init__(source, plain_text(source))
        self.declared: Collection[str] = ()
        self.definitions: dict[str, Formula] = {}
        self.bare: set[str] = set()  # The atoms that stood without quotes.
        self._last_operators = ""

    def operand(self, token: str) -> Formula | list[Prefix]:
        found: Formula | list[Prefix] | None
        if token in _PREFIX:
            found = [_PREFIX[token]]
        elif token in self.definitions:
            found = self.definitions[token]
        elif _RUN.fullmatch(token) and (token not in self.declared or self._operand_follows(token)):
            found = [_PREFIX[sign] for sign in _UNARY.findall(token)]
        else:
            found = _CONSTANTS.get(token.lower())
        if found is None:
            return self._atom(token)
        if token in self.declared and token.lower() in _CONSTANTS:
            note(f"{token} is read as the constant; write the symbol as {quote(token)}")
        self._last_operators = token if isinstance(found, list) else ""
        self.advance(len(token))
        return found

    def stray(self) -> InputError:
        if self.peek() in KEYWORDS:
            hint = "alphabet, props, at and let lines come before the formula, each on its own line"
            return self.error(f"{self.peek()} cannot stand here", hint)
        return super().stray()

    def _atom(self, token: str) -> Formula:
        before, self._last_operators = self._last_operators, ""
        if _QUOTED.fullmatch(token):
            return self.take_atom(unquote(token), len(token))
        if token and token in QUOTES:
            raise unclosed_quote(self.source, self.at)
        if token in _INFIX or not _WORD.fullmatch(token):
            raise self.no_operand(token, self._quoting_hint(before, token))
        if token not in self.declared:
            self._refuse_if_ambiguous(token)
        self.bare.add(token)
        return self.take_atom(token, len(token))

    def _quoting_hint(self, before: str, token: str) -> str | None:
        if "#" in self.declared and self.text[self.token_end : self.at].lstrip(" \t").startswith("#"):
            return "a bare # starts a comment; write the symbol as '#'"
        if token in self.declared or (token.isalpha() and not before):
            return f"if {token} is a symbol, write it as {quote(token)}"
        if before.isalpha():
            return f"{shorten(before)} needs an operand; if it is a symbol, write it in quotes"
        return None

    def _refuse_if_ambiguous(self, token: str) -> None:
        shown = shorten(token)
        if token[0].isdigit():
            hint = f"write the symbol as '{shown}', or declare it; the constants are true and false"
            raise self.error(f"{shown} is not a declared symbol", hint)
        if run := _operators_before(token):
            split = shorten(" ".join([*_UNARY.findall(run), token[len(run) :]]))
            raise self.error(
                f"{shown} could be the atom '{shown}' or the formula {split}",
                f"write '{shown}' or {split}, or declare the atom with --alphabet or --props",
            )

    def _operand_follows(self, token: str) -> bool:
        """Whether one starts on this line, after `token`."""
        start = self.at + len(token)
        while self.text[start : start + 1] in (" ", "\t"):
            start += 1
        match = self.TOKEN.match(self.text, start)
        following = match[0] if match else self.text[start : start + 1]
        return following not in _INFIX and following not in ("", "\n", "#", ")")


def _operators_before(word: str) -> str:
    """The unary operators that other tools split off the front of `word`. They keep `X1` whole."""
    run = _RUN.match(word)
    if not run or word[run.end() : run.end() + 1].isdigit():
        return "".join(_UNARY.findall(run[0])[:-1]) if run else ""
    return run[0]


def is_name(word: str) -> bool:
    """Whether `let` may define `word`."""
    reserved = word in _INFIX or word in KEYWORDS or word.lower() in _CONSTANTS or _RUN.fullmatch(word)
    return bool(_WORD.fullmatch(word)) and not word[0].isdigit() and not reserved


def _spell_atom(name: str) -> str:
    return name if is_name(name) and not _operators_before(name) else quote(name)


def spelling(symbols: Collection[str]) -> Spelling:
    """Our signs, with constants that none of `symbols` can be taken for."""
    signs = {Op.TRUE: "⊤"} if "true" in symbols else {}
    return Spelling(_spell_atom, signs | ({Op.FALSE: "⊥"} if "false" in symbols else {}))
