"""HTML for notebooks. It sets no text colour, so it suits light and dark themes."""

from __future__ import annotations

from typing import Literal, NamedTuple

NOTHING = "-"  # The cell of a head that sees no position.
_MOST_LINES = 200
_MOST_COLUMNS = 400
_HEAD = "background:rgba(60,130,240,0.18)"
_POSITIVE = "background:rgba(40,170,90,0.18)"
_NEGATIVE = "background:rgba(230,80,60,0.18)"
_FAINT = "opacity:0.45"
# Notebooks would typeset text between dollar signs as mathematics.
_BOX = '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'


class TableRow(NamedTuple):
    kind: Literal["position", "letter", "head", "value"]
    label: str
    cells: list[str]


def table_html(caption: str, rows: list[TableRow]) -> str:
    """The table of a trace, under a caption that is HTML already."""
    if len(rows) > _MOST_LINES:
        caption += f"; the first {_MOST_LINES} of {len(rows):,} rows"
    body = "".join(map(_row_html, rows[:_MOST_LINES]))
    return f'{_BOX}{caption}<table style="font-family:monospace;white-space:pre">{body}</table></div>'


def listing_html(title: str, text: str) -> str:
    """A title over preformatted text, of which only the start is shown when it is long."""
    from html import escape

    lines = text.rstrip("\n").split("\n")
    shown = [line[:_MOST_COLUMNS] + " ..." * (len(line) > _MOST_COLUMNS) for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        shown.append(f"... and {len(lines) - _MOST_LINES:,} more lines")
    listing = escape("\n".join(shown))
    return f"{_BOX}<b>{escape(title)}</b><pre>{listing}</pre></div>"


def _row_html(row: TableRow) -> str:
    from html import escape

    cells = "".join(f'<td style="{_style(row, cell)}">{escape(cell)}</td>' for cell in row.cells)
    return f'<tr><th style="text-align:left">{escape(row.label)}</th>{cells}</tr>'


def _style(row: TableRow, cell: str) -> str:
    if row.kind == "letter":
        return "font-weight:bold"
    if row.kind == "position" or cell in (NOTHING, "0"):
        return _FAINT
    return _HEAD if row.kind == "head" else _NEGATIVE if cell.startswith(("-", "~-")) else _POSITIVE
