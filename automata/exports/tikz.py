"""DFAs as TikZ pictures, and users' text in LaTeX."""

from __future__ import annotations

from automata.dfa.dfa import Dfa
from automata.exports.diagram import RADIUS, Diagram
from automata.support.limits import Limits

_ESCAPES = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    # The braces stop ligatures such as `--` and `!` with a backquote, and optional arguments.
    **{sign: "{" + sign + "}" for sign in "-[]'`"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\symbol{34}}",
}
_UNIT = 0.7  # Points of the page to a unit of the layout.
_LARGEST_POINTS = 8000  # TeX's lengths end at twice this.


def escape_latex(text: str) -> str:
    """For text mode, with no package. Letters beyond ASCII stay, so they need an engine that has them."""
    return "".join(_ESCAPES.get(c, c) if c.isprintable() else f"U+{ord(c):04X}" for c in text)


def write_tikz(dfa: Dfa, limits: Limits) -> str:
    return diagram_tikz(Diagram.of(dfa, limits))


def diagram_tikz(diagram: Diagram) -> str:
    """A `tikzpicture`, which needs the package `tikz` and none of its libraries."""
    centres, curves = diagram.layout()
    reach = max(map(abs, [RADIUS, *centres.values(), *(p for curve in curves for p in curve.points)]))
    unit = min(_UNIT, _LARGEST_POINTS / reach)

    def point(at: complex) -> str:
        return f"({at.real * unit:.1f}pt,{0 - at.imag * unit:.1f}pt)"

    lines = [
        r"\begin{tikzpicture}[>=stealth, font=\small,",
        f"    q/.style={{draw, circle, fill=white, inner sep=0pt, minimum size={2 * RADIUS * unit:.1f}pt}}]",
        rf"  \draw[->] {point(centres[0] - RADIUS - 25)} -- {point(centres[0] - RADIUS)};",
    ]
    for curve, arrow in zip(curves, diagram.arrows, strict=True):
        start, first, second, end = map(point, curve.points)
        lines.append(rf"  \draw[->] {start} .. controls {first} and {second} .. {end};")
        lines.append(rf"  \node at {point(curve.label_at)} {{{escape_latex(arrow.label)}}};")
    for state, centre in centres.items():
        lines.append(
            rf"  \node[q{', double' * (state in diagram.accepting)}] at {point(centre)} {{{state}}};"
        )
    return "\n".join([*lines, "\\end{tikzpicture}\n"])
