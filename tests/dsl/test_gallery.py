"""Each example is proved equal, at every length, to a specification that shares nothing with it."""

from itertools import groupby
from pathlib import Path

import pytest

from automata.checking.driver import decide
from automata.dfa.dfa import Dfa
from automata.dfa.table import explore
from automata.reading.options import ReadOptions
from automata.support.limits import Limits
from tests.sampling import words
from uhat.loading import load_together

EXAMPLES = Path(__file__).parent.parent.parent / "examples"


def load(name, *others, **parameters):
    return load_together([str(EXAMPLES / name), *others], ReadOptions(parameters=parameters))


def recall(key):
    return f"{key} & O(1 & Y {key}) & (!(0 & Y {key}) S (1 & Y {key}))".replace("0", "'0'").replace(
        "1", "'1'"
    )


WRITTEN = [
    ("dyck2.uhat", {}, "re:(l(lr)*r)+"),
    ("dyck2.rnn.json", {}, "re:(l(lr)*r)+"),
    ("dyck.uhat", {"n": 1}, "re:(lr)+"),
    ("dyck.uhat", {}, "re:(l(l(lr)*r)*r)+"),
    ("repeat.uhat", {}, "re:.*(a.*a|b.*b|c.*c)"),
    ("first.uhat", {}, "re:1.*"),
    ("last.uhat", {}, "re:.*1"),
    ("delay.uhat", {}, "re:.*a..."),
    ("delay.uhat", {"n": 6}, "re:.*a.{6}"),
    ("sorted.uhat", {}, "re:.+ & 0*1*2*3*"),
    ("protocol.uhat", {}, "ltl:H(ack -> Y(idle S req))"),
    ("recall.uhat", {}, "ltl:" + " | ".join(f"({recall(key)})" for key in "abc")),
    ("tomita1.uhat", {}, "re:1+"),
    ("tomita2.uhat", {}, "re:(10)+"),
    ("tomita4.uhat", {}, "re:.+ & ~(.*000.*)"),
    ("tomita7.uhat", {}, "re:.+ & 0*1*0*1*"),
]


def induction_step(state, letter):
    last, followers, _ = state
    followers = dict(followers)
    return letter, frozenset({**followers, last: letter}.items()), followers.get(last) == letter


def tomita3_step(state, letter):
    """The current run's letter and parity, whether an odd run of 1 has ended, and whether all is lost."""
    current, odd, armed, lost = state
    if letter == current:
        return current, not odd, armed, lost
    return letter, True, armed or (current == "1" and odd), lost or (armed and current == "0" and odd)


# A start state, a step, and the test of the last state.
MACHINES = {
    "induction-head.uhat": ((None, frozenset(), False), induction_step, lambda state: state[2]),
    "tomita3.re": ((None, False, False, False), tomita3_step, lambda s: not tomita3_step(s, "1")[3]),
    "tomita5.re": (frozenset(), lambda odd, letter: odd ^ {letter}, lambda odd: not odd),
    "tomita6.dfa.json": (
        0,
        lambda gap, letter: (gap + (1 if letter == "0" else -1)) % 3,
        lambda gap: gap == 0,
    ),
}


@pytest.mark.parametrize(("name", "parameters", "specification"), WRITTEN)
def test_an_example_equals_its_specification(name, parameters, specification):
    assert decide("equiv", load(name, specification, **parameters), Limits()).answer is True


@pytest.mark.parametrize("name", MACHINES)
def test_an_example_equals_its_machine(name):
    (example,), (start, step, accepts) = load(name), MACHINES[name]
    states, rows = explore(start, lambda state: [step(state, s) for s in example.alphabet.symbols], Limits())
    machine = Dfa(example.alphabet, rows, frozenset(k for k, state in enumerate(states) if accepts(state)))
    assert decide("equiv", [example, machine], Limits()).answer is True


def test_tomita_3_forbids_an_odd_run_of_0_anywhere_after_an_odd_run_of_1():
    (example,) = load("tomita3.re")
    for word in words(example.alphabet, 8):
        odd_runs = "".join(letter for letter, run in groupby(word) if len(list(run)) % 2)
        assert example.evaluate(word) == ("10" not in odd_runs)


def test_the_bug_first_shows_on_a_long_word():
    result = decide("equiv", load("protocol-bug.uhat", str(EXAMPLES / "protocol.uhat")), Limits())
    assert result.witness == ("req", *["idle"] * 30, "ack")


def test_every_model_is_proved_and_says_what_it_is():
    proved = {name for name, _, _ in WRITTEN} | set(MACHINES) | {"protocol-bug.uhat"}
    proved |= {"memory.uhat", "memory-bug.uhat"}  # In tests/routes/test_wide_keys.py.
    for path in EXAMPLES.glob("*.uhat"):
        assert path.name in proved
        assert path.read_text().startswith("# ")
