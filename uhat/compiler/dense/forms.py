"""Linear forms with integer weights, and the effort that their arithmetic takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from operator import lshift, mul

from automata.support.limits import Effort

Vector = tuple[int, ...]
Form = dict[int, int]  # The weights that are not zero, by variable.

_PACKED_BITS = 120


def bit_length(rows: Iterable[Iterable[int]]) -> int:
    return max(map(int.bit_length, chain.from_iterable(rows)), default=0)


def product_cost(products: int, bits: int, other_bits: int) -> int:
    """The effort of summing so many products of numbers with these lengths."""
    return 1 + products * (40 + (1 + bits // 30) * (1 + other_bits // 30)) // 512


def linear_map(
    forms: list[Form], vectors: list[Vector], effort: Effort, start: int = 0
) -> Callable[[int], Vector]:
    """The forms' values on the k-th vector, which holds the variables from `start` on. Others count as 0."""
    width, bits, weight_bits = len(vectors[0]), bit_length(vectors), bit_length(map(dict.values, forms))
    effort.spend(width * (len(vectors) + 2 * len(forms)) // 8)
    rows = [[form.get(variable, 0) for variable in range(start, start + width)] for form in forms]
    cost = len(forms) // 3 + product_cost(width * len(forms), weight_bits, bits)

    def by_rows(k: int) -> Vector:
        effort.spend(cost)
        return tuple([sum(map(mul, row, vectors[k])) for row in rows])

    size = weight_bits + bits + width.bit_length() + 1
    if size > _PACKED_BITS or size * len(forms) > _PACKED_BITS * 64:
        return by_rows
    # Short numbers are quicker if all the weights of a variable are fields of one long integer.
    shifts, half, mask = range(0, size * len(forms), size), 1 << size - 1, (1 << size) - 1
    columns = [sum(map(lshift, column, shifts)) for column in zip(*rows, strict=True)]
    offset = sum(half << shift for shift in shifts)  # It keeps a field from borrowing from the next.

    def by_columns(k: int) -> Vector:
        effort.spend(1 + cost // 2)
        packed = sum(map(mul, columns, vectors[k]), offset)
        return tuple([(packed >> shift & mask) - half for shift in shifts])

    return by_columns


def combined(parts: list[tuple[int, Form]], effort: Effort) -> Form:
    """The sum of multiples of forms."""
    total: Form = {}
    for factor, form in parts:
        effort.spend(product_cost(2 * len(form), factor.bit_length(), bit_length([form.values()])))
        for variable, weight in form.items():
            total[variable] = total.get(variable, 0) + factor * weight
    return {variable: weight for variable, weight in total.items() if weight}
