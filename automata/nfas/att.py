"""Acceptors in AT&T text, as OpenFst's `fstprint` and MLRegTest write them.

A line is an arc, `SOURCE TARGET INPUT [OUTPUT] [WEIGHT]`, or an accepting state, `STATE [WEIGHT]`. The
first line begins with the start state.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from automata.nfas.language import Automaton, Move, assemble_automaton, is_empty_label
from automata.reading.options import ReadOptions
from automata.reading.symbols import Offsets
from automata.support.quoting import shorten
from automata.support.source import Source

_WEIGHT = re.compile(r"(?i)[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?|inf(?:inity)?)")
_FORM = "write an arc as SOURCE TARGET SYMBOL, and an accepting state alone on its line"


def read_att(source: Source, options: ReadOptions) -> Automaton:
    lines = [(line.start(), fields) for line in re.finditer(".+", source.text) if (fields := line[0].split())]
    if not lines:
        raise source.error(0, "there is no automaton", _FORM)
    arcs = [fields for _, fields in lines if len(fields) > 2]
    width = 3 if _lacks_outputs(arcs) else 4
    numbered = all(arc[2].isdigit() for arc in arcs)
    known = options.known_symbols()
    states: dict[str, int] = {}
    accepting: dict[int, bool] = {}
    offsets: dict[str, int] = {}
    labels: dict[tuple[int, int], set[str]] = {}
    moves = []
    for offset, fields in lines:
        here = states.setdefault(_state(fields[0], source, offset), len(states))
        if len(fields) <= 2:
            accepting[here] = _is_present(fields[1:], source, offset)
            continue
        there, label = states.setdefault(_state(fields[1], source, offset), len(states)), fields[2]
        if width == 4 and fields[3:4] != [label]:
            problem = "this arc does not put out what it reads, so it belongs to a transducer"
            raise source.error(offset, problem, "keep one side with fstproject")
        if not _is_present(fields[width:], source, offset):
            continue
        if label not in offsets and _is_empty(label, numbered, known, source, offset):
            moves.append(Move(here, there, None))
        else:
            offsets.setdefault(label, offset)
            labels.setdefault((here, there), set()).add(label)
    moves += [Move(*ends, frozenset(symbols)) for ends, symbols in labels.items()]
    final = [state for state, accepts in accepting.items() if accepts]
    return assemble_automaton(len(states), [0], final, moves, Offsets(source, offsets), options.alphabet)


def _lacks_outputs(arcs: list[list[str]]) -> bool:
    """Whether a fourth field is a weight, as with `--acceptor`, which the text itself does not say."""
    if any(len(arc) == 3 for arc in arcs):
        return True
    odd = [arc for arc in arcs if arc[2] != arc[3]]
    # A whole number beside a whole number may be an output.
    weights = all(len(arc) == 4 and _WEIGHT.fullmatch(arc[3]) for arc in arcs)
    return weights and any(not (arc[2] + arc[3]).isdigit() for arc in odd)


def _state(name: str, source: Source, offset: int) -> str:
    """States are numbers, or with a table of symbols names."""
    if not name[-1].isalnum():
        raise source.error(offset, f"{shorten(name)} is not a state", _FORM)
    return name.lstrip("0") if name.isdigit() else name


def _is_present(weight: list[str], source: Source, offset: int) -> bool:
    """A weight is a cost, so an infinite one stands for no arc, or for a state that does not accept."""
    if not weight:
        return True
    if len(weight) > 1 or not _WEIGHT.fullmatch(weight[0]):
        raise source.error(offset, f"{shorten(' '.join(weight))} is not a weight", _FORM)
    if weight[0].lower().lstrip("+").startswith("inf"):
        return False
    if float(weight[0]):
        source.remark(offset, "weights are ignored, so a word is accepted whatever its path costs")
    return True


def _is_empty(label: str, numbered: bool, known: Collection[str], source: Source, offset: int) -> bool:
    if is_empty_label(label, known, source, offset):
        return True
    if label in known:
        return False
    if len(label) > 2 and label[0] == label[-1] == "@":
        raise source.error(offset, f"special symbols such as {shorten(label)} are not supported")
    if label != "0" or not numbered:
        return False
    if not known:
        hint = (
            "give --alphabet, with 0 if it is a symbol and without it if not; or write an empty move as <eps>"
        )
        raise source.error(
            offset, "the label 0 could be a symbol, or OpenFst's number for an empty move", hint
        )
    source.remark(offset, "the label 0 is read as an empty move, since the alphabet lacks it")
    return True
