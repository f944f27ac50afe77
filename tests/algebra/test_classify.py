import random

import pytest

from automata.support.limits import Limits
from automata.support.source import Source
from tests.regexes.patterns import regex
from tests.sampling import random_model
from uhat.classification import class_report, fragment
from uhat.loading import read, read_options
from uhat.model.layers import Mask, Tie
from uhat.translation import to_dfa


@pytest.mark.parametrize(
    ("masks", "ties", "member", "emptiness"),
    [
        ([Mask.BEFORE], [Tie.LEFTMOST], "leftmost_only", "in NEXP"),
        ([Mask.UP_TO, Mask.ALL], list(Tie), "non_strict_only", "in EXPSPACE"),
        ([Mask.AFTER, Mask.FROM], list(Tie), "definite", "in P"),
        ([Mask.BEFORE], [Tie.RIGHTMOST], "star_free", "EXPSPACE-complete"),
    ],
)
def test_each_model_is_in_the_class_of_its_fragment(masks, ties, member, emptiness):
    rng = random.Random(1)
    for _ in range(25):
        model = random_model(rng, masks=masks, ties=ties)
        assert class_report(to_dfa(model, Limits()), Limits())[member] is True
        assert fragment(model)["emptiness"] == emptiness


def test_formulas_of_once_and_eventually_are_in_their_class():
    def formula(rng, depth, once, eventually):
        if depth == 0:
            return rng.choice("abc")
        x, y = (formula(rng, depth - 1, once, eventually) for _ in "xy")
        return rng.choice([f"{once}({x} & {y})", f"{eventually}({x} & {y})", f"({x} | !{y})"])

    rng, options = random.Random(2), read_options("a,b,c", at="last")
    for _ in range(15):
        for name, operators in {"once_eventually": ("O", "F"), "two_variable": ("Y O", "X F")}.items():
            language = read(Source.of_text(formula(rng, 3, *operators)), "ltl", options)
            assert class_report(language, Limits())[name] is True


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (".*ab", "l_trivial definite locally_testable", "r_trivial leftmost_only"),
        (".*a", "leftmost_only once_eventually", "r_trivial"),
        (".*a.*b.*", "piecewise_testable", "locally_testable"),
        (".*ac*b.*", "non_strict_only", "two_variable locally_testable"),
        ("ab|c", "finite", "stutter_invariant"),
    ],
)
def test_textbook_languages(text, inside, outside):
    report = class_report(regex(text, "abcd"), Limits())
    assert [report[name] for name in inside.split()] == [True] * len(inside.split())
    assert [report[name] for name in outside.split()] == [False] * len(outside.split())


def test_the_command(cli):
    result = cli("classify", "re:(aa)+")
    assert result.returncode == 0
    assert "no   accepts a (a)^n a but not a (a)^n, for n = 2, 4, ..." in result.stdout
    result = cli("classify", "ltl:" + "Y " * 30 + "a", "--alphabet", "a,b", "--max-states", 10, "--json")
    assert (result.returncode, result.json["star_free"], result.json["definite"]) == (3, True, None)
