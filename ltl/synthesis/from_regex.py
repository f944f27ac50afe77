"""From a pattern to a formula. For `.*a.{30}` and its like, only the DFA that reads from the end is small."""

from __future__ import annotations

from contextlib import suppress

from automata.algebra.definability import NotStarFree
from automata.regexes.construction import regex_to_dfa
from automata.regexes.language import Regex
from automata.support.errors import LimitReached
from automata.support.limits import Limits
from ltl.language import Ltl
from ltl.rewriting import mirror
from ltl.synthesis.from_dfa import dfa_to_ltl

_MANY_STATES = 4000


def regex_to_ltl(regex: Regex, limits: Limits) -> Ltl:
    try:
        dfa = regex_to_dfa(regex, limits.capped(_MANY_STATES))
    except LimitReached:
        # If the language is not star-free, it is the forward DFA that shows why.
        with suppress(LimitReached, NotStarFree):
            return _from_the_end(regex, limits)
        dfa = regex_to_dfa(regex, limits)
    return dfa_to_ltl(dfa, limits)


def _from_the_end(regex: Regex, limits: Limits) -> Ltl:
    backwards = dfa_to_ltl(regex_to_dfa(regex, limits.capped(_MANY_STATES // 4), mirrored=True), limits)
    return Ltl(mirror(backwards.formula), regex.alphabet, "first" if backwards.at == "last" else "last")
