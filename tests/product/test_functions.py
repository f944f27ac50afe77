"""Each command has a function in the library, and the two give the same."""

import pickle

import pytest

import uhat
from tests.conftest import ROOT
from uhat import sensitivity

EXAMPLES = ROOT / "examples"
DYCK = EXAMPLES / "dyck2.uhat"


def reported(result):
    return {key: value for key, value in result.json.items() if key != "notes"}


@pytest.mark.parametrize("spec", [DYCK, EXAMPLES / "increment.brasp", "ltl:G(p -> F q)"])
def test_info(cli, spec):
    assert uhat.info(spec) == reported(cli("info", spec, "--json"))


def test_words(cli):
    assert list(map("".join, uhat.words(DYCK, 3))) == ["lr", "llrr", "lrlr"]
    assert uhat.words(DYCK, rejected=True, length=2, assume="re:l.*") == [("l", "l")]
    assert uhat.words("ltl:G(p & q)", 1) == [(("p", "q"),)]
    drawn = cli("words", DYCK, "--sample", "--length", "12", "--seed", "5", "--json").json["words"]
    assert uhat.words(DYCK, sample=True, length=12, seed=5) == list(map(tuple, drawn))


def test_generating_function(cli):
    facts = uhat.generating_function("re:(a|bb)+")
    assert facts == reported(cli("count", "re:(a|bb)+", "--series", "--json"))
    assert facts["growth_rate"].startswith("1.618")


def test_formulas_on_one_line_and_smallest(cli):
    for flat, option in ((True, ["--flat"]), ("spot", ["--flat-dialect", "spot"])):
        assert uhat.translate(DYCK, "ltl", flat=flat) == cli("translate", DYCK, "--to", "ltl", *option).stdout
    with pytest.warns(UserWarning, match="size 1 and is proven smallest"):
        assert uhat.info(uhat.to_ltl("ltl:p | (p & F q)", minimize=True))["dag_size"] in (1, "1")


def test_a_result_that_a_context_cuts_off_says_so(cli):
    text = "alphabet a b\nposition x = [1, 1, 1]\naccept x and 'a'"
    model = uhat.parse(text, "uhat")
    for call in (
        lambda: uhat.count(model, 4),
        lambda: uhat.words(model, length=4),
        lambda: uhat.classify(model),
        lambda: sensitivity.profile(model, 4),
    ):
        with pytest.warns(UserWarning, match="context is 3"):
            call()
    reports = [cli("count", "-", "--from", "uhat", "--length", n, "--json", stdin=text).json for n in (3, 4)]
    assert [(report["count"], len(report["notes"])) for report in reports] == [("4", 0), ("0", 1)]
    for lengths, noted in (("1..3", False), ("1..4", True)):
        report = cli("sensitivity", "-", "--from", "uhat", "--length", lengths, "--json", stdin=text).json
        assert any("context is 3" in note for note in report["notes"]) == noted


def test_witness(cli):
    assert uhat.translate(uhat.witness("tower", 1), "uhat") == cli("witness", "tower", "1").stdout
    word = uhat.is_empty(uhat.witness("counter", 2)).witness
    assert len(word) == 12 and uhat.witness("counter", 2, reversed=True).accepts(word[::-1])
    assert uhat.equivalent(uhat.witness(EXAMPLES / "tower.tiling.json", 1), uhat.witness("tower", 1))


def test_blowup(cli, tmp_path):
    table = uhat.blowup(EXAMPLES / "delay.uhat", [2, 1], resume=tmp_path / "cells.json")
    assert [(n, row["shortest_word"].value) for n, row in table.rows.items()] == [(1, 2), (2, 3)]
    assert pickle.loads(pickle.dumps(table)) == table
    command = ["blowup", EXAMPLES / "delay.uhat", "1..2", "--resume", "cells.json"]
    assert table.to_json() == reported(cli(*command, "--json"))
    assert table.to_csv() == cli(*command, "--to", "csv").stdout
    assert f"{table}\n" == cli(*command).stdout


def test_examples(cli):
    assert list(uhat.examples()) == [entry["name"] for entry in cli("examples", "--json").json["examples"]]
    assert uhat.load(uhat.examples()["dyck2.uhat"]).accepts("lr")


def test_experiment(tmp_path):
    for module in ("torch", "scipy", "matplotlib"):
        pytest.importorskip(module, reason="the torch extra is not installed")
    rows = uhat.experiment("grokking", tmp_path, quick=True, seed=7, settings={"steps": 4, "points": 2})
    assert {row["seed"] for row in rows} == {7} and max(row["step"] for row in rows) == 4
    assert len((tmp_path / "grokking.csv").read_text().splitlines()) == 1 + len(rows)


@pytest.mark.parametrize(
    "call",
    [
        lambda: uhat.words(DYCK, 0),
        lambda: uhat.words(DYCK, length=2.5),
        lambda: uhat.words(DYCK, sample=True),
        lambda: uhat.translate(DYCK, "dfa", flat=True),
        lambda: uhat.witness("tower"),
        lambda: uhat.witness("tower", "3"),
        lambda: uhat.witness("steeple", 3),
        lambda: uhat.witness(3),
        lambda: uhat.blowup("tower", 3),
        lambda: uhat.blowup("tower", range(10**12)),
        lambda: uhat.blowup("tower", [1], jobs=0),
        lambda: uhat.blowup("tower", [1], output="x"),
        lambda: uhat.blowup(EXAMPLES / "induction.uhat", [1]),
        lambda: uhat.experiment("alchemy", "results"),
        lambda: uhat.experiment("grokking", "results", settings={"steps": -1}),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(uhat.InputError):
        call()
