"""What a head sees, in temporal terms.

A head ranks the keys into levels, best first, differently for each class of queries. It looks at the
leftmost or rightmost allowed position of the best level that has one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from automata.bdd.manager import AND, Bdd, fold, support
from ltl.formula import FALSE, TRUE, Formula, both, either, negate
from uhat.compiler.sparse.guards import Guards, GuardTable
from uhat.compiler.sparse.partition import Partition
from uhat.compiler.sparse.positions import Clock
from uhat.compiler.sparse.ranking import Alike, Ranking
from uhat.compiler.sparse.scores import Level
from uhat.model.layers import Mask, Tie

Result = TypeVar("Result", int, Bdd)

FEW_SIBLINGS = 8
_MOST_CLASSES = 16  # Past this, fetching each variable is cheaper than listing what they can say.
_MOST_LEVELS = 16  # Past this, "no better level has a position" is a formula and not a BDD.


class _Split(NamedTuple, Generic[Result]):
    """At a key of the level exactly one class holds, and a head that lands there gives its result."""

    level: Level
    classes: list[tuple[Bdd, Result]]


class HeadGuards:
    """One head. With several classes of queries, what it fetches stays symbolic until it is used.

    Such a head has a stand-in for each variable, which means its value where the head looks. A consumer
    such as "the address there equals the address here" then often needs far fewer atoms than the
    fetched values would, as most levels give it the same result.
    """

    def __init__(self, clock: Clock, mask: Mask, tie: Tie, rankings: list[Ranking]) -> None:
        self.clock, self.mask, self.tie, self.rankings = clock, mask, tie, rankings
        self.guards = guards = clock.guards
        self.deferred = len(rankings) > 1
        self._originals: dict[int, int] = {}
        self._stand_ins: dict[int, Bdd] = {}
        self._all_stand_ins = guards.true  # As quantifiers take them.
        self._moved = {guards.true: guards.true, guards.false: guards.false}
        self._resolved: dict[Bdd, Bdd] = {}
        strict = mask in (Mask.BEFORE, Mask.AFTER)
        self._sees = guards.var(guards.new_variable()) if self.deferred and strict else guards.true

    def fetch(self, table: GuardTable, siblings: int) -> GuardTable:
        """The table of a value where the head looks, which is 0 if it sees nothing.

        The head fetches `siblings` values of this shape, such as a test for each letter.
        """
        guards = self.guards
        if self.deferred:
            cases = [(self._sees & self._there(guard), value) for value, guard in table.items()]
            cases.append((~self._sees, 0))
        else:
            values, parts = list(table), Partition(guards, table.values())
            splits = self._split(
                self.rankings[0],
                lambda keys: len(list(islice(parts.meet(keys), 2))) < 2,
                lambda keys: [(parts.parts[k], values[k]) for k, _ in parts.meet(keys)],
            )
            cases = self._look(splits, 0, siblings=siblings)
        return guards.gathered((value, guard) for guard, value in cases if guard.satisfiable())

    def stand_ins(self, variables: set[int]) -> set[int]:
        """Those of the variables that are this head's."""
        sees = self._sees.node_var()
        return {v for v in variables if v in self._originals or v == sees}

    def resolve(self, guard: Bdd) -> Bdd:
        """The guard with temporal atoms in place of this head's stand-ins."""
        if ~guard in self._resolved:
            return ~self._resolved[~guard]
        if guard not in self._resolved:
            self.guards.work(guard.node_count())
            variables = support(guard)
            self._resolved[guard] = self._resolve(guard, variables) if self.stand_ins(variables) else guard
        return self._resolved[guard]

    @cached_property
    def _query_variables(self) -> set[int]:
        return support(*(ranking.query for ranking in self.rankings))

    def _resolve(self, guard: Bdd, variables: set[int]) -> Bdd:
        guards = self.guards
        seen = guard.apply_exists(AND, self._sees, self._sees)
        here = guards.variables((variables | self._query_variables) - self._originals.keys())
        blind = guard.apply_exists(AND, ~self._sees, self._sees).exists(self._all_stand_ins)
        return guards.any_of(
            self._answer(ranking, seen & ranking.query, blind & ranking.query, here)
            for ranking in self.rankings
        )

    def _answer(self, ranking: Ranking, relation: Bdd, blind: Bdd, here: Bdd) -> Bdd:
        """For one class of queries: `relation` holds where the head looks, or `blind` if it sees nothing."""
        guards = self.guards
        outcomes: dict[Bdd, Bdd | None] = {}

        def alike(keys: Bdd) -> bool:
            if keys not in outcomes:
                guards.work(4)
                moved = self._there(keys)
                sometimes = relation.apply_exists(AND, moved, self._all_stand_ins)
                fails = (~relation).apply_exists(AND, moved, self._all_stand_ins)
                outcomes[keys] = sometimes if sometimes == ~fails else None
            return outcomes[keys] is not None

        def classify(keys: Bdd) -> list[tuple[Bdd, Bdd]]:
            outcome = outcomes[keys] if alike(keys) else None
            return self._classes(relation, keys, here) if outcome is None else [(guards.true, outcome)]

        cases = self._look(self._split(ranking, alike, classify), blind, relation)
        return guards.any_of(where & result for where, result in cases)

    def _split(
        self, ranking: Ranking, alike: Alike, classify: Callable[[Bdd], list[tuple[Bdd, Result]]]
    ) -> list[_Split[Result]]:
        """The levels with their classes, down to where the remaining keys all give the same result."""
        guards, levels = self.guards, ranking.levels(alike)
        splits, rest = [], guards.true
        while level := Level(rest, self.tie) if alike(rest) else next(levels, None):
            guards.work(5)
            rest &= ~level.keys
            if not rest.satisfiable():
                # Where no better level has an allowed position, all of them are of the last level.
                splits.append(_Split(Level(guards.true, level.tie, level.certain), classify(level.keys)))
                break
            splits.append(_Split(level, classify(level.keys)))
        return splits

    def _classes(self, relation: Bdd, keys: Bdd, here: Bdd) -> list[tuple[Bdd, Bdd]]:
        """The keys, split by what they make of `relation`. Empty if there are too many classes."""
        guards, keys, read = self.guards, self._there(keys), self._read_by(relation)
        originals = {v: guards.var(self._originals[v]) for v in read}
        classes: list[tuple[Bdd, Bdd]] = []
        while keys.satisfiable():
            if len(classes) == _MOST_CLASSES:
                return []
            guards.work(20 + len(read))
            ones = _ones_of_a_sample(keys)
            result = relation.apply_exists(
                AND, guards.cube((v, v in ones) for v in read), self._all_stand_ins
            )
            alike = relation.equiv(result).forall(here)
            classes.append((guards.composed([alike], originals)[0], result))
            keys &= ~alike
        return classes

    def _read_by(self, relation: Bdd) -> list[int]:
        self.guards.work(relation.node_count())
        return sorted(support(relation) & self._originals.keys())

    def _look(
        self, splits: list[_Split[Result]], nothing: Result, relation: Result | None = None, siblings: int = 0
    ) -> list[tuple[Bdd, Result]]:
        """Disjoint guards that cover all cases, each with the result that the head then gives."""
        guards = self.guards
        finds: list[list[tuple[Bdd, Result]]] = []
        for k, (level, classes) in enumerate(splits):
            guards.work(5 + len(classes))
            last = k + 1 == len(splits)
            if last and [result for _, result in classes] == [nothing]:
                break
            if classes:
                usual = {nothing} if last else {result for _, result in splits[k + 1].classes}
                classes = sorted(classes, key=lambda case: case[1] not in usual)
                finds.append(self._tell_apart(level, classes, siblings))
            else:
                assert isinstance(relation, Bdd)
                atoms = {
                    v: self._chosen(level, guards.var(self._originals[v])) for v in self._read_by(relation)
                }
                finds.append([(self._exists(level), guards.composed([relation], atoms)[0])])
        finds.append([(guards.true, nothing)])
        return _first_by_number(guards, finds) if len(finds) > _MOST_LEVELS else _first(guards, finds)

    def _tell_apart(
        self, level: Level, classes: list[tuple[Bdd, Result]], siblings: int
    ) -> list[tuple[Bdd, Result]]:
        """For each class: the head finds a key of the level, and it is of that class."""
        guards, exists = self.guards, self._exists(level)
        bits = (len(classes) - 1).bit_length()
        wheres: list[Bdd]
        if not bits:
            return [(exists, classes[0][1])]
        affordable = max(2 * bits if bits > 1 else 0, siblings - 1 if siblings > FEW_SIBLINGS else 0)
        if affordable and len(variables := support(*(guard for guard, _ in classes))) <= affordable:
            # Atoms for single variables are shared with other values, which keeps their correlations.
            atoms = {v: self._chosen(level, guards.var(v)) for v in sorted(variables)}
            images = guards.composed([guard for guard, _ in classes[1:]], atoms)
            wheres = [exists & image for image in images]
            if bits == 1 and not level.certain and level.distance is None:
                guards.write_as(wheres[0], self._chosen(level, classes[1][0]))
        else:
            numbered = list(enumerate(classes))
            digits = [
                self._chosen(level, guards.any_of(guard for k, (guard, _) in numbered if k >> bit & 1))
                for bit in range(bits)
            ]
            wheres = guards.spelled(digits[::-1], 1 << bits)[1 : len(classes)]
        # The first class has no atom of its own. If finding nothing gives the same, `exists` drops out too.
        usual, *others = (result for _, result in classes)
        return [*zip(wheres, others, strict=True), (exists & ~guards.any_of(wheres), usual)]

    def _exists(self, level: Level) -> Bdd:
        if level.certain:
            return self.guards.true
        if level.distance is not None:
            return self.clock.shifted(level.distance, level.keys)
        return self.guards.exists(self.mask, level.tie, level.keys)

    def _chosen(self, level: Level, value: Bdd) -> Bdd:
        if level.distance is not None:
            return self.clock.shifted(level.distance, level.keys & value)
        return self.guards.chosen(self.mask, level.tie, level.keys, value)

    def _there(self, guard: Bdd) -> Bdd:
        """The guard, said of the position where the head looks."""
        guards, moved = self.guards, self._moved
        if ~guard in moved:
            return ~moved[~guard]
        if guard not in moved:
            before = len(moved)
            try:
                fold(guard, moved, self._move)
            except KeyError:  # Few guards bring new variables, so only those are searched for them.
                for variable in sorted(support(guard).difference(self._stand_ins)):
                    stand_in = guards.new_variable()
                    self._stand_ins[variable], self._originals[stand_in] = guards.var(stand_in), variable
                    self._all_stand_ins &= guards.var(stand_in)
                fold(guard, moved, self._move)
            guards.work(2 * (len(moved) - before))
        return moved[guard]

    def _move(self, variable: int, high: Bdd, low: Bdd) -> Bdd:
        return self._stand_ins[variable].ite(high, low)


def _first(guards: Guards, finds: list[list[tuple[Bdd, Result]]]) -> list[tuple[Bdd, Result]]:
    """Each guard, where no earlier list has one that holds."""
    cases, undecided = [], guards.true
    for found in finds:
        cases += [(undecided & where, result) for where, result in found]
        undecided &= ~guards.any_of(where for where, _ in found)
    return cases


def _first_by_number(guards: Guards, finds: list[list[tuple[Bdd, Result]]]) -> list[tuple[Bdd, Result]]:
    """The same in linear size, by variables that spell the number of the result."""
    reasons: dict[Result, Formula] = {}
    undecided = TRUE
    for found in finds:
        guards.work(6 * len(found))
        for where, result in found:
            reasons[result] = either(reasons.get(result, FALSE), both(undecided, guards.formula(where)))
        undecided = both(undecided, negate(guards.formula(guards.any_of(where for where, _ in found))))
    return list(
        zip(guards.spelled(guards.digits(list(reasons.values())), len(reasons)), reasons, strict=True)
    )


def _ones_of_a_sample(guard: Bdd) -> set[int | None]:
    """The variables that are set in the guard's least assignment."""
    ones = set()
    while branches := guard.cofactors():
        high, low = branches
        if not low.satisfiable():
            ones.add(guard.node_var())
        guard = low if low.satisfiable() else high
    return ones
