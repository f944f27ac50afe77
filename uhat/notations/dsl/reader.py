"""From the text of a model to its matrices."""

from __future__ import annotations

import re
from collections.abc import Collection

from automata.reading.options import ReadOptions
from automata.reading.symbols import plain_text
from automata.support.errors import InputError, Place
from automata.support.source import Source
from uhat.model.graph import Graph
from uhat.model.layout import lay_out
from uhat.model.model import Model
from uhat.notations.dsl.expansion import expand
from uhat.notations.dsl.syntax import NAME, parse_dsl


def read_dsl(source: Source, options: ReadOptions) -> Model:
    """Parameters that the text does not declare are ignored, since another operand may declare them."""
    alphabet, statements = parse_dsl(source)
    graph = Graph(alphabet)
    accept = expand(source, statements, graph, options.parameters)
    try:
        return lay_out(graph, accept)
    except InputError as fault:
        raise InputError(fault.problem, fault.hint, Place(source.name)) from None


def declared_parameters(source: Source) -> Collection[str]:
    """The params of a text that `read_dsl` accepts."""
    return re.findall(rf"^[^\S\n]*param[^\S\n]+({NAME})", plain_text(source), re.MULTILINE)
