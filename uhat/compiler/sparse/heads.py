"""What a head sees, in temporal terms.

A head ranks the keys into levels, best first, differently for each class of queries. It looks at the
leftmost or rightmost allowed position of the best level that has one.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import mul
from typing import Generic, NamedTuple, TypeVar

from automata.bdd.manager import AND, Bdd, fold, support
from uhat.compiler.sparse.guards import Guards, GuardTable
from uhat.model.layers import Mask, Tie

Result = TypeVar("Result", int, Bdd)

_MOST_CLASSES = 16  # Past this, fetching each variable is cheaper than listing what they can say.


class ScoreLevel(NamedTuple, Generic[Result]):
    """Where `keys` holds, exactly one class holds, and a head that lands there gives its result."""

    keys: Bdd
    classes: list[tuple[Bdd, Result]]


def rank(
    guards: Guards, queries: Sequence[GuardTable], keys: Sequence[GuardTable]
) -> list[tuple[Bdd, list[Bdd]]]:
    """Each class of queries with its levels, for the score that is the sum of the tables' products."""
    key_classes = _joint(guards, keys)
    rankings: dict[tuple[tuple[int, ...], ...], list[Bdd]] = {}
    for query, guard in _joint(guards, queries):
        guards.work(len(key_classes) * (1 + len(query) // 8))
        by_score: dict[int, list[int]] = {}
        for k, (key, _) in enumerate(key_classes):
            by_score.setdefault(sum(map(mul, query, key)), []).append(k)
        ranking = tuple(tuple(by_score[score]) for score in sorted(by_score, reverse=True))
        rankings.setdefault(ranking, []).append(guard)
    return [
        (guards.any_of(members), [guards.any_of(key_classes[k][1] for k in level) for level in ranking])
        for ranking, members in rankings.items()
    ]


def _joint(guards: Guards, tables: Sequence[GuardTable]) -> list[tuple[tuple[int, ...], Bdd]]:
    classes: list[tuple[tuple[int, ...], Bdd]] = [((), guards.true)]
    for table in tables:
        guards.work(len(classes) * len(table))
        pairs = (
            (values, value, guard & other) for values, guard in classes for value, other in table.items()
        )
        classes = [((*values, value), guard) for values, value, guard in pairs if guard.satisfiable()]
    return classes


class HeadGuards:
    """One head. With several classes of queries, what it fetches stays symbolic until it is used.

    Such a head has a stand-in for each variable, which means its value where the head looks. A consumer
    such as "the address there equals the address here" then often needs far fewer atoms than the
    fetched values would, as most levels give it the same result.
    """

    def __init__(self, guards: Guards, mask: Mask, tie: Tie, rankings: list[tuple[Bdd, list[Bdd]]]) -> None:
        self.guards, self.mask, self.tie, self.rankings = guards, mask, tie, rankings
        self.deferred = len(rankings) > 1
        self._originals: dict[int, int] = {}
        self._stand_ins: dict[int, int] = {}
        self._moved = {guards.true: guards.true, guards.false: guards.false}
        self._resolved: dict[Bdd, Bdd] = {}
        strict = mask in (Mask.BEFORE, Mask.AFTER)
        self._sees = guards.var(guards.new_variable()) if self.deferred and strict else guards.true

    def fetch(self, table: GuardTable) -> GuardTable:
        """The table of a value where the head looks, which is 0 if it sees nothing."""
        guards = self.guards
        if self.deferred:
            cases = [(self._sees & self._there(guard), value) for value, guard in table.items()]
            cases.append((~self._sees, 0))
        else:
            ((_, levels),) = self.rankings
            guards.work(len(levels) * len(table))
            classes = [
                [(g, value) for value, g in table.items() if (g & keys).satisfiable()] for keys in levels
            ]
            cases = self._look([ScoreLevel(*level) for level in zip(levels, classes, strict=True)], 0)
        fetched: GuardTable = {}
        for guard, value in cases:
            if guard.satisfiable():
                fetched[value] = fetched.get(value, guards.false) | guard
        return fetched

    def resolve(self, guard: Bdd) -> Bdd:
        """The guard with temporal atoms in place of this head's stand-ins."""
        if ~guard in self._resolved:
            return ~self._resolved[~guard]
        if guard not in self._resolved:
            variables = support(guard)
            mine = self._sees.node_var() in variables or not variables.isdisjoint(self._originals)
            self._resolved[guard] = self._resolve(guard, variables) if mine else guard
        return self._resolved[guard]

    def _resolve(self, guard: Bdd, variables: set[int]) -> Bdd:
        guards = self.guards
        seen = guard.apply_exists(AND, self._sees, self._sees)
        rankings = [
            (query, [(keys, self._there(keys)) for keys in levels]) for query, levels in self.rankings
        ]
        read = sorted(variables.intersection(self._originals))
        there = guards.variables(self._originals)
        here = guards.variables(
            (variables | support(*(query for query, _ in rankings))) - set(self._originals)
        )
        blind = guard.apply_exists(AND, ~self._sees, self._sees).exists(there)
        parts = []
        for query, levels in rankings:
            relation = seen & query
            split = [
                ScoreLevel(keys, self._classes(relation, moved, read, here, there)) for keys, moved in levels
            ]
            cases = self._look(split, blind & query, relation, read)
            parts.append(guards.any_of(where & result for where, result in cases))
        return guards.any_of(parts)

    def _classes(
        self, relation: Bdd, keys: Bdd, read: list[int], here: Bdd, there: Bdd
    ) -> list[tuple[Bdd, Bdd]]:
        """The keys, split by what they make of `relation`. Empty if there are too many classes."""
        guards = self.guards
        guards.work(5)
        sometimes = relation.apply_exists(AND, keys, there)
        if sometimes == ~(~relation).apply_exists(AND, keys, there):
            return [(guards.true, sometimes)]
        classes: list[tuple[Bdd, Bdd]] = []
        while keys.satisfiable():
            if len(classes) == _MOST_CLASSES:
                return []
            guards.work(20 + len(read))
            sample = keys.pick_cube() or []
            result = relation.apply_exists(AND, guards.cube((v, bool(sample[v])) for v in read), there)
            alike = relation.equiv(result).forall(here)
            classes.append(
                (self._substitute(alike, {v: guards.var(self._originals[v]) for v in read}), result)
            )
            keys &= ~alike
        return classes

    def _look(
        self,
        levels: list[ScoreLevel[Result]],
        nothing: Result,
        relation: Result | None = None,
        read: Sequence[int] = (),
    ) -> list[tuple[Bdd, Result]]:
        """Disjoint guards that cover all cases, each with the result that the head then gives."""
        guards = self.guards
        levels = _merged(levels)
        cases: list[tuple[Bdd, Result]] = []
        found: list[tuple[Bdd, Result]]
        undecided = guards.true
        for k, (keys, classes) in enumerate(levels):
            guards.work(5 + len(classes))
            last = k + 1 == len(levels)
            if last and [result for _, result in classes] == [nothing]:
                break
            # Where no better level has an allowed position, all of them are of the last level.
            keys = guards.true if last else keys
            if classes:
                usual = {nothing} if last else {result for _, result in levels[k + 1].classes}
                found = self._tell_apart(keys, sorted(classes, key=lambda case: case[1] not in usual))
            else:
                assert isinstance(relation, Bdd)
                atoms = {v: self._chosen(keys, guards.var(self._originals[v])) for v in read}
                found = [(guards.exists(self.mask, self.tie, keys), self._substitute(relation, atoms))]
            cases += [(undecided & where, result) for where, result in found]
            undecided &= ~guards.any_of(where for where, _ in found)
        cases.append((undecided, nothing))
        return cases

    def _tell_apart(self, keys: Bdd, classes: list[tuple[Bdd, Result]]) -> list[tuple[Bdd, Result]]:
        """For each class: the head finds one of `keys`, and it is of that class."""
        guards = self.guards
        exists = guards.exists(self.mask, self.tie, keys)
        bits = (len(classes) - 1).bit_length()
        found: list[tuple[Bdd, Result]] = []
        if len(classes) > 2 and len(variables := support(*(guard for guard, _ in classes))) <= 2 * bits:
            # Atoms for single variables are shared with other values, which keeps their correlations.
            atoms = {v: self._chosen(keys, guards.var(v)) for v in sorted(variables)}
            found = [(exists & self._substitute(guard, atoms), result) for guard, result in classes[1:]]
        else:
            numbered = list(enumerate(classes))
            digits = [
                self._chosen(keys, guards.any_of(guard for k, (guard, _) in numbered if k >> bit & 1))
                for bit in range(bits)
            ]
            for k, (_, result) in numbered[1:]:
                where = guards.true
                for bit, digit in enumerate(digits):
                    where &= digit if k >> bit & 1 else ~digit
                found.append((where, result))
        # The first class has no atom of its own. If finding nothing gives the same, `exists` drops out too.
        found.append((exists & ~guards.any_of(where for where, _ in found), classes[0][1]))
        return found

    def _chosen(self, keys: Bdd, value: Bdd) -> Bdd:
        return self.guards.chosen(self.mask, self.tie, keys, value)

    def _substitute(self, guard: Bdd, images: dict[int, Bdd]) -> Bdd:
        guards = self.guards
        known = {guards.true: guards.true, guards.false: guards.false}
        result = fold(guard, known, lambda v, high, low: images.get(v, guards.var(v)).ite(high, low))
        guards.work(len(known))
        return result

    def _there(self, guard: Bdd) -> Bdd:
        """The guard, said of the position where the head looks."""
        guards = self.guards
        if guard not in self._moved:
            for variable in sorted(support(guard).difference(self._stand_ins)):
                self._stand_ins[variable] = stand_in = guards.new_variable()
                self._originals[stand_in] = variable
            before = len(self._moved)
            fold(guard, self._moved, lambda v, high, low: guards.var(self._stand_ins[v]).ite(high, low))
            guards.work(2 * (len(self._moved) - before))
        return self._moved[guard]


def _merged(levels: list[ScoreLevel[Result]]) -> list[ScoreLevel[Result]]:
    """Neighbouring levels that give one and the same result need not be told apart."""
    merged = levels[:1]
    for level in levels[1:]:
        keys, classes = merged[-1]
        if len(classes) == len(level.classes) == 1 and classes[0][1] == level.classes[0][1]:
            merged[-1] = ScoreLevel(keys | level.keys, classes)
        else:
            merged.append(level)
    return merged
