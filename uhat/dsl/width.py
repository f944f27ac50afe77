"""Refusing a model that is too wide while its loops still run."""

from __future__ import annotations

import math
from collections.abc import Iterable

from automata.limits import MAX_WIDTH
from automata.reading.source import Source
from uhat.dsl.syntax import Node
from uhat.model.graph import Graph, Value
from uhat.model.schedule import EarliestLevels


class WidthWatch:
    """The pointwise nodes of one level share a layer, so their number is a floor for the width."""

    def __init__(self, graph: Graph) -> None:
        self.due: float = MAX_WIDTH  # Up to this many nodes, a check would find nothing.
        self._graph = graph
        self._levels = EarliestLevels(graph)
        self._placed = 0

    def check(self, source: Source, span: Node, waiting: Iterable[Value]) -> None:
        """`waiting` are the operands of the line that is being worked out."""
        graph = self._graph
        self._levels.extend(range(self._placed, len(graph.nodes)))
        self._placed = len(graph.nodes)
        widest = max(self._levels.pointwise.values(), key=len, default=[])
        self.due = self._placed + MAX_WIDTH - len(widest)
        if len(widest) <= MAX_WIDTH:
            return
        scored = (value for head in range(len(graph.heads)) for value in graph.operands(head))
        if len(set(widest).intersection(graph.cone([*graph.names.values(), *scored, *waiting]))) > MAX_WIDTH:
            problem = f"this range takes the model's width past the limit of {MAX_WIDTH:,}"
            raise source.error(span.at, problem, "ReLUs that do not depend on each other share a layer")
        self.due = math.inf  # Some terms have cancelled, so only the layout can tell.
