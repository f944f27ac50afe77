"""The cases with known answers and the public LTLf files, through the command line."""

import shlex
import subprocess
import sys

import pytest

PARTS = ["core", "witnesses", "speed", "translations", "sensitivity", "readers"]
PARTS += ["reach", "wide-keys", "models", "insides", "networks"]


@pytest.mark.parametrize(
    ("folder", "parts"),
    [*(("cases", [part]) for part in PARTS), ("corpus", []), ("mlregtest", [])],
    ids=[*PARTS, "corpus", "mlregtest"],
)
def test_every_case_holds(shared, folder, parts):
    command = [
        sys.executable,
        shared / "cases" / "check",
        "--file",
        shared / folder / "answers.jsonl",
        *parts,
    ]
    result = subprocess.run(
        [*command, "--uhat", shlex.join([sys.executable, "-m", "uhat"])], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
