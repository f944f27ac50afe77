"""Reading patterns.

Tightest first: the repeats `* + ? {m,n}`, the prefix `~`, sequence, `&`, `|`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from automata.alphabet import Alphabet
from automata.reading.options import ReadOptions
from automata.reading.symbols import read_symbols, too_many_symbols, unclosed_quote
from automata.regexes.language import HABITS, Regex, SymbolPlaces
from automata.regexes.syntax import Operator, PatternNode, matches_empty_word
from automata.support.errors import InputError
from automata.support.limits import MAX_ALPHABET, MAX_NESTING, MAX_REPEAT
from automata.support.notes import note
from automata.support.quoting import QUOTED, spelled
from automata.support.source import LOOKALIKES, Source

_BLANKS = "".join(odd for odd, plain in LOOKALIKES.items() if plain == " ")
_SPACE = rf"[\s{_BLANKS}]"
_HEADER = re.compile(rf"{_SPACE}*+(?i:alphabet)(?=:|(?!\n){_SPACE})(.*)")
_TOKEN = re.compile(rf"{QUOTED}|[^\s{_BLANKS}]")
_BOUNDS = re.compile(rf"{_SPACE}*+([0-9]*+){_SPACE}*+(,?){_SPACE}*+([0-9]*+){_SPACE}*+\}}")
_COMMENT = re.compile(r"^#|(?<=[ \t])#[ \t]+[^\W\d_]{2}", re.MULTILINE)
_LATE_HEADER = re.compile(r"^alphabet[ \t]", re.MULTILINE)
_PASTED = {"¬": "~", "∼": "~", "∧": "&", "∨": "|", "∣": "|", "∗": "*", "−": "-", "–": "-"}
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


def read_regex(source: Source, options: ReadOptions) -> Regex:
    header = _HEADER.match(source.text)
    alphabet = read_symbols(source, *header.span(1)) if header else options.alphabet
    start = header.end() if header else 0
    parser = _Parser(source, start, alphabet)
    pattern = parser.parse()
    mentions = SymbolPlaces(source, parser.symbols, parser.pasted)
    if alphabet is not None:
        mentions.require_within(alphabet)
        regex = Regex(alphabet, pattern)
    elif parser.symbols:
        regex = Regex(Alphabet(parser.symbols), pattern, mentions)
    else:
        raise source.error(start, "the pattern names no symbol", "give the letters with --alphabet a,b")
    if matches_empty_word(pattern):
        note("the regex matches the empty word, which is ignored")
    return regex


@dataclass
class _Group:
    """What has been read since an opening parenthesis."""

    opened: int
    options: list[int] = field(default_factory=list)
    conjuncts: list[int] = field(default_factory=list)
    sequence: list[int] = field(default_factory=list)
    negations: int = 0


class _Parser:
    def __init__(self, source: Source, start: int, alphabet: Alphabet | None) -> None:
        self.source = source
        self.is_file = "\n" in source.text
        self.declared = alphabet.index if alphabet else {}
        self.symbols: dict[str, int] = {}
        self.pasted: dict[str, int] = {}
        self.nodes: list[PatternNode] = []
        self.numbers: dict[PatternNode, int] = {}
        self.sizes: list[int] = []  # With the repeats written out.
        self.expansion = 0
        self.offset = self.end = start
        self.token = ""
        self._advance()

    def parse(self) -> tuple[PatternNode, ...]:
        if not self.token:
            raise self._error("the pattern is empty", "write one such as (ab)+")
        groups = [_Group(0)]
        while self.token:
            group, token = groups[-1], self.token
            if token == "(":
                if len(groups) > MAX_NESTING:
                    raise self._error(f"parentheses nest deeper than the limit of {MAX_NESTING}")
                groups.append(_Group(self.offset))
            elif token == "~":
                group.negations += 1
            elif token == "&":
                self._end_conjunct(group)
            elif token == "|":
                self._end_option(group)
            elif token == ")":
                if len(groups) == 1:
                    raise self._error("this ) closes nothing", "write the symbol as ')'")
                self._append(groups[-2], self._close(groups.pop()))
                continue
            else:
                self._append(group, self._letter())
                continue
            self._advance()
        if len(groups) > 1:
            raise self.source.error(groups[-1].opened, "this ( is never closed", "add a )")
        return tuple(self.nodes[: self._close(groups[0]) + 1])

    def _append(self, group: _Group, item: int) -> None:
        """Apply the repeats that follow an item, and then the negations before it."""
        self._advance()
        while self.token in _REPEATS or self.token == "{":
            if group.negations:
                note("a repeat binds tighter than ~, so ~x* is read as ~(x*)")
            item = self._repeat(item, *(_REPEATS.get(self.token) or self._bounds()))
            self._advance()
        group.sequence.append(self._add(PatternNode(Operator.NOT, (item,))) if group.negations % 2 else item)
        group.negations = 0

    def _end_conjunct(self, group: _Group) -> None:
        if group.negations:
            raise self._error("nothing follows the ~", "write it as ~(...)")
        if not group.sequence and (group.conjuncts or self.token == "&"):
            raise self._error("& needs a pattern on each side", "write the symbol as '&'")
        group.conjuncts.append(self._join(Operator.SEQUENCE, group.sequence))

    def _end_option(self, group: _Group) -> None:
        self._end_conjunct(group)
        group.options.append(self._join(Operator.BOTH, group.conjuncts))

    def _close(self, group: _Group) -> int:
        self._end_option(group)
        return self._join(Operator.EITHER, group.options)

    def _join(self, kind: Operator, pending: list[int]) -> int:
        parts = tuple(pending)
        pending.clear()
        return parts[0] if len(parts) == 1 else self._add(PatternNode(kind, parts))

    def _letter(self) -> int:
        if self.token == ".":
            return self._add(PatternNode(Operator.LETTER, negated=True))
        if self.token == "[":
            return self._add(self._choice())
        if self.token in _REPEATS or self.token == "{":
            hint = f"write the symbol as '{self.token}'"
            raise self._error(f"this {self.token} has nothing to repeat", hint)
        if self.token in ("]", "}"):
            raise self._error(f"this {self.token} closes nothing", f"write the symbol as '{self.token}'")
        return self._add(PatternNode(Operator.LETTER, symbols=frozenset([self._symbol()])))

    def _choice(self) -> PatternNode:
        opened = self.offset
        self._advance(operators=False)
        if negated := self.token == "^":
            self._advance(operators=False)
        symbols, before = [], ["", ""]
        while self.token != "]":
            if not self.token:
                raise self.source.error(opened, "this [ is never closed", "add a ]")
            if before[0].isalnum() and before[1] == "-" and self.token.isalnum():
                hint = "list each symbol, or write the symbol as '-'"
                raise self._error("this could be a range or three symbols", hint)
            symbols.append(self._symbol())
            before = [before[1], self.token]
            self._advance(operators=False)
        if not symbols:
            raise self._error("these brackets list no symbol", "write the symbol as ']'")
        return PatternNode(Operator.LETTER, symbols=frozenset(symbols), negated=negated)

    def _symbol(self) -> str:
        if LOOKALIKES.get(self.token, self.token) in ("'", '"'):
            raise unclosed_quote(self.source, self.offset)
        if self.is_file and _COMMENT.match(self.source.text, self.offset):
            hint = "a pattern has no comments; write the symbol as '#'"
            raise self._error("this # could be a symbol or a comment", hint)
        if self.is_file and _LATE_HEADER.match(self.source.text, self.offset):
            raise self._error("the alphabet line must come first, and only once")
        if self.token in HABITS and self.token not in self.declared and self.token not in self.symbols:
            shown = self.token if self.token.isprintable() else f"U+{ord(self.token):04X}"
            note(f"{shown} is read as a symbol: {HABITS[self.token]}")
        symbol = spelled(self.token)
        if not symbol:
            raise self._error("a symbol cannot be empty", "write the empty word as ()")
        self.symbols.setdefault(symbol, self.offset)
        if len(self.symbols) > MAX_ALPHABET:
            raise too_many_symbols(self.source, self.offset)
        return symbol

    def _bounds(self) -> tuple[int, int | None]:
        bounds = _BOUNDS.match(self.source.text, self.end)
        if not bounds or not (bounds[1] or bounds[3]) or (bounds[3] and not bounds[2]):
            raise self._error("this is not a repeat", "write {3}, {2,5}, {2,} or {,5}, or the symbol as '{'")
        if max(len(bounds[1]), len(bounds[3])) > 100:
            raise self._too_many()
        low = int(bounds[1] or 0)
        high = int(bounds[3]) if bounds[3] else None if bounds[2] else low
        if high is not None and high < low:
            raise self._error("the bounds of this repeat descend", f"write {{{high},{low}}}")
        self.end = bounds.end()
        return low, high

    def _repeat(self, item: int, low: int, high: int | None) -> int:
        if low == high == 1:
            return item
        inner = self.nodes[item]
        if inner.kind is Operator.REPEAT and {(low, high), (inner.low, inner.high)} <= {*_REPEATS.values()}:
            item, low, high = inner.parts[0], low * inner.low, high and inner.high
        copies = max(1, low, high or 0)
        self.expansion += self.sizes[item] * (copies - 1)
        if self.expansion > MAX_REPEAT:
            raise self._too_many()
        return self._add(PatternNode(Operator.REPEAT, (item,), low=low, high=high), copies)

    def _add(self, node: PatternNode, copies: int = 1) -> int:
        number = self.numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
            self.sizes.append(copies * max(1, sum(self.sizes[part] for part in node.parts)))
        return number

    def _advance(self, operators: bool = True) -> None:
        found = _TOKEN.search(self.source.text, self.end)
        if found is None:
            self.offset, self.token = self.end, ""
            return
        (self.offset, self.end), self.token = found.span(), found[0]
        plain = _PASTED.get(self.token)
        if plain and self.token not in self.declared and (operators or plain == "-"):
            self.pasted.setdefault(self.token, self.offset)
            self.token = plain

    def _too_many(self) -> InputError:
        return self._error(f"the repeats expand to more than the limit of {MAX_REPEAT:,} symbols")

    def _error(self, problem: str, hint: str | None = None) -> InputError:
        return self.source.error(self.offset, problem, hint)
