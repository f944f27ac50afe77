"""Any model as text that reads back to the same language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count

from automata.reading.symbols import alphabet_line, comment_lines
from automata.support.limits import Limits
from automata.support.numbers import format_weight
from automata.support.quoting import quote, quote_if_needed
from uhat.model.frame import Frame
from uhat.model.graph import ONE, Graph, Leaf, LetterTable, Node, Pointwise, PositionTable, Read, Value
from uhat.model.graph_model import GraphModel
from uhat.model.layers import Mask, Number
from uhat.model.transducer import Transducer
from uhat.notations.dsl.syntax import NAME

_NAME = re.compile(rf"{NAME}(\{{(0|-?[1-9][0-9]*)(,(0|-?[1-9][0-9]*))*\}})?")
_MASKS = {Mask.BEFORE: "j < i", Mask.UP_TO: "j <= i", Mask.AFTER: "j > i", Mask.FROM: "j >= i", Mask.ALL: "j"}

_INLINE = 60
_Term = tuple[Number, str]  # A multiple of some text. With no text, a constant.


def write_dsl(model: GraphModel | Transducer, limits: Limits) -> str:
    """Only the values that the result depends on. The text is linear in the graph and the context."""
    graph, results = model.as_graph() if isinstance(model, Transducer) else (model.graph, [model.accept])
    nodes, frame = graph.cone(results), model.frame
    tables = sum(isinstance(graph.nodes[k], PositionTable) for k in nodes)
    limits.check_size(graph.size(nodes) + tables * (frame.context or 0), "the model")
    printer = _Printer(graph, nodes, results, frame)
    lines = [*comment_lines(graph.comments.get("", "")), alphabet_line(model.alphabet)]
    lines += (f"{role} {quote(mark)}" for role, mark in (("bos", frame.bos), ("eos", frame.eos)) if mark)
    lines += printer.context_lines() if not tables else ()
    lines += printer.lines()
    lines.append(
        printer.output_line(model.symbols) if isinstance(model, Transducer) else printer.accept_line()
    )
    return "\n".join([*lines, ""])


class _Printer:
    """Each named value gets a line. Another node gets one unless it is short and is used only once."""

    def __init__(self, graph: Graph, nodes: Sequence[int], results: Sequence[Value], frame: Frame) -> None:
        self.graph = graph
        self.entries = frame.context and frame.context + len(
            frame.marks
        )  # Of a table of positions that ends.
        self.texts: dict[int, str] = {}
        self.heads: dict[int, str] = {}
        self.wishes: dict[int, str] = {}  # The author's name for a node.
        self.reserved = {*graph.names, *(head.name for head in graph.heads)}
        self.taken = {"i", "j"}
        self.counters = {prefix: count(1) for prefix in "vh"}
        self.order: list[tuple[int | str, Node | None]] = []  # Nodes by their index, and comments.
        self.sums: dict[int, tuple[int, Value]] = {}  # By its newest node, a named sum and its index.
        self.scores: dict[int, list[tuple[Value, Value]]] = {}  # By head.
        self._arrange(nodes)
        self.results = list(map(self._short, results))

    def _arrange(self, nodes: Sequence[int]) -> None:
        """Put each name after the nodes that it reads. A named sum becomes a further node."""
        graph, needed, waiting = self.graph, set(nodes), list(reversed(nodes))

        def place(newest: int) -> None:
            while waiting and waiting[-1] <= newest:
                node = graph.nodes[index := waiting.pop()]
                if isinstance(node, Read) and node.head not in self.scores:
                    pairs = graph.heads[node.head].score
                    self.scores[node.head] = [(self._short(q), Value(self._short(k).terms)) for q, k in pairs]
                if not isinstance(node, Leaf):
                    node = node._replace(value=self._short(node.value))
                self.order.append((index, node))

        for number, (name, value) in enumerate(graph.names.items(), len(graph.nodes)):
            if name in graph.comments:
                self.order.append((graph.comments[name], None))
            if value.terms and needed.issuperset(value.terms):
                place(newest := max(value.terms))
                if value == Value({newest: 1}):
                    self.wishes.setdefault(newest, name)
                else:
                    self.order.append((number, Pointwise(self._short(value), False)))
                    self.wishes[number], self.sums[newest] = name, (number, value)
        place(len(graph.nodes))

    def _short(self, value: Value) -> Value:
        """The same value, with the names of earlier sums where those save terms or hide unnamed nodes."""
        for newest in sorted(self.sums.keys() & value.terms.keys(), reverse=True):
            number, named = self.sums[newest]
            factor = Fraction(value.terms.get(newest, 0), named.terms[newest])
            shorter = value + (Value({number: 1}) - named) * factor
            if len(shorter.terms) < len(value.terms) + (newest not in self.wishes):
                value = shorter
        return value

    def context_lines(self) -> Iterator[str]:
        """A table that no value reads still limits the length of words."""
        if self.entries:
            name, variable = self._name("", "v"), self._name("", "v")
            yield f"position {name} = [0 for {variable} in 1..{self.entries}]"

    def lines(self) -> Iterator[str]:
        graph = self.graph
        values = [
            *self.results,
            *(node.value for _, node in self.order if isinstance(node, Pointwise | Read)),
        ]
        uses = Counter(k for value in values for k in value.terms)
        scored = {
            k for pairs in self.scores.values() for pair in pairs for value in pair for k in value.terms
        }
        for index, node in self.order:
            if isinstance(index, str) or node is None:
                yield from ("", *comment_lines(str(index)))
                continue
            if isinstance(node, Read) and node.head not in self.heads:
                yield self._head(node.head)
            text = self.texts[index] = self._expression(node)
            is_letter = isinstance(node, LetterTable) and not text.startswith("{")
            # A sum would need brackets where it is used, even if it starts with a ReLU.
            is_brief = graph.names and isinstance(node, Pointwise) and node.rectified and len(text) <= _INLINE
            if index in self.wishes or not (
                is_letter or (is_brief and uses[index] == 1 and index not in scored)
            ):
                name = self.texts[index] = self._name(self.wishes.get(index, ""), "v")
                keyword = "position " if isinstance(node, PositionTable) else "embed " * text.startswith("{")
                yield f"{keyword}{name} = {text}"

    def output_line(self, symbols: Sequence[str]) -> str:
        entries = (
            f"{quote_if_needed(s)}: {self._sum(x)}" for s, x in zip(symbols, self.results, strict=True)
        )
        return f"output {{{', '.join(entries)}}}"

    def accept_line(self) -> str:
        (accept,) = self.results
        positive = Value({k: x for k, x in accept.terms.items() if x > 0}, max(accept.constant, 0))
        return f"accept {self._sum(positive)} > {self._sum(positive - accept)}"

    def _expression(self, node: Node) -> str:
        symbols = self.graph.alphabet.symbols
        if isinstance(node, Read):
            return _sum_text([self._at(node.value, self.heads[node.head])])
        if isinstance(node, Pointwise):
            return f"relu({self._sum(node.value)})" if node.rectified else self._sum(node.value)
        if isinstance(node, PositionTable):
            if self.entries:
                return _list_text(list(map(node.at, range(self.entries))))
            return f"{_list_text(node.prefix)} " * bool(node.prefix) + f"repeat {_list_text(node.cycle)}"
        if [x for _, x in node.entries] == [1]:
            return quote(symbols[node.entries[0][0]])
        return (
            "{"
            + ", ".join(f"{quote_if_needed(symbols[k])}: {format_weight(x)}" for k, x in node.entries)
            + "}"
        )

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
        for query, key in self.scores[index]:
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


def _list_text(numbers: Sequence[Number]) -> str:
    return f"[{', '.join(map(format_weight, numbers))}]"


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
