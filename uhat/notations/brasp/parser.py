"""Reading B-RASP text."""

from __future__ import annotations

import re
from functools import reduce
from typing import Any

from automata.alphabet import Alphabet
from automata.reading.grammar import Grammar
from automata.reading.options import ReadOptions
from automata.reading.symbols import plain_text, read_symbols, too_many_symbols
from automata.support.errors import InputError
from automata.support.limits import MAX_ALPHABET, MAX_NESTING
from automata.support.quoting import QUOTED, quote, spelled
from automata.support.source import Source
from ltl.formula import FALSE, TRUE, Formula, Op, node
from uhat.model.layers import Mask, Tie
from uhat.notations.brasp.expressions import Position, Reference, leaves, letter, predicate
from uhat.notations.brasp.lines import Line, Selector
from uhat.notations.brasp.program import Program

_NAME = rf"Q_(?:{QUOTED})|[^\W\d]\w*"
_RULES = rf"""
start: _NEWLINE* (line _NEWLINE+)*
line: NAME "(" "i" ")" _IS (iff | attention)
attention: tie "[" MASK "," iff "]" iff ":" iff
tie: ("leftmost" | "◀") -> leftmost
   | ("rightmost" | "▶") -> rightmost
?iff: implies (_IFF implies)*
?implies: any (_IMPLIES any)*
?any: all (_OR all)*
?all: unary (_AND unary)*
?unary: _NOT unary -> negation
      | "(" iff ")"
      | NAME "(" POSITION ")" -> reference
      | "0" -> false
      | "1" -> true

NAME: /{_NAME}/
POSITION: /[ij]/
MASK: /1|i[ \t]*(?:[<>]=?|[≤≥])[ \t]*j|j[ \t]*(?:[<>]=?|[≤≥])[ \t]*i/
_IS: /:=|≔/
_IFF: /<->|↔/
_IMPLIES: /->|→/
_OR: /[|∨]/
_AND: /[&∧]/
_NOT: /[!¬]/
_NEWLINE: /\n/
%ignore /[^\S\n]+/
%ignore /#[^\n]*/
"""
_TERMS = {
    "NAME": "a name",
    "POSITION": "i or j",
    "MASK": "a mask (j<i, i<j, j<=i, i<=j or 1)",
    "_NEWLINE": "the end of the line",
    "_IS": "':='",
    "_IFF": "'<->'",
    "_IMPLIES": "'->'",
    "_OR": "'|'",
    "_AND": "'&'",
    "_NOT": "'!'",
}
_ALPHABET_LINE = re.compile(r"(?:\s|#.*)*+(alphabet\b(?![^\S\n]*\(\s*i\s*\)))(.*)")
_BRACKETS = re.compile(rf"{QUOTED}|(\bQ_#)|#.*|([()\n])")
_REFERENCE = re.compile(rf"({_NAME})\s*\(\s*([ij])\s*\)")


def read_brasp(source: Source, options: ReadOptions) -> Program:
    text, alphabet = plain_text(source), None
    if declaration := _ALPHABET_LINE.match(text):
        alphabet = read_symbols(source, *declaration.span(2))
        text = text[: declaration.start(1)].ljust(declaration.end()) + text[declaration.end() :]
    elif options.alphabet is not None and not options.alphabet.propositional:
        alphabet = options.alphabet
    _scan(source, text)
    placed: list[tuple[int, Line]] = _GRAMMAR.parse(source, text + "\n")
    if not placed:
        raise source.error(len(text.rstrip()), "the program has no line", "write one such as Y(i) := Q_a(i)")
    checker = _Checker(source, text, alphabet)
    for offset, line in placed:
        checker.check(line, offset)
    return Program(alphabet or checker.tested_alphabet(), tuple(line for _, line in placed))


def _scan(source: Source, text: str) -> None:
    depth = 0
    for token in _BRACKETS.finditer(text):
        if token[1]:
            raise source.error(token.end() - 1, "a bare # starts a comment", "write Q_'#'")
        depth = 0 if token[2] == "\n" else depth + (token[2] == "(") - (token[2] == ")")
        # The bracket of an atom, as in P(i), is no nesting.
        if depth > MAX_NESTING + 1:
            raise source.error(
                token.start(),
                f"brackets nest deeper than the limit of {MAX_NESTING}",
                "name a part on a line",
            )


class _Checker:
    """What the grammar cannot say: names are defined once and earlier, and `j` is used only in a search."""

    def __init__(self, source: Source, text: str, alphabet: Alphabet | None) -> None:
        self.source, self.text, self.alphabet = source, text, alphabet
        self.defined: set[str] = set()
        self.tested: dict[str, None] = {}

    def check(self, line: Line, offset: int) -> None:
        if line.name in self.defined:
            raise self.source.error(offset, f"{line.name} is defined twice", "give this line another name")
        if line.name.startswith("Q_"):
            raise self.source.error(offset, "names that start with Q_ test letters", "choose another name")
        for leaf, reference in leaves(*line.expressions).items():
            if fault := self._fault(reference):
                raise self.source.error(self._uses(leaf, offset)[0], *fault)
            if len(self.tested) > MAX_ALPHABET:
                raise too_many_symbols(self.source, self._uses(leaf, offset)[0])
        for leaf, reference in leaves(line.default or line.value).items():
            if reference.position == "j":
                raise self.source.error(
                    self._uses(leaf, offset)[-1],
                    "there is no position j here",
                    "only the score and the value of leftmost or rightmost may mention j",
                )
        self.defined.add(line.name)

    def tested_alphabet(self) -> Alphabet:
        if not self.tested:
            raise self.source.error(
                0, "the program tests no letter", "start it with a line like: alphabet a b"
            )
        try:
            return Alphabet(self.tested)
        except InputError as fault:
            raise self.source.error(0, fault.problem, fault.hint) from None

    def _fault(self, reference: Reference) -> tuple[str, str] | None:
        name = reference.name
        if not reference.is_letter:
            return (
                None if name in self.defined else (f"{name} is not defined", "define it on an earlier line")
            )
        self.tested[name] = None
        if not name:
            return "a symbol cannot be empty", "write a letter after Q_"
        if self.alphabet and name not in self.alphabet.index:
            return f"the letter {quote(name)} is not in the alphabet", "add it there, or check its spelling"
        return None

    def _uses(self, leaf: Formula, offset: int) -> list[int]:
        """Where a line uses an atom. Only errors pay for this second reading."""
        end = (self.text + "\n").index("\n", offset)
        _, *uses = _REFERENCE.finditer(self.text, offset, end)
        return [use.start() for use in uses if _atom(*use.groups()) is leaf] or [offset]


def _atom(name: str, index: str) -> Formula:
    position: Position = "i" if index == "i" else "j"
    if not name.startswith("Q_"):
        return predicate(name, position)
    return letter(spelled(name[2:]), position)


def _mask(text: str) -> Mask:
    if text == "1":
        return Mask.ALL
    less, inclusive = "<" in text or "≤" in text, any(mark in text for mark in "=≤≥")
    if less == text.startswith("j"):
        return Mask.UP_TO if inclusive else Mask.BEFORE
    return Mask.FROM if inclusive else Mask.AFTER


def _chain(op: Op, operands: list[Formula]) -> Formula:
    return reduce(lambda f, g: node(op, f, g), operands)


class _Actions:
    """Nothing is folded, so a program keeps its size and every name in it is checked."""

    def start(self, lines: list[Any]) -> list[Any]:
        return lines

    def line(self, children: list[Any]) -> tuple[int, Line]:
        name, body = children
        return name.start_pos, Line(str(name), *(body if isinstance(body, tuple) else (body,)))

    def attention(self, children: list[Any]) -> tuple[Formula, Selector, Formula]:
        tie, mask, score, value, default = children
        return value, Selector(tie, _mask(mask), score), default

    def leftmost(self, _: object) -> Tie:
        return Tie.LEFTMOST

    def rightmost(self, _: object) -> Tie:
        return Tie.RIGHTMOST

    def iff(self, operands: list[Formula]) -> Formula:
        return _chain(Op.IFF, operands)

    def implies(self, operands: list[Formula]) -> Formula:
        return _chain(Op.OR, [*(node(Op.NOT, f) for f in operands[:-1]), operands[-1]])

    def any(self, operands: list[Formula]) -> Formula:
        return _chain(Op.OR, operands)

    def all(self, operands: list[Formula]) -> Formula:
        return _chain(Op.AND, operands)

    def negation(self, operands: list[Formula]) -> Formula:
        return node(Op.NOT, *operands)

    def reference(self, tokens: list[str]) -> Formula:
        return _atom(*map(str, tokens))

    def false(self, _: object) -> Formula:
        return FALSE

    def true(self, _: object) -> Formula:
        return TRUE


_GRAMMAR = Grammar(_RULES, _Actions(), _TERMS)
