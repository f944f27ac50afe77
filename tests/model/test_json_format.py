import json
import random
from fractions import Fraction
from pathlib import Path

import pytest

from automata.reading.options import ReadOptions
from automata.support.errors import InputError, LimitReached
from automata.support.limits import MAX_WIDTH, Limits
from automata.support.source import Source
from tests.sampling import random_model, words
from uhat import loading
from uhat.notations.matrices.json_format import write_model

SAMPLE = (Path(__file__).parent.parent / "samples" / "model.json").read_text()


def read(text):
    return loading.read(Source.of_text(text, "m.json"), "json", ReadOptions())


def test_the_stored_sample_accepts_words_that_end_in_ab():
    model = read(SAMPLE)
    assert all(model.evaluate(word) == (word[-2:] == ("a", "b")) for word in words(model.alphabet, 4))
    assert model.accept == {0: Fraction(1, 1000)}
    assert model.layers[0].key.bias == (Fraction(1, 10),)


def test_sizes():
    # Embedding 10, acceptance 14, three layers 6, head 4, query 1, key 7, output 14, ReLU 1, affine 6.
    facts = {"width": 2, "depth": 1, "layers": 3, "masks": ["j<i"], "ties": ["rightmost"], "size": "63"}
    assert read(SAMPLE).describe() == facts


@pytest.mark.parametrize("seed", range(20))
def test_a_model_survives_the_round_trip(seed):
    rng = random.Random(seed)
    model = random_model(rng, width=rng.randint(1, 8), density=rng.random())
    assert read(write_model(model, Limits())) == model


def test_numbers_that_a_float_would_round_are_written_as_strings():
    model = read(SAMPLE.replace("1e-3", "1e5000"))
    assert json.loads(write_model(model, Limits()))["accept"] == ["1" + "0" * 5000]


def test_output_heeds_the_size_limit():
    with pytest.raises(LimitReached, match="--max-size"):
        write_model(read(SAMPLE), Limits(max_size=5))


FAULTS = [
    ('"1/2"', '"1/0"', 9, "zero denominator"),
    ('"1/2"', "NaN", 9, "not a rational"),
    ('"1/2"', "true", 9, "expected a number"),
    ('"1/2"', "[1]", 9, "expected a number"),
    ('"1/2"', "1e999999999", 9, "digits"),
    ('["1/2"]', "[1, 2]", 9, "the width is 2 here, where 1"),
    ('["1/2"]', '{"1": 1}', 9, "no column 1"),
    ('["1/2"]', '{"00": 1}', 9, "not a column"),
    ('["1/2"]', '{"-1": 1}', 9, "not a column"),
    ('["1/2"]', '{"0": [1]}', 9, "expected a number"),
    ('"bias": [0]}', '"bias": [0, 0]}', 9, "width"),
    ('"bias": [0]}', '"bais": [0]}', 9, "not known"),
    ('"coordinates": [0]', '"coordinates": [1]', 8, "from 0 to 0"),
    ('"relu"', '"softmax"', 8, "softmax"),
    ('"j<i"', '"causal"', 5, "j<=i"),
    ("[[0, 0]]", "[[0, 0], [0, 0]]", 6, "rows"),
    (', "b": [0, 1]', "", 3, "no vector"),
    ('"b": [0, 1]', '"b": [0]', 3, "width"),
    ('"b": [0, 1]', '"b": [0, 1], "c": [0, 1]', 3, "not in the alphabet"),
    ('"a": [1, 0]', '"a": {"0": 1}', 3, "expected a list"),
    pytest.param('"a": [1, 0]', f'"a": {[0] * (MAX_WIDTH + 1)}', 3, "limit", id="too wide"),
    ('"version": 1', '"version": 2', 1, "upgrade"),
]


@pytest.mark.parametrize(("old", "new", "line", "says"), FAULTS)
def test_a_fault_is_named_with_its_line(old, new, line, says):
    with pytest.raises(InputError, match=says) as caught:
        read(SAMPLE.replace(old, new))
    assert (caught.value.file, caught.value.line) == ("m.json", line)


def test_a_row_read_before_is_checked_again_in_a_narrower_layer():
    text = SAMPLE.replace("[{}]", '[{"1": 1}]').replace('["1/2"]', '{"1": 1}')
    with pytest.raises(InputError, match="no column 1"):
        read(text)
