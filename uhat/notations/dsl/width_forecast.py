"""Refusing a statement before it runs, if it is sure to put too many ReLUs into one layer.

Each node stands for a random number, which makes the argument of a ReLU a number too. Different numbers
mean different ReLUs. Only those are counted that read earlier statements' values, the deepest of them
included, since these share a level; and only where each sum has them with one sign, so that none cancels.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import compress
from operator import mul, ne, neg, sub
from random import Random

from automata.support.errors import InputError
from automata.support.limits import MAX_WIDTH
from uhat.model.graph import Graph, Value
from uhat.model.layers import Number
from uhat.model.schedule import REACH, EarliestLevels
from uhat.notations.dsl.columns import OUTSIDE, Batch, Column, Columns, Indices, Unknown
from uhat.notations.dsl.constants import indexed
from uhat.notations.dsl.expressions import Expressions
from uhat.notations.dsl.syntax import Syntax
from uhat.notations.dsl.width import too_wide

_FACTOR = ""  # The variable that holds what a part of a line is multiplied by.


def require_narrow(statement: Syntax, size: int, scope: Expressions) -> None:
    """`size` is the number of lines and terms that the statement expands to."""
    if size and 2 * size * sum(len(n.parts) for n in statement.walk() if n.kind == "call") > MAX_WIDTH:
        with suppress(Unknown):
            _Forecast(statement, scope).run(statement, OUTSIDE)


class _Forecast:
    """Parts of the text are known by their `id`."""

    def __init__(self, statement: Syntax, scope: Expressions) -> None:
        self.statement, self.scope = statement, scope
        nodes = list(statement.walk())
        kinds = ("define", "embed", "head", "accept")
        lines = sorted((node for node in nodes if node.kind in kinds), key=lambda line: line.at)
        own = {line.parts[0].text for line in lines if line.kind != "accept"}
        values = [(name.partition("{")[0], v) for name, v in scope.values.items() if isinstance(v, Value)]
        varying = own.union(name for name, _ in values)
        self.varies = _around(nodes, lambda n: n.kind in ("letter", "read") or n.text in varying)
        self.makes_relus = _around(nodes, lambda n: n.kind == "call" and id(n) in self.varies)
        self.plain = {id(line) for line in lines if self._is_plain(line, own)}
        used = [node for line in lines if id(line) in self.plain for node in _in_calls(line)]

        graph, self.leaves = _letters_and_reads(used, scope)
        levels = EarliestLevels(graph).extend(range(len(graph.nodes)))
        names = {node.text for node in used if node.kind == "name"}
        operands = [*self.leaves.values(), *(value for name, value in values if name in names)]
        deepest = max((levels.get(k, 0) for value in operands for k in value.terms), default=0)
        # A node rises with the top level once that is out of reach, so the top must stay near.
        rise = sum(map(_depth, lines))
        if _recurs(lines) or max(levels.values(), default=0) + rise > deepest + REACH:
            raise Unknown

        rng = Random(0)
        numbers = [rng.getrandbits(60) for _ in graph.nodes]
        shallow = [number * (levels.get(k, 0) < deepest) for k, number in enumerate(numbers)]
        variables = {node.text for node in nodes if node.kind == "range"}
        self.columns = Columns(partial(self._look_up, numbers), variables)
        self.shallow = Columns(partial(self._look_up, shallow), variables)
        self.relus: set[Number] = set()

    def run(self, statement: Syntax, batch: Batch) -> None:
        if statement.kind == "loop":
            span, *body = statement.parts
            for inner in self.columns.passes(span, self.columns.ranges(span, batch), batch):
                for line in body:
                    self.run(line, inner)
        elif id(statement) in self.plain:
            batch = Batch(batch.passes, {**batch.variables, _FACTOR: [1] * batch.passes})
            signs = set()
            for _, inner, owner in self._calls(statement, batch, statement):
                ends = min(inner.variables[_FACTOR]), max(inner.variables[_FACTOR])
                signs |= {(id(owner), end > 0) for end in ends if end}
            if len(signs) == len(dict(signs)):
                for call, inner, _ in self._calls(statement, batch, statement):
                    if self.makes_relus.isdisjoint(map(id, call.parts)):
                        self._count(call, inner)

    def _count(self, call: Syntax, batch: Batch) -> None:
        wholes, shallows = _arguments(call, self.columns, batch), _arguments(call, self.shallow, batch)
        for whole, shallow in zip(wholes, shallows, strict=True):
            self.relus.update(compress(whole, map(mul, batch.variables[_FACTOR], map(ne, whole, shallow))))
        if len(self.relus) > MAX_WIDTH:
            raise too_wide(self.scope.source, self.statement)

    def _calls(
        self, expression: Syntax, outer: Batch, owner: Syntax
    ) -> Iterator[tuple[Syntax, Batch, Syntax]]:
        """The calls that make ReLUs, each with its passes and the line or call whose sum they enter."""
        stack = [(expression, outer)]
        while stack:
            node, batch = stack.pop()
            if node.kind == "total":
                span, term = node.parts
                for inner in self.columns.passes(span, self.columns.ranges(span, batch), batch):
                    yield from self._calls(term, inner, owner)
            elif node.kind == "call":
                yield node, _times(batch, [-1 if node.text == "min" else 1] * batch.passes), owner
                if id(node.parts[0]) in self.makes_relus:
                    signs = [(x > 0) - (x < 0) for x in batch.variables[_FACTOR]]
                    yield from self._calls(node.parts[0], _times(batch, signs), node)
            else:
                parts = [k for k, part in enumerate(node.parts) if id(part) in self.makes_relus]
                stack += ((node.parts[k], _times(batch, self._factor(node, k, batch))) for k in parts)

    def _factor(self, node: Syntax, k: int, batch: Batch) -> Column:
        if node.kind == "product":
            others = (*node.parts[:k], Syntax("number", 0, "1"), *node.parts[k + 1 :])
            return self.columns.of(node._replace(parts=others), batch)
        if node.kind not in ("expr", "signed", "define", "accept"):
            raise Unknown
        return [-1 if node.signs[k] == "-" else 1] * batch.passes

    def _look_up(self, numbers: list[int], node: Syntax, indices: Iterable[Indices]) -> Column:
        def number(row: Indices) -> Number:
            value = (
                self.scope.values[indexed(node.text, row)] if node.kind == "name" else self.leaves[id(node)]
            )
            if isinstance(value, Value):
                return value.constant + sum(multiple * numbers[k] for k, multiple in value.terms.items())
            return value

        listed = list(indices)
        return list(map({row: number(row) for row in set(listed)}.__getitem__, listed))

    def _is_plain(self, line: Syntax, own: set[str]) -> bool:
        """Whether its calls read earlier statements only, and pass none of their inner ReLUs on."""
        passing = (n.parts for n in line.walk() if n.kind == "call" and n.text not in ("relu", "abs"))
        return (
            line.kind in ("define", "accept")
            and all(self.makes_relus.isdisjoint(map(id, parts)) for parts in passing)
            and not any(
                n.text in own or (n.kind == "power" and id(n) in self.varies) for n in _in_calls(line)
            )
        )


def _around(nodes: list[Syntax], holds: Callable[[Syntax], bool]) -> set[int]:
    """The nodes of a walk that hold, or have a part that does."""
    found: set[int] = set()
    for node in reversed(nodes):
        if holds(node) or not found.isdisjoint(map(id, node.parts)):
            found.add(id(node))
    return found


def _in_calls(line: Syntax) -> Iterator[Syntax]:
    return (n for call in line.walk() if call.kind == "call" for part in call.parts for n in part.walk())


def _letters_and_reads(nodes: list[Syntax], scope: Expressions) -> tuple[Graph, dict[int, Value]]:
    """Those that are the same in each pass. They join a copy, since the graph's order must not change."""
    scratch, values = Expressions(scope.source, scope.graph.copy()), {}
    scratch.values, scratch.heads = scope.values, scope.heads
    for node in nodes:
        if node.kind in ("letter", "read") and all(part.kind != "total" for part in node.walk()):
            with suppress(InputError):
                values[id(node)] = scratch.value(node)
    return scratch.graph, values


def _depth(line: Syntax) -> int:
    """At least the levels that a line adds. Naming a long sum can take one."""
    depths: dict[int, int] = {}
    for node in reversed(list(line.walk())):
        own = len(node.parts).bit_length() if node.kind in ("call", "read") else 0
        depths[id(node)] = own + max((depths[id(part)] for part in node.parts), default=0)
    return depths[id(line)] + 1


def _arguments(call: Syntax, columns: Columns, batch: Batch) -> list[Column]:
    """Of the ReLUs that a call makes first."""
    parts = [columns.of(part, batch) for part in call.parts]
    if call.text in ("min", "max"):
        pairs = zip(parts[::2], parts[1::2], strict=False)
        return [list(map(sub, a, b) if call.text == "min" else map(sub, b, a)) for a, b in pairs]
    return [parts[0], list(map(neg, parts[0]))] if call.text == "abs" else parts[:1]


def _times(batch: Batch, factors: Column) -> Batch:
    return Batch(
        batch.passes, {**batch.variables, _FACTOR: list(map(mul, batch.variables[_FACTOR], factors))}
    )


def _recurs(lines: list[Syntax]) -> bool:
    """Whether a line may read what it, or a later line, defined in an earlier pass."""
    later: set[str] = set()
    for line in reversed(lines):
        later.add(line.parts[0].text if line.kind != "accept" else "")
        if any(n.kind == "name" and n.text in later for part in line.parts[1:] for n in part.walk()):
            return True
    return False
