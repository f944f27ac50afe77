"""Linear forms with integer weights, and the effort that their arithmetic takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import mul

from automata.support.limits import Effort

Vector = tuple[int, ...]
Form = dict[int, int]  # The weights that are not zero, by variable.


def bit_length(rows: Iterable[Iterable[int]]) -> int:
    return max((max(map(int.bit_length, row), default=0) for row in rows), default=0)


def product_cost(products: int, bits: int, other_bits: int) -> int:
    """The effort of summing so many products of numbers with these lengths."""
    return 1 + products * (40 + (1 + bits // 30) * (1 + other_bits // 30)) // 512


def linear_map(
    forms: list[Form], vectors: list[Vector], effort: Effort, start: int = 0
) -> Callable[[int], Vector]:
    """The forms' values on the k-th vector, which holds the variables from `start` on. Others count as 0.

    All the weights of one variable are packed into one long integer, so it takes a single product.
    """
    width, bits = len(vectors[0]), bit_length(vectors)
    size = (bit_length(map(dict.values, forms)) + bits + width.bit_length()) // 8 + 1
    total, half = size * len(forms), 1 << 8 * size - 1
    effort.spend(len(vectors) * width // 16 + sum(map(len, forms)) * (1 + total // 200) // 4)
    columns, offset = [0] * width, 0
    for k, form in enumerate(forms):
        offset += half << 8 * size * k  # It keeps every field positive, so that none borrows from the next.
        for variable, weight in form.items():
            if 0 <= variable - start < width:
                columns[variable - start] += weight << 8 * size * k
    cost = len(forms) // 4 + product_cost(width, 8 * total, bits)

    def values(k: int) -> Vector:
        effort.spend(cost)
        packed = sum(map(mul, columns, vectors[k]), offset).to_bytes(total, "little")
        return tuple([int.from_bytes(packed[i : i + size], "little") - half for i in range(0, total, size)])

    return values


def combined(parts: list[tuple[int, Form]], effort: Effort) -> Form:
    """The sum of multiples of forms."""
    total: Form = {}
    for factor, form in parts:
        effort.spend(product_cost(2 * len(form), factor.bit_length(), bit_length([form.values()])))
        for variable, weight in form.items():
            total[variable] = total.get(variable, 0) + factor * weight
    return {variable: weight for variable, weight in total.items() if weight}
