"""DFAs in the Hanoi Omega-Automata format."""

from __future__ import annotations

from typing import NamedTuple

from automata.dfa.dfa import Dfa
from automata.dfa.minimization import minimize
from automata.dfa.operations import edges
from automata.support.limits import Limits
from automata.symbolic.dfa import SymbolicDfa
from automata.symbolic.diagrams import ALWAYS
from automata.symbolic.formulas import LabelPrinter


class _Labelling(NamedTuple):
    propositions: tuple[str, ...]  # They are numbered from 1, after `alive`.
    aliases: list[str]
    rows: list[dict[int, str]]  # For each state, the label that leads to each successor.


def write_hoa(dfa: Dfa | SymbolicDfa, limits: Limits) -> str:
    """A Büchi automaton in Spot's convention for finite words, so that its verdicts are ours.

    The proposition `alive` holds during the word and never after it. Each symbol is a proposition too,
    and exactly one holds at a time, unless the symbols spell out the sets of some propositions.
    """
    if isinstance(dfa, SymbolicDfa):
        names, aliases, rows = _with_conditions(dfa, limits)
    else:
        dfa = minimize(dfa) if 0 in dfa.accepting else dfa
        names, aliases, rows = _with_letters(dfa, limits)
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
        *(f"Alias: @l{number} {text}" for number, text in enumerate(aliases)),
        "--BODY--",
    ]
    for state, row in enumerate(rows):
        lines.append(f"State: {state}")
        lines += [f"[{label}] {target}" for target, label in row.items()]
        if state in dfa.accepting:
            lines.append(f"[!0] {end}")
    return "\n".join([*lines, f"State: {end} {{0}}", f"[!0] {end}", "--END--\n"])


def _with_conditions(dfa: SymbolicDfa, limits: Limits) -> _Labelling:
    """The long parts of labels get aliases."""
    names, aliases = dfa.alphabet.symbols, list[str]()

    def share(text: str) -> str:
        aliases.append(text)
        return f"@l{len(aliases) - 1}"

    printer = LabelPrinter(dfa.labels, [str(k + 1) for k in range(len(names))], limits, share)
    rows = [
        {target: "0" if label == ALWAYS else f"0 & ({printer.text(label)})" for target, label in row.items()}
        for row in dfa.edges
    ]
    return _Labelling(names, aliases, rows)


def _with_letters(dfa: Dfa, limits: Limits) -> _Labelling:
    """Each letter gets an alias."""
    spelled = dfa.alphabet.spelled_propositions()
    propositions = spelled if spelled and spelled.spelled_out() == dfa.alphabet else None
    names = (propositions or dfa.alphabet).symbols
    limits.check_size((dfa.states + len(names)) * dfa.alphabet.size, "the HOA automaton")
    aliases = []
    for code, symbol in enumerate(dfa.alphabet.symbols):
        present = propositions.letter(code) if propositions else (symbol,)
        literals = (f"{'' if name in present else '!'}{k}" for k, name in enumerate(names, 1))
        aliases.append(" & ".join(["0", *literals]))

    def label(symbols: list[str]) -> str:
        return " | ".join(f"@l{dfa.alphabet.code(symbol)}" for symbol in symbols)

    rows = [{q: label(symbols) for q, symbols in edges(dfa, state).items()} for state in range(dfa.states)]
    return _Labelling(names, aliases, rows)


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
