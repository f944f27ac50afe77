"""A transformer that is given by its graph of values, and gets matrices only when someone asks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from automata.alphabet import Alphabet, Word
from automata.language import Language, require_same_symbols
from automata.support.limits import Limits
from automata.support.numbers import counted
from automata.trace import Trace
from uhat.model.evaluator import Evaluator
from uhat.model.frame import Frame
from uhat.model.graph import Graph, Value
from uhat.model.layout import lay_out
from uhat.model.lifting import lift
from uhat.model.measures import head_facts, model_facts
from uhat.model.model import Model


@dataclass(frozen=True, repr=False)
class GraphModel(Language):
    """The words at whose last position `accept` is positive. The graph must not change any more."""

    kind: ClassVar[str] = "uhat"
    notation: ClassVar[str] = "uhat"
    graph: Graph
    accept: Value
    frame: Frame = Frame()  # noqa: RUF009  (The graph is over `frame.tokens`.)
    wording: str | None = None  # The DSL text that it was read from, without its blanks and comments.

    @cached_property
    def alphabet(self) -> Alphabet:  # type: ignore[override]
        return self.frame.letters(self.graph.alphabet)

    @property
    def matrices(self) -> Model:
        return self._matrices

    @property
    def context(self) -> int | None:
        return self.frame.context

    def evaluate(self, word: Word) -> bool:
        return self.frame.fits(len(word)) and self._evaluator.accepts(self.frame.around(word))

    def record(self, word: Word) -> Trace:
        trace = self.frame.traced(self._evaluator.trace, word)
        values, categories = dict(trace.values), {}
        for name, codes in self.graph.categories.items():
            symbols: dict[object, str] = {code: symbol for symbol, code in codes.items()}
            categories[name] = [symbols.get(code) for code in values.pop(name)]
        return replace(trace, values=values, categories=categories)

    def content(self) -> object:
        return self.wording or self.matrices.content()

    def describe(self) -> dict[str, object]:
        return {**model_facts(self.matrices), **head_facts(self.graph, [self.accept])}

    def over(self, alphabet: Alphabet) -> GraphModel:
        require_same_symbols(self.alphabet, alphabet)
        return replace(self, graph=self.graph.over(self.frame.tokens(alphabet)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GraphModel) and self.matrices == other.matrices

    def __hash__(self) -> int:
        return hash(self.alphabet)

    def __repr__(self) -> str:
        heads, letters = counted(len(self.graph.heads), "head"), counted(self.alphabet.size, "letter")
        return f"<Model with {heads} over {letters}>"

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator.of_graph(self.graph, self.accept)

    @cached_property
    def _matrices(self) -> Model:
        # Laying out adds nodes of its own, so it gets a copy.
        return lay_out(self.graph.copy(), self.accept, self.frame)


def lifted(model: Model, limits: Limits) -> GraphModel:
    return GraphModel(*lift(model), model.frame)
