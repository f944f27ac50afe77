"""Counting on decision diagrams, against enumeration and closed forms."""

import random
from itertools import product

import pytest

import uhat
from automata.bdd.manager import Bdds
from automata.circuit.reduction import Reduction, reduce
from automata.counting import methods as counting
from automata.counting import on_diagrams as runs
from automata.counting import weights
from automata.counting.factored import Factory
from automata.counting.on_diagrams import count_in_periods, count_runs
from automata.support.limits import Effort, Limits
from tests.engines.test_strategies import LONGEST, accepted_words, circuit_of, random_language, random_rhythm
from uhat.succinctness.families.catalogue import FAMILIES


def formula(part, count, operator="&"):
    return uhat.load("ltl:" + operator.join(f"({part.format(k=k, j=k + 1)})" for k in range(count)))


@pytest.mark.parametrize("seed", range(120))
def test_steps_and_periods_count_the_accepted_words(seed, monkeypatch):
    monkeypatch.setattr(weights, "_FEW_VALUES", [0, 1, 2, 16][seed % 4])
    language = random_language(seed)
    lengths = [len(word) for word in accepted_words(language)]
    circuit = reduce(Reduction(circuit_of(language, mirrored=seed % 3 == 0))).circuit
    periodicity = random_rhythm(random.Random(seed), circuit)
    assert uhat.count(language, LONGEST) == lengths.count(LONGEST)
    for length in (1, LONGEST, 23):
        expected = lengths.count(length) if length <= LONGEST else uhat.count(language, length)
        assert count_runs(circuit, length, Limits(), Effort()) == expected
        assert count_in_periods(circuit, length, periodicity, Limits(), Effort()) == expected


@pytest.mark.parametrize("seed", range(30))
def test_a_factored_product_is_the_sum_of_its_terms(seed):
    rng, bdds = random.Random(seed), Bdds(5)
    points = list(product((False, True), repeat=5))
    summed = [variable for variable in range(5) if rng.random() < 0.5]

    def drawn():
        read, values = rng.sample(range(5), rng.randrange(6)), {}
        return {
            point: values.setdefault(tuple(point[k] for k in read), rng.choice([0, 1, 2, 6, 9, 10**20]))
            for point in points
        }

    def diagram(table):
        sets = {
            v: bdds.any_of(bdds.cube(enumerate(p)) for p in table if table[p] == v) for v in table.values()
        }
        return Factory(Effort()).of_sets(bdds, {value: f for value, f in sets.items() if value})

    f, g = drawn(), drawn()
    result = Factory(Effort()).product(diagram(f), diagram(g), summed)
    for point in points:
        value, node = result
        while node.variable < 5:
            factor, node = node.high if point[node.variable] else node.low
            value *= factor
        alike = (p for p in points if all(p[k] == point[k] or k in summed for k in range(5)))
        assert value == sum(f[p] * g[p] for p in alike)


@pytest.mark.parametrize("length", [3, 40, 2500])
def test_independent_propositions(length):
    assert uhat.count(formula("F p{k}", 40), length) == (2**length - 1) ** 40
    answered = (2 * 4**length + 1) // 3
    assert uhat.count(formula("G(p{k} -> F q{k})", 20), length) == answered**20


def test_propositions_that_are_chained():
    rows = list(product((False, True), repeat=3))
    ways = dict.fromkeys(rows, 1)
    for _ in range(20):
        ways = {q: sum(ways[p] for p in rows if any(q[k] and all(p[:k]) for k in range(3))) for q in rows}
    assert uhat.count(formula("p{k} U p{j}", 20), 3) == sum(ways.values())


def test_a_huge_length():
    assert uhat.count(FAMILIES["chain"].program(9), 11 * 2**9) == 2 ** (2**8 + 1)
    assert uhat.count(FAMILIES["tower"].program(4), 6_291_456) == 1


def test_a_long_delay_line_at_a_huge_length():
    assert uhat.count(uhat.load("ltl:" + "Y " * 40 + "a", alphabet="a,b"), 5000) == 2**4999


def test_powers_that_outgrow_their_share_give_way_to_steps(monkeypatch):
    monkeypatch.setattr(runs, "_STEP_COST", 0)
    assert count_runs(circuit_of(formula("F p{k}", 2)), 2001, Limits(), Effort()) == (2**2001 - 1) ** 2


def test_a_count_with_too_many_digits_is_refused():
    with pytest.raises(uhat.LimitReached, match="--max-size"):
        counting.count_words(formula("F p{k}", 20), 10**30, Limits(max_size=5000))


def test_too_many_states_for_a_dfa_leave_the_count_to_the_diagrams():
    twice = uhat.load(
        "ltl:" + "|".join(f"({x} & Y O {x})" for x in "abcdefghijk"), alphabet=",".join("abcdefghijk")
    )
    assert counting.count_words(twice, 60, Limits(max_states=10)) == 11**60 - 11 * 10**59
