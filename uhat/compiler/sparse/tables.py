"""From a model to a formula, one node at a time and only for the nodes that acceptance needs.

This is the construction of Bergsträßer, Cotterell and Lin, "Transformers are Inherently Succinct",
applied to single values. Listing whole vectors, as the paper does, is exponential in the width.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from automata.bdd.manager import Bdd
from automata.support.limits import Effort
from ltl.formula import Formula
from ltl.language import Ltl
from uhat.compiler.normal_form import normalize, split_letters
from uhat.compiler.sparse.guards import Guards, GuardTable
from uhat.compiler.sparse.heads import HeadGuards, rank
from uhat.compiler.sparse.positions import position_tables, unframed
from uhat.model.graph import Leaf, PositionTable, Read, Value
from uhat.model.graph_model import GraphModel
from uhat.model.layers import Number

# A guard past these sizes becomes a variable of its own. That forgets what it has in common with other
# guards, which may add impossible values but never a wrong one, and keeps the diagrams polynomial.
_LARGEST_GUARD = 300
_LARGEST_DEFERRED_GUARD = 100_000
_MOST_VALUES_TO_CUT = 64


class _Value(NamedTuple):
    table: GuardTable
    deferred: frozenset[int] = frozenset()  # The heads whose stand-ins the guards may hold.


def sparse_ltl(model: GraphModel, effort: Effort, *, keep_names: bool = False) -> Ltl:
    """The model's formula. With `keep_names`, named conditions stay whole subformulas."""
    return unframed(_Tabulation(model, effort, keep_names).run(), model.frame, model.alphabet)


class _Tabulation:
    def __init__(self, model: GraphModel, effort: Effort, keep_names: bool) -> None:
        normal = normalize(model, effort)
        self.graph, self.accept = normal.graph, normal.accept
        self.guards = Guards(self.graph.alphabet, effort)
        self.node_names: dict[int, str] = {}  # Of nodes that are not zero exactly where a named value is not.
        for name, value in self.graph.names.items() if keep_names else ():
            if len(value.terms) == 1 and not value.constant:
                self.node_names.setdefault(next(iter(value.terms)), name)
        self.names: dict[Formula, str] = {}
        self.values: dict[int, _Value] = {}
        self.heads: dict[int, tuple[HeadGuards, frozenset[int]]] = {}

    def run(self) -> Ltl:
        timed = {k: node for k, node in enumerate(self.graph.nodes) if isinstance(node, PositionTable)}
        self.values.update(zip(timed, map(_Value, position_tables(self.guards, timed.values())), strict=True))
        for number in self._needed():
            node = self.graph.nodes[number]
            assert not isinstance(node, Leaf)
            value = (
                self._fetch(node.head, node.value)
                if isinstance(node, Read)
                else self._sum(node.value, floor=True)
            )
            self.values[number] = self._named(value, self.node_names.get(number))
        verdict = self._sum(self.accept, floor=True, sign_only=True)
        accepted = self._resolved(~verdict.table.get(0, self.guards.false), verdict.deferred)
        return Ltl(self.guards.formula(accepted), self.guards.alphabet, "last", self.names)

    def _needed(self) -> Iterator[int]:
        """The ReLUs and reads that acceptance depends on, depth first, which keeps related atoms together."""
        seen: set[int] = set()
        stack = [(k, False) for k in sorted(self.accept.terms, reverse=True)]
        while stack:
            number, expanded = stack.pop()
            node = self.graph.nodes[number]
            if expanded:
                yield number
            elif number not in seen and not isinstance(node, Leaf):
                seen.add(number)
                score = self.graph.operands(node.head) if isinstance(node, Read) else []
                stack.append((number, True))
                stack += [(k, False) for v in (node.value, *score) for k in sorted(v.terms, reverse=True)]

    def _sum(self, argument: Value, *, floor: bool = False, sign_only: bool = False) -> _Value:
        """The table of a value; with `floor`, of its ReLU. With `sign_only`, only 0 is exact."""
        guards = self.guards
        letters, rest = split_letters(self.graph, argument)
        parts = [(int(weight), self.values[node]) for node, weight in sorted(rest.terms.items())]
        spans = [sorted((weight * min(part.table), weight * max(part.table))) for weight, part in parts]
        least = list(accumulate((low for low, _ in reversed(spans)), initial=0))
        most = list(accumulate((high for _, high in reversed(spans)), initial=0))
        total = _Value(self._letter_table(letters, int(rest.constant)))
        for weight, part in [(1, _Value({0: guards.true})), *parts]:
            guards.work(2 + len(total.table) * len(part.table))
            # A partial sum that the remaining terms cannot lift above 0 needs no guard.
            hopeless, certain = -most.pop(), 1 - least.pop()
            table: GuardTable = {}
            for addend, where in part.table.items():
                for before, guard in total.table.items():
                    value = before + weight * addend
                    if (not floor or value > hopeless) and (guard := guard & where).satisfiable():
                        value = min(value, certain) if sign_only else value
                        table[value] = table[value] | guard if value in table else guard
            total = self._trimmed(_Value(table, total.deferred | part.deferred), complete=not floor)
        if floor and (zero := ~guards.any_of(total.table.values())).satisfiable():
            total.table[0] = zero
        return total

    def _letter_table(self, weights: dict[int, Number], constant: int) -> GuardTable:
        guards = self.guards
        guards.work(len(weights))
        groups: dict[int, list[Bdd]] = {}
        for letter, weight in weights.items():
            groups.setdefault(constant + int(weight), []).append(guards.letters[letter])
        table = {value: guards.any_of(members) for value, members in groups.items()}
        if (rest := ~guards.any_of(table.values())).satisfiable():
            table[constant] = rest
        return table

    def _fetch(self, head: int, argument: Value) -> _Value:
        if head not in self.heads:
            self.heads[head] = self._head(head)
        guarded, deferred = self.heads[head]
        return _Value(guarded.fetch(self._settled(self._sum(argument))), deferred)

    def _head(self, number: int) -> tuple[HeadGuards, frozenset[int]]:
        head = self.graph.heads[number]
        queries, keys, fixed, deferred = [], [], [], {number}
        for query_value, key in head.score:
            query = self._sum(query_value)
            if len(query.table) == 1:
                # Keys with a fixed query count only through their sum, which has far fewer classes.
                fixed.append((next(iter(query.table)), key))
            else:
                queries.append(query.table)
                keys.append(self._settled(self._sum(key)))
                deferred |= query.deferred
        queries.append({1: self.guards.true})
        keys.append(self._settled(self._sum(Value.combination(fixed))))
        guarded = HeadGuards(self.guards, head.mask, head.tie, rank(self.guards, queries, keys))
        return guarded, frozenset(deferred if guarded.deferred else ())

    def _resolved(self, guard: Bdd, deferred: frozenset[int]) -> Bdd:
        # Later heads first, since resolving one brings in its queries, which earlier heads feed.
        for head in sorted(deferred, reverse=True):
            guard = self.heads[head][0].resolve(guard)
        return guard

    def _settled(self, value: _Value) -> GuardTable:
        """The table without stand-ins, as another position needs it.

        Atoms do not know what they have in common, so resolved guards can overlap or leave gaps, though
        only in cases that no word produces. Any choice there is right, and one is made.
        """
        if not value.deferred:
            return value.table
        *leading, last = sorted(value.table, key=abs, reverse=True)
        resolved = {v: self._resolved(value.table[v], value.deferred) for v in leading}
        return self._disjoint({**resolved, last: self.guards.true})

    def _disjoint(self, table: GuardTable) -> GuardTable:
        result, free = {}, self.guards.true
        for value, guard in table.items():
            if (guard & free).satisfiable():
                result[value] = guard & free
                free &= ~guard
        return result

    def _trimmed(self, value: _Value, *, complete: bool) -> _Value:
        table, deferred = value
        largest = _LARGEST_DEFERRED_GUARD if deferred else _LARGEST_GUARD
        if len(table) > _MOST_VALUES_TO_CUT or all(guard.node_count() <= largest for guard in table.values()):
            return value
        guards, last = self.guards, next(reversed(table)) if complete else None
        cut = {
            v: guards.true
            if v == last
            else guards.variable_for(guards.formula(self._resolved(guard, deferred)))
            for v, guard in table.items()
        }
        return _Value(self._disjoint(cut))

    def _named(self, value: _Value, name: str | None) -> _Value:
        table = value.table
        if not name or value.deferred or len(table) != 2 or 0 not in table:
            return value
        formula = self.guards.formula(~table[0])
        self.names.setdefault(formula, name)
        holds = self.guards.variable_for(formula)
        return _Value({v: holds if v else ~holds for v in table})
