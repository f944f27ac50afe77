"""Every example in the README and the manual runs, and prints what the page says."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
# A page is skipped when it shows one of these and the module is missing.
EXTRAS = {
    "torch": r"uhat (train|import|experiment) |import torch|uhat\.learning|sensitivity\.networks",
    "matplotlib": r"--plot ",
    "automata.fa": r"automata_lib",
}
DOCTEST = (
    "import doctest, sys; sys.exit(doctest.testfile('page.txt', False, optionflags=doctest.ELLIPSIS).failed)"
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def trimmed(text):
    return "".join(line.rstrip() + "\n" for line in text.rstrip().splitlines())


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:console|pycon)")], ids=lambda page: page.name
)
def test_examples(page, tmp_path):
    for module, pattern in EXTRAS.items():
        if re.search(pattern, "".join(blocks(page, "(?:console|pycon)"))) and not find_spec(module):
            pytest.skip(f"{module} is not installed")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    place = {"cwd": tmp_path, "env": {**os.environ, "PATH": path, "COLUMNS": "100"}, "text": True}
    place |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    for block in blocks(page, "console"):
        for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            printed = trimmed(subprocess.run(["bash", "-c", command], **place).stdout)
            assert doctest.OutputChecker().check_output(trimmed(expected), printed, doctest.ELLIPSIS), (
                f"$ {command}\n{printed}"
            )
    (tmp_path / "page.txt").write_text("\n".join(blocks(page, "pycon")), encoding="utf-8")
    result = subprocess.run([sys.executable, "-c", DOCTEST], **place)
    assert result.returncode == 0, result.stdout


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    text = prose(page)
    links = [page.parent / link for link in re.findall(r"\]\((?!http)([\w./-]+\.\w+)[#)]", text)]
    paths = [
        ROOT / path
        for path in re.findall(r"`((?:uhat|ltl|automata|tests|benchmarks|examples)/[\w./-]+)`", text)
    ]
    assert [str(target) for target in links + paths if not target.exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_name_headings_that_exist(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]*)\)", prose(page)):
        headings = re.findall(r"^#+ (.*)", prose(page.parent / file if file else page), re.M)
        assert anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
