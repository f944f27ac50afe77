"""Choosing between the two compilers.

Tables suit sparse models that people write, and the dense compiler suits dense ones, random or
trained. Neither can be told in advance, so they take turns with growing allowances of work.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from automata.dfa.dfa import Dfa
from automata.support.errors import LimitReached
from automata.support.limits import Effort, Exhausted, Limits
from automata.support.processes.status import report_known
from ltl.language import Ltl
from uhat.model.model import Affine, Attention, Model

if TYPE_CHECKING:
    from automata.circuit.builder import CircuitBuilder

Value = TypeVar("Value")

_GROWTH = 4
_MOST_DENSE_LETTERS = 16


def encode_model(model: Model, builder: CircuitBuilder) -> int:
    return _compiled(model, builder.limits, builder.patience).encode(builder)


def model_to_ltl(model: Model, limits: Limits) -> Ltl:
    from ltl.simplify import simplify

    def by_layers(effort: Effort) -> Ltl:
        from uhat.compiler.dense import dense_ltl

        return dense_ltl(model, limits, effort)

    return simplify(_in_turns(model, lambda effort: _by_tables(model, effort, keep_names=True), by_layers))


def model_to_dfa(model: Model, limits: Limits) -> Dfa:
    from automata.dfa.determinization import language_to_dfa

    def by_tables(effort: Effort) -> Dfa:
        return language_to_dfa(_by_tables(model, effort), limits, effort)

    return _in_turns(model, by_tables, lambda effort: _by_layers(model, limits, effort))


def _compiled(model: Model, limits: Limits, patience: float) -> Ltl | Dfa:
    def by_tables(effort: Effort) -> Ltl | Dfa:
        return _by_tables(model, effort)

    return _in_turns(model, by_tables, lambda effort: _by_layers(model, limits, effort), patience)


def _by_tables(model: Model, effort: Effort, *, keep_names: bool = False) -> Ltl:
    from uhat.compiler.sparse.tables import sparse_ltl

    return sparse_ltl(model, effort, keep_names=keep_names)


def _by_layers(model: Model, limits: Limits, effort: Effort) -> Dfa:
    from uhat.compiler.dense import dense_dfa

    return dense_dfa(model, limits, effort)


def _in_turns(
    model: Model,
    by_tables: Callable[[Effort], Value],
    by_layers: Callable[[Effort], Value],
    patience: float = math.inf,
) -> Value:
    """The result of the method that finishes first, on up to `patience` times its first allowance."""
    rows = [row for affine in _maps(model) for row in affine.rows if len(row) > 1]
    letters, weights = model.alphabet.size, sum(map(len, rows))
    dense = weights > len(rows) * max(4, max(model.widths) / 3) and letters <= _MOST_DENSE_LETTERS
    first = 100_000 + 50 * len(model.layers) + (0 if dense else 200 * weights + 30 * min(letters, 1000) ** 2)
    shares = {by_layers: 1.0, by_tables: 0.1} if dense else {by_tables: 1.0, by_layers: 0.1}
    scale = 1
    while scale <= patience:
        for method, share in list(shares.items()):
            try:
                return method(Effort(first * scale * share))
            except Exhausted:
                pass
            except LimitReached:
                # The limit may be on something that only this method builds.
                del shares[method]
                if not shares:
                    raise
        report_known("the model is still being translated")
        scale *= _GROWTH
    raise Exhausted


def _maps(model: Model) -> list[Affine]:
    maps: list[Affine] = []
    for layer in model.layers:
        if isinstance(layer, Attention):
            maps += (layer.query, layer.key, layer.output)
        elif isinstance(layer, Affine):
            maps.append(layer)
    return maps
