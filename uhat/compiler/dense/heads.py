"""A stage as a finite table, and the merging of labels that no later stage tells apart."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from automata.support.limits import Effort
from uhat.compiler.dense.graphs import Numbering
from uhat.model.layers import Mask, Tie

NOTHING = 0  # The entry of a head that has seen no key.

Level = list[list[int]]  # Keys with one score, grouped by what they show.


class KeyOrder(NamedTuple):
    """How a query sorts keys into entries. An entry is a score level and a value to fetch.

    Entries are numbered from the worst up, and NOTHING is alone on level 0. The query overlooks the
    keys that are not listed.
    """

    levels: tuple[int, ...]  # By entry.
    entries: dict[int, int]  # By key.


def ranking_of(levels: list[Level]) -> KeyOrder:
    """From the levels, listed best first."""
    groups = [(height, keys) for height, level in enumerate(reversed(levels), 1) for keys in level]
    entries = {key: entry for entry, (_, keys) in enumerate(groups, 1) for key in keys}
    return KeyOrder((0, *[height for height, _ in groups]), entries)


class LabelRow(NamedTuple):
    """What a head does with one label."""

    key: int
    ranking: int
    winners: Sequence[int]  # The entries that can win.
    outcomes: Sequence[int]  # The next label, for each of them.


class HeadTable(NamedTuple):
    name: str
    mask: Mask
    tie: Tie
    rankings: list[KeyOrder]
    rows: list[LabelRow]  # By label.
    keys: int


def merge_labels(
    head: HeadTable, classes: Sequence[int | None], effort: Effort
) -> tuple[HeadTable, list[int | None]]:
    """The head for when only the class of each outcome matters, and the class of each of its labels.

    A label that never occurs has no class. Each row of the new head has an outcome for every entry.
    """
    rankings: Numbering[tuple[tuple[int, ...], tuple[tuple[int, int], ...]]] = Numbering()
    keys_of = [_keys_by_entry(ranking) for ranking in head.rankings]
    behaviours: list[tuple[int, tuple[int, ...]] | None] = []
    for row in head.rows:
        effort.spend(3 + len(row.winners) // 8)
        found = list(map(classes.__getitem__, row.outcomes))
        results = tuple(k for k in set(found) if k is not None)
        if len(results) < 2:
            behaviours.append((rankings[(0,), ()], results) if results else None)
            continue
        effort.spend(2 * len(found))
        outcomes = {entry: k for entry, k in zip(row.winners, found, strict=True) if k is not None}
        levels, renamed, results = _coarsen(head.rankings[row.ranking], outcomes)
        entries = sorted([(key, new) for old, new in renamed.items() for key in keys_of[row.ranking][old]])
        behaviours.append((rankings[levels, tuple(entries)], results))
    columns: list[list[tuple[int, int]]] = [[] for _ in range(head.keys)]
    for (_, listed), number in rankings.items():
        for key, entry in listed:
            columns[key].append((number, entry))
    distinct: Numbering[tuple[tuple[int, int], ...]] = Numbering()
    keys = [distinct[tuple(column)] for column in columns]
    rows: Numbering[tuple[int, int, tuple[int, ...]]] = Numbering()
    labels = [found and rows[keys[row.key], *found] for row, found in zip(head.rows, behaviours, strict=True)]
    return head._replace(
        keys=len(distinct),
        rankings=[KeyOrder(levels, {keys[key]: e for key, e in listed}) for levels, listed in rankings],
        rows=[LabelRow(key, ranking, range(len(results)), results) for key, ranking, results in rows],
    ), labels


def _keys_by_entry(ranking: KeyOrder) -> list[list[int]]:
    keys: list[list[int]] = [[] for _ in ranking.levels]
    for key, entry in ranking.entries.items():
        keys[entry].append(key)
    return keys


def _coarsen(
    ranking: KeyOrder, outcomes: dict[int, int]
) -> tuple[tuple[int, ...], dict[int, int], tuple[int, ...]]:
    """The fewest entries that give these outcomes: their levels, the new entry of each old, their outcomes.

    An entry that never wins is dropped, since the winner is the same without it. Neighbouring levels
    with one and the same outcome become one level.
    """
    winners = sorted(outcomes)
    levels, results, renamed = [0], [outcomes[winners[0]]], {}
    top, uniform = {results[0]: NOTHING}, True
    for _, group in groupby(winners, ranking.levels.__getitem__):
        tied = list(group)
        found = dict.fromkeys([outcomes[entry] for entry in tied])
        if not (uniform and found.keys() == top.keys()):
            top = {outcome: len(results) + k for k, outcome in enumerate(found)}
            uniform = len(found) == 1
            levels += [levels[-1] + 1] * len(found)
            results += found
        if len(results) > 1:
            for entry in tied:
                renamed[entry] = top[outcomes[entry]]
    return tuple(levels), renamed, tuple(results)
