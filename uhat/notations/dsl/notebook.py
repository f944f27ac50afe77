"""How a model shows in a notebook: its sizes, and its text."""

from __future__ import annotations

from automata.exports.html import listing_html
from automata.support.errors import LimitReached
from automata.support.limits import Limits
from uhat.model.model import Model
from uhat.notations.dsl.printer import write_dsl

_LISTED_SIZE = 100_000


def model_html(model: Model) -> str:
    facts = model.describe()
    title = f"Transformer of width {facts['width']} and depth {facts['depth']}, {facts['size']} bits"
    try:
        return listing_html(title, write_dsl(model, Limits(max_size=_LISTED_SIZE)))
    except LimitReached:
        return listing_html(title, "# Too large to list here.")
