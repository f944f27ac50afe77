import re
from fractions import Fraction
from pathlib import Path

import pytest

from automata.reading.options import ReadOptions
from automata.support.errors import InputError
from automata.support.source import Source
from tests.sampling import words
from uhat.notations.dsl.reader import declared_parameters, read_dsl

SAMPLE = (Path(__file__).parent.parent / "samples" / "model.uhat").read_text()


def read(text, **parameters):
    return read_dsl(Source.of_text(text, "m.uhat"), ReadOptions(parameters=parameters))


def trace(lines, word="abca"):
    return read(f"alphabet a b c\nembed x = {{a: 1, b: -2, c: 3}}\n{lines}\naccept x > 0").trace(word)


@pytest.mark.parametrize("n", [0, 2, 3])
def test_the_stored_sample(n):
    model = read(SAMPLE) if n == 2 else read(SAMPLE, n=n)
    for word in words(model.alphabet, 5):
        tops = [letter == "b" or (letter == "a" and "b" not in word[:k]) for k, letter in enumerate(word)]
        assert model.evaluate(word) == any(tops[-1 - n : -1])
    assert declared_parameters(Source.of_text(SAMPLE)) == ["n"]


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("1 - 2 - 3 * x / 2 / 3", [Fraction(-3, 2), 0, Fraction(-5, 2), Fraction(-3, 2)]),
        ("-2^2 + 2^3^2 + 4 * 2^-1 + --1", [511] * 4),
        ("10 * (0.1 + .2 + 1e-1) + 2.", [6] * 4),
        ("relu(x) + 10 * abs(x)", [11, 20, 33, 11]),
        ("min(x, 2, 5 * 'c')", [0, -2, 2, 0]),
        ("max(x, -x, 1.5, 'a', 0)", [1.5, 2, 3, 1.5]),
        ("x[h]", [0, 1, -2, 3]),
        ("(x + 1)[h]", [0, 2, -1, 4]),
        ("x[h] + 1", [1, 2, -1, 4]),
        ('-3[h] + "a"[h]', [0, -2, -3, -3]),
        ("relu(x[h])[h][h]", [0, 0, 0, 1]),
        ("sum(k in 1..3: sum(m in k..3: m * x))", [14, -28, 42, 14]),
        ("sum(k in 1..0: x)", [0] * 4),
        ("(x  # a comment (\n  + 1)", [2, -1, 4, 2]),
        ("2\u00a0×\u00a0x − ‘a’", [1, -4, 6, 1]),
    ],
)
def test_expressions(expression, values):
    assert trace(f"head h = rightmost j < i\ny = {expression}").values["y"] == values


@pytest.mark.parametrize(
    ("head", "targets"),
    [
        ("leftmost j < i", [None, 1, 1, 1]),
        ("rightmost i > j", [None, 1, 2, 3]),
        ("rightmost j <= i", [1, 2, 3, 4]),
        ("leftmost i ≥ j", [1, 1, 1, 1]),
        ("leftmost j > i", [2, 3, 4, None]),
        ("rightmost i < j", [4, 4, 4, None]),
        ("leftmost j >= i", [1, 2, 3, 4]),
        ("rightmost i <= j", [4, 4, 4, 4]),
        ("leftmost j maximizing x[j]", [3, 3, 3, 3]),
        ("leftmost j minimizing x[j] / 2 + 9 * x[i] - 4", [2, 2, 2, 2]),
        ("leftmost j maximizing x[i] * x[j]", [3, 2, 3, 3]),
        ("leftmost j maximizing (x[j] + 7) * 2 * (x[i] - 1)", [1, 2, 3, 1]),
        ("rightmost j maximizing -(x - 1)[i] * (1 - x[j] + 'a'[j]) * 3", [4, 2, 3, 4]),
        ("rightmost j maximizing sum(k in 1..2: k * 'a'[i] * 'b'[j]) + 'c'[j]", [2, 3, 3, 2]),
        ("rightmost j maximizing 5", [4, 4, 4, 4]),
    ],
)
def test_heads(head, targets):
    assert trace(f"head h = {head}").heads == {"h": targets}


def test_loops_nest_and_index_values_heads_and_tables():
    result = trace(
        "param n = 1 + 1\n"
        "for i in 1..n\n"
        "  embed e{i} = {a: i, 'b': -i,}\n"
        "  head h{i} = leftmost j maximizing (-1)^i * e{i}[j]\n"
        "  last{i} = 0\n"
        "  for m in -1..last{i}\n\n"
        "    y{i}{m} = e{i}[h{i}] + m\n"
        "  end  # inner\n"
        "end\n"
        "z = y{2, -1}"
    )
    assert result.heads == {"h{1}": [2] * 4, "h{2}": [1] * 4}
    assert (result.values["y{1,0}"], result.values["z"]) == ([-1] * 4, [1] * 4)


@pytest.mark.parametrize(
    "name",
    ["end", "for", "head", "embed", "accept", "param", "alphabet", "sum", "in", "leftmost", "i", "größe"],
)
def test_keywords_are_not_reserved(name):
    model = read(f"alphabet a b\nfor k in 1..1\n{name} = 'a'\nend\nended = {name}\naccept ended + {name} > 1")
    assert model.trace("ba").values[name] == [0, 1]
    assert model.accepts("ba")


def test_brackets_are_letters_like_any_other():
    assert read("alphabet ( ) [\nembed x = {(: 1, ): -1, [: 0}\naccept x > '['").accepts(")(")


FAULTS = [
    ("y = z", 5, "z is not defined"),
    ("y = y", 5, "y is not defined"),
    ("y = xx", 5, "did you mean x"),
    ("y = b", 5, "quote it"),
    ("y = x{1}", 5, "x{1} is not defined"),
    ("y = 'z'", 5, "not in the alphabet"),
    ("y = ''", 5, "not in the alphabet"),
    ("y = 'a", 5, "never closed"),
    ("y = i", 5, "positional encoding"),
    ("y = h", 5, "is a head"),
    ("y = x[x]", 7, "not a head"),
    ("y = x[g]", 7, "g is not defined"),
    ("y = x[j]", 5, "score"),
    ("y = x * x", 9, "only by a constant"),
    ("y = 1 / x", 9, "constant"),
    ("y = 1/0", 7, "zero denominator"),
    ("y = 0^-1", 5, "zero denominator"),
    ("y = x^2", 5, "constant"),
    ("y = 2^0.5", 7, "whole number"),
    ("y = 2^2^2^2^2", 5, "10,000 digits"),
    ("y = 9^9^9^9", 7, "10,000 digits"),
    ("y = 1e999999999", 5, "10,000 digits"),
    ("y = 1e9000 * x * 1e9000", 18, "10,000 digits"),
    ("y = exp(x)", 5, "no function exp"),
    ("y = relu(x, x)", 13, "one argument"),
    ("y = sum(x)", 5, "range"),
    ("y = max(k in 1..2: x)", 5, "only sum"),
    ("y = x +", 8, "ends too early"),
    ("y = 2 x", 7, "'x' is not expected"),
    ("y = x @ x", 7, "'@' is not expected"),
    ("y = (x", 5, "never closed"),
    ("y = (x]", 7, "does not match"),
    ("y = x)", 6, "closes nothing"),
    pytest.param("y = " + "(" * 201 + "x" + ")" * 201, 205, "limit of 200", id="nesting"),
    ("x = 1", 1, "already defined"),
    ("h = 1", 1, "already defined"),
    ("y{x} = 1", 3, "constant"),
    ("embed e = {a: 1, a: 2}", 18, "twice"),
    ("embed e = {z: 1}", 12, "not in the alphabet"),
    ("embed e = {a: x}", 15, "constant"),
    ("head j = leftmost j", 6, "position"),
    ("head g = leftmost i", 19, "not a mask"),
    ("head g = leftmost j < j", 19, "not a mask"),
    ("head g = j < i", 10, "'leftmost' or 'rightmost'"),
    ("head g = leftmost j maximizing x", 32, "needs its position"),
    ("head g = leftmost j maximizing x[j] + x[h]", 39, "needs its position"),
    ("head g = leftmost j maximizing x[j] * x[j]", 39, "not bilinear"),
    ("head g = leftmost j maximizing (x[i] + x[j]) * x[i]", 48, "not bilinear"),
    ("head g = leftmost j maximizing x[j]^2", 32, "at most one e[j]"),
    ("head g = leftmost j maximizing abs(x[j])", 36, "bilinear"),
    ("param p = 1/2", 11, "whole number"),
    ("for k in 1..2", 1, "never closed"),
    ("end", 1, "closes no loop"),
    ("for x in 1..2\nend", 5, "already defined"),
    ("for k in 1..10^100\nend", 5, "1,000,000"),
    ("y = sum(k in 1..1001: sum(m in 1..1000: x))", 9, "1,000,000"),
    ("alphabet d", 1, "already declared"),
]


@pytest.mark.parametrize(("line", "column", "says"), FAULTS)
def test_a_fault_is_named_with_its_place(line, column, says):
    with pytest.raises(InputError, match=re.escape(says)) as caught:
        trace(f"head h = leftmost j\n{line}")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("m.uhat", 4, column)


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("", 1, "starts with its alphabet"),
        ("# a comment\nx = 1", 2, "starts with its alphabet"),
        ("alphabet 0 1 #\naccept 1 > 0", 1, "bare #"),
        ("alphabet a\nx = 1\n\n", 2, "no accept line"),
        ("alphabet a\naccept 1 >= 0", 2, "strict"),
        ("alphabet a\naccept 1 ≤ 0", 2, "strict"),
        ("alphabet a\naccept 1", 2, "'<'"),
        ("alphabet a\naccept 1 > 0\nx = 1", 3, "follow the accept"),
        ("alphabet a\nfor k in 1..2\naccept 1 > 0\nend", 3, "inside a loop"),
        ("alphabet a\nfor k in 1..2\nx = 1\nend", 3, "x{k}"),
        ("alphabet a\nfor k in 1..2\nend\naccept k > 0", 4, "k is not defined"),
        ("alphabet a\nfor k in 1..2\nn{k} = 10^9\nfor m in 1..n{k}\nend\nend", 4, "1,000,000"),
        ("alphabet a\nn = exp(10^9)\nfor k in 1..n\nend", 2, "no function exp"),
        ("alphabet a\nx{0} = 3\nfor k in 1..99\nx{k} = x{k-1} * x{k-1}\nend", 4, "digits"),
    ],
)
def test_faults_of_the_whole_file(text, line, says):
    with pytest.raises(InputError, match=re.escape(says)) as caught:
        read(text)
    assert caught.value.line == line


def test_nothing_recurses_on_long_or_deep_expressions():
    deep = "relu(1 + -1 * " * 199 + "x" + ")" * 199
    values = trace(f"y = {deep}\nz = {'-' * 3001}x\nw = 2{'^1' * 3000}").values
    assert (values["y"], values["z"], values["w"]) == ([0, 1, 0, 0], [-1, 2, -3, -1], [2] * 4)


def test_sums_nest_as_deep_as_brackets_may():
    in_terms = "".join(f"sum(k{n} in 1..1: " for n in range(200)) + "x" + ")" * 200
    in_ranges = "sum(k in 1.." * 200 + "1" + ": k)" * 200
    values = trace(f"y = {in_terms}\nz = {in_ranges}").values
    assert (values["y"], values["z"]) == ([1, -2, 3, 1], [1] * 4)


def test_a_running_sum_stays_linear_in_size():
    def size(n):
        text = (
            "alphabet a b\nparam n = 1\nhead h = rightmost j < i\nx{0} = 'a'\ns{0} = 0\n"
            "for k in 1..n\nx{k} = x{k-1}[h]\ns{k} = s{k-1} + x{k}\nend\naccept s{n} > 2"
        )
        model = read(text, n=n)
        assert model.accepts("aabab")
        assert not model.accepts("aabba")
        return int(model.describe()["size"])

    assert size(600) < 12 * size(60)
