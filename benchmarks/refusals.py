"""Time the refusal of input past each fixed limit, as a whole command.

python benchmarks/refusals.py [WORD...]

Only the rows that have one of the words are run.
"""

from __future__ import annotations

import json
import os
import re
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from race.measuring import measure

MANY = 70_000  # Symbols, where the limit is 65,536.


def model(*lines: str) -> str:
    return "\n".join(["alphabet a b", *lines])


def document(kind: str, **members: object) -> str:
    return json.dumps({"format": kind, "version": 1, **members})


def inputs() -> Iterator[tuple[str, str, str]]:
    """What is too large, the file's extension with any options, and its text."""
    yield "Nesting, DSL", "uhat", model("accept " + "(" * 10**6 + "1" + ")" * 10**6 + " > 0")
    yield "Nesting, B-RASP", "brasp", "Y(i) := " + "(" * 10**6 + "Q_a(i)" + ")" * 10**6
    yield "Nesting, regex", "re", "(" * 10**6 + "a" + ")" * 10**6
    yield "Nesting, JSON", "json", "[" * 10**6 + "]" * 10**6
    yield "Digits, exponent", "uhat", model("accept 1e999999999 > 0")
    yield "Digits, powers", "uhat", model("accept 2^2^2^2^2 > 0")
    yield "Digits, a loop", "uhat", model("x{0} = 2", "for k in 1..99", "x{k} = x{k-1}^2", "end")
    yield "Repeats", "re", "((a{999}){999}){999}"
    for name, end in [
        ("constant", "2000"),
        ("triangular", "r"),
        ("powers", "2^min(r, 9)"),
        ("division", "(r*r + r)/2 - r*(r - 1)/2"),
        ("abs", "abs(r - 1500)"),
        ("a sum", "sum(k in 1..2: r)"),
        ("a table", "n{r}"),
        ("a local name", "m{r}"),
    ]:
        table = ["for r in 1..3000", "n{r} = r", "end"]
        loops = ["for r in 1..3000", "m{r} = r", f"for c in 1..{end}", "x{r,c} = 'a'", "end", "end"]
        yield f"Loops, {name}", "uhat", model(*table, *loops, "accept 1 > 0")
    loops = ["for r in 1..300000", "for c in 1..abs(r - r) + 2^2", "x{r,c} = 'a'", "end", "end"]
    yield "Loops, many short ones", "uhat", model(*loops, "accept 1 > 0")
    yield "Loops, Spot's bounds", "ltl --dialect spot", "F[1:900000] a & G[1:900000] b"
    for n in (100_001, 400_000):
        lines = [f"for k in 1..{n}", "x{k} = relu('a' - k)", "end", f"accept sum(k in 1..{n}: x{{k}}) > 0"]
        yield f"Width {n:,}, a loop", "uhat", model(*lines)
        yield f"Width {n:,}, a sum", "uhat", model(f"accept sum(k in 1..{n}: abs('a' - k)) > 0")
    yield "Width, a sum that may cancel", "uhat", model("accept sum(k in 1..400000: min(k*'a', 'b')) > 0")
    lines = ["for r in 1..600", "for c in 1..600", "x{r,c} = min(r*'a', c*'b', 1)", "end", "end"]
    yield "Width, nested loops", "uhat", model(*lines, "accept 1 > 0")
    lines = ["head h = rightmost j < i", "for k in 1..200000", "x{k} = relu(1 - relu('a'[h] - k))", "end"]
    yield "Width, nested ReLUs", "uhat", model(*lines, "accept 1 > 0")
    lines = ["for k in 1..200000", "n{k} = 2*k", "x{k} = relu('a' - n{k})", "end"]
    yield "Width, from the loop's own names", "uhat", model(*lines, "accept 1 > 0")
    wide = {"alphabet": ["a"], "embedding": {"a": [0] * 10**6}, "layers": [], "accept": {}}
    yield "Width, JSON", "json", document("uhat", **wide)
    lines = ["x{0} = 'a'", "for k in 1..7000", "x{k} = relu(1 - x{k-1})", "end"]
    lines += ["y{0} = x{7000}", "for k in 1..7000", "y{k} = relu(x{k} - y{k-1})", "end", "accept 1 > 0"]
    yield "Rows of a layout", "uhat", model(*lines)
    names = [f"p{k}" for k in range(MANY)]
    yield "Symbols, alphabet line", "uhat", f"alphabet {' '.join(f'p{k}' for k in range(10**6))}\n"
    yield "Symbols, JSON", "json", document("dfa", alphabet=[f"p{k}" for k in range(10**6)])
    yield "Symbols, regex", "re", "|".join(f"'{name}'" for name in names * 5)
    yield "Symbols, B-RASP", "brasp", "".join(f"Y{name}(i) := Q_{name}(i)\n" for name in names)
    yield "Symbols, LTL", "ltl", " & ".join(f"G({name} -> X F q)" for name in names)
    yield "Symbols, quoted", "ltl", " & ".join(f"G('{name}' -> X F q)" for name in names)
    yield "Symbols, let lines", "ltl", "".join(f"let f{name} = G({name} -> X F q)\n" for name in names) + "q"
    for dialect in ("spot", "black"):
        text = " & ".join(f"G({name} -> X F q)" for name in names)
        yield f"Symbols, {dialect}", f"ltl --dialect {dialect}", text
    table = {"alphabet": names[:1000], "start": 0, "accepting": [], "transitions": [{}] * 10**6}
    yield "States times letters", "json", document("dfa", **table)
    yield "Tiling's n", "json", document("tiling", n=10**9)
    yield "File size", "ltl", ""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    print("| Past the limit | CPU seconds | MB | Message |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, form, text in inputs():
            if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
                continue
            extension, *options = form.split()
            path = Path(folder, f"input.{extension}")
            path.write_text(text)
            os.truncate(path, len(text) or 2**30)
            before = cpu_seconds()
            run = measure([sys.executable, "-m", "uhat", "info", str(path), *options], lambda: 30, 4000)
            seconds = "stopped" if run.stopped else f"{cpu_seconds() - before:.2f}"
            refusal = re.match("(?:error|unknown): (.*)", run.output)
            message = refusal[1] if refusal else "NOT REFUSED"
            print(f"| {name} | {seconds} | {run.megabytes:.0f} | {message[:90]} |", flush=True)


if __name__ == "__main__":
    main()
