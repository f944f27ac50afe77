"""A stage as a finite table, and the merging of labels that no later stage tells apart."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from automata.support.limits import Effort
from uhat.compiler.dense.graphs import Numbering
from uhat.model.layers import Mask, Tie

NOTHING = 0  # The entry of a head that has seen no key.


class Ranking(NamedTuple):
    """How a query sorts keys into entries. An entry is a score level and a value to fetch.

    Entries are numbered from the worst up, and NOTHING is alone on level 0. The query overlooks the
    keys that are not listed.
    """

    levels: tuple[int, ...]  # By entry.
    entries: dict[int, int]  # By key.


class LabelRow(NamedTuple):
    """What a stage does with one label."""

    key: int
    ranking: int
    outcomes: dict[int, int]  # The next label, for each entry that can win.


class HeadTable(NamedTuple):
    mask: Mask
    tie: Tie
    rankings: list[Ranking]
    rows: list[LabelRow]  # By label.

    @property
    def keys(self) -> int:
        return 1 + max(row.key for row in self.rows)


def merge_labels(head: HeadTable, classes: Sequence[int], effort: Effort) -> tuple[HeadTable, list[int]]:
    """The head for when only the class of each outcome matters, and the class of each of its labels.

    Each row of the new head has an outcome for every entry of its ranking.
    """
    coarsenings: dict[tuple[int, tuple[int, ...], tuple[tuple[int, int], ...]], int] = {}
    rankings: Numbering[tuple[tuple[int, ...], tuple[tuple[int, int], ...]]] = Numbering()
    behaviours = []
    for row in head.rows:
        effort.spend(4 + 2 * len(row.outcomes))
        ranking = head.rankings[row.ranking]
        levels, renamed, outcomes = _coarsen(ranking, {e: classes[o] for e, o in row.outcomes.items()})
        coarsening = (row.ranking, levels, tuple(renamed.items()))
        if coarsening not in coarsenings:
            effort.spend(len(ranking.entries) // 4)
            entries = sorted([(key, renamed[e]) for key, e in ranking.entries.items() if e in renamed])
            coarsenings[coarsening] = rankings[levels, tuple(entries)]
        behaviours.append((coarsenings[coarsening], outcomes))
    columns: list[list[tuple[int, int]]] = [[] for _ in range(head.keys)]
    for (_, listed), number in rankings.items():
        for key, entry in listed:
            columns[key].append((number, entry))
    distinct: Numbering[tuple[tuple[int, int], ...]] = Numbering()
    keys = [distinct[tuple(column)] for column in columns]
    rows: Numbering[tuple[int, int, tuple[int, ...]]] = Numbering()
    labels = [rows[keys[row.key], *behaviour] for row, behaviour in zip(head.rows, behaviours, strict=True)]
    return head._replace(
        rankings=[Ranking(levels, {keys[key]: e for key, e in listed}) for levels, listed in rankings],
        rows=[LabelRow(key, ranking, dict(enumerate(outcomes))) for key, ranking, outcomes in rows],
    ), labels


def _coarsen(
    ranking: Ranking, outcomes: dict[int, int]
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
