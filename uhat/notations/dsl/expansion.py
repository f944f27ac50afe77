"""Running the statements of a model, loops included, to build its graph of values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from automata.support.quoting import quote
from automata.support.source import Source
from uhat.model.graph import Graph, Value
from uhat.model.layers import Mask, Number, Tie
from uhat.notations.dsl.expressions import Expressions, meaning_of
from uhat.notations.dsl.syntax import Syntax

_MASKS = {
    "j": Mask.ALL,
    **dict.fromkeys(("j<i", "i>j"), Mask.BEFORE),
    **dict.fromkeys(("j<=i", "i>=j"), Mask.UP_TO),
    **dict.fromkeys(("j>i", "i<j"), Mask.AFTER),
    **dict.fromkeys(("j>=i", "i<=j"), Mask.FROM),
}


def expand(
    source: Source, statements: Sequence[Syntax], graph: Graph, parameters: Mapping[str, int]
) -> Value:
    """Fill the graph. The value returned is positive at the last position of accepted words."""
    expansion = _Expansion(Expressions(source, graph), parameters)
    for number, statement in enumerate(statements, 1):
        if statement.kind == "param":
            expansion.param(statement)
        elif statement.kind != "accept":
            expansion.run(statement)
        elif number < len(statements):
            raise source.error(
                statements[number].at, "nothing can follow the accept line", "move it to the end"
            )
        else:
            return expansion.accept(statement)
    raise source.error(
        len(source.text.rstrip()), "the model has no accept line", "end it with a line such as: accept x > 0"
    )


class _Expansion:
    def __init__(self, scope: Expressions, parameters: Mapping[str, int]) -> None:
        self.scope = scope
        self.graph = scope.graph
        self.parameters = parameters

    def param(self, statement: Syntax) -> None:
        self.scope.require_new(statement, statement.text)
        default = self.scope.integer(statement.parts[0], "a param")
        self.scope.values[statement.text] = self.parameters.get(statement.text, default)

    def run(self, outermost: Syntax) -> None:
        stack: list[Iterator[Syntax]] = [iter([outermost])]
        while stack:
            statement = next(stack[-1], None)
            if statement is None:
                stack.pop()
                continue
            self.scope.counts.statement = statement
            if statement.kind == "loop":
                stack.append(self._unroll(statement))
            elif statement.kind == "head":
                self._head(*statement.parts)
            elif statement.kind == "embed":
                self._define(statement.parts[0], self._table(statement.parts[1:]))
            elif statement.kind == "define":
                self._define(statement.parts[0], self.scope.value(statement.parts[1]))
            else:
                raise self.scope.error(statement, f"{statement.kind} cannot be inside a loop", "move it out")
            self.scope.counts.add_nodes()

    def accept(self, statement: Syntax) -> Value:
        left, comparison, right = statement.parts
        if comparison.text.endswith("="):
            raise self.scope.error(
                comparison,
                f"{comparison.text} is not allowed, since a model accepts by the strict test <t, v> > 0",
                "for whole numbers, L >= R is L + 1 > R",
            )
        self.scope.counts.statement = statement
        difference = self.scope.value(left) - self.scope.value(right)
        self.scope.counts.add_nodes()
        self.scope.counts.require_narrow([difference])
        return difference if comparison.text == ">" else -difference

    def _unroll(self, loop: Syntax) -> Iterator[Syntax]:
        for _ in self.scope.passes(loop):
            yield from loop.parts[1:]

    def _new_name(self, target: Syntax) -> str:
        name = self.scope.name(target)
        self.scope.require_new(target, name)
        return name

    def _define(self, target: Syntax, value: Value) -> None:
        name = self._new_name(target)
        self.graph.names[name] = shared = self.graph.share(value)
        self.scope.values[name] = meaning_of(shared)

    def _table(self, entries: Sequence[Syntax]) -> Value:
        numbers: dict[str, Number] = {}
        for entry in entries:
            symbol = self.scope.symbol(entry)
            if symbol in numbers:
                raise self.scope.error(entry, f"the letter {quote(symbol)} is listed twice", "remove one")
            numbers[symbol] = self.scope.constant(entry.parts[0], "the value of a letter")
        return self.graph.table(numbers)

    def _head(self, target: Syntax, tie: Syntax, mask: Syntax, goal: Syntax | None = None) -> None:
        name = self._new_name(target)
        if name in ("i", "j"):
            raise self.scope.error(
                target, f"{name} is a position, so no head can have that name", "rename it"
            )
        if mask.text not in _MASKS:
            hint = "the masks are j < i, j <= i, j > i, j >= i, and a bare j for all positions"
            raise self.scope.error(mask, "this is not a mask", hint)
        pairs: Sequence[tuple[Value, Value]] = ()
        if goal:
            pairs = self.scope.score(goal.parts[0]).scaled(1 if goal.text.startswith("max") else -1).pairs
        self.scope.heads[name] = self.graph.head(_MASKS[mask.text], Tie(tie.text), pairs, name)
