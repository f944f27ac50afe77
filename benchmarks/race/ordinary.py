"""Ordinary models that are large in one way: deep, long, wide, or over many letters.

Each function gives the text of a family's member. Those named `..._formula` give the same language in
past LTL, written by hand, which is what the peers start from. The B-RASP families and `labels` are the
languages on which Jiang's B-RASP verifier (hongjianjiang/llm_verification) reports its times.
"""

from __future__ import annotations

import json
import random
from collections.abc import Iterable

Text = tuple[str, str]  # An extension, and what the file holds.


def _file(extension: str, letters: Iterable[str], *lines: str) -> Text:
    return extension, "\n".join([f"alphabet {' '.join(letters)}", *lines])


def _numbered(n: int) -> list[str]:
    return [f"k{k}" for k in range(n)]


def history(name: str, start: str, steps: int) -> list[str]:
    """B-RASP lines, of which number k says what `start` was k positions ago."""
    shifts = (f"{name}{k + 1}(i) := rightmost [j<i, 1] {name}{k}(j) : 0" for k in range(steps))
    return [f"{name}0(i) := {start}", *shifts]


def agreement(name: str, places: range) -> str:
    return " & ".join(f"({name}{k}(i) <-> {name}{k}(j))" for k in places)


def _scattered(word: str) -> str:
    """The formula for: this position ends an occurrence of the word as a scattered subword."""
    return "".join(f"({letter} & Y O " for letter in word[:0:-1]) + word[0] + ")" * (len(word) - 1)


def subword(n: int) -> Text:
    """abab..., n letters long, is a scattered subword."""
    lines = ["ends1(i) := Q_a(i)"]
    for k in range(1, n):
        lines.append(f"after{k}(i) := rightmost [j<i, ends{k}(j)] 1 : 0")
        lines.append(f"ends{k + 1}(i) := Q_{'ab'[k % 2]}(i) & after{k}(i)")
    return _file(".brasp", "ab", *lines, f"answer(i) := rightmost [j<=i, ends{n}(j)] 1 : 0")


def subword_formula(n: int) -> Text:
    return _file(".ltl", "ab", "O " + _scattered(("ab" * n)[:n]))


def _counted_marks(n: int) -> list[str]:
    lines = ["mark1(i) := Q_m(i)"]
    for k in range(1, n):
        lines.append(f"after{k}(i) := rightmost [j<i, Q_m(j)] mark{k}(j) : 0")
        lines.append(f"mark{k + 1}(i) := Q_m(i) & after{k}(i)")
    return lines


def marks(n: int) -> Text:
    """The letter m occurs at least n times."""
    return _file(".brasp", "am", *_counted_marks(n), f"answer(i) := rightmost [j<=i, mark{n}(j)] 1 : 0")


def marks_formula(n: int) -> Text:
    return _file(".ltl", "am", "O " + _scattered("m" * n))


def marked(n: int) -> Text:
    """The latest earlier m is at least the n-th, and stands right after a copy of the last letter."""
    before = [f"after_{x}(i) := rightmost [j<i, 1] Q_{x}(j) : 0" for x in "abm"]
    copy = " | ".join(f"Q_{x}(i) & after_{x}(j)" for x in "abm")
    answer = f"answer(i) := rightmost [j<i, mark{n}(j)] {copy} : 0"
    return _file(".brasp", "abm", *before, *_counted_marks(n), answer)


def marked_formula(n: int) -> Text:
    copy = " | ".join(f"({x} & Y(!m S (m & Y {x})))" for x in "abm")
    return _file(".ltl", "abm", f"({copy}) & Y O {_scattered('m' * n)}")


def delay(n: int) -> Text:
    """The letter n places before the last is a."""
    return _file(".brasp", "ab", *history("was", "Q_a(i)", n))


def delay_formula(n: int) -> Text:
    return _file(".ltl", "ab", "Y " * n + "a")


def apart(n: int) -> Text:
    """No two a before the last position are exactly n apart."""
    answer = f"answer(i) := rightmost [j<i, was0(j) & was{n}(j)] 0 : 1"
    return _file(".brasp", "ab", *history("was", "Q_a(i)", n), answer)


def apart_formula(n: int) -> Text:
    return _file(".ltl", "ab", f"!Y O(a & {'Y ' * n}a)")


def _same_letter(n: int) -> str:
    return " | ".join(f"Q_{x}(i) & Q_{x}(j)" for x in _numbered(n))


def seen(n: int) -> Text:
    """The last of n letters has occurred before."""
    return _file(".brasp", _numbered(n), f"answer(i) := rightmost [j<i, {_same_letter(n)}] 1 : 0")


def seen_formula(n: int) -> Text:
    return _file(".ltl", _numbered(n), " | ".join(f"({x} & Y O {x})" for x in _numbered(n)))


def repeat(n: int) -> Text:
    """`seen`, by a head that looks for the nearest number."""
    return _file(
        ".uhat",
        _numbered(n),
        _embedding("x", range(n)),
        _embedding("xx", (k * k for k in range(n))),
        "head twin = rightmost j < i maximizing 2*x[i]*x[j] - xx[j]",
        "accept 1[twin] > abs(x - x[twin])",
    )


def labels(n: int) -> Text:
    """`seen` over 2^n letters, by a head that compares n signs."""
    signs = [_embedding(f"x{b}", (1 if k >> b & 1 else -1 for k in range(2**n))) for b in range(n)]
    score = " + ".join(f"x{b}[i]*x{b}[j]" for b in range(n))
    distance = " + ".join(f"abs(x{b} - x{b}[twin])" for b in range(n))
    head = f"head twin = rightmost j < i maximizing {score}"
    return _file(".uhat", _numbered(2**n), *signs, head, f"accept 1[twin] > {distance}")


def _embedding(name: str, values: Iterable[int]) -> str:
    return f"embed {name} = {{{', '.join(f'k{k}: {value}' for k, value in enumerate(values))}}}"


def since(n: int) -> Text:
    """Only copies of the last letter stand between it and some earlier m."""
    answer = f"answer(i) := rightmost [j<i, Q_m(j) | !({_same_letter(n)})] Q_m(j) : 0"
    return _file(".brasp", ["m", *_numbered(n)], answer)


def since_formula(n: int) -> Text:
    letters = ["m", *_numbered(n)]
    return _file(".ltl", letters, " | ".join(f"({x} & Y({x} S m))" for x in letters))


def rising(n: int) -> Text:
    """Each earlier letter is less than the last, and the first is z, which is less than none. It is empty."""
    less = " | ".join(f"Q_k{high}(i) & Q_k{low}(j)" for high in range(n) for low in range(high))
    return _file(
        ".brasp",
        ["z", *_numbered(n)],
        f"highest(i) := rightmost [j<i, !({less})] 0 : 1",
        "opened(i) := leftmost [j<i, 1] Q_z(j) : 0",
        "answer(i) := opened(i) & highest(i)",
    )


def rising_formula(n: int) -> Text:
    cases = (f"(k{k} & !Y O !({' | '.join(_numbered(k))}))" for k in range(1, n))
    return _file(".ltl", ["z", *_numbered(n)], f"Y O(z & !Y true) & ({' | '.join(cases)})")


def falling(n: int) -> Text:
    """The last of n letters is less than the one before it."""
    lines = _embedding("x", range(n)), "head previous = rightmost j < i", "accept x[previous] > x"
    return _file(".uhat", _numbered(n), *lines)


def blocks(n: int) -> Text:
    """Blocks of s, one bit and an address of n bits, in which the address determines the bit."""
    lines = [*history("bit", "Q_o(i)", n), "at0(i) := Q_s(i)"]
    lines += [f"at{k + 1}(i) := rightmost [j<i, 1] at{k}(j) & !Q_s(i) : 0" for k in range(n + 1)]
    end, placed = f"at{n + 1}", " | ".join(f"at{k}(i)" for k in range(1, n + 2))
    conflict = f"{agreement('bit', range(n))} & !(bit{n}(i) <-> bit{n}(j))"
    lines += [
        f"opens(i) := rightmost [j<i, 1] {end}(j) : 1",
        f"clash(i) := rightmost [j<i, {end}(j) & {conflict}] 1 : 0",
        f"wrong(i) := !(Q_s(i) & opens(i) | {placed}) | {end}(i) & clash(i)",
        f"answer(i) := rightmost [j<=i, wrong(j)] 0 : {end}(i)",
    ]
    return _file(".brasp", "zos", *lines)


def recall(n: int) -> Text:
    """The word ends in one of n keys that was last followed by the value y."""
    keys = _numbered(n)
    return _file(
        ".uhat",
        [*keys, "x", "y"],
        "head previous = rightmost j < i",
        *(f"sets_{key} = min('x' + 'y', '{key}'[previous])" for key in keys),
        "head last = rightmost j < i maximizing " + " + ".join(f"'{k}'[i]*sets_{k}[j]" for k in keys),
        "accept 'y'[last] + " + " + ".join(f"min('{k}', sets_{k}[last])" for k in keys) + " > 1",
    )


def recall_spec(n: int) -> Text:
    cases = (f"({key} & Y(!(x & Y {key}) S (y & Y {key})))" for key in _numbered(n))
    return _file(".ltl", [*_numbered(n), "x", "y"], " | ".join(cases))


def wide(n: int) -> Text:
    """Raw matrices of width n: one head that permutes the coordinates, and one ReLU layer."""
    rng = random.Random(0)

    def permutation() -> dict[str, object]:
        return {"weight": [{str(column): 1} for column in rng.sample(range(n), n)]}

    embedding = {letter: rng.choices(range(-9, 10), k=n) for letter in "abc"}
    mixed = {"weight": [{str(column): 1, str(rng.randrange(n, 2 * n)): 1} for column in range(n)]}
    head = {"type": "attention", "mask": "j<i", "tie": "rightmost"}
    layers = [
        head | {"query": permutation(), "key": permutation(), "output": mixed},
        {"type": "relu", "coordinates": list(range(n))},
    ]
    model = {"alphabet": list("abc"), "embedding": embedding, "layers": layers, "accept": embedding["a"]}
    return ".json", json.dumps({"format": "uhat", "version": 1, **model})


def positions(n: int) -> Text:
    """The letter two places before the last is a, found by one head from a table of n positions."""
    return _file(
        ".uhat",
        "ab",
        f"position p = {list(range(1, n + 1))}",
        f"position pp = {[k * k for k in range(1, n + 1)]}",
        "head back = rightmost j < i maximizing 2*(p[i] - 2)*p[j] - pp[j]",
        "accept 'a'[back] > abs(p - 2 - p[back])",
    )
