"""Equivalence of two models with outputs, as the emptiness of one model's language."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from automata.alphabet import Alphabet, Word
from automata.language import Language
from automata.support.limits import Limits
from uhat.model.gadgets import Gadgets
from uhat.model.graph import ZERO, Graph
from uhat.model.graph_model import GraphModel
from uhat.model.merging import at_some_letter, common_frame, merge
from uhat.model.transduction import Transduction
from uhat.outputs.translation import to_transducer


@dataclass(frozen=True)
class Mismatches(Language):
    """The words that fit both models, and on which their outputs differ at some letter."""

    kind: ClassVar[str] = "uhat"
    notation: ClassVar[str] = "mismatches"
    left: Transduction
    right: Transduction

    @property
    def alphabet(self) -> Alphabet:  # type: ignore[override]
        return self.left.alphabet

    @property
    def context(self) -> int | None:
        return min(filter(None, (self.left.context, self.right.context)), default=None)

    def evaluate(self, word: Word) -> bool:
        fits = self.context is None or len(word) <= self.context
        return fits and self.left.transduce(word) != self.right.transduce(word)

    def as_model(self, limits: Limits) -> GraphModel:
        """Both models side by side, and one more head that looks for a letter where they differ."""
        models = [to_transducer(model, limits) for model in (self.left, self.right)]
        frame, chosen = common_frame([model.frame for model in models], self.alphabet), []
        gadgets = Gadgets(Graph(frame.tokens(self.alphabet)), limits)
        for model in models:
            graph, scores = model.as_graph()
            winners = gadgets.winners(merge(graph, model.frame, scores, gadgets, frame))
            chosen.append(dict(zip(model.symbols, winners, strict=True)))
        left, right = chosen
        differs = gadgets.any_positive([bit - right.get(symbol, ZERO) for symbol, bit in left.items()])
        return GraphModel(gadgets.graph, at_some_letter(differs, gadgets, frame), frame)

    def content(self) -> object:
        return ["mismatches", self.left.content(), self.right.content()]

    def describe(self) -> dict[str, object]:
        return self.as_model(Limits()).describe()

    def over(self, alphabet: Alphabet) -> Mismatches:
        return Mismatches(self.left.over(alphabet), self.right.over(alphabet))
