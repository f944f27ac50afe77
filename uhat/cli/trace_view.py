"""A trace in the terminal: a column for each position, wrapped into blocks that fit."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from functools import cache

from rich.cells import cell_len
from rich.style import Style

from automata.support.notebook import NOTHING, TableRow
from automata.trace import Trace

_GAP = 2
_PIPE_WIDTH = 100
_BEFORE, _AFTER = 12, 6  # The positions that are shown on each side of a marked one.
_STYLES = {"position": "dim", "letter": "bold", "head": "cyan", "value": "none"}


def print_trace(trace: Trace, marked: int | None = None) -> None:
    """A row that ends in `->` gives the position where that head looks, or `-` where it sees nothing.

    A `marked` position, counted from 1, gets a caret, and only the positions near it are shown.
    """
    rows = trace.table() if marked is None else _around(trace, marked)
    terminal = sys.stdout.isatty()
    coloured = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    margin = max(cell_len(row.label) for row in rows)
    widths = [_GAP + max(map(cell_len, set(cells))) for cells in zip(*(r.cells for r in rows), strict=True)]
    room = (shutil.get_terminal_size().columns if terminal else _PIPE_WIDTH) - margin

    @cache
    def cell(kind: str, text: str, width: int) -> str:
        style = "dim" if kind != "letter" and text in (NOTHING, "0") else _STYLES[kind]
        return " " * (width - cell_len(text)) + (Style.parse(style).render(text) if coloured else text)

    def line(row: TableRow, block: range) -> str:
        label = row.label + " " * (margin - cell_len(row.label))
        return (label + "".join(cell(row.kind, row.cells[k], widths[k]) for k in block)).rstrip(" ")

    for block in _blocks(widths, room):
        print("\n" * (block.start > 0) + "\n".join(line(row, block) for row in rows))


def _around(trace: Trace, marked: int) -> list[TableRow]:
    rows = trace.table(marked + _AFTER)
    rows.append(TableRow("letter", "", ["^" * (k == marked) for k in range(1, len(rows[0].cells) + 1)]))
    return [row._replace(cells=row.cells[max(0, marked - 1 - _BEFORE) :]) for row in rows]


def _blocks(widths: Sequence[int], room: int) -> Iterator[range]:
    start = used = 0
    for position, width in enumerate(widths):
        if used and used + width > room:
            yield range(start, position)
            start, used = position, 0
        used += width
    yield range(start, len(widths))
