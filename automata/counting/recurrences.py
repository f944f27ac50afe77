"""Integer sequences that obey a linear recurrence."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from automata.support.limits import Limits

Polynomial = dict[int, int]  # The coefficients that are not zero, by degree.

# Each p makes 2^p - 1 prime.
_MERSENNE = (61, 127, 521, 1279, 2281, 4423, 9689, 19937, 44497, 86243, 216091, 756839)


class Recurrence(NamedTuple):
    """`sum(c * a[n - k] for k, c in denominator.items()) == 0` for each `n >= len(first)`.

    `first` lists the terms before that, and `denominator[0]` is 1.
    """

    first: Sequence[int]
    denominator: Polynomial

    def numerator(self) -> Polynomial:
        """Over `denominator`, it gives the generating function."""
        terms = {n: term for n, term in enumerate(self.first) if term}
        return {n: c for n, c in _times(terms, self.denominator).items() if n < len(self.first)}

    def term(self, index: int, limits: Limits) -> int:
        """By squaring modulo the characteristic polynomial (Fiduccia), in log(index) steps."""
        if index < len(self.first):
            return self.first[index]
        order = max(self.denominator)
        skipped = len(self.first) - order
        power, exponent = {0: 1}, 0
        for bit in map(int, bin(index - skipped)[2:]):
            power = self._reduced({n + bit: c for n, c in _times(power, power).items()}, order)
            exponent = 2 * exponent + bit
            bits = max(map(int.bit_length, power.values()), default=0)
            # Growth that is only polynomial cannot make the coefficients this long.
            if bits > 10_000 + 4 * order * exponent.bit_length():
                limits.check_size(int(bits * math.log10(2)) * index // exponent, "the count, in digits,")
        return sum(c * self.first[skipped + n] for n, c in power.items())

    def _reduced(self, polynomial: Polynomial, order: int) -> Polynomial:
        lower = [(k, c) for k, c in self.denominator.items() if k]
        for degree in range(max(polynomial, default=0), order - 1, -1):
            if top := polynomial.pop(degree, 0):
                for k, c in lower:
                    polynomial[degree - k] = polynomial.get(degree - k, 0) - top * c
        return {n: c for n, c in polynomial.items() if c}


def fit_recurrence(terms: Sequence[int]) -> Recurrence | None:
    """The shortest recurrence with integer coefficients, if the terms are over twice as many as its order.

    It is found modulo ever larger primes, and then checked over the integers.
    """
    longest = max(map(int.bit_length, terms))
    for exponent in _MERSENNE:
        prime = (1 << exponent) - 1
        order, residues = _berlekamp_massey([term % prime for term in terms], prime)
        if 2 * order >= len(terms):
            break
        signed = {k: c - prime if 2 * c > prime else c for k, c in residues.items()}
        if not any(sum(c * terms[n - k] for k, c in signed.items()) for n in range(order, len(terms))):
            return Recurrence(terms[:order], signed)
        if exponent > 2 * (longest + len(terms)):
            break
    return None


def _berlekamp_massey(terms: Sequence[int], prime: int) -> tuple[int, Polynomial]:
    current, backup = {0: 1}, {0: 1}
    order, changed, inverse = 0, -1, 1
    for n in range(len(terms)):
        miss = sum([c * terms[n - k] for k, c in current.items()]) % prime
        if not miss:
            continue
        before, scale = current, miss * inverse % prime
        current = dict(before)
        for k, c in backup.items():
            degree = k + n - changed
            if value := (current.pop(degree, 0) - scale * c) % prime:
                current[degree] = value
        if 2 * order <= n:
            order, backup, changed, inverse = n + 1 - order, before, n, pow(miss, -1, prime)
    return order, current


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    result: Polynomial = defaultdict(int)
    for m, a in left.items():
        for n, b in right.items():
            result[m + n] += a * b
    return {n: c for n, c in result.items() if c}
