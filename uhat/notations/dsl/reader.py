"""From the text of a model to its graph of values."""

from __future__ import annotations

import re
from collections.abc import Collection

from automata.reading.options import ReadOptions
from automata.reading.symbols import plain_text
from automata.support.quoting import QUOTED
from automata.support.source import Source
from uhat.model.graph import Graph
from uhat.model.graph_model import GraphModel
from uhat.notations.dsl.expansion import expand
from uhat.notations.dsl.syntax import NAME, parse_dsl

_TOKEN = re.compile(rf"#.*|({QUOTED}|\w+|\S)")


def read_dsl(source: Source, options: ReadOptions) -> GraphModel:
    """Parameters that the text does not declare are ignored, since another operand may declare them."""
    alphabet, statements = parse_dsl(source)
    graph = Graph(alphabet)
    accept = expand(source, statements, graph, options.parameters)
    tokens = (token[1] for token in _TOKEN.finditer(plain_text(source)) if token[1])
    declared = declared_parameters(source)
    given = (f"{name}={value:x}" for name, value in sorted(options.parameters.items()) if name in declared)
    return GraphModel(graph, accept, wording=" ".join([*tokens, *given]))


def declared_parameters(source: Source) -> Collection[str]:
    """The params of a text that `read_dsl` accepts."""
    return re.findall(rf"^[^\S\n]*param[^\S\n]+({NAME})", plain_text(source), re.MULTILINE)
