"""Train a model, verify it, and repair it with its counterexamples."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from random import Random

from automata.alphabet import Word
from automata.checking.driver import decide
from automata.checking.result import Result
from automata.language import Language
from automata.support.errors import InputError, LimitReached
from automata.support.limits import Limits
from automata.support.notes import note
from automata.support.processes.budget import run_bounded
from automata.support.status import report_known
from uhat.learning.agreement import Disagreement, on_witness
from uhat.learning.fitting import accuracy, fit, new_network, redraw_scored_heads
from uhat.learning.network import Transformer
from uhat.learning.quantization import changed_verdicts, quantize
from uhat.learning.samples import Example, balanced_sample, edited
from uhat.learning.settings import MAX_LENGTH, Settings
from uhat.learning.to_model import network_to_model
from uhat.model.model import Model
from uhat.translation import to_dfa, with_letters

# Given a description and a number of steps, it yields a function that counts one step done.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]

_NEIGHBOURS = 15  # Edits of a counterexample that join it, so that it is not merely memorised.


@dataclass(frozen=True)
class Trained:
    """A model and its report. With `quantize`, all of it is about the rounded weights.

    `verdict` compares `model`, on the left, with the specification. `counterexamples` are those that
    repair has trained on. `changed_by_quantizing` counts training words.
    """

    network: Transformer = field(repr=False)
    model: Model
    train_accuracy: float
    test_accuracy: float
    verdict: Result
    disagreement: Disagreement | None = None
    counterexamples: tuple[Word, ...] = ()
    changed_by_quantizing: int | None = None


def no_progress(description: str, steps: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


class Trainer:
    """One run. Each stage is a method, so that a caller can save the model before it is verified."""

    def __init__(
        self, language: Language, settings: Settings, limits: Limits, progress: Progress = no_progress
    ) -> None:
        self.language = with_letters(language)
        self.settings, self.limits, self.progress = settings, limits, progress
        self.network = new_network(self.language.alphabet, settings, limits)
        self.rng = Random(settings.seed)
        self.counterexamples: list[Word] = []
        self.hard_cases: list[Example] = []
        self.no_automaton = ""
        report_known("the training words are being sampled")
        try:
            self.labeller: Language = to_dfa(self.language, limits)
        except InputError as fault:
            self.labeller, self.no_automaton = self.language, fault.problem
        short, long = settings.lengths
        limits.check_size(settings.samples * long[-1] // 2, "the sample")
        self.examples = balanced_sample(self.labeller, short, settings.samples, self.rng)
        self.test = balanced_sample(self.labeller, long, settings.samples // 2, self.rng)
        if len({example.accepted for example in self.examples}) == 1:
            verdict = "accepted" if self.examples[0].accepted else "rejected"
            note(f"every training word is {verdict}; a larger --length may give both kinds")

    def rounds(
        self, repair: bool, keep: Callable[[Trained], None] = lambda trained: None
    ) -> Iterator[Trained]:
        """The first model, and then each repaired one. `keep` sees each before it is verified."""
        while True:
            trained = self.train()
            keep(trained)
            trained = self.verified(trained)
            yield trained
            witness = trained.verdict.witness
            spent = len(self.counterexamples) == self.settings.rounds
            if not repair or spent or witness is None or len(witness) > MAX_LENGTH:
                return
            self.learn_from(witness)

    def train(self) -> Trained:
        """Train on, and measure the result. Its verdict is still unknown."""
        repairs, settings = len(self.counterexamples), self.settings
        steps = -(-settings.steps // 2) if repairs else settings.steps
        stage = f"repair {repairs}" if repairs else "training"
        report_known(f"{stage} is under way")
        with self.progress(stage, steps) as advance:
            fit(self.network, self.examples, self.hard_cases, settings, steps, self.rng, advance)
        network, changed = copy.deepcopy(self.network), None
        model = network_to_model(network)
        if settings.quantize:
            network, unrounded = quantize(network, settings.quantize), model
            model = network_to_model(network)
            changed = changed_verdicts(unrounded, model, [example.word for example in self.examples])
        unknown = Result(question="equiv", answer=None, reason="the model has not been verified")
        scores = accuracy(network, self.examples), accuracy(network, self.test)
        return Trained(network, model, *scores, unknown, None, tuple(self.counterexamples), changed)

    def verified(self, trained: Trained) -> Trained:
        if self.no_automaton:
            reason = f"there is no verdict for all lengths: {self.no_automaton}"
            return replace(trained, verdict=replace(trained.verdict, reason=reason))
        report_known(f"the model has test accuracy {trained.test_accuracy:.1%}, and is being verified")
        limits = replace(self.limits, timeout=self.settings.verify_seconds)
        try:
            verdict = run_bounded(limits, decide, "equiv", [trained.model, self.language], limits)
        except LimitReached as stop:
            verdict = replace(trained.verdict, reason=str(stop).replace("--timeout", "--verify-seconds"))
        return replace(trained, verdict=verdict, disagreement=on_witness(trained.network, verdict))

    def learn_from(self, witness: Word) -> None:
        if witness in self.counterexamples:
            # It was trained on in vain. A head that has settled on the wrong keys rarely leaves them.
            redraw_scored_heads(self.network, self.rng.getrandbits(63))
        self.counterexamples.append(witness)
        neighbours = [edited(witness, self.language.alphabet, self.rng) for _ in range(_NEIGHBOURS)]
        words = [witness] * _NEIGHBOURS + [word for word in neighbours if word]
        self.hard_cases += [Example(word, self.labeller.evaluate(word)) for word in words]
