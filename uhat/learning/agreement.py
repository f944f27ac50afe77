"""Where a float forward pass departs from exact arithmetic."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from torch import Tensor

from automata.alphabet import Word
from automata.checking.result import Result
from automata.support.notes import note
from uhat.learning.network import Transformer, checked_words, require_transformer
from uhat.learning.settings import MAX_LENGTH
from uhat.learning.to_model import literal_model, network_to_model
from uhat.model.layers import Attention, NamedValue
from uhat.model.model import Model


@dataclass(frozen=True)
class Disagreement:
    """A word whose float verdict is not the exact one, `accepted`.

    `head` is the first that looks elsewhere in floats, from `position`; a start token is at 0. `gap`
    is the exact difference of the two scores. If every head agrees, `gap` is the size of the logit.
    """

    word: Word
    accepted: bool
    gap: Fraction
    head: str | None = None
    position: int | None = None

    def __str__(self) -> str:
        size = f"{float(self.gap):.1e}" if self.gap < 1e300 else "more than 1e300"
        if self.head is None:
            cause = f"the exact logit is {size} from zero"
        else:
            scores = f"differ by {size}" if self.gap else "tie"
            cause = f"{self.head} looks elsewhere from position {self.position}, where exact scores {scores}"
        return f"the float forward pass {'rejects' if self.accepted else 'accepts'} this word: {cause}"


def float_disagreements(network: Transformer, words: Iterable[str | Word]) -> list[Disagreement]:
    """The words on which the network, in its own float type, differs from its exact model."""
    require_transformer(network)
    model = network_to_model(network)
    found = []
    for word in checked_words(network, words):
        # One word at a time, since rounding depends on the shape of the batch.
        looks: list[Tensor] = []
        if network.classify([word], looks) != [accepted := model.evaluate(word)]:
            found.append(_explained(network, word, accepted, looks))
    return found


def on_witness(network: Transformer, verdict: Result) -> Disagreement | None:
    """How the float forward pass departs on the witness, if it does."""
    if verdict.witness and len(verdict.witness) <= MAX_LENGTH:
        return next(iter(float_disagreements(network, [verdict.witness])), None)
    if verdict.answer is False:
        note(f"the counterexample has more than {MAX_LENGTH:,} letters, too many for the float forward pass")
    return None


def _explained(network: Transformer, word: Word, accepted: bool, looks: list[Tensor]) -> Disagreement:
    model = literal_model(network)
    tokens = word if network.start is None else (network.start, *word)
    trace = model.record(tokens)
    heads = [(depth, layer) for depth, layer in enumerate(model.layers) if isinstance(layer, Attention)]
    for (depth, head), picks in zip(heads, looks, strict=True):
        for i, (exact, rounded) in enumerate(zip(trace.heads[head.name], picks[0].tolist(), strict=True)):
            if exact is not None and exact - 1 != rounded:
                gap = _score_gap(model, tokens, depth, i, exact - 1, rounded)
                return Disagreement(word, accepted, gap, head.name, i + (network.start is None))
    logit = trace.values["accept"][0 if network.read_at == "start" else -1]
    return Disagreement(word, accepted, abs(Fraction(logit)))


def _score_gap(model: Model, tokens: Word, depth: int, i: int, best: int, other: int) -> Fraction:
    head = model.layers[depth]
    assert isinstance(head, Attention)
    names = tuple(
        NamedValue(f"{role}{k}", depth, row, affine.bias[k])
        for role, affine in (("query", head.query), ("key", head.key))
        for k, row in enumerate(affine.rows)
    )
    values = replace(model, names=names).record(tokens).values
    pairs = ((values[f"query{k}"], values[f"key{k}"]) for k in range(len(head.key.rows)))
    return Fraction(sum(query[i] * (key[best] - key[other]) for query, key in pairs))
