"""From an automaton to a DFA, and to a circuit."""

from __future__ import annotations

from functools import cache

from automata.circuit.builder import CannotMirror, CircuitBuilder
from automata.dfa.dfa import Dfa
from automata.dfa.to_circuit import encode_steps
from automata.nfas.language import Automaton
from automata.regexes.nfa import Nfa
from automata.regexes.to_circuit import encode_nfa
from automata.support.errors import LimitReached
from automata.support.limits import MAX_TRANSITIONS, Effort, Exhausted, Limits

_SUBSET_EFFORT = 16  # For each state and letter.


def automaton_to_dfa(automaton: Automaton, limits: Limits) -> Dfa:
    if automaton.states * automaton.alphabet.size > MAX_TRANSITIONS:
        raise LimitReached(f"the automaton's states times letters is past the limit of {MAX_TRANSITIONS:,}")
    return _nfa(automaton).determinized(limits, Effort())


def small_subsets(automaton: Automaton) -> Dfa:
    """The DFA if it is hardly larger, as for a deterministic one. Else `Exhausted` or `LimitReached`."""
    states = 2 * automaton.states + 2
    if states * automaton.alphabet.size > 2 * MAX_TRANSITIONS:
        raise Exhausted
    effort = Effort(_SUBSET_EFFORT * states * automaton.alphabet.size)
    return _nfa(automaton).determinized(Limits(max_states=states), effort)


def encode_automaton(automaton: Automaton, builder: CircuitBuilder) -> int:
    """The states of a small DFA in binary, or else a latch for each state of the automaton."""
    if builder.mirrored:
        raise CannotMirror
    try:
        return encode_steps(small_subsets(automaton), builder)
    except (Exhausted, LimitReached):
        return encode_nfa(_nfa(automaton), [[symbol] for symbol in automaton.alphabet.symbols], builder)


def _nfa(automaton: Automaton) -> Nfa:
    alphabet = automaton.alphabet

    @cache
    def codes(symbols: frozenset[str], negated: bool) -> frozenset[int]:
        listed = frozenset(map(alphabet.code, symbols))
        return frozenset(range(alphabet.size)) - listed if negated else listed

    nfa = Nfa(alphabet)
    states = [nfa.state() for _ in range(automaton.states)]
    nfa.empty_moves[nfa.start] += (states[start] for start in sorted(automaton.starts))
    for state in automaton.accepting:
        nfa.empty_moves[states[state]].append(nfa.end)
    for source, target, symbols, negated in automaton.moves:
        if symbols is None:
            nfa.empty_moves[states[source]].append(states[target])
        else:
            nfa.moves[states[source]].append((codes(symbols, negated), states[target]))
    return nfa
