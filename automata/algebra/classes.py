"""Which classes a language is in, each with its evidence."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from automata.algebra import identities, loops, pairs
from automata.algebra.aperiodicity import find_counter
from automata.algebra.holonomy import Counter
from automata.algebra.identities import Evidence, Identity, Instance, refutation
from automata.algebra.quasi_aperiodicity import least_modulus
from automata.algebra.structure import Structure
from automata.dfa.minimization import refine
from automata.support.errors import LimitReached


class Verdict(NamedTuple):
    """`answer` is None where a limit was reached. The evidence then has the `reason`."""

    answer: bool | None
    evidence: Evidence


class Classifier:
    """Each class is tested once, and not at all where a smaller or a larger class settles it.

    With `star_free`, the SPEC that the DFA came from guarantees that class.
    """

    def __init__(self, structure: Structure, *, star_free: bool = False) -> None:
        self.structure = structure
        self._known_star_free = star_free
        self._verdicts: dict[str, Verdict] = {}

    def verdict(self, name: str) -> Verdict:
        if name not in self._verdicts:
            try:
                self._verdicts[name] = CLASSES[name].test(self)
            except LimitReached as stop:
                self._verdicts[name] = Verdict(None, {"reason": str(stop)})
        return self._verdicts[name]

    @cached_property
    def _counter(self) -> Counter | None:
        if self._known_star_free or self._in_any("r_trivial", "definite"):
            return None
        return find_counter(self.structure)

    def _star_free(self) -> Verdict:
        if self._counter is None:
            return _holds(identities.APERIODIC)
        return Verdict(False, self._counting(identities.APERIODIC, self._counter))

    def _star_free_mod(self) -> Verdict:
        if self.verdict("star_free").answer is None:
            return self.verdict("star_free")
        found = least_modulus(self.structure, self._counter) if self._counter else 1
        if isinstance(found, int):
            return _holds(identities.QUASI_APERIODIC, modulus=found)
        evidence = self._counting(identities.QUASI_APERIODIC, found.counter)
        return Verdict(False, evidence | {"padding": self.structure.spell(found.padding)})

    def _counting(self, law: Identity, counter: Counter) -> Evidence:
        instance = Instance(law, counter.states[0], {"x": counter.word})
        return refutation(self.structure, instance) | {"cycle": counter.states}

    def _r_trivial(self) -> Verdict:
        states = range(len(self.structure.rows))
        if evidence := loops.refute_order(self.structure, states, identities.R_TRIVIAL):
            return Verdict(False, evidence)
        return _holds(identities.R_TRIVIAL, state_changes=loops.longest_path(self.structure, lambda _: True))

    def _l_trivial(self) -> Verdict:
        return self._unless(pairs.refute_l_triviality, ["definite"], identities.L_TRIVIAL)

    def _two_variable(self) -> Verdict:
        return self._unless(pairs.refute_two_variables, ["r_trivial", "definite"], identities.TWO_VARIABLE)

    def _locally_testable(self) -> Verdict:
        local = identities.LOCALLY_IDEMPOTENT, identities.LOCALLY_COMMUTATIVE
        return self._unless(pairs.refute_local_testability, ["definite"], *local)

    def _definite(self) -> Verdict:
        found = loops.definiteness(self.structure)
        if isinstance(found, int):
            return _holds(identities.DEFINITE, last_letters=found)
        return Verdict(False, found)

    def _stutter_invariant(self) -> Verdict:
        evidence = loops.refute_stuttering(self.structure)
        return Verdict(False, evidence) if evidence else _holds(identities.STUTTER)

    def _finite(self) -> Verdict:
        if evidence := loops.refute_finiteness(self.structure):
            return Verdict(False, evidence)
        longest = loops.longest_path(self.structure, self.structure.accepting.__contains__)
        return Verdict(True, {"longest": longest})

    def _leftmost_only(self) -> Verdict:
        """The words before each last letter form an R-trivial language."""
        rows, accepting = self.structure.rows, self.structure.accepting
        block = refine(rows, [tuple(map(accepting.__contains__, row)) for row in rows])
        evidence = loops.refute_order(self.structure, block, identities.LEFTMOST)
        return Verdict(False, evidence) if evidence else _holds(identities.LEFTMOST)

    def _unless(
        self, refute: Callable[[Structure], Evidence | None], smaller: list[str], *laws: Identity
    ) -> Verdict:
        """For a class of star-free languages that contains the `smaller` ones."""
        if self._in_any(*smaller):
            return _holds(*laws)
        if self.verdict("star_free").answer is False:
            return self.verdict("star_free")
        evidence = refute(self.structure)
        return Verdict(False, evidence) if evidence else _holds(*laws)

    def _in_any(self, *names: str) -> bool:
        return any(self.verdict(name).answer for name in names)

    def _in_both(self, cheaper: str, other: str) -> Verdict:
        if (first := self.verdict(cheaper)).answer is False:
            return first
        if not (second := self.verdict(other)).answer:
            return second
        if first.answer is None:
            return first
        return Verdict(True, {"holds": f"{first.evidence['holds']}; {second.evidence['holds']}"})


def _holds(*laws: Identity, **facts: int) -> Verdict:
    return Verdict(True, {"holds": "; ".join(map(str, laws)), **facts})


class LanguageClass(NamedTuple):
    title: str
    test: Callable[[Classifier], Verdict]


CLASSES = {
    "star_free": LanguageClass("star-free (some UHAT)", Classifier._star_free),
    "star_free_mod": LanguageClass("UHAT with positions", Classifier._star_free_mod),
    "r_trivial": LanguageClass("R-trivial", Classifier._r_trivial),
    "l_trivial": LanguageClass("L-trivial", Classifier._l_trivial),
    "piecewise_testable": LanguageClass("piecewise testable", lambda c: c._in_both("r_trivial", "l_trivial")),
    "two_variable": LanguageClass("strict O and F alone", Classifier._two_variable),
    "once_eventually": LanguageClass(
        "O and F alone", lambda c: c._in_both("stutter_invariant", "two_variable")
    ),
    "locally_testable": LanguageClass("locally testable", Classifier._locally_testable),
    "definite": LanguageClass("definite", Classifier._definite),
    "stutter_invariant": LanguageClass("stutter-invariant", Classifier._stutter_invariant),
    "finite": LanguageClass("finite", Classifier._finite),
    "leftmost_only": LanguageClass("j<i and leftmost only", Classifier._leftmost_only),
    "non_strict_only": LanguageClass(
        "non-strict masks only", lambda c: c._in_both("stutter_invariant", "star_free")
    ),
}
