"""From the text of a model to its alphabet and a tree of statements."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from automata.alphabet import Alphabet
from automata.reading.grammar import Grammar
from automata.reading.symbols import plain_text, read_symbols, unclosed_quote
from automata.support.limits import MAX_NESTING
from automata.support.quoting import QUOTED
from automata.support.source import LOOKALIKES, Source

NAME = r"[^\W\d]\w*"

# Keywords are not reserved: where no keyword can stand, lark reads a name.
_RULES = rf"""
start: _NEWLINE? (_statement _NEWLINE)*
_statement: define | embed | head | accept | param | loop

define: target "=" expr
embed: EMBED name "=" "{{" (entry ("," entry)* ","?)? "}}"
entry: (SYMBOL | QUOTED) ":" expr
head: HEAD name "=" tie mask goal?
!tie: "leftmost" -> word | "rightmost" -> word
mask: NAME (COMPARISON NAME)?
!goal: ("maximizing" | "minimizing" | "maximising" | "minimising") expr
accept: ACCEPT expr COMPARISON expr
param: PARAM NAME "=" expr
loop: FOR range _NEWLINE (_statement _NEWLINE)* END
range: NAME "in" expr ".." expr
target: (NAME | EMBED | HEAD | ACCEPT | PARAM | FOR | END) _index* -> name

?expr: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: power | SIGN signed
?power: read | read CARET signed
?read: atom | read "[" name "]"
?atom: NUMBER -> number
    | QUOTED -> letter
    | name
    | "(" expr ")"
    | NAME "(" expr ("," expr)* ")" -> call
    | NAME "(" range ":" expr ")" -> total
name: NAME _index*
_index: "{{" expr ("," expr)* "}}"

EMBED: "embed"
HEAD: "head"
ACCEPT: "accept"
PARAM: "param"
FOR: "for"
END: "end"
CARET: "^"
SIGN: /[-+]/
TIMES: /[*\/×·⋅]/
COMPARISON: /[<>]=?|[≤≥]/
NAME: /{NAME}/
NUMBER: /([0-9]+(\.[0-9]+|\.(?!\.))?|\.[0-9]+)([eE][-+]?[0-9]+)?/
SYMBOL: /[^\s,:{{}}'"‘’“”„][^\s,:{{}}]*/
QUOTED: /{QUOTED.replace("*+", "*")}/
_NEWLINE: /\n\s*/
%ignore /[^\S\n]+/
"""
_TERMS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "SYMBOL": "a letter",
    "QUOTED": "a quoted letter",
    "SIGN": "'+', '-'",
    "TIMES": "'*', '/'",
    "COMPARISON": "'<', '>'",
    "_NEWLINE": "the end of the line",
}
_BLANKS = re.escape("".join(odd for odd, plain in LOOKALIKES.items() if plain == " "))
_ALPHABET_LINE = re.compile(rf"(?:[\s{_BLANKS}]++|#.*+)*+(alphabet\b(.*))?")
_STRUCTURE = re.compile(
    rf"(?P<loop>^[^\S\n]*+(?:for(?=[^\S\n]+\w)|end(?=[^\S\n]*+(?:#|$))))"
    r"|(?P<letter>(?<=[{,])[^\S\n]*+[][()][^\S\n]*+:)"  # A bracket as a letter in an embed line.
    rf"|(?P<again>^[^\S\n]*+alphabet\b(?![^\S\n]*[={{]))|{QUOTED}|(?P<quote>['\"‘’“”„])|#.*|[][(){{}}\n]",
    re.MULTILINE,
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Syntax(NamedTuple):
    """A statement or an expression. `kind` is its rule in the grammar, and `at` its offset in the text."""

    kind: str
    at: int
    text: str = ""
    parts: tuple[Syntax, ...] = ()

    def find(self, *kinds: str) -> list[Syntax]:
        """The nodes of these kinds, at any depth."""
        nodes = [self]
        for node in nodes:
            nodes += node.parts
        return [node for node in nodes if node.kind in kinds]

    def postfix(self) -> list[tuple[Syntax, int]]:
        """The nodes of an expression, each after its operands and with their number.

        A sum over a range has none, since its parts are worked out many times.
        """
        order, stack = [], [self]
        while stack:
            node = stack.pop()
            operands = () if node.kind == "total" else node.parts
            if node.kind == "read":
                operands = (node.parts[0], *node.parts[1].parts)
            order.append((node, len(operands)))
            stack += operands
        return order[::-1]


def _led_by_token(kind: str) -> Callable[[object, list[Any]], Syntax]:
    return lambda self, children: Syntax(kind, children[0].start_pos, str(children[0]), tuple(children[1:]))


def _chain(kind: str) -> Callable[[object, list[Any]], Syntax]:
    """Operands with operators between them. The node's text has one operator for each later operand."""
    return lambda self, children: Syntax(kind, children[0].at, "".join(children[1::2]), tuple(children[::2]))


class _Actions:
    number, letter, name = _led_by_token("number"), _led_by_token("letter"), _led_by_token("name")
    call, total, signed = _led_by_token("call"), _led_by_token("total"), _led_by_token("signed")
    embed, entry, range = _led_by_token("embed"), _led_by_token("entry"), _led_by_token("range")
    head, word, goal = _led_by_token("head"), _led_by_token("word"), _led_by_token("goal")
    expr, product, power = _chain("expr"), _chain("product"), _chain("power")

    def start(self, children: list[Syntax]) -> list[Syntax]:
        return children

    def read(self, children: list[Syntax]) -> Syntax:
        return Syntax("read", children[0].at, "", tuple(children))

    def define(self, children: list[Syntax]) -> Syntax:
        return Syntax("define", children[0].at, "", tuple(children))

    def mask(self, children: list[Any]) -> Syntax:
        return Syntax("mask", children[0].start_pos, _plain("".join(children)))

    def accept(self, children: list[Any]) -> Syntax:
        keyword, left, comparison, right = children
        sign = Syntax("word", comparison.start_pos, _plain(comparison))
        return Syntax("accept", keyword.start_pos, "", (left, sign, right))

    def param(self, children: list[Any]) -> Syntax:
        return Syntax("param", children[1].start_pos, str(children[1]), (children[2],))

    def loop(self, children: list[Any]) -> Syntax:
        return Syntax("loop", children[0].start_pos, "", tuple(children[1:-1]))


def _plain(comparison: str) -> str:
    return comparison.replace("≤", "<=").replace("≥", ">=")


_GRAMMAR = Grammar(_RULES, _Actions(), _TERMS)


def parse_dsl(source: Source) -> tuple[Alphabet, list[Syntax]]:
    first = _ALPHABET_LINE.match(source.text)
    assert first
    if not first[1]:
        raise source.error(
            first.end(), "a model starts with its alphabet", "add a line such as: alphabet a b"
        )
    alphabet = read_symbols(source, *first.span(2))
    body = Source(source.name, " " * first.end() + source.text[first.end() :])
    return alphabet, _GRAMMAR.parse(source, _logical_lines(source, plain_text(body)) + "\n")


def _logical_lines(source: Source, text: str) -> str:
    """The text with comments, and line breaks inside brackets, made blank. Checks the nesting."""
    brackets: list[int] = []
    loops: list[int] = []

    def visit(match: re.Match[str]) -> str:
        mark = match[0].lstrip() if match.lastgroup else match[0]
        at = match.end() - len(mark)
        if mark[0] == "#" or (mark == "\n" and brackets):
            return " " * len(mark)
        if match["quote"]:
            raise unclosed_quote(source, at)
        if mark in _CLOSING:
            brackets.append(at)
        elif mark in (")", "]", "}"):
            if not brackets:
                raise source.error(at, f"this {mark} closes nothing", "remove it, or add its partner")
            if (due := _CLOSING[text[brackets.pop()]]) != mark:
                raise source.error(at, f"this {mark} does not match the bracket before it", f"expected {due}")
        elif match["again"] and not brackets:
            raise source.error(at, "the alphabet is already declared", "list all symbols on the first line")
        elif mark == "for" and not brackets:
            loops.append(at)
        elif mark == "end" and not brackets:
            if not loops:
                raise source.error(at, "this end closes no loop", "a loop starts with: for k in 1..n")
            loops.pop()
        if len(brackets) + len(loops) > MAX_NESTING:
            raise source.error(at, f"brackets and loops nest deeper than the limit of {MAX_NESTING}")
        return match[0]

    lines = _STRUCTURE.sub(visit, text)
    if brackets:
        mark = text[brackets[-1]]
        hint = f"add {_CLOSING[mark]}; a bare # starts a comment, so write that letter as '#'"
        raise source.error(brackets[-1], f"this {mark} is never closed", hint)
    if loops:
        raise source.error(loops[-1], "this loop is never closed", "add a line that says: end")
    return lines
