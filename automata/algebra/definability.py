"""What a formula or a transformer needs to define a language, and the refusal where none can."""

from __future__ import annotations

from automata.algebra.aperiodicity import find_counter
from automata.algebra.holonomy import Counter
from automata.algebra.quasi_aperiodicity import PaddedCounter, least_modulus
from automata.algebra.structure import Codes, Structure
from automata.alphabet import Alphabet
from automata.dfa.dfa import Dfa
from automata.dfa.minimization import minimize
from automata.support.errors import InputError, LimitReached
from automata.support.limits import Limits

_FOR_ALL = "--to dfa and --to regex work for all"
_FOR_A_HINT = Limits(max_states=20_000, max_size=1_000_000)


class NotStarFree(InputError):
    """The language counts something that the translation cannot."""


def required_modulus(dfa: Dfa, limits: Limits, *, positions: bool = False) -> int:
    """1 for a star-free language. With `positions`, else the period of the positions that define it.

    For any other language it raises `NotStarFree`, with a cycle of the minimal DFA.
    """
    dfa = minimize(dfa)
    structure = Structure(dfa, limits)
    counter = find_counter(structure)
    if counter is None:
        return 1
    if not positions:
        problem = f"the language is not star-free: {_counting(structure, dfa.alphabet, counter)}"
        raise NotStarFree(problem, _hint(Structure(dfa, _FOR_A_HINT), counter))
    found = least_modulus(structure, counter)
    if isinstance(found, int):
        return found
    raise NotStarFree(
        f"the language is not star-free, even with positions: "
        f"{_counting(structure, dfa.alphabet, found.counter)}, "
        f"and not {_quoted(structure, dfa.alphabet, found.padding)}, which is as long",
        f"periodic positions can count only length; {_FOR_ALL}",
    )


def _hint(structure: Structure, counter: Counter) -> str:
    try:
        found = least_modulus(structure, counter)
    except LimitReached:
        return f"if it counts only length, --positions allows periodic positions; {_FOR_ALL}"
    if isinstance(found, PaddedCounter):
        return f"no UHAT, formula or B-RASP program defines it, even with periodic positions; {_FOR_ALL}"
    return f"it needs the position modulo {found:,}, which --positions allows"


def _counting(structure: Structure, alphabet: Alphabet, counter: Counter) -> str:
    prefix = structure.path(0, counter.states[:1])
    states = counter.states if len(counter.states) <= 10 else [*counter.states[:9], "..."]
    return (
        f"{f'after {_quoted(structure, alphabet, prefix)}, ' if prefix else ''}it counts the word "
        f"{_quoted(structure, alphabet, counter.word)} modulo {len(counter.states)}, "
        f"on the cycle {' -> '.join(map(str, [*states, states[0]]))} of its minimal DFA"
    )


def _quoted(structure: Structure, alphabet: Alphabet, word: Codes) -> str:
    text = alphabet.show(structure.spell(word))
    return text if "'" in text or '"' in text else f"'{text}'"
