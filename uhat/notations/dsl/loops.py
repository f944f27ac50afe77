"""How far loops will expand, found before they run, so that a hopeless file is refused at once.

Only ranges are worked out, with the constants that they need.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from automata.support.errors import InputError
from automata.support.limits import MAX_EXPANSION
from automata.support.source import Source
from uhat.model.layers import Number
from uhat.notations.dsl.columns import OUTSIDE, Batch, Column, Columns, Indices, Unknown, rows
from uhat.notations.dsl.syntax import Syntax


def lines_of(loop: Syntax) -> int:
    """What one pass of a loop or a sum counts for, without the loops inside it."""
    return max(1, len(loop.parts) - 1)


def too_many_passes(source: Source, span: Syntax) -> InputError:
    problem = f"loops expand to more than {MAX_EXPANSION:,} lines and terms, which is the limit"
    return source.error(span.at, problem, "use a shorter range")


def require_bounded(source: Source, statements: Sequence[Syntax], parameters: Mapping[str, int]) -> list[int]:
    """How far each statement is sure to expand. Raises past the limit, which is checked again as they run."""
    sizes = [0] * len(statements)
    if needed := _needed_names(statements):
        forecast = _Forecast(source, needed, parameters)
        with suppress(Unknown):
            for k, statement in enumerate(statements):
                before = forecast.size
                forecast.run([statement], OUTSIDE)
                sizes[k] = forecast.size - before
    return sizes


def _needed_names(statements: Sequence[Syntax]) -> set[str]:
    """The texts in ranges, and in the lines that define those."""
    definitions = defaultdict(list)
    pending: list[Syntax] = []
    for statement in statements:
        for node in statement.walk():
            if node.kind == "range":
                pending += node.parts
            elif node.kind in ("define", "param"):
                definitions[_target(node).text].append(node)
    needed = set()
    while pending:
        for node in pending.pop().walk():
            needed.add(node.text)
            pending += definitions.pop(node.text, ())
    return needed


def _target(statement: Syntax) -> Syntax:
    return statement.parts[0] if statement.kind == "define" else Syntax("name", statement.at, statement.text)


class _Forecast:
    def __init__(self, source: Source, needed: set[str], parameters: Mapping[str, int]) -> None:
        self.source, self.needed, self.parameters = source, needed, parameters
        self.constants: dict[str, dict[Indices, Number]] = defaultdict(dict)
        self.columns = Columns(self._look_up, needed)
        self.size = 0
        self.outermost = Syntax("range", 0)  # It takes the blame, unless one range alone is too long.

    def run(self, nodes: Sequence[Syntax], batch: Batch) -> None:
        for node in self._matters(nodes):
            if node.kind in ("define", "param"):
                self.run(node.parts, batch)
                self._define(node, batch)
                continue
            span = node.parts[0]
            self.run(span.parts, batch)
            self.outermost = span if batch is OUTSIDE else self.outermost
            ranges = self.columns.ranges(span, batch)
            counts = [r.stop - r.start for r in ranges if r]
            self.size += lines_of(node) * sum(counts)
            if self.size > MAX_EXPANSION:
                raise too_many_passes(self.source, span if max(counts) > MAX_EXPANSION else self.outermost)
            if body := self._matters(node.parts[1:]):
                for inner in self.columns.passes(span, ranges, batch):
                    self.run(body, inner)

    def _look_up(self, node: Syntax, indices: Iterable[Indices]) -> Column:
        return list(map(self.constants[node.text].__getitem__, indices))

    def _matters(self, nodes: Sequence[Syntax]) -> list[Syntax]:
        """The outermost loops, sums and needed definitions. They nest no deeper than brackets may."""
        found, stack = [], list(reversed(nodes))
        while stack:
            node = stack.pop()
            defines = node.kind in ("define", "param") and _target(node).text in self.needed
            if defines or node.kind in ("loop", "total"):
                found.append(node)
            else:
                stack += reversed(node.parts)
        return found

    def _define(self, statement: Syntax, batch: Batch) -> None:
        target = _target(statement)
        if statement.kind == "param" and target.text in self.parameters:
            self.constants[target.text][()] = self.parameters[target.text]
            return
        try:
            indices = rows([self.columns.of(part, batch) for part in target.parts], batch)
            self.constants[target.text].update(
                zip(indices, self.columns.of(statement.parts[-1], batch), strict=True)
            )
        except Unknown:
            if batch.passes == 1:
                raise
            # The line may use what it defined in the pass before.
            for k in range(batch.passes):
                self._define(statement, Batch(1, {v: [column[k]] for v, column in batch.variables.items()}))
