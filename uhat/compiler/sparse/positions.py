"""Positions, and the frame around a word, in temporal terms."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from automata.alphabet import Alphabet
from automata.bdd.manager import Bdd
from ltl.formula import TRUE, Formula, Op, any_of, both, modulo, negate, node
from ltl.language import Ltl
from uhat.compiler.sparse.guards import Guards, GuardTable
from uhat.model.frame import Frame
from uhat.model.graph import PositionTable


def position_tables(guards: Guards, tables: Iterable[PositionTable]) -> list[GuardTable]:
    """Tables of one shape share variables, which spell the number of the entry in binary."""

    @cache
    def entries(prefix: int, cycle: int) -> list[Bdd]:
        past = _past(prefix)
        meanings = [both(past[k], negate(past[k + 1])) for k in range(prefix)]
        meanings += (both(past[-1], modulo(cycle, prefix + k + 1)) for k in range(cycle))
        guards.work(len(meanings) * len(meanings).bit_length() * 5)
        cubes = [guards.true]
        for bit in reversed(range((len(meanings) - 1).bit_length())):
            variable = guards.variable_for(any_of(f for k, f in enumerate(meanings) if k >> bit & 1))
            cubes = [cube & side for cube in cubes for side in (~variable, variable)]
        # The last entry takes the unused numbers, so that the guards cover all cases.
        return [*cubes[: len(meanings) - 1], guards.any_of(cubes[len(meanings) - 1 :])]

    results = []
    for prefix, cycle in tables:
        groups: dict[int, list[Bdd]] = {}
        for value, guard in zip((*prefix, *cycle), entries(len(prefix), len(cycle)), strict=True):
            groups.setdefault(int(value), []).append(guard)
        results.append({value: guards.any_of(members) for value, members in groups.items()})
    return results


def unframed(ltl: Ltl, frame: Frame, letters: Alphabet) -> Ltl:
    """From a formula about the tokens that a model runs on to one about the word."""
    if frame == Frame():
        return ltl
    from ltl.tokens import without_token

    formula = ltl.formula
    if frame.bos:
        formula = without_token(formula, frame.bos, "first")[0]
    if frame.eos:
        formula = without_token(formula, frame.eos, "last")[1]
    if frame.context is not None:
        formula = both(formula, negate(_past(frame.context)[-1]))
    return Ltl(formula, letters, "last", ltl.names if not frame.marks else {})


def _past(length: int) -> list[Formula]:
    """For each k up to `length`: at least k positions lie before this one."""
    formulas = [TRUE]
    for _ in range(length):
        formulas.append(node(Op.PREVIOUS, formulas[-1]))
    return formulas
