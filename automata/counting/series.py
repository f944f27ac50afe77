"""The generating function of a language's counts, and how fast they grow."""

from __future__ import annotations

from automata.counting.on_dfa import count_recurrence
from automata.counting.recurrences import Polynomial
from automata.dfa.dfa import Dfa
from automata.dfa.graphs import components
from automata.dfa.minimization import minimize
from automata.dfa.operations import live_states
from automata.support.limits import Limits
from automata.support.numbers import format_number
from automata.symbolic.dfa import SymbolicDfa

_DIGITS = 15
_FACTORED_DEGREE = 64  # Factoring can take time exponential in the degree.


def series(dfa: Dfa | SymbolicDfa, limits: Limits) -> dict[str, object]:
    """The sum of `x**len(word)` over the accepted words, in lowest terms, and its growth, ready for JSON.

    `growth_rate` is the limit superior of the n-th root of the count, to 15 digits. It is the largest
    real root of `growth_polynomial`. With polynomial growth the count is O(n**degree).
    """
    dfa = minimize(dfa) if isinstance(dfa, Dfa) else dfa
    recurrence = count_recurrence(dfa)
    above, below = _text(recurrence.numerator()), _text(recurrence.denominator)
    function = above if below == "1" else f"({above})/({below})" if " " in above else f"{above}/({below})"
    facts: dict[str, object] = {"generating_function": function}
    cycles = _cycles_in_a_row(dfa)
    if cycles is None:
        return facts | {"growth": "exponential"} | _growth_rate(recurrence.denominator, limits)
    rate = "1" if cycles else "0"
    facts |= {"growth": "polynomial", "degree": cycles - 1} if cycles else {"growth": "finite"}
    return facts | {
        "growth_rate": rate,
        "growth_rate_exact": rate,
        "growth_polynomial": "x - 1" if cycles else "x",
    }


def _cycles_in_a_row(dfa: Dfa | SymbolicDfa) -> int | None:
    """The most cycles that an accepting run can pass, or None if two cycles meet."""
    component, live = components(dfa.transitions), live_states(dfa)
    rows, cycles = dfa.multiplicities(), [0] * dfa.states  # The cycles are by component.
    for state in sorted(live, key=component.__getitem__):
        here = component[state]
        staying = sum(letters for target, letters in rows[state].items() if component[target] == here)
        if staying > 1:
            return None
        later = max((cycles[component[q]] for q in rows[state] if component[q] != here), default=0)
        cycles[here] = max(cycles[here], later + staying)
    return cycles[component[0]]


def _growth_rate(denominator: Polynomial, limits: Limits) -> dict[str, object]:
    """Counts are not negative, so the pole nearest to 0 is real (Pringsheim)."""
    import sympy

    degree = max(denominator)
    limits.check_size(degree**2, "the search for the growth rate")
    x = sympy.Symbol("x")
    whole = sympy.Poly([denominator.get(k, 0) for k in range(degree + 1)], x)
    factors = [f for f, _ in (whole.factor_list() if degree <= _FACTORED_DEGREE else whole.sqf_list())[1]]
    # The largest root of a factor is near the upper end of its last isolating interval.
    roots = [
        (factor.refine_root(*intervals[-1], eps=sympy.Rational(1, 10 ** (2 * _DIGITS)), fast=True)[1], k)
        for k, factor in enumerate(factors)
        if (intervals := factor.intervals(sqf=True, fast=True))
    ]
    root, index = max(roots)
    factor = factors[index]
    polynomial = _text({n: int(c) for (n,), c in factor.terms()}, descending=True)
    exact = None
    if factor.length() == 2:
        exact = str(sympy.root(-factor.TC(), factor.degree()))
    elif factor.degree() == 2:
        exact = str(max(sympy.roots(factor)))
    rate = exact if exact and exact.isdigit() else str(root.evalf(_DIGITS))
    return {"growth_rate": rate, "growth_rate_exact": exact, "growth_polynomial": polynomial}


def _text(polynomial: Polynomial, *, descending: bool = False) -> str:
    """As Python and sympy read it."""
    terms = []
    for degree, coefficient in sorted(polynomial.items(), reverse=descending):
        factors = [format_number(abs(coefficient))] if abs(coefficient) != 1 or not degree else []
        factors += ["x" if degree == 1 else f"x**{degree}"] if degree else []
        terms.append(("- " if coefficient < 0 else "+ ") + "*".join(factors))
    return " ".join(terms).removeprefix("+ ") or "0"
