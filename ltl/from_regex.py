"""A formula for a pattern such as `.*a.{30}`, whose DFA is small only if it reads words from their end."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from automata.errors import InputError, LimitReached
from automata.limits import Limits
from automata.regexes.language import Regex
from ltl.from_dfa import dfa_to_ltl
from ltl.language import Ltl
from ltl.rewriting import mirror

_MANY_STATES = 4000


def from_the_end(regex: Regex, limits: Limits) -> Ltl | None:
    """None where the forward DFA is the better way. That one also shows why a language is not star-free."""
    with suppress(LimitReached):
        regex.to_dfa(replace(limits, max_states=min(limits.max_states, _MANY_STATES)))
        return None
    with suppress(LimitReached, InputError):
        few = replace(limits, max_states=min(limits.max_states, _MANY_STATES // 4))
        backwards = dfa_to_ltl(regex.to_dfa(few, mirrored=True), limits)
        return Ltl(mirror(backwards.formula), regex.alphabet, "first" if backwards.at == "last" else "last")
    return None
