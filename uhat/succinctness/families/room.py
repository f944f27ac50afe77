"""Refusing a member of a family at once, if a format has no room for it."""

from __future__ import annotations

from automata.support.errors import LimitReached
from automata.support.limits import Limits
from uhat.model.measures import affine_maps
from uhat.notations.matrices.rows import entries
from uhat.succinctness.families.catalogue import Family
from uhat.translation import to_matrices

_LINEAR = ("uhat", "brasp", "tiling")
_AUTOMATA = ("dfa", "regex", "dot", "svg", "latex", "hoa")
_SAMPLE_STEP = 24
_QUICK_BITS = 500  # Up to here, building the matrices is as quick as estimating them.


def require_room(family: Family, n: int, format_name: str, limits: Limits) -> None:
    """Automata, formulas and circuits are bounded by the shortest word; see docs/succinctness.md."""
    shortest = family.shortest(n)
    bits = shortest.bits_of(less=0) - 1
    if format_name == "json":
        if n > _QUICK_BITS:
            limits.check_size(_estimated_entries(family, n), "the model, by estimate,")
    elif format_name in _AUTOMATA:
        if bits > 64 or (shortest.factor << shortest.exponent) >= limits.max_states:
            states = f"{shortest.factor << shortest.exponent:,}" if bits <= 64 else f"2^{bits:,}"
            raise LimitReached(
                f"the automaton has more than {states} states, past the limit of {limits.max_states:,}; "
                "raise --max-states"
            )
    elif format_name not in _LINEAR:
        limits.check_size(bits, f"any such {format_name} file, at the least,")


def _estimated_entries(family: Family, n: int) -> int:
    """Depth and width are both linear in n, so this is the parabola through three small members."""
    models = (to_matrices(family.program(k * _SAMPLE_STEP), Limits()) for k in (1, 2, 3))
    a, b, c = (sum(entries(affine) for affine, _ in affine_maps(model)) for model in models)
    steps = n / _SAMPLE_STEP - 1
    return round(a + steps * (b - a) + steps * (steps - 1) / 2 * (c - 2 * b + a))
