"""Operator-precedence parsing on explicit stacks, so that formulas nest without limit."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

from automata.reading.symbols import too_many_symbols
from automata.support.errors import InputError
from automata.support.limits import MAX_ALPHABET
from automata.support.source import LOOKALIKES, Source
from ltl.formula import Formula, Op, atom, node

BINARY_TEMPORAL = (Op.UNTIL, Op.WEAK_UNTIL, Op.RELEASE, Op.STRONG_RELEASE, Op.SINCE, Op.TRIGGERED)

# Signs that come with a formula pasted from a paper. They mean the same in every syntax.
PASTED_PREFIX = {"¬": Op.NOT, **dict.fromkeys("□◻⬜", Op.ALWAYS), **dict.fromkeys("◇◊⋄♢", Op.EVENTUALLY)}
PASTED_INFIX = {
    "∧": Op.AND,
    "∨": Op.OR,
    "⊕": Op.XOR,
    **dict.fromkeys("→⇒⟶⟹", Op.IMPLIES),
    **dict.fromkeys("↔⇔⟷⟺", Op.IFF),
}

Prefix = Op | Callable[[Formula], Formula]


class Scanner(ABC):
    """A cursor in a text. Subclasses know the tokens, which may depend on what is expected."""

    BLANKS: ClassVar[re.Pattern[str]] = re.compile(r"\s*")
    TOKEN: ClassVar[re.Pattern[str]]
    INFIX: ClassVar[Mapping[str, Op]]
    PRECEDENCE: ClassVar[Mapping[Op, int]]  # Higher binds tighter.
    INFIX_HINT: ClassVar[str] = "join the two parts with an operator such as &, | or U"

    def __init__(self, source: Source, text: str) -> None:
        """`text` is that of `source` with its lookalikes made plain."""
        self.source, self.text = source, text
        self.at = self.token_end = 0
        self.mentions: dict[str, int] = {}  # The offset where each atom first stands.
        self.advance(0)

    @abstractmethod
    def operand(self, token: str) -> Formula | list[Prefix]:
        """Move past what starts an operand here: an atom, a constant or some unary operators."""

    def infix(self, token: str) -> Op | None:
        """Move past the binary operator here, if there is one."""
        op = self.INFIX.get(token)
        if op is not None:
            self.advance(len(token))
        return op

    def closes(self, waiting: Op, arriving: Op, depth: int, again: bool) -> bool:
        """Whether `arriving` ends the right operand of `waiting`.

        `depth` operators wait inside the innermost parentheses. `again` says that it has ended one already.
        """
        if waiting is arriving and waiting in (Op.AND, Op.OR, Op.XOR):
            return True
        return self.PRECEDENCE[waiting] > self.PRECEDENCE[arriving]

    def formula(self) -> Formula:
        """The longest formula that starts here."""
        prefixes: list[Prefix] = []
        waiting: list[tuple[Formula, Op]] = []
        groups: list[tuple[int, list[Prefix], list[tuple[Formula, Op]]]] = []
        while True:
            token = self.peek()
            if token == "(":
                groups.append((self.at, prefixes, waiting))
                prefixes, waiting = [], []
                self.advance(1)
                continue
            value = self.operand(token)
            if isinstance(value, list):
                prefixes += value
                continue
            while True:
                while prefixes:
                    prefix = prefixes.pop()
                    value = node(prefix, value) if isinstance(prefix, Op) else prefix(value)
                token = self.peek()
                arriving, again = self.infix(token), False
                while waiting and (
                    not arriving or self.closes(waiting[-1][1], arriving, len(waiting), again)
                ):
                    left, op = waiting.pop()
                    value, again = node(op, left, value), True
                if arriving:
                    waiting.append((value, arriving))
                    break
                if not groups:
                    return value
                opened, prefixes, waiting = groups.pop()
                if not token:
                    raise self.source.error(opened, "this parenthesis is never closed", "add a )")
                if token != ")":
                    raise self.stray()
                self.advance(1)

    def last_formula(self) -> Formula:
        """The formula that runs from here to the end of the text."""
        formula = self.formula()
        if self.peek():
            raise self.stray()
        return formula

    def peek(self) -> str:
        """The token here. A character that starts none is its own token, and the end is empty."""
        token = self.TOKEN.match(self.text, self.at)
        return token[0] if token else self.text[self.at : self.at + 1]

    def advance(self, length: int) -> None:
        """Move past a token and the blanks after it."""
        self.token_end = self.at + length
        blanks = self.BLANKS.match(self.text, self.token_end)
        self.at = blanks.end() if blanks else self.token_end

    def take_atom(self, name: str, length: int) -> Formula:
        if not name or "\n" in name:
            raise self.error("a symbol is non-empty text on one line")
        self.mentions.setdefault(name, self.at)
        if len(self.mentions) > MAX_ALPHABET:
            raise too_many_symbols(self.source, self.at)
        self.advance(length)
        return atom(name)

    def error(self, problem: str, hint: str | None = None) -> InputError:
        return self.source.error(self.at, problem, hint)

    def no_operand(self, token: str, hint: str | None = None) -> InputError:
        if not token:
            problem = "a formula is missing at the end" if self.token_end else "there is no formula"
            return self.source.error(self.token_end, problem, hint or "write one such as G(a -> F b)")
        return self.error(f"expected a formula, not {shorten(token)}", hint or "an operand is missing here")

    def stray(self) -> InputError:
        """The error for a token that cannot follow a whole formula."""
        token = self.peek()
        if token == ")":
            return self.error("this parenthesis closes nothing", "remove it, or add a ( before")
        return self.error(f"expected a binary operator, not {shorten(token)}", self.INFIX_HINT)


def plain_outside(pattern: str, source: Source) -> str:
    """The text with its lookalikes made ASCII, but for the matches of `pattern`.

    The pattern must match an unclosed quote too, or the search would start again at each one inside it.
    """
    if source.text.isascii():
        return source.text
    odd = re.escape("".join(LOOKALIKES))
    return re.sub(rf"{pattern}|([{odd}])", lambda m: LOOKALIKES[m[1]] if m[1] else m[0], source.text)


def unescaped(token: str) -> str:
    """What stands between a token's first and last character, where a backslash escapes the next."""
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if "\\" in token else token[1:-1]


def shorten(token: str) -> str:
    """The token as a message shows it."""
    shown = token if len(token) <= 40 else token[:37] + "..."
    return shown if shown.isprintable() else ascii(shown)
