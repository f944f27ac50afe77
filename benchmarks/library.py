"""Time small questions asked one after another in the library, as a sweep asks them.

python benchmarks/library.py
"""

from __future__ import annotations

import importlib.util
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import uhat

MODEL = uhat.load(Path(__file__).resolve().parent.parent / "examples" / "repeat.uhat")
QUESTIONS: dict[str, Callable[[], object]] = {
    "two regexes": lambda: uhat.equivalent("re:(ab)+", "re:a(ba)*b"),
    "a formula": lambda: uhat.is_empty("ltl:H(b <-> Y a) & b"),
    "a model": lambda: uhat.is_empty(MODEL),
    "a model and a formula": lambda: uhat.equivalent(MODEL, "ltl:(a & Y O a) | (b & Y O b) | (c & Y O c)"),
}


def milliseconds(ask: Callable[[], object]) -> str:
    times = []
    for _ in range(200):
        start = time.perf_counter()
        ask()
        times.append(time.perf_counter() - start)
    return f"{1000 * median(times):.1f} ms"


def main() -> None:
    columns = {"Median": [milliseconds(ask) for ask in QUESTIONS.values()]}
    if importlib.util.find_spec("torch"):
        importlib.import_module("torch")
        columns["With torch loaded"] = [milliseconds(ask) for ask in QUESTIONS.values()]
    print(f"| Question | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for row in zip(QUESTIONS, *columns.values(), strict=True):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
