"""DFAs as JSON."""

from __future__ import annotations

import json
import unicodedata

from automata.alphabet import Alphabet
from automata.dfa.dfa import Dfa
from automata.dfa.table import from_partial
from automata.reading.json_document import Json
from automata.support.limits import MAX_TRANSITIONS, Limits

VERSION = 1


def read_dfa(document: Json) -> Dfa:
    """Transitions that are left out reject. The start state trades its number with state 0."""
    document.require_version(VERSION)
    document.allow_only("format", "version", "alphabet", "start", "accepting", "transitions")
    alphabet = document.member("alphabet").alphabet()
    table = document.member("transitions")
    states = table.length()
    if not states:
        raise table.error("there is no state", 'list one object for each state, such as {"a": 0}')
    if states * alphabet.size > MAX_TRANSITIONS:
        raise table.error(f"states times letters is past the limit of {MAX_TRANSITIONS:,}")
    last = states - 1
    start = document.member("start").integer(0, last)
    accepting = [state.integer(0, last) for state in document.member("accepting").elements()]
    numbers = {str(state): state for state in range(states)}
    return Dfa.of(
        from_partial(alphabet, [_row(row, alphabet, numbers) for row in table.elements()], start, accepting)
    )


def _row(row: Json, alphabet: Alphabet, numbers: dict[str, int]) -> dict[int, int]:
    try:
        return {alphabet.index[symbol]: numbers[target] for symbol, target in row.raw.items()}
    except (AttributeError, KeyError, TypeError):
        # Only a row that is faulty or oddly spelt pays for knowing the place of each value.
        targets = {}
    for key, target in row.members().items():
        code = alphabet.index.get(unicodedata.normalize("NFC", key))
        if code is None:
            raise target.error("this symbol is not in the alphabet", 'add it to "alphabet"')
        if code in targets:
            raise target.error("this symbol has two transitions", "remove one")
        targets[code] = target.integer(0, len(numbers) - 1)
    return targets


def write_dfa(dfa: Dfa, limits: Limits) -> str:
    """One line for each state. Equal languages give equal text once they have been through `minimize`."""
    limits.check_size(dfa.states * dfa.alphabet.size, "the DFA")
    symbols = [json.dumps(symbol, ensure_ascii=False) for symbol in dfa.alphabet.symbols]
    line = "  {" + ", ".join(symbol.replace("%", "%%") + ": %d" for symbol in symbols) + "}"
    return (
        f'{{"format": "dfa", "version": {VERSION}, "alphabet": [{", ".join(symbols)}], "start": 0,\n'
        f' "accepting": {sorted(dfa.accepting)},\n'
        ' "transitions": [\n' + ",\n".join([line % row for row in dfa.transitions]) + "]}\n"
    )
