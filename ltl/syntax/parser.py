"""Reading an LTL text: its declarations, its `let` lines and its formula."""

from __future__ import annotations

import re
from dataclasses import replace

from automata.alphabet import Alphabet
from automata.reading.options import ReadOptions
from automata.reading.symbols import read_symbols
from automata.support.errors import InputError, Place
from automata.support.source import Source
from ltl.formula import Formula
from ltl.language import AtomPlaces, End, Ltl
from ltl.letters import spelled_propositions
from ltl.syntax.black import BlackScanner
from ltl.syntax.native import NativeScanner, is_name
from ltl.syntax.position import natural_end
from ltl.syntax.scanner import Scanner, shorten
from ltl.syntax.spot import SpotScanner

_DIALECTS = {"spot": SpotScanner, "black": BlackScanner}
_AT_LINE = re.compile(r"^[^\S\n]*+at[^\S\n]++(?:first|last)\b", re.MULTILINE)
# A keyword is an atom where no name follows it on its line.
_DECLARATION = re.compile(r"(alphabet|props)[^\S\n]++\S.*")
_KEYWORD_AND_WORD = re.compile(r"(at|let)[^\S\n]++(\w++)([^\S\n]*=(?!>))?")


def read_ltl(source: Source, options: ReadOptions) -> Ltl:
    """The formula of a text. What the text declares comes before what `options` say.

    A text with an `at` line is ours whatever the dialect, so one operand may be another tool's.
    """
    if options.dialect and not _AT_LINE.search(source.text):
        scanner = _DIALECTS[options.dialect](source)
        return _assemble(scanner, scanner.last_formula(), options.alphabet, options.at or "first", {})
    preamble = _Preamble(source, options.alphabet)
    while preamble.read_line():
        pass
    formula = preamble.scanner.last_formula()
    names = {f: name for name, f in reversed(preamble.scanner.definitions.items())}
    alphabet = preamble.alphabet or options.alphabet
    return _assemble(
        preamble.scanner, formula, alphabet, preamble.at or options.at, dict(reversed(names.items()))
    )


def _assemble(
    scanner: Scanner, formula: Formula, alphabet: Alphabet | None, at: End | None, names: dict[Formula, str]
) -> Ltl:
    source = scanner.source
    try:
        atoms = Alphabet(scanner.mentions, propositional=True)
    except InputError as fault:
        raise source.error(0, fault.problem, fault.hint) from None
    ltl = Ltl(formula, atoms, "last", names, AtomPlaces(source, scanner.mentions))
    if alphabet and not alphabet.propositional:
        ltl = ltl.over(alphabet)
    at = at or natural_end(ltl.formula, ltl.alphabet)
    if at is None:
        raise InputError(
            "this formula could be read at the first position or at the last, since its operators are not "
            "all future or all past",
            "give --at first or --at last, or put the line 'at first' or 'at last' before the formula",
            Place(source.name),
        )
    return replace(ltl.over(alphabet) if alphabet and alphabet.propositional else ltl, at=at)


class _Preamble:
    """The lines before the formula."""

    def __init__(self, source: Source, given: Alphabet | None) -> None:
        self.scanner = NativeScanner(source)
        self.alphabet: Alphabet | None = None
        self.at: End | None = None
        if given:
            self.scanner.declared = {*given.symbols, *(spelled_propositions(given) or ())}

    def read_line(self) -> bool:
        """Read one, or say that the formula starts here."""
        scanner = self.scanner
        line = _DECLARATION.match(scanner.text, scanner.at)
        if line and not (line[1] in scanner.declared and self._is_last(line)):
            self._declare(line)
            return True
        start = _KEYWORD_AND_WORD.match(scanner.text, scanner.at)
        if not start or (start[2] in scanner.INFIX and not start[3]):
            return False
        if start[1] == "at":
            self._place(start)
        else:
            self._define(start)
        return True

    def _is_last(self, line: re.Match[str]) -> bool:
        blanks = self.scanner.BLANKS.match(line.string, line.end())
        return blanks is not None and blanks.end() == len(line.string)

    def _declare(self, line: re.Match[str]) -> None:
        scanner = self.scanner
        if self.alphabet:
            raise scanner.error("the atoms are declared already", "keep one alphabet or props line")
        if scanner.definitions:
            raise scanner.error(f"the {line[1]} line comes too late", "move it before the first let")
        listed = read_symbols(scanner.source, line.end(1), line.end())
        self.alphabet = Alphabet(listed.symbols, propositional=line[1] == "props")
        scanner.declared = self.alphabet.index
        scanner.advance(len(line[0]))

    def _place(self, line: re.Match[str]) -> None:
        scanner = self.scanner
        if line[2] not in ("first", "last"):
            problem = f"a formula is not read at {shorten(line[2])}"
            raise scanner.source.error(line.start(2), problem, "write 'at first' or 'at last'")
        if self.at:
            raise scanner.error("there is an at line already", "remove one")
        self.at = "first" if line[2] == "first" else "last"
        scanner.advance(line.end(2) - line.start())

    def _define(self, line: re.Match[str]) -> None:
        scanner, name = self.scanner, line[2]

        def refuse(problem: str, hint: str = "choose another name") -> InputError:
            return scanner.source.error(line.start(2), f"{shorten(name)} {problem}", hint)

        if not line[3]:
            raise refuse("must be followed by =", "write: let NAME = FORMULA")
        if not is_name(name):
            raise refuse("is an operator, a keyword or a number")
        if name in scanner.definitions:
            raise refuse("is defined already")
        if self.alphabet and name in self.alphabet.index:
            raise refuse("is a declared symbol")
        scanner.advance(len(line[0]))
        formula = scanner.formula()
        if name in scanner.bare:
            raise refuse("is used before it is defined", "define each name before its use")
        if scanner.peek() and "\n" not in scanner.text[scanner.token_end : scanner.at]:
            raise scanner.stray()
        scanner.definitions[name] = formula
