"""A short Boolean formula that is true on some points and false on others.

A set of points is an integer. Cubes over many-valued variables are widened greedily, as in Espresso, and
then factored.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

from automata.support.limits import Effort
from ltl.formula import FALSE, TRUE, Formula, Op, both, either, negate, node


class Variable(NamedTuple):
    """A partition of the points. A set of its values is an integer too."""

    values: Sequence[int]  # The points of each value.
    test: Callable[[int], Formula]  # The formula for a proper, non-empty set of values.
    cost: Callable[[int], int]  # About how many nodes that formula adds.


class Cover(NamedTuple):
    cost: int
    formula: Formula


Test = tuple[int, int]  # A variable's index and a set of its values.
Cube = tuple[Test, ...]


def binary(formula: Formula, points: int, universe: int) -> Variable:
    """The variable for a formula that holds on `points`."""
    opposite = negate(formula)
    return Variable(
        (universe & ~points, points),
        lambda values: formula if values == 2 else opposite,
        lambda values: 1 + ((formula if values == 2 else opposite).op is Op.NOT),
    )


def set_bits(bits: int) -> Iterator[int]:
    """The indices of the bits that are set, in ascending order."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def separate(on: int, off: int, variables: Sequence[Variable], effort: Effort) -> Cover:
    """A formula that holds on `on` and nowhere on `off`. The variables must tell those apart.

    Among equals, earlier variables are preferred.
    """
    best: Cover | None = None
    flipping: list[int] = []  # Variables that are joined to the rest by xor.
    while on and off:
        cubes = _cubes(on, off, variables, effort)
        options = [_factor(cubes, variables, negated=False)]
        if len(cubes) > 1:
            options.append(_factor(_cubes(off, on, variables, effort), variables, negated=True))
        cost, formula = min(options, key=lambda option: option.cost)
        for k in reversed(flipping):
            cost, formula = cost + 2, node(Op.XOR, variables[k].test(2), formula)
        if best is None or cost < best.cost:
            best = Cover(cost, formula)
        tested = Counter(k for cube in cubes for k, _ in cube)
        always = [k for k in sorted(tested) if tested[k] == len(cubes) and len(variables[k].values) == 2]
        both_ways = [k for k in always if k not in flipping and len({dict(cube)[k] for cube in cubes}) == 2]
        if not both_ways:
            break
        flipping.append(both_ways[0])
        flipped = (on | off) & variables[both_ways[0]].values[1]
        on, off = on ^ flipped, off ^ flipped
    return best or Cover(1, TRUE if on else FALSE)


def _cubes(on: int, off: int, variables: Sequence[Variable], effort: Effort) -> list[Cube]:
    """Cubes that together hold on `on`, of which none meets `off` and none is needless."""
    found: list[tuple[Cube, int]] = []
    work = 20 + 2 * len(variables) ** 2 + sum(len(variable.values) for variable in variables)
    uncovered = on
    while uncovered:
        effort.spend(work * (1 + (on | off).bit_length() // 8192))
        found.append(_widest_cube(uncovered, on, off, variables))
        uncovered &= ~found[-1][1]
    later = list(accumulate((points for _, points in reversed(found)), or_, initial=0))[-2::-1]
    kept, covered = [], 0
    for (cube, points), rest in zip(found, later, strict=True):
        if on & points & ~(covered | rest):
            kept.append(cube)
            covered |= points
    return kept


def _widest_cube(uncovered: int, on: int, off: int, variables: Sequence[Variable]) -> tuple[Cube, int]:
    """A cube round the first uncovered point, and its points."""
    point = uncovered & -uncovered
    tests = {k: next(points for points in v.values if points & point) for k, v in enumerate(variables)}

    def without(dropped: int) -> int:
        return reduce(and_, [points for k, points in tests.items() if k != dropped], on | off)

    while gains := [((wider & uncovered).bit_count(), k) for k in tests if not (wider := without(k)) & off]:
        del tests[max(gains)[1]]
    cube = []
    for k in tests:
        variable, others = variables[k], without(k)
        met = [(1 << value, points & others) for value, points in enumerate(variable.values)]
        useful = sum(bit for bit, points in met if points & on and not points & off)
        harmless = sum(bit for bit, points in met if not points & off)
        values = min(useful, harmless, key=variable.cost)
        tests[k] = sum(variable.values[value] for value in set_bits(values))
        cube.append((k, values))
    return tuple(cube), without(-1)


def _factor(cubes: Sequence[Cube], variables: Sequence[Variable], *, negated: bool) -> Cover:
    """The disjunction of the cubes, or its negation. It recurses at most once for each variable."""
    meet, join = (either, both) if negated else (both, either)

    def combine(connective: Callable[[Formula, Formula], Formula], parts: Sequence[Cover]) -> Cover:
        cost = sum(part.cost + 1 for part in parts) - 1
        return Cover(cost, reduce(connective, [part.formula for part in parts]))

    def literal(k: int, values: int) -> Cover:
        values ^= (1 << len(variables[k].values)) - 1 if negated else 0
        return Cover(variables[k].cost(values), variables[k].test(values))

    def terms(cubes: Sequence[Cube]) -> Cover:
        divisors: dict[Cover, list[Cover]] = {}  # Tests that leave the same quotient share it.
        while cubes:
            counts = Counter(test for cube in cubes for test in cube)
            test = min(counts, key=lambda test: (-counts[test], test[0]))
            if counts[test] == 1:
                break
            quotient = [tuple(t for t in cube if t != test) for cube in cubes if test in cube]
            divisors.setdefault(terms(quotient), []).append(literal(*test))
            cubes = [cube for cube in cubes if test not in cube]
        parts = [combine(meet, [literal(*test) for test in cube]) for cube in sorted(cubes)]
        parts += [combine(meet, [combine(join, tests), quotient]) for quotient, tests in divisors.items()]
        return combine(join, parts)

    return terms(cubes)
