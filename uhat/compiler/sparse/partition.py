"""Disjoint guards, with quick ways to join some of them and to find those that meet another guard."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from automata.bdd.manager import Bdd
from uhat.compiler.sparse.guards import Guards
from uhat.compiler.sparse.unions import Unions

_BRANCHES = 4


class Partition:
    def __init__(self, guards: Guards, parts: Iterable[Bdd]) -> None:
        self.guards, self.parts = guards, list(parts)

    @cached_property
    def _unions(self) -> Unions[Bdd]:
        guards = self.guards

        def join(f: Bdd, g: Bdd) -> Bdd:
            guards.work(2)
            return f | g

        return Unions(self.parts, join)

    @cached_property
    def _tree(self) -> list[list[Bdd]]:
        """The parts, the unions of each few of them, and so on until few are left."""
        tree = [self.parts]
        while len(row := tree[-1]) > _BRANCHES:
            self.guards.work(len(row))
            tree.append([self.guards.any_of(row[k : k + _BRANCHES]) for k in range(0, len(row), _BRANCHES)])
        return tree

    def union(self, members: int) -> Bdd:
        """Of the parts that have a bit in `members`, from the lowest."""
        return self._unions.of(members) if members else self.guards.false

    def meet(self, guard: Bdd) -> Iterator[tuple[int, Bdd]]:
        """The number of each part that meets `guard`, in order, with what the two have in common."""
        return self._descend(guard, len(self._tree) - 1, 0)

    def _descend(self, guard: Bdd, height: int, first: int) -> Iterator[tuple[int, Bdd]]:
        self.guards.work(min(_BRANCHES, len(self.parts)))
        for k, part in enumerate(self._tree[height][first : first + _BRANCHES], first):
            if (common := guard & part).satisfiable():
                if height:
                    yield from self._descend(common, height - 1, k * _BRANCHES)
                else:
                    yield k, common
                if common == guard:
                    return
