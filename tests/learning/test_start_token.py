from dataclasses import replace
from itertools import product
from random import Random

import pytest

from automata.alphabet import Alphabet
from tests.sampling import model_accepts, random_model, words
from uhat.learning.start_token import without_start
from uhat.model.layers import Affine, Attention, Mask, Tie
from uhat.model.model import Model

CAUSAL = (Mask.BEFORE, Mask.UP_TO)


def with_threshold(model, sample, index):
    """Random models often give one verdict everywhere. This one splits the sample at its median."""
    logits = sorted({model.record(word).values["accept"][index] for word in sample})
    last = Affine((model.accept,), (-logits[(len(logits) - 1) // 2],))
    return replace(model, layers=(*model.layers, last), accept={0: 1})


@pytest.mark.parametrize("masks", [tuple(Mask), CAUSAL, (Mask.ALL, Mask.UP_TO)])
def test_the_language_is_that_of_the_words_after_the_start_token(masks):
    rng, varied = Random(1), 0
    for _ in range(40):
        model = random_model(rng, letters=3, depth=rng.randint(1, 3), masks=masks)
        sample = [word for word in words(model.alphabet, 4) if "b" not in word]
        model = with_threshold(model, [("b", *word) for word in sample], -1)
        compiled = without_start(model, "b")
        assert compiled.alphabet.symbols == ("a", "c")
        verdicts = [model_accepts(model, ("b", *word)) for word in sample[:6]]
        verdicts += [model.evaluate(("b", *word)) for word in sample[6:]]
        assert [compiled.evaluate(word) for word in sample] == verdicts
        varied += len(set(verdicts)) == 2
    assert varied > 25


def test_the_verdict_can_be_read_at_the_start_token():
    rng, varied = Random(2), 0
    for _ in range(40):
        model = random_model(rng, letters=3, depth=2, masks=(Mask.ALL, Mask.AFTER, Mask.FROM, Mask.UP_TO))
        sample = [word for word in words(model.alphabet, 4) if "c" not in word]
        model = with_threshold(model, [("c", *word) for word in sample], 0)
        compiled = without_start(model, "c", read_at_start=True)
        verdicts = [model.record(("c", *word)).values["accept"][0] > 0 for word in sample]
        assert [compiled.evaluate(word) for word in sample] == verdicts
        varied += len(set(verdicts)) == 2
    assert varied > 15


@pytest.mark.parametrize("tie", list(Tie))
@pytest.mark.parametrize("mask", list(Mask))
def test_every_ranking_of_the_keys_with_its_ties(mask, tie):
    """One head, which accepts when it picks the start token `c`."""
    alphabet, one_hot = Alphabet("abc"), ({0: 1}, {1: 1}, {2: 1})
    sample = list(words(Alphabet("ab"), 3))
    for a, b in product((-1, 0, 1), repeat=2):
        key = Affine(({k: x for k, x in enumerate((a, b)) if x},), (0,))
        for query in (Affine(({},), (1,)), Affine(({},), (0,))):
            head = Attention(mask, tie, query, key, Affine(({5: 1},), (0,)))
            model = Model(alphabet, 3, one_hot, (head,), {0: 1})
            compiled = without_start(model, "c")
            assert all(compiled.evaluate(word) == model_accepts(model, ("c", *word)) for word in sample)


def test_a_model_that_looks_backwards_still_does():
    compiled = without_start(random_model(Random(3), letters=3, depth=3, masks=CAUSAL), "a")
    assert {layer.mask for layer in compiled.layers if isinstance(layer, Attention)} == set(CAUSAL)
