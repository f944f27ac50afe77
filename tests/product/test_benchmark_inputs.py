"""The peers in the benchmark start from hand-written formulas, which must ask the same question."""

import pytest

import uhat
from benchmarks.race import ordinary


def language(text):
    return uhat.parse(text[1], text[0].removeprefix("."))


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        *(
            (getattr(ordinary, name)(5), getattr(ordinary, f"{name}_formula")(5))
            for name in ("subword", "marks", "marked", "delay", "apart", "seen", "since", "rising")
        ),
        (ordinary.labels(3), ordinary.seen_formula(8)),
        (ordinary.repeat(5), ordinary.seen_formula(5)),
        (ordinary.recall(3), ordinary.recall_spec(3)),
        (ordinary.positions(20), ordinary.delay_formula(2)),
    ],
    ids=lambda text: text[0],
)
def test_the_formula_has_the_language_of_the_model(model, formula):
    assert uhat.equivalent(language(model), language(formula)).answer is True
