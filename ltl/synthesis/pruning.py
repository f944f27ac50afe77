"""Cutting out the parts of a formula that its language does not need."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice, product

from automata.alphabet import Word
from automata.language import Language
from ltl.formula import FALSE, TRUE, Formula, Op, negate, postorder
from ltl.language import Ltl
from ltl.measures import dag_size
from ltl.rewriting import substitute
from ltl.simplify import simplify

_SHORT_WORDS = 60


class Judge:
    """Compares formulas with a language: on the words met so far, and only then by proof.

    `differ(formula)` gives a word on which they differ, or None if there is none.
    """

    def __init__(self, language: Language, differ: Callable[[Ltl], Word | None]) -> None:
        self._language, self._differ = language, differ
        alphabet = language.alphabet
        letters = [alphabet.letter(code) for code in range(min(alphabet.size, _SHORT_WORDS))]
        short = chain.from_iterable(product(letters, repeat=length) for length in range(1, 7))
        self._examples: list[tuple[Word, bool]] = [
            (word, language.evaluate(word)) for word in islice(short, _SHORT_WORDS)
        ]

    def mistake(self, candidate: Ltl) -> tuple[Word, bool] | None:
        """A word that the formula gets wrong and its true verdict, or None if they are equivalent."""
        examples = self._examples
        for k, (word, verdict) in enumerate(examples):
            if candidate.evaluate(word) != verdict:
                # A word that refutes one candidate tends to refute the next.
                examples.insert(0, examples.pop(k))
                return word, verdict
        found = self._differ(candidate)
        if found is None:
            return None
        examples.insert(0, (found, self._language.evaluate(found)))
        return examples[0]


def prunings(ltl: Ltl, judge: Judge) -> Iterator[Ltl]:
    """Ever smaller equivalents, each with one subformula replaced by a constant or by a part of itself."""
    tried = 0
    while True:
        size = dag_size(ltl.formula)
        cuts = [(f, part) for f in reversed(postorder(ltl.formula)) for part in _replacements(f)]
        # Cuts that failed before mostly fail again, so they come last.
        for k in chain(range(tried, len(cuts)), range(min(tried, len(cuts)))):
            images = substitute([ltl.formula], dict([cuts[k]]))
            kept = {f: name for f, name in ltl.names.items() if images.get(f) is f}
            candidate = replace(ltl, formula=images[ltl.formula], names=kept)
            if dag_size(candidate.formula) < size and not judge.mistake(candidate):
                ltl, tried = simplify(candidate), k
                yield ltl
                break
        else:
            return


def _replacements(f: Formula) -> list[Formula]:
    if not f.args:
        return []
    parts = [*f.args, *(inner for arg in f.args for inner in arg.args)]
    return list(dict.fromkeys([TRUE, FALSE, *parts, *([negate(f.args[0])] if f.op is Op.IMPLIES else [])]))
