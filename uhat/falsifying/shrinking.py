"""Make a failing word shorter, by cutting pieces out while it still fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from uhat.falsifying.oracle import Letters

_BATCH = 16
_SMALL_CUTS = 4  # Pieces up to this size are cut at every place, since a loop may start anywhere.


def shrink(word: Letters, fails: Callable[[list[Letters]], Sequence[bool]], tries: int = 2000) -> Letters:
    """A word that `fails` too, and from which no cut that was tried leaves a failing one.

    `fails` gets lists of non-empty words of one length, and at most `tries` words in all.
    """
    passed: set[Letters] = set()
    while True:
        before = word
        for size in _sizes(len(word)):
            while size < len(word):
                cuts = (cut for cut in _cuts(word, size) if cut not in passed)
                shorter = None
                while shorter is None and (batch := list(islice(cuts, min(_BATCH, tries)))):
                    tries -= len(batch)
                    failing = fails(batch)
                    passed.update(cut for cut, failed in zip(batch, failing, strict=True) if not failed)
                    shorter = next((cut for cut in batch if cut not in passed), None)
                if shorter is None:
                    break
                word = shorter
        if word == before:
            return word


def _sizes(length: int) -> list[int]:
    """Powers of two, and their triples, so that whole turns of short loops can go."""
    sizes = {factor << k for factor in (1, 3) for k in range(length.bit_length())} | set(range(1, 9))
    return sorted(sizes, reverse=True)


def _cuts(word: Letters, size: int) -> Iterator[Letters]:
    """The different words that lack `size` neighbouring letters."""
    last = len(word) - size
    stride = 1 if size <= _SMALL_CUTS or len(word) <= 32 else size // 2
    places = [*range(0, last, stride), last]
    return iter(dict.fromkeys(word[:at] + word[at + size :] for at in places))
