"""Refusing a model that is too wide while its loops still run, where no forecast could tell."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import repeat

from automata.support.errors import InputError
from automata.support.limits import MAX_WIDTH
from automata.support.source import Source
from uhat.model.graph import Graph, Value
from uhat.model.schedule import EarliestLevels
from uhat.notations.dsl.syntax import Syntax


def too_wide(source: Source, node: Syntax) -> InputError:
    problem = f"this takes the model's width past the limit of {MAX_WIDTH:,}"
    return source.error(node.at, problem, "ReLUs that do not depend on each other share a layer")


class WidthWatch:
    """The pointwise nodes of one level share a layer, so their number is a floor for the width."""

    def __init__(self, graph: Graph) -> None:
        self.due: float = MAX_WIDTH  # Up to this many nodes, a check would find nothing.
        self.line = Syntax("define", 0)  # The statement that is being worked out.
        self._graph = graph
        self._levels = EarliestLevels(graph)
        self._placed = 0

    def check(self, source: Source, span: Syntax, waiting: Iterable[Value]) -> None:
        """`waiting` are the operands of the line that is being worked out."""
        graph = self._graph
        self._levels.extend(range(self._placed, len(graph.nodes)))
        self._placed = len(graph.nodes)
        self.due = self._placed + MAX_WIDTH - self._levels.widest
        if self._levels.widest <= MAX_WIDTH:
            return
        scored = (value for head in range(len(graph.heads)) for value in graph.operands(head))
        kept = EarliestLevels(graph)
        kept.extend(graph.cone([*graph.names.values(), *scored, *(waiting if _adds_up(self.line) else ())]))
        if kept.widest > MAX_WIDTH:
            raise too_wide(source, span)
        self.due = math.inf  # Some terms may cancel, so only the layout can tell.


def _adds_up(line: Syntax) -> bool:
    """Whether all ReLUs of a line enter it with one sign, so that none can cancel."""
    signs, stack = set(), [(line, 1)]
    while stack:
        node, sign = stack.pop()
        if node.kind == "call":
            is_plain = node.text in ("relu", "abs") and all(part.kind != "total" for part in node.walk())
            signs.add(sign * is_plain)
        elif node.kind not in ("name", "range"):
            stack += zip(node.parts, (sign * factor for factor in _signs(node)), strict=False)
    return signs in ({1}, {-1})


def _signs(node: Syntax) -> Iterable[int]:
    """The sign that each part gets, or 0 where it may vanish."""
    if node.kind in ("expr", "signed", "accept"):
        return [-1 if sign == "-" else 1 for sign in node.signs]
    is_query = node.kind == "read" and node.parts[1].text == "i"
    return repeat(0 if is_query or node.kind in ("product", "power") else 1)
