"""The symbols in the label of an edge, as we, AALpy and people write them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from automata.nfas.dot_graph import Id
from automata.nfas.language import EMPTY_LABELS, is_empty_label
from automata.support.quoting import QUOTED, quote, shorten, unquote
from automata.support.source import Source

# The symbols, where None is an empty move, and whether the label stands for all the other letters.
Label = tuple[Sequence[str | None], bool]

_QUOTED_ITEM = re.compile(rf"({QUOTED})(?:, |\Z)")
_BARE_ITEM = re.compile(r"(\S+?)(?:, |\Z)")
_CODE_POINT = re.compile(r"U\+(10[0-9A-F]{4}|[1-9A-F]?[0-9A-F]{4})")


def own_label(source: Source, known: Collection[str], label: Id) -> Label:
    if label.text == "any letter":
        return [], True
    symbols = own_symbols(source, label._replace(text=label.text.removeprefix("all but ")))
    for symbol in symbols:
        # Someone may have drawn the graph by hand, in our style.
        if symbol not in known and (symbol in EMPTY_LABELS or re.fullmatch(r"\w+(?:[,|]\w+)+", symbol)):
            _remark_on_symbol(source, label, symbol)
    return symbols, label.text.startswith("all but ")


def own_symbols(source: Source, listed: Id) -> list[str]:
    """A symbol with a blank, or with a comma at an end, is quoted. What does not print is as in U+0009."""
    symbols: list[str] = []
    at = 0
    while at < len(listed.text) or not symbols:
        item = _QUOTED_ITEM.match(listed.text, at)
        if not (item and re.search(r"\s|^,|,$", symbol := _decoded(unquote(item[1])))):
            item = _BARE_ITEM.match(listed.text, at)
            if item is None:
                raise source.error(listed.offset, "this is not a list of symbols", "write it as: a, b, 'c d'")
            symbol = _decoded(item[1])
        symbols.append(symbol)
        at = item.end()
    return symbols


def aalpy_label(source: Source, known: Collection[str], label: Id) -> Label:
    """Each symbol has an edge of its own."""
    if label.text not in known and re.search(r".[,|&/].", label.text):
        _remark_on_symbol(source, label, label.text)
    return [None if is_empty_label(label.text, known, source, label.offset) else label.text], False


def drawn_label(source: Source, known: Collection[str], label: Id) -> Label:
    """People list symbols apart by commas or line breaks."""
    if label.text in known or label.text in (",", " "):
        return [label.text], False
    symbols = [part.strip() for part in re.split("[,\n]", label.text) if part.strip()]
    if not symbols or any(re.match(r".*[(\[{][^()\[\]{}]*+$", symbol[:200]) for symbol in symbols[:-1]):
        hint = "list the symbols with --alphabet, and give this one an edge of its own"
        raise source.error(label.offset, "this label could be one symbol or several", hint)
    for symbol in symbols:
        if symbol not in known and re.search(r".[\s|&/+].|^[!~¬\[].|^\w(?:-|\.\.)\w$|^Σ", symbol):
            _remark_on_symbol(source, label, symbol)
    return [
        None if is_empty_label(symbol, known, source, label.offset) else symbol for symbol in symbols
    ], False


def _remark_on_symbol(source: Source, label: Id, symbol: str) -> None:
    mend = "give each symbol an edge of its own, or confirm it with --alphabet"
    source.remark(label.offset, f"{quote(shorten(symbol))} is read as one symbol; {mend}", kind="label")


def _decoded(text: str) -> str:
    def character(code: re.Match[str]) -> str:
        found = chr(int(code[1], 16))
        return code[0] if found.isprintable() or re.match("[\n\r\ud800-\udfff]", found) else found

    return _CODE_POINT.sub(character, text)
