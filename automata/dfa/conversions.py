"""DFAs to and from the objects of networkx and automata-lib."""

from __future__ import annotations

import unicodedata
from collections.abc import Hashable, Iterable
from typing import Any

from automata.alphabet import Alphabet
from automata.dfa.minimization import minimize
from automata.dfa.table import TransitionTable, from_partial
from automata.support.errors import InputError


def to_networkx(dfa: TransitionTable) -> Any:
    import networkx

    graph = networkx.MultiDiGraph(alphabet=list(dfa.alphabet.symbols), start=0)
    graph.add_nodes_from((state, {"accepting": state in dfa.accepting}) for state in range(dfa.states))
    graph.add_edges_from(
        (state, target, symbol, {"symbol": symbol})
        for state, row in enumerate(dfa.transitions)
        for symbol, target in zip(dfa.alphabet.symbols, row, strict=True)
    )
    return graph


def from_networkx(graph: Any) -> TransitionTable:
    import networkx

    if not isinstance(graph, networkx.DiGraph):
        raise InputError("this is not a directed graph of networkx", "give a DiGraph or a MultiDiGraph")
    if graph.graph.get("start") not in graph:
        raise InputError("the graph names none of its nodes as the start", 'set graph.graph["start"]')
    moves = list(graph.edges(data="symbol"))
    for source, target, symbol in moves:
        if not isinstance(symbol, str):
            hint = 'give each edge a string as its attribute "symbol"'
            raise InputError(f"the edge from {source!r} to {target!r} has no symbol", hint)
    alphabet = Alphabet(graph.graph.get("alphabet") or sorted({symbol for *_, symbol in moves}))
    accepting = [node for node, accepts in graph.nodes(data="accepting") if accepts]
    return _assembled(alphabet, moves, graph.graph["start"], accepting)


def to_automata_lib(dfa: TransitionTable) -> Any:
    try:
        from automata.fa.dfa import DFA
    except ImportError:
        raise InputError("this needs automata-lib", "run: pip install automata-lib") from None
    # There, a start state that accepts would put the empty word into the language.
    dfa = minimize(dfa) if 0 in dfa.accepting else dfa
    symbols = dfa.alphabet.symbols
    return DFA(
        states=set(range(dfa.states)),
        input_symbols=set(symbols),
        transitions={
            state: dict(zip(symbols, row, strict=True)) for state, row in enumerate(dfa.transitions)
        },
        initial_state=0,
        final_states=set(dfa.accepting),
    )


def from_automata_lib(other: Any) -> TransitionTable:
    if not any(kind.__name__ == "DFA" for kind in type(other).__mro__):
        raise InputError("this is not a DFA of automata-lib", "turn an NFA into one with DFA.from_nfa")
    moves = [
        (state, target, symbol) for state, row in other.transitions.items() for symbol, target in row.items()
    ]
    return _assembled(
        Alphabet(sorted(other.input_symbols, key=str)), moves, other.initial_state, other.final_states
    )


def _assembled(
    alphabet: Alphabet,
    moves: Iterable[tuple[Hashable, Hashable, str]],
    start: Hashable,
    accepting: Iterable[Hashable],
) -> TransitionTable:
    """The minimal DFA, whose numbers do not depend on how the states were named or ordered."""
    numbers = {start: 0}
    targets: dict[int, dict[int, int]] = {}
    for source, target, symbol in moves:
        code = alphabet.index.get(unicodedata.normalize("NFC", symbol))
        if code is None:
            raise InputError(f"the symbol {symbol!r} of an edge is not in the alphabet")
        here, there = (numbers.setdefault(state, len(numbers)) for state in (source, target))
        if targets.setdefault(here, {}).setdefault(code, there) != there:
            raise InputError(
                f"the state {source!r} has two transitions on {symbol!r}", "a DFA has at most one"
            )
    rows = [targets.get(state, {}) for state in range(len(numbers))]
    return minimize(
        from_partial(alphabet, rows, 0, (numbers[state] for state in accepting if state in numbers))
    )
