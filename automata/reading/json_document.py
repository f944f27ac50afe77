"""Strict JSON with exact numbers, where every value can name its place in the text."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import Any

from automata.alphabet import Alphabet
from automata.support.errors import InputError
from automata.support.limits import MAX_ALPHABET, MAX_NESTING
from automata.support.numbers import parse_rational
from automata.support.source import LOOKALIKES, Source

_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|[][{{}}:,]|[^][{{}}:,"\s]+')
_STRING_OR_ODD = re.compile(rf'{_STRING}|[“”„]([^“”"\n]*)[“”]|([{re.escape("".join(LOOKALIKES))}])')

Path = tuple[str | int, ...]


class _Duplicate(Exception):
    pass


class Json:
    """A value of a document. Each accessor checks the type, and raises `InputError` with the place."""

    __slots__ = ("path", "raw", "source")

    def __init__(self, source: Source, raw: Any, path: Path = ()) -> None:
        self.source, self.raw, self.path = source, raw, path

    def error(self, problem: str, hint: str | None = None) -> InputError:
        offset = next((at for path, at in _values(self.source.text) if path == self.path), 0)
        name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return self.source.error(offset, f"{name.removeprefix('.')}: {problem}" if name else problem, hint)

    @property
    def is_object(self) -> bool:
        return isinstance(self.raw, dict)

    def members(self) -> dict[str, Json]:
        self._require(self.is_object, "an object")
        return {key: Json(self.source, value, (*self.path, key)) for key, value in self.raw.items()}

    def member(self, key: str) -> Json:
        found = self.optional(key)
        if found is None:
            raise self.error(f'the key "{key}" is missing', "add it")
        return found

    def optional(self, key: str) -> Json | None:
        self._require(self.is_object, "an object")
        return Json(self.source, self.raw[key], (*self.path, key)) if key in self.raw else None

    def allow_only(self, *keys: str) -> None:
        """Refuse other keys, since a misspelt optional one would silently change the meaning."""
        for key, value in self.members().items():
            if key not in keys:
                raise value.error("this key is not known", f"the keys here are: {', '.join(keys)}")

    def length(self) -> int:
        self._require(isinstance(self.raw, list), "a list")
        return len(self.raw)

    def element(self, k: int) -> Json:
        return Json(self.source, self.raw[k], (*self.path, k))

    def elements(self) -> list[Json]:
        return list(map(self.element, range(self.length())))

    def text(self) -> str:
        """A string, or a number as it was written."""
        self._require(isinstance(self.raw, str), "text")
        return str(self.raw)

    def choice(self, allowed: Collection[str]) -> str:
        if self.text() not in allowed:
            raise self.error(f"{self.raw[:40]!r} is not known", f"choose one of: {', '.join(allowed)}")
        return self.text()

    def rational(self) -> int | Fraction:
        """A number, or a string that holds one. Whole values are `int`."""
        self._require(isinstance(self.raw, str), "a number")
        if len(self.raw) < 19 and self.raw.isascii() and self.raw.removeprefix("-").isdigit():
            return int(self.raw)
        try:
            value = parse_rational(self.raw)
        except InputError as fault:
            raise self.error(fault.problem, fault.hint) from None
        return value.numerator if value.denominator == 1 else value

    def integer(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        value = self.rational()
        if not isinstance(value, int) or not low <= value <= high:
            raise self.error(f"{self.raw[:40]} is not a whole number from {low:,} to {high:,}")
        return value

    def alphabet(self) -> Alphabet:
        symbols = [self.element(k).text() for k in range(min(self.length(), MAX_ALPHABET + 1))]
        try:
            return Alphabet(symbols)
        except InputError as fault:
            raise self.error(fault.problem, fault.hint) from None

    def require_version(self, newest: int) -> int:
        version = self.member("version")
        number = version.integer(1, 10**9)
        if number > newest:
            raise version.error(f"this uhat reads versions up to {newest}", "upgrade uhat")
        return number

    def _require(self, holds: bool, expected: str) -> None:
        if not holds:
            raise self.error(f"expected {expected}")


def parse_json(source: Source) -> Json:
    if not source.text.isascii():
        source = Source(source.name, _STRING_OR_ODD.sub(_plain, source.text))
    try:
        # A number stays as it was written. It is parsed when it is asked for, so a fault can name its place.
        raw = json.loads(
            source.text,
            parse_int=str,
            parse_float=str,
            parse_constant=str,
            object_pairs_hook=_object,
        )
    except json.JSONDecodeError as fault:
        cut_short = not source.text[fault.pos :].strip() or fault.msg.startswith("Unterminated")
        hint = "the file may be cut short" if cut_short else "check the commas, quotes and brackets here"
        raise source.error(
            fault.pos, f"this is not JSON: {fault.msg.removesuffix(' at').lower()}", hint
        ) from None
    except (_Duplicate, RecursionError):
        raise _structural_fault(source) from None
    return Json(source, raw)


def _plain(match: re.Match[str]) -> str:
    return f'"{match[1]}"' if match[1] is not None else LOOKALIKES[match[2]] if match[2] else match[0]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise _Duplicate
    return members


def _structural_fault(source: Source) -> InputError:
    seen: set[Path] = set()
    for path, offset in _values(source.text):
        if len(path) > MAX_NESTING:
            return source.error(offset, f"brackets nest deeper than the limit of {MAX_NESTING}")
        if path in seen:
            return source.error(offset, f'the key "{path[-1]}" is a duplicate', "remove one")
        seen.add(path)
    return source.error(0, "brackets nest too deeply")


def _values(text: str) -> Iterator[tuple[Path, int]]:
    """The path and offset of each value. Only errors pay for this second reading."""
    path: list[Any] = []
    previous = ""
    for token in _TOKEN.finditer(text):
        mark = token[0]
        if mark in ("]", "}"):
            path.pop()
        elif mark == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else ""
        elif previous in ("{", ",") and isinstance(path[-1], str):
            path[-1] = json.loads(mark)
        elif mark != ":":
            yield tuple(path), token.start()
            if mark in ("[", "{"):
                path.append(0 if mark == "[" else "")
        previous = mark
