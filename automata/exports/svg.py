"""Pictures of DFAs."""

from __future__ import annotations

import shutil
import subprocess
from contextlib import suppress
from html import escape

from automata.dfa.dfa import Dfa
from automata.exports.diagram import LETTER_WIDTH, RADIUS, Diagram
from automata.exports.dot import diagram_dot
from automata.support.limits import Limits

_DRAWN_STATES = 60
_GRAPHVIZ_ARROWS = 300  # Its layout takes minutes on some thousands.
_GRAPHVIZ_SECONDS = 20


def write_svg(dfa: Dfa, limits: Limits) -> str:
    return diagram_svg(Diagram.of(dfa, limits))


def diagram_svg(diagram: Diagram) -> str:
    """Graphviz lays out a small automaton where it is installed. Otherwise the states stand in columns."""
    if len(diagram.arrows) <= _GRAPHVIZ_ARROWS and (dot := shutil.which("dot")):
        with suppress(OSError, subprocess.SubprocessError, ValueError):
            source = diagram_dot(diagram).encode()
            drawn = subprocess.run(
                [dot, "-Tsvg"], input=source, capture_output=True, check=True, timeout=_GRAPHVIZ_SECONDS
            )
            return drawn.stdout[drawn.stdout.index(b"<svg") :].decode()
    return _in_columns(diagram)


def _in_columns(diagram: Diagram) -> str:
    centres, curves = diagram.layout()
    entry = centres[0] - RADIUS
    shapes = [f'<path d="M{_point(entry - 25)} L{_point(entry)}" marker-end="url(#tip)"/>']
    labels = [(centre, str(state)) for state, centre in centres.items()]
    for curve, arrow in zip(curves, diagram.arrows, strict=True):
        start, *rest = map(_point, curve.points)
        shapes.append(f'<path d="M{start} C{" ".join(rest)}" marker-end="url(#tip)"/>')
        labels.append((curve.label_at, arrow.label))
    for state, centre in centres.items():
        for radius in (RADIUS, RADIUS - 3)[: 1 + (state in diagram.accepting)]:
            shapes.append(
                f'<circle cx="{centre.real:.1f}" cy="{centre.imag:.1f}" r="{radius}" fill="white"/>'
            )
    xs = [at.real + side * LETTER_WIDTH * len(text) / 2 for at, text in labels for side in (-1, 1)]
    ys = [at.imag for at, _ in labels]
    left, top = round(min(xs)) - 50, round(min(ys)) - 30
    width, height = round(max(xs)) + 30 - left, round(max(ys)) + 30 - top
    size = f'width="{width}" height="{height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{left} {top} {width} {height}">',
            '<defs><marker id="tip" markerWidth="9" markerHeight="8" refX="9" refY="4" orient="auto">'
            '<path d="M0,0 L9,4 L0,8 Z"/></marker></defs>',
            f'<rect x="{left}" y="{top}" {size} fill="white"/>',
            '<g fill="none" stroke="black">',
            *shapes,
            '</g><g font-family="sans-serif" font-size="13" text-anchor="middle">',
            *(f'<text x="{at.real:.1f}" y="{at.imag + 4:.1f}">{escape(text)}</text>' for at, text in labels),
            "</g></svg>\n",
        ]
    )


def _point(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"


def dfa_svg(dfa: Dfa) -> str | None:
    """For a notebook, which shows a larger DFA as text."""
    return write_svg(dfa, Limits()) if dfa.states <= _DRAWN_STATES else None
