"""Boolean scores as dot products."""

from __future__ import annotations

from collections.abc import Iterable

from automata.support.limits import Limits
from ltl.formula import FALSE, TRUE, Formula, any_of, both, either, negate, postorder
from uhat.notations.brasp.expressions import Position, leaves, parts_at, replaced

Cases = dict[Formula, Formula]  # What is left of an expression, and the guard under which it is.


def as_dot_product(condition: Formula, limits: Limits) -> list[tuple[Formula, Formula]]:
    """Pairs of an expression at `i` and one at `j`, whose products add up to `condition`.

    `A(i) <-> B(j)` gives `A B + (1 - A)(1 - B)`, the construction of Bergsträßer, Cotterell and Lin. In
    general there is a pair for each case of the side with fewer parts, so their number may be exponential.
    """
    if len(parts_at("i", condition)) <= len(parts_at("j", condition)):
        return [(guard, rest) for rest, guard in _cases("i", condition, limits).items()]
    return list(_cases("j", condition, limits).items())


def _cases(position: Position, condition: Formula, limits: Limits) -> Cases:
    cases = _by_letter(position, condition) if len(parts_at(position, condition)) > 1 else {condition: TRUE}
    work = 0
    while True:
        splits, settled = [], True
        for rest, guard in cases.items():
            work += 10 * len(postorder(rest))
            limits.check_size(work, "the expansion of a score that mixes i and j")
            if parts := parts_at(position, rest):
                part = negate(parts[0]) if len(parts[0].args) == 1 else parts[0]
                splits.append((replaced(rest, {part: TRUE}), both(guard, part)))
                splits.append((replaced(rest, {part: FALSE}), both(guard, negate(part))))
                settled = False
            else:
                splits.append((rest, guard))
        if settled:
            return cases
        cases = _merged(splits)


def _by_letter(position: Position, condition: Formula) -> Cases:
    """At most one letter holds, so k letters make k + 1 cases and not 2^k."""
    letters = [leaf for leaf, to in leaves(condition).items() if to.is_letter and to.position == position]
    absent = dict.fromkeys(letters, FALSE)
    splits = [(replaced(condition, {**absent, leaf: TRUE}), leaf) for leaf in letters]
    return _merged([*splits, (replaced(condition, absent), negate(any_of(letters)))])


def _merged(splits: Iterable[tuple[Formula, Formula]]) -> Cases:
    cases: Cases = {}
    for rest, guard in splits:
        if rest is not FALSE and guard is not FALSE:
            cases[rest] = either(cases.get(rest, FALSE), guard)
    return cases
