"""Exact numbers from text, and back."""

from __future__ import annotations

import re
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from fractions import Fraction
from functools import cache

from automata.support.errors import InputError
from automata.support.limits import MAX_DIGITS
from automata.support.notes import note
from automata.support.quoting import shorten

_NUMBER = re.compile(
    r"\s*(?P<sign>[-+−–]?)\s*(?P<whole>[0-9]*)(?:\.(?P<part>[0-9]*))?(?:[eE](?P<exponent>[-+−]?[0-9]+))?"
    r"(?:\s*/\s*(?P<denominator>[0-9]+))?\s*"
)


def parse_rational(text: str) -> Fraction:
    """The value of `3`, `-2/7`, `0.1` or `1e-3`. The caller adds the place to any error."""
    if len(text) > 2 * MAX_DIGITS + 20:
        raise _too_long(text)
    number = _NUMBER.fullmatch(text)
    sign, whole, part, power, below = number.groups("") if number else [""] * 5
    if not whole and not part:
        hint = "write a number such as 3, -2/7, 0.1 or 1e-3"
        raise InputError(f"{shorten(text)} is not a rational number", hint)
    exponent = (parse_integer(power.replace("−", "-")) if power else 0) - len(part)
    digits, (up, down) = whole + part, (exponent, 0) if exponent > 0 else (0, -exponent)
    if len(digits) + up > MAX_DIGITS or len(below or "1") + down > MAX_DIGITS:
        raise _too_long(text)
    denominator = parse_integer(below) if below else 1
    if denominator == 0:
        raise InputError(f"{shorten(text)} has a zero denominator", "write a fraction such as 1/3")
    numerator = parse_integer(digits) * 10**up
    return Fraction(numerator if sign in ("", "+") else -numerator, denominator * 10**down)


def _too_long(text: str) -> InputError:
    return InputError(f"the number {shorten(text)} has more than {MAX_DIGITS:,} digits, which is the limit")


def parse_integer(digits: str) -> int:
    """`int(digits)`, without Python's limit of 4,300 digits."""
    return int(digits) if len(digits) < 600 else int(Decimal(digits))


def format_number(value: int | Fraction) -> str:
    """`str(value)`, without Python's limit of 4,300 digits."""
    if value.denominator != 1:
        return f"{format_number(value.numerator)}/{format_number(value.denominator)}"
    whole = value.numerator
    return str(whole) if whole.bit_length() < 2000 else format(_decimal(whole), "f")


def _decimal(whole: int) -> Decimal:
    """`Decimal(whole)` takes quadratic time, but products of decimals do not."""
    exact = Context(prec=MAX_PREC, Emax=MAX_EMAX)
    power = cache(lambda bits: exact.power(2, bits))

    def convert(number: int, bits: int) -> Decimal:
        if bits <= 4096:
            return Decimal(number)
        half = bits // 2
        high, low = convert(number >> half, bits - half), convert(number & (1 << half) - 1, half)
        return exact.fma(high, power(half), low)

    return convert(whole, whole.bit_length())


def format_weight(value: int | Fraction) -> str:
    """For a file that is meant to be read again. Weights that are multiplied out can pass the limit."""
    text = format_number(value)
    if len(text) > MAX_DIGITS and max(map(len, text.lstrip("-").split("/"))) > MAX_DIGITS:
        note(f"the output has a number of more than {MAX_DIGITS:,} digits, so uhat cannot read it back")
    return text


def format_grouped(value: int) -> str:
    """For people: with commas, as long as those help."""
    return f"{value:,}" if abs(value) < 10**60 else format_number(value)


def counted(number: int, noun: str) -> str:
    """Such as `1 letter` or `2,000 letters`."""
    return f"{format_grouped(number)} {noun}{'' if number == 1 else 's'}"
