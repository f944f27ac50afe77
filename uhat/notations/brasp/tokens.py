"""The tokens of a program, and the Boolean expressions that both of its syntaxes write alike."""

from __future__ import annotations

import re
from collections.abc import Callable

from automata.reading.symbols import unclosed_quote
from automata.support.errors import InputError
from automata.support.limits import MAX_NESTING
from automata.support.quoting import QUOTES
from automata.support.source import Source
from ltl.formula import Formula, Op, node

_IFF, _IMPLIES, _OR, _AND = range(4)
_BINDING = {"<->": _IFF, "↔": _IFF, "->": _IMPLIES, "→": _IMPLIES, "|": _OR, "∨": _OR, "&": _AND, "∧": _AND}
_JOINS = (Op.IFF, Op.OR, Op.OR, Op.AND)


class Tokens:
    """A cursor. `token` is "\\n" at the end of each line, and empty at the end of the text."""

    def __init__(self, source: Source, text: str, words: str, negations: set[str]) -> None:
        """`text` has the offsets of `source`. Whatever the pattern `words` leaves is a sign."""
        self.source, self._negations = source, negations
        self._matches = re.finditer(rf"[^\S\n]*+(?:#.*)?({words}|<->|->|.|\n|\Z)", text + "\n")
        self.token = ""
        self.advance()

    @property
    def offset(self) -> int:
        return self._match.start(1)

    def advance(self) -> None:
        self._match = match = next(self._matches)
        self.token = match[1]

    def take(self, token: str, expected: str = "") -> None:
        if self.token != token:
            raise self.unexpected(expected or repr(token))
        self.advance()

    def next_line(self) -> bool:
        """Skip blank lines. Is there another?"""
        while self.token == "\n":
            self.advance()
        return bool(self.token)

    def error(self, problem: str, hint: str | None = None) -> InputError:
        return self.source.error(self.offset, problem, hint)

    def unexpected(self, expected: str) -> InputError:
        if self.token in QUOTES:
            return unclosed_quote(self.source, self.offset)
        ended = self.token == "\n"
        problem = "the line ends too early" if ended else f"{self.token[:40]!r} is not expected here"
        return self.error(problem, f"expected {expected}")

    def expression(self, atom: Callable[[], Formula], depth: int = 0) -> Formula:
        """`atom` gives the meaning of the current token. Nothing is folded, so a program keeps its size."""
        waiting: list[tuple[int, Formula]] = []  # Left operands, with the tightest operator last.
        while True:
            f = self._operand(atom, depth)
            binding = _BINDING.get(self.token, -1)
            while waiting and waiting[-1][0] > binding:
                tighter, left = waiting.pop()
                f = node(_JOINS[tighter], left, f)
            if binding < 0:
                return f
            if binding == _IMPLIES:
                f = node(Op.NOT, f)
            if waiting and waiting[-1][0] == binding:
                f = node(_JOINS[binding], waiting.pop()[1], f)
            waiting.append((binding, f))
            self.advance()

    def _operand(self, atom: Callable[[], Formula], depth: int) -> Formula:
        negations = 0
        while self.token in self._negations:
            negations += 1
            self.advance()
        if self.token != "(":
            f = atom()
            self.advance()
        elif depth > MAX_NESTING:
            raise self.error(f"brackets nest deeper than the limit of {MAX_NESTING}", "name a part on a line")
        else:
            self.advance()
            f = self.expression(atom, depth + 1)
            self.take(")", "an operator or ')'")
        for _ in range(negations):
            f = node(Op.NOT, f)
        return f
