"""Choosing between the two compilers.

Tables suit sparse models that people write, and the dense compiler suits dense ones, random or
trained. Neither can be told in advance, so they take turns with growing allowances of work.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeVar

from automata.circuit.builder import CircuitBuilder
from automata.dfa.determinization import language_to_dfa
from automata.dfa.dfa import Dfa
from automata.support.errors import LimitReached
from automata.support.limits import Effort, Exhausted, Limits
from automata.support.status import report_known
from ltl.language import Ltl
from uhat.model.frame import Frame
from uhat.model.graph import Leaf, PositionTable
from uhat.model.graph_model import GraphModel

Value = TypeVar("Value")

_GROWTH = 4
_DENSE_TERMS = 6  # A model counts as dense if its sums have more terms than this on average.
_MOST_DENSE_LETTERS = 16


def encode_model(model: GraphModel, builder: CircuitBuilder) -> int:
    return builder.encode(_compiled(model, builder.limits, builder.patience))


def model_to_ltl(model: GraphModel, limits: Limits) -> Ltl:
    from ltl.simplify import simplify

    def by_layers(effort: Effort) -> Ltl:
        from uhat.compiler.dense import dense_ltl

        return dense_ltl(model, limits, effort)

    return simplify(_in_turns(model, lambda effort: _by_tables(model, effort, keep_names=True), by_layers))


def model_to_dfa(model: GraphModel, limits: Limits) -> Dfa:

    def by_tables(effort: Effort) -> Dfa:
        return language_to_dfa(_by_tables(model, effort), limits, effort)

    return _in_turns(model, by_tables, lambda effort: _by_layers(model, limits, effort))


def _compiled(model: GraphModel, limits: Limits, patience: float) -> Ltl | Dfa:
    def by_tables(effort: Effort) -> Ltl | Dfa:
        return _by_tables(model, effort)

    return _in_turns(model, by_tables, lambda effort: _by_layers(model, limits, effort), patience)


def _by_tables(model: GraphModel, effort: Effort, *, keep_names: bool = False) -> Ltl:
    from uhat.compiler.sparse.tables import sparse_ltl

    return sparse_ltl(model, effort, keep_names=keep_names)


def _by_layers(model: GraphModel, limits: Limits, effort: Effort) -> Dfa:
    from uhat.compiler.dense import dense_dfa

    return dense_dfa(model, limits, effort)


def _in_turns(
    model: GraphModel,
    by_tables: Callable[[Effort], Value],
    by_layers: Callable[[Effort], Value],
    patience: float = math.inf,
) -> Value:
    """The result of the method that finishes first, on up to `patience` times its first allowance."""
    graph = model.graph
    values = [node.value for node in graph.nodes if not isinstance(node, Leaf)]
    values += (value for head in range(len(graph.heads)) for value in graph.operands(head))
    sums = [len(value.terms) for value in values if len(value.terms) > 1]
    letters, weights = model.alphabet.size, sum(sums)
    dense = weights > _DENSE_TERMS * len(sums) and letters <= _MOST_DENSE_LETTERS
    first = 100_000 + 100 * len(graph.nodes) + (0 if dense else 200 * weights + 30 * min(letters, 1000) ** 2)
    shares = {by_layers: 1.0, by_tables: 0.1} if dense else {by_tables: 1.0, by_layers: 0.1}
    if model.frame != Frame() or any(isinstance(node, PositionTable) for node in graph.nodes):
        shares = {by_tables: 1.0}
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
