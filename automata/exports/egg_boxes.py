"""The egg-box picture of the syntactic monoid, as text, SVG and TikZ. A star marks each idempotent."""

from __future__ import annotations

from collections import defaultdict
from html import escape
from itertools import accumulate, pairwise
from typing import NamedTuple

from automata.algebra.monoid import EggBox
from automata.dfa.dfa import Dfa
from automata.exports.diagram import LETTER_WIDTH
from automata.exports.monoid_table import barred_lines, latex_name, named_monoid
from automata.exports.tikz import LARGEST_POINTS
from automata.support.limits import Limits
from automata.symbolic.dfa import SymbolicDfa

_LINE_HEIGHT = 20
_GAP = 30
_UNIT = 0.75  # Points of the page to a unit of the layout.


class _Element(NamedTuple):
    star: str
    name: str


class _Picture(NamedTuple):
    """Points are complex, and y grows downwards from 0."""

    size: complex
    cells: list[tuple[complex, complex]]  # Top left and bottom right.
    entries: list[tuple[complex, _Element]]
    lines: list[tuple[complex, complex]]


def write_egg_boxes(dfa: Dfa | SymbolicDfa, limits: Limits) -> str:
    boxes, entries = _boxes(dfa, limits)
    paragraphs = []
    for number, (cells, covers) in enumerate(boxes, 1):
        rows = barred_lines([[", ".join("".join(entries[x]) for x in cell) for cell in row] for row in cells])
        above = ", above " + ", ".join(f"J{lower + 1}" for lower in covers) if covers else ""
        paragraphs.append(f"J{number}{above}\n" + "".join(f"  | {row} |\n" for row in rows))
    return "\n".join(paragraphs)


def write_egg_boxes_svg(dfa: Dfa | SymbolicDfa, limits: Limits) -> str:
    size, cells, entries, lines = _laid_out(*_boxes(dfa, limits))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{size.real:.0f}" height="{size.imag:.0f}">',
            '<rect width="100%" height="100%" fill="white"/>',
            '<g fill="white" stroke="black">',
            *(f'<path d="M{a.real:.1f},{a.imag:.1f} L{b.real:.1f},{b.imag:.1f}"/>' for a, b in lines),
            *(
                f'<path d="M{a.real:.1f},{a.imag:.1f} H{b.real:.1f} V{b.imag:.1f} H{a.real:.1f} Z"/>'
                for a, b in cells
            ),
            '</g><g font-family="monospace" font-size="13" text-anchor="middle">',
            *(
                f'<text x="{at.real:.1f}" y="{at.imag + 4:.1f}">{escape("".join(e))}</text>'
                for at, e in entries
            ),
            "</g></svg>\n",
        ]
    )


def write_egg_boxes_latex(dfa: Dfa | SymbolicDfa, limits: Limits) -> str:
    """A `tikzpicture`, which needs the package `tikz` and none of its libraries."""
    size, cells, entries, lines = _laid_out(*_boxes(dfa, limits))
    unit = min(_UNIT, LARGEST_POINTS / abs(size))

    def point(at: complex) -> str:
        return f"({at.real * unit:.1f}pt,{-at.imag * unit:.1f}pt)"

    return "\n".join(
        [
            r"\begin{tikzpicture}[font=\small]",
            *(rf"  \draw {point(a)} -- {point(b)};" for a, b in lines),
            *(rf"  \draw[fill=white] {point(a)} rectangle {point(b)};" for a, b in cells),
            *(rf"  \node at {point(at)} {{{star}{latex_name(name)}}};" for at, (star, name) in entries),
            "\\end{tikzpicture}\n",
        ]
    )


def _boxes(dfa: Dfa | SymbolicDfa, limits: Limits) -> tuple[list[EggBox], list[_Element]]:
    monoid, names = named_monoid(dfa, limits)
    return monoid.egg_boxes, [_Element("*" * monoid.is_idempotent(x), name) for x, name in enumerate(names)]


def _laid_out(boxes: list[EggBox], entries: list[_Element]) -> _Picture:
    tiers, links = _tiers(boxes)
    cell_sizes = [_cell_size(box, entries) for box in boxes]
    widths, heights = defaultdict[int, float](float), defaultdict[int, float](float)
    for k, (box, size) in enumerate(zip(boxes, cell_sizes, strict=True)):
        widths[k], heights[k] = size.real * len(box.cells[0]), size.imag * len(box.cells)
    width = _GAP + max(sum(widths[k] + _GAP for k in tier) for tier in tiers)
    tops, feet = dict[int, complex](), dict[int, complex]()  # Where lines enter and leave each tier.
    top = float(_GAP)
    for tier in tiers:
        sides, height = [0, *accumulate(widths[k] + _GAP for k in tier)], max(heights[k] for k in tier)
        for k, (left, right) in zip(tier, pairwise(sides), strict=True):
            tops[k] = complex((width - sides[-1] + left + right) / 2, top)
            feet[k] = tops[k] + 1j * height
        top += height + _GAP
    lines = [(tops[k] + 1j * heights[k], feet[k]) for k in tops] + [(feet[a], tops[b]) for a, b in links]
    picture = _Picture(complex(width, top), [], [], [(a, b) for a, b in lines if a != b])
    for k, (box, size) in enumerate(zip(boxes, cell_sizes, strict=True)):
        for y, row in enumerate(box.cells):
            for x, cell in enumerate(row):
                corner = tops[k] + complex(x * size.real - widths[k] / 2, y * size.imag)
                picture.cells.append((corner, corner + size))
                for line, element in enumerate(cell):
                    middle = complex(size.real / 2, (line + 0.5) * _LINE_HEIGHT)
                    picture.entries.append((corner + middle, entries[element]))
    return picture


def _tiers(boxes: list[EggBox]) -> tuple[list[list[int]], list[tuple[int, int]]]:
    """Each box stands in the first tier below all that cover it. Links join neighbouring tiers.

    A longer line gets a place of its own, with a new number, in each tier that it crosses.
    """
    depths = [0] * len(boxes)
    for upper, box in enumerate(boxes):
        for lower in box.covers:
            depths[lower] = max(depths[lower], depths[upper] + 1)
    links: list[tuple[int, int]] = []
    for upper, box in enumerate(boxes):
        for lower in box.covers:
            crossed = range(depths[upper] + 1, depths[lower])
            links += pairwise([upper, *range(len(depths), len(depths) + len(crossed)), lower])
            depths += crossed
    tiers: list[list[int]] = [[] for _ in range(max(depths) + 1)]
    for k in dict.fromkeys([0, *(lower for _, lower in links)]):
        tiers[depths[k]].append(k)
    return tiers, links


def _cell_size(box: EggBox, entries: list[_Element]) -> complex:
    """The cells of a box have equally many elements, and each element gets a line."""
    longest = max(len("".join(entries[x])) for row in box.cells for cell in row for x in cell)
    return complex(LETTER_WIDTH * (longest + 2), _LINE_HEIGHT * len(box.cells[0][0]))
