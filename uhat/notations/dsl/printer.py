"""Any model as text that reads back to the same language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count

from automata.reading.symbols import alphabet_line, quote, quote_if_needed
from automata.support.limits import Limits
from automata.support.numbers import format_weight
from uhat.model.graph import ONE, Graph, LetterTable, Pointwise, Read, Value
from uhat.model.lifting import lift
from uhat.model.model import Mask, Model, Number
from uhat.notations.dsl.syntax import NAME

_NAME = re.compile(rf"{NAME}(\{{(0|-?[1-9][0-9]*)(,(0|-?[1-9][0-9]*))*\}})?")
_MASKS = {Mask.BEFORE: "j < i", Mask.UP_TO: "j <= i", Mask.AFTER: "j > i", Mask.FROM: "j >= i", Mask.ALL: "j"}

_Term = tuple[Number, str]  # A multiple of some text. With no text, a constant.


def write_dsl(model: Model, limits: Limits) -> str:
    """One line for each value that acceptance depends on, so the text is linear in the model's size."""
    graph, accept = lift(model)
    nodes = graph.cone([accept])
    printer = _Printer(graph)
    limits.check_size(printer.size(nodes), "the model")
    return "\n".join([alphabet_line(model.alphabet), *printer.lines(nodes, accept), ""])


class _Printer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.texts: dict[int, str] = {}
        self.heads: dict[int, str] = {}
        self.wishes: dict[int, str] = {}  # The author's name for a node.
        for name, value in graph.names.items():
            if list(value.terms.values()) == [1] and not value.constant:
                self.wishes.setdefault(next(iter(value.terms)), name)
        self.reserved = {*self.wishes.values(), *(head.name for head in graph.heads)}
        self.taken = {"i", "j"}
        self.counters = {prefix: count(1) for prefix in "vh"}

    def size(self, nodes: Sequence[int]) -> int:
        listed = [self.graph.nodes[k] for k in nodes]
        heads = {node.head for node in listed if isinstance(node, Read)}
        size = sum(len(value.terms) + 1 for head in heads for value in self.graph.operands(head))
        return size + sum(len(n.entries if isinstance(n, LetterTable) else n.value.terms) + 1 for n in listed)

    def lines(self, nodes: Sequence[int], accept: Value) -> Iterator[str]:
        symbols = self.graph.alphabet.symbols
        for index in nodes:
            node = self.graph.nodes[index]
            if (
                isinstance(node, LetterTable)
                and [x for _, x in node.entries] == [1]
                and index not in self.wishes
            ):
                self.texts[index] = quote(symbols[node.entries[0][0]])
                continue
            if isinstance(node, Read) and node.head not in self.heads:
                yield self._head(node.head)
            name = self.texts[index] = self._name(self.wishes.get(index, ""), "v")
            if isinstance(node, LetterTable):
                entries = (f"{quote_if_needed(symbols[k])}: {format_weight(x)}" for k, x in node.entries)
                yield f"embed {name} = {{{', '.join(entries)}}}"
            elif isinstance(node, Pointwise):
                text = self._sum(node.value)
                yield f"{name} = relu({text})" if node.rectified else f"{name} = {text}"
            else:
                yield f"{name} = {_sum_text([self._at(node.value, self.heads[node.head])])}"
        positive = Value({k: x for k, x in accept.terms.items() if x > 0}, max(accept.constant, 0))
        yield f"accept {self._sum(positive)} > {self._sum(positive - accept)}"

    def _name(self, wish: str, prefix: str) -> str:
        name = wish
        if name in self.taken or not _NAME.fullmatch(name):
            name = next(n for k in self.counters[prefix] if (n := f"{prefix}{k}") not in self.reserved)
        self.taken.add(name)
        return name

    def _head(self, index: int) -> str:
        head = self.graph.heads[index]
        name = self.heads[index] = self._name(head.name, "h")
        terms = []
        for query, key in head.score:
            (a, left), (b, right) = self._at(query, "i"), self._at(key, "j")
            terms.append((b, right) if query == ONE else (a * b, f"{left}*{right}"))
        score = f" maximizing {_sum_text(terms)}" if terms else ""
        return f"head {name} = {head.tie} {_MASKS[head.mask]}{score}"

    def _terms(self, value: Value) -> list[_Term]:
        terms = [(multiple, self.texts[node]) for node, multiple in value.terms.items()]
        return [*terms, (value.constant, "")] if value.constant or not terms else terms

    def _sum(self, value: Value) -> str:
        return _sum_text(self._terms(value))

    def _at(self, value: Value, where: str) -> _Term:
        terms = self._terms(value)
        if len(terms) == 1:
            return terms[0][0], f"{terms[0][1] or 1}[{where}]"
        return 1, f"({_sum_text(terms)})[{where}]"


def _sum_text(terms: Sequence[_Term]) -> str:
    first = next((k for k, (multiple, _) in enumerate(terms) if multiple > 0), 0)
    pieces: list[str] = []
    for multiple, text in (terms[first], *terms[:first], *terms[first + 1 :]):
        size = format_weight(max(multiple, -multiple))
        pieces += (
            " - " if multiple < 0 else " + ",
            size if not text else text if size == "1" else f"{size}*{text}",
        )
    return "-" * (terms[first][0] < 0) + "".join(pieces[1:])
