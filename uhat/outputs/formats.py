"""What `--to` writes for a model with outputs: the model itself, or a drawing of its Mealy machine."""

from __future__ import annotations

from automata.exports.dot import diagram_dot
from automata.exports.svg import diagram_svg
from automata.exports.tikz import diagram_tikz
from automata.support.limits import Limits
from uhat.model.transducer import Transducer
from uhat.notations.dsl.printer import write_dsl
from uhat.notations.matrices.json_format import write_model
from uhat.outputs.mealy import to_mealy

_TEXTS = {"uhat": write_dsl, "json": write_model}
_DRAWINGS = {"dot": diagram_dot, "svg": diagram_svg, "latex": diagram_tikz}


def render_transducer(model: Transducer, name: str, limits: Limits) -> str:
    if name in _TEXTS:
        return _TEXTS[name](model, limits)
    if name not in _DRAWINGS:
        model.refuse()
    return _DRAWINGS[name](to_mealy(model, limits).diagram(limits))
