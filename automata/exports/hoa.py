"""DFAs in the Hanoi Omega-Automata format."""

from __future__ import annotations

from automata.alphabet import Alphabet
from automata.dfa.dfa import Dfa
from automata.dfa.minimization import minimize
from automata.dfa.operations import edges
from automata.reading.symbols import read_symbols
from automata.support.errors import InputError
from automata.support.limits import MAX_SPELLED_PROPOSITIONS, Limits
from automata.support.source import Source


def write_hoa(dfa: Dfa, limits: Limits) -> str:
    """A Büchi automaton in Spot's convention for finite words, so that its verdicts are ours.

    The proposition `alive` holds during the word and never after it. Each symbol is a proposition too,
    and exactly one holds at a time, unless the symbols spell out the sets of some propositions.
    """
    dfa = minimize(dfa) if 0 in dfa.accepting else dfa
    propositions = _propositions(dfa.alphabet)
    names = (propositions or dfa.alphabet).symbols
    limits.check_size((dfa.states + len(names)) * dfa.alphabet.size, "the HOA automaton")
    alive, end = "alive", dfa.states
    while alive in names:
        alive += "_"
    lines = [
        "HOA: v1",
        f"States: {dfa.states + 1}",
        "Start: 0",
        f"AP: {len(names) + 1} {' '.join(map(_string, (alive, *names)))}",
        "acc-name: Buchi",
        "Acceptance: 1 Inf(0)",
        "properties: trans-labels explicit-labels state-acc deterministic",
    ]
    for code, symbol in enumerate(dfa.alphabet.symbols):
        present = propositions.letter(code) if propositions else (symbol,)
        literals = (f"{'' if name in present else '!'}{k}" for k, name in enumerate(names, 1))
        lines.append(f"Alias: @l{code} {' & '.join(['0', *literals])}")
    lines.append("--BODY--")
    for state in range(dfa.states):
        lines.append(f"State: {state}")
        for target, symbols in edges(dfa, state).items():
            lines.append(f"[{' | '.join(f'@l{dfa.alphabet.code(s)}' for s in symbols)}] {target}")
        if state in dfa.accepting:
            lines.append(f"[!0] {end}")
    return "\n".join([*lines, f"State: {end} {{0}}", f"[!0] {end}", "--END--\n"])


def _propositions(alphabet: Alphabet) -> Alphabet | None:
    """The propositions whose `spelled_out` this alphabet is, if any."""

    if alphabet.symbols[0] != "{}" or alphabet.bits > MAX_SPELLED_PROPOSITIONS:
        return None
    if (full := alphabet.symbols[-1]) == "{}":
        return Alphabet([], propositional=True)
    try:
        names = read_symbols(Source("", full), 1, len(full) - 1, comments=False).symbols
    except InputError:
        return None
    candidate = Alphabet(names, propositional=True)
    return candidate if candidate.size == alphabet.size and candidate.spelled_out() == alphabet else None


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
