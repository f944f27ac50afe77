"""Where a head looks, found without scoring every pair of positions."""

from __future__ import annotations

from collections.abc import Sequence
from operator import mul

from uhat.model.layers import Mask, Tie

Column = Sequence[int]
Vector = tuple[int, ...]

_FEW_TIES = 8


def attend(mask: Mask, tie: Tie, length: int, queries: Sequence[Column], keys: Sequence[Column]) -> list[int]:
    """The position that each position looks at, counted from 0. It is -1 or `length` where there is none.

    Each distinct query is scored once against each distinct key, and a model has finitely many of both.
    """
    latest = tie is Tie.RIGHTMOST
    if mask in (Mask.AFTER, Mask.FROM):
        backwards = ([column[::-1] for column in side] for side in (queries, keys))
        mirrored = attend(mask.mirrored, tie.mirrored, length, *backwards)
        return [length - 1 - position for position in reversed(mirrored)]
    if not keys:
        if mask is Mask.ALL:
            return [length - 1 if latest else 0] * length
        targets = list(range(length)) if latest else [0] * length
        return [-1, *targets[:-1]] if mask is Mask.BEFORE else targets
    query_at, key_at = list(zip(*queries, strict=True)), list(zip(*keys, strict=True))
    if mask is Mask.ALL:
        return _look_everywhere(query_at, key_at, latest)
    if mask is Mask.BEFORE:
        return [-1, *_look_back(query_at[1:], key_at[:-1], latest)]
    return _look_back(query_at, key_at, latest)


def _look_everywhere(query_at: list[Vector], key_at: list[Vector], latest: bool) -> list[int]:
    preferred: dict[Vector, int] = {}  # In order of preference, since `max` keeps the first of equals.
    for position in reversed(range(len(key_at))) if latest else range(len(key_at)):
        preferred.setdefault(key_at[position], position)

    def target(query: Vector) -> int:
        return preferred[max(preferred, key=lambda key: sum(map(mul, query, key)))]

    targets = {query: target(query) for query in set(query_at)}
    return [targets[query] for query in query_at]


class _Contest:
    """For one query: the best of the first `scored` distinct keys, by their numbers."""

    __slots__ = ("best", "scored", "winners")

    def __init__(self, score: int) -> None:
        self.scored = 1
        self.best = score
        self.winners = {0: None}  # An ordered set.

    def catch_up(self, query: Vector, keys: list[Vector]) -> None:
        for number in range(self.scored, len(keys)):
            score = sum(map(mul, query, keys[number]))
            if score > self.best:
                self.best, self.winners = score, {number: None}
            elif score == self.best:
                self.winners[number] = None
        self.scored = len(keys)


def _look_back(query_at: list[Vector], key_at: list[Vector], latest: bool) -> list[int]:
    """The targets under the mask j <= i."""
    numbers: dict[Vector, int] = {}  # Keys are numbered as they first occur.
    keys: list[Vector] = []
    occurrence: list[int] = []  # Of each key: its latest position, or else its first.
    contests: dict[Vector, _Contest] = {}
    targets = []
    for position, key in enumerate(key_at):
        number = numbers.get(key)
        if number is None:
            numbers[key] = len(keys)
            keys.append(key)
            occurrence.append(position)
        elif latest:
            occurrence[number] = position
        query = query_at[position]
        contest = contests.get(query)
        if contest is None:
            contest = contests[query] = _Contest(sum(map(mul, query, keys[0])))
        if contest.scored < len(keys):
            contest.catch_up(query, keys)
        winners = contest.winners
        if not latest or len(winners) == 1:
            targets.append(occurrence[next(iter(winners))])
            continue
        # When many keys tie, one of them is likely to be close by.
        for near in range(position, position - len(winners) // _FEW_TIES, -1):
            if numbers[key_at[near]] in winners:
                targets.append(near)
                break
        else:
            targets.append(max(map(occurrence.__getitem__, winners)))
    return targets
