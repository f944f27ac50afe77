"""The early refusals agree with the limits as running a text finds them."""

import random

import pytest

from automata.reading.options import ReadOptions
from automata.support.errors import InputError
from automata.support.source import Source
from uhat.model.schedule import EarliestLevels
from uhat.notations.dsl import columns, expansion, expressions, loops, reader, width, width_forecast
from uhat.notations.dsl.reader import read_dsl


def read(text):
    return read_dsl(Source.of_text(f"alphabet a b\n{text}"), ReadOptions(parameters={"p": 3}))


def random_loops(rng):
    """Loops whose ranges use every operator, sums, a param, and constants that loops define."""

    def number(names, depth):
        if not depth or rng.random() < 0.2:
            return rng.choice([*names, *"123"])
        x, y = number(names, depth - 1), number(names, depth - 1)
        inner = number([*names, f"s{depth}"], depth - 1)
        forms = [f"({x} + {y})", f"({x} - {y})", f"{x} × {y} / 2 * 2", f"abs(-{x})", f"relu({x} - 2)"]
        forms += [f"max({x}, {y}, 1)", f"2^min(relu({x}), 2)", f"2^-1 * {x} * 2"]
        return rng.choice([*forms, f"sum(s{depth} in 1..min({x}, 3): {inner})"])

    def loop(names, variables):
        k = f"k{len(variables)}"
        index = ",".join([*variables, k])
        before = ",".join([*variables, f"{k} - 1"])
        lines = [f"t{k}{{{','.join([*variables, '0'])}}} = 1", f"for {k} in 1..min({number(names, 2)}, 12)"]
        lines.append(f"t{k}{{{index}}} = t{k}{{{before}}} + {number([*names, k], 1)}")
        names = [*names, k, f"t{k}{{{index}}}"]
        lines.append(f"x{k}{{{index}}} = sum(m in {k}..min({number(names, 1)}, 9): relu('a' - m))")
        if len(variables) < 2:
            lines += loop(names, [*variables, k])
        return [*lines, "end"]

    return "\n".join(["param p = 1", *loop(["p"], []), "accept 1 > 0"])


@pytest.mark.parametrize("seed", range(60))
def test_the_forecast_of_loops_is_exact(monkeypatch, seed):
    text, scopes = random_loops(random.Random(seed)), []
    monkeypatch.setattr(columns, "_BATCH", 10)
    monkeypatch.setattr(
        expansion, "Expressions", lambda *args: scopes.append(expressions.Expressions(*args)) or scopes[-1]
    )
    read(text)
    size = scopes[0]._expanded
    monkeypatch.setattr(loops, "MAX_EXPANSION", size)
    read(text)
    if size:
        monkeypatch.setattr(loops, "MAX_EXPANSION", size - 1)
        with pytest.raises(InputError, match="loops expand"):
            read(text)


@pytest.mark.parametrize(
    "lines",
    [
        "for k in 1..99\nx{k} = relu('a' - k)\nend",
        "for r in 1..9\nfor c in 1..9\nx{r,c} = min(r * 'a', c * 'b', 1)\nend\nend",
        "x = sum(k in 1..99: abs('a' - k))",
        "x = sum(k in 1..15: relu('a' - k)) + sum(k in 1..15: relu('b' - k))",
        "head h = leftmost j maximizing sum(k in 1..99: relu('a' - k)[j])",
    ],
)
def test_a_wide_model_is_refused_while_its_loop_runs(monkeypatch, lines):
    monkeypatch.setattr(width, "MAX_WIDTH", 20)
    with pytest.raises(InputError, match="width past the limit of 20") as caught:
        read(f"{lines}\naccept undefined > 0")
    assert caught.value.line in (2, 3)


@pytest.mark.parametrize(
    "lines",
    [
        "for k in 1..20\nx{k} = relu('a' - k)\nend",
        "for k in 1..99\nx{k} = relu('a' - min(k, 20))\nend",
        "x{0} = 'a'\nfor k in 1..200\nx{k} = relu(1 - x{k-1}) + relu('b' - max(k - 20, 0))\nend",
        "x = sum(k in 1..99: relu(2 - k) * relu('a' - k))",
        "x = sum(k in 1..99: relu('a' + k) - relu('a' + k - 1))",
        "x = (p - 3) * sum(k in 1..99: relu('a' - k))",
        "x = -sum(k in 1..99: relu('a' - k)) + sum(k in 1..99: relu('a' - k))",
        "x = sum(k in 1..99: min(k * 'a', 'b') + max('b', k * 'a'))",
        "x = relu(0 * sum(k in 1..99: relu('a' - k)))",
        "head h = leftmost j maximizing sum(k in 1..99: relu('a' - k)[i])",
    ],
)
def test_many_relus_that_share_no_layer_are_not_refused(monkeypatch, lines):
    monkeypatch.setattr(width_forecast, "MAX_WIDTH", 20)
    monkeypatch.setattr(width, "MAX_WIDTH", 20)
    assert max(read(f"param p = 1\n{lines}\naccept 1 > 0").widths) <= 22


def test_the_two_sides_of_the_accept_line_may_cancel(monkeypatch):
    monkeypatch.setattr(width_forecast, "MAX_WIDTH", 20)
    monkeypatch.setattr(width, "MAX_WIDTH", 20)
    assert read("accept 'a' + sum(k in 1..99: relu('a' - k)) > sum(k in 1..99: relu('a' - k))").accepts("a")


def test_the_forecast_of_deep_loops_holds_few_numbers(monkeypatch):
    held, batch = [], columns.Batch
    monkeypatch.setattr(columns, "Batch", lambda n, named: held.append(n * len(named)) or batch(n, named))
    read(
        "for k0 in 1..2000\n"
        + "".join(f"for k{d + 1} in k{d}..k{d}\n" for d in range(50))
        + "end\n" * 51
        + "accept 1 > 0"
    )
    assert max(held) <= columns._BATCH * columns._FEW_VARIABLES


@pytest.mark.parametrize(
    "lines",
    [
        "for k in 1..21\nx{k} = relu('a' - k)\ny{k} = relu(1 - x{k})\nend",
        "for r in 1..5\nfor c in 0..4\nx{r,c} = min(f{r} / 2, c * 'b'[h], 1)\nend\nend",
        "x = 1 - sum(k in 1..11: k * abs('a' - k))",
        "x = sum(k in 1..15: max(f{1}, k)) - sum(k in 1..15: min(f{2}, k))",
        "x = sum(k in 1..11: k * relu(1 - abs(f{1} - k)))",
        "accept 0 < sum(k in 1..p: sum(m in 1..8: relu(f{k} + min(m, 7))))",
    ],
)
def test_a_plainly_wide_model_is_refused_before_its_loop_runs(monkeypatch, lines):
    monkeypatch.setattr(width_forecast, "MAX_WIDTH", 20)
    start = "param p = 1\nhead h = leftmost j\nfor k in 1..5\nf{k} = ('a' + k)[h]\nend\n"
    with pytest.raises(InputError, match="width past the limit") as caught:
        read(start + lines)
    assert caught.value.line == 7


def random_relus(rng):
    """Loops and sums whose ReLUs often coincide, cancel, vanish or lie on different levels."""

    def argument(names):
        factors = rng.choices(["1", "k", "-1", "(k - 2)", "min(k, 2)", "1/2"], k=2)
        return "{} * {} + {} * {} - {}".format(
            *factors[:1], rng.choice(names), factors[1], rng.choice(names), rng.choice("k1")
        )

    def term(names):
        x, y = argument(names), argument(names)
        call = rng.choice(
            [
                f"relu({x})",
                f"abs({x})",
                f"min({x}, {y})",
                f"max({x}, k, {y}, {x})",
                f"relu(1 - abs({x}))",
                f"abs(relu({x}) - relu({rng.choice([x, y])}))",
                f"relu((k - 2) * max({x}, 0))",
                f"min(relu({x}), {y})",
            ]
        )
        return rng.choice(["", "", "", "-", "(k - 2) * ", "relu(3 - k) * "]) + call

    names = rng.sample(["'a'", "'b'", "e", "'a'[h]", "r", "d{k}", "d{1}"], 3)
    lines = ["embed e = {a: 1}", "head h = leftmost j", "r = 'a'[h]", "d{0} = 'a'", "x{0} = e"]
    lines += ["for k in 1..20", f"d{{k}} = {rng.choice(['e * k', 'relu(k - e)', 'relu(1 - d{k-1})'])}", "end"]
    one, two = term(names), term(names)
    later = term(rng.choice([names, ["x{k}", "e"], ["x{k-1}", "e"]]))
    lines += rng.choice(
        [
            ["for k in 1..20", f"x{{k}} = {one}", f"y{{k}} = {later}", "end"],
            ["for k in 1..20", f"y{{k}} = {one}", "x{k} = relu(1 - x{k-1})", "end"],
            [f"y = sum(k in 1..20: {one} + {two})"],
            [f"y = sum(k in 1..20: {one}) - sum(k in 2..9: {rng.choice([one, two])})"],
        ]
    )
    return "\n".join([*lines, "accept 1 > 0"])


def test_the_forecast_of_width_refuses_no_model_that_fits(monkeypatch):
    widest, caught = [], 0

    def lay_out(graph, accept):
        levels = EarliestLevels(graph)
        levels.extend(graph.cone(graph.names.values()))
        widest.append(levels.widest)

    monkeypatch.setattr(reader, "lay_out", lay_out)
    for seed in range(100):
        text = random_relus(random.Random(seed))
        monkeypatch.setattr(width_forecast, "MAX_WIDTH", 10**6)
        read(text)
        monkeypatch.setattr(width_forecast, "MAX_WIDTH", widest[-1])
        read(text)
        monkeypatch.setattr(width_forecast, "MAX_WIDTH", widest[-1] - 1)
        try:
            read(text)
        except InputError:
            caught += 1
    assert caught > 5
