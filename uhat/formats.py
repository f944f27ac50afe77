"""The text of a language in each format that `--to` offers."""

from __future__ import annotations

import os
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

from automata.language import Language
from automata.support.errors import InputError
from automata.support.limits import Limits
from automata.support.notes import note
from uhat import translation
from uhat.loading import EXTENSIONS


class Format(NamedTuple):
    """`convert(language, limits)` gives what `writer(converted, limits)` turns into text or bytes."""

    convert: Callable[[Language, Limits], Any]
    writer: str  # Named and not imported, so that a command loads only the one it needs.


def _unchanged(language: Language, limits: Limits) -> Language:
    return language


def _to_rnn(language: Language, limits: Limits) -> Language:
    from uhat.notations.rnn.construction import to_rnn

    return to_rnn(language, limits)


FORMATS = {
    "ltl": Format(translation.to_ltl, "ltl.syntax.printer:write_ltl"),
    "uhat": Format(translation.to_model, "uhat.notations.dsl.printer:write_dsl"),
    "json": Format(translation.to_model, "uhat.notations.matrices.json_format:write_model"),
    "brasp": Format(translation.to_brasp, "uhat.notations.brasp.printer:write_brasp"),
    "dfa": Format(translation.to_dfa, "automata.dfa.json_format:write_dfa"),
    "regex": Format(translation.to_dfa, "automata.regexes.from_dfa:write_regex"),
    "rnn": Format(_to_rnn, "uhat.notations.rnn.json_format:write_rnn"),
    "dot": Format(translation.to_dfa, "automata.exports.dot:write_dot"),
    "svg": Format(translation.to_dfa, "automata.exports.svg:write_svg"),
    "latex": Format(_unchanged, "uhat.latex:write_latex"),
    "hoa": Format(translation.to_dfa, "automata.exports.hoa:write_hoa"),
    "aiger": Format(translation.to_circuit, "automata.exports.aiger:write_aiger"),
    "mona": Format(translation.to_circuit, "automata.exports.mona:write_mona"),
}
JSON_FORMATS = ("json", "dfa", "rnn", "tiling")
_EXTENSIONS = EXTENSIONS | {
    ".dot": "dot",
    ".svg": "svg",
    ".tex": "latex",
    ".hoa": "hoa",
    ".aig": "aiger",
    ".mona": "mona",
}


def render(language: Language, name: str, limits: Limits) -> str | bytes:
    """The content of a file that holds `language` in the named format. Only AIGER is binary."""
    if name not in FORMATS:
        raise InputError(f"there is no format {name!r}", f"choose one of: {', '.join(FORMATS)}")
    convert, writer = FORMATS[name]
    content: str | bytes = resolve_name(writer)(convert(language, limits), limits)
    return content


def format_for(chosen: str | None, path: str | None) -> str | None:
    """The format that the user chose, or else the one that the extension of the output names."""
    implied = _EXTENSIONS.get(os.path.splitext(path or "")[1].lower())
    if chosen and implied and chosen != implied and not (implied == "json" and chosen in JSON_FORMATS):
        note(f"{path} will hold the format {chosen}, though its extension says {implied}")
    elif not chosen and implied == "json" and (kind := str(path).lower().split(".")[-2]) in JSON_FORMATS[1:]:
        note(f"{path} will hold a transformer's matrices; for the format {kind} give --to {kind}")
    return chosen or implied
