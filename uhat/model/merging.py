"""Several models in one graph, even if they differ in their start and end tokens."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from automata.alphabet import Alphabet
from uhat.model.bounds import score_bound
from uhat.model.frame import Frame
from uhat.model.gadgets import Gadgets
from uhat.model.graph import ONE, ZERO, Graph, HeadNode, LetterTable, PositionTable, Read, Value
from uhat.model.layers import Mask, Tie


def common_frame(frames: Sequence[Frame], letters: Alphabet) -> Frame:
    """It has each token that one of the frames has, and the shortest context."""
    unused = (symbol for k in count() if (symbol := f"<{k}>") not in letters.index)
    return Frame(
        next(unused) if any(frame.bos for frame in frames) else None,
        next(unused) if any(frame.eos for frame in frames) else None,
        min((frame.context for frame in frames if frame.context), default=None),
    )


def merge(source: Graph, own: Frame, values: Sequence[Value], target: Gadgets, frame: Frame) -> list[Value]:
    """Copy values to the graph of `target`, whose `frame` may have more tokens than the source's `own`.

    The copies agree with the values at each of the source's tokens. A head takes a foreign token only if
    it sees nothing else, and then reads 0, just as if it saw nothing.
    """
    graph = target.graph
    marks = {mine: theirs for mine, theirs in ((own.bos, frame.bos), (own.eos, frame.eos)) if mine and theirs}
    tokens = [marks.get(symbol, symbol) for symbol in source.alphabet.symbols]
    start = graph.letter(frame.bos) if frame.bos and not own.bos else ZERO
    end = graph.letter(frame.eos) if frame.eos and not own.eos else ZERO
    images: dict[int, Value] = {}
    heads: dict[int, int] = {}

    def image(value: Value) -> Value:
        return Value.combination(((x, images[k]) for k, x in value.terms.items()), value.constant)

    def foreign(head: HeadNode) -> Value:
        return start * (head.mask not in (Mask.AFTER, Mask.FROM)) + end * (not head.mask.is_causal)

    def copied(head: HeadNode) -> int:
        pairs = [(image(query), image(key)) for query, key in head.score]
        if foreign(head).terms:
            scores = score_bound(*([target.ranges.bound(pair[side]) for pair in pairs] for side in (0, 1)))
            pairs.append((ONE, foreign(head) * (scores.low - scores.high - 1)))
        return graph.head(head.mask, head.tie, pairs)

    for index in source.cone(values):
        node = source.nodes[index]
        if isinstance(node, LetterTable):
            images[index] = graph.table({tokens[k]: x for k, x in node.entries})
        elif isinstance(node, PositionTable):
            images[index] = graph.position([node.at(0)] * bool(start.terms) + [*node.prefix], node.cycle)
        elif isinstance(node, Read):
            head, value = source.heads[node.head], image(node.value)
            if node.head not in heads:
                heads[node.head] = copied(head)
            seen = target.choice(foreign(head), ZERO, value) if foreign(head).terms else value
            images[index] = graph.read(heads[node.head], seen)
        else:
            images[index] = (graph.relu if node.rectified else graph.hold)(image(node.value))
    return list(map(image, values))


def at_some_letter(condition: Value, gadgets: Gadgets, frame: Frame) -> Value:
    """A bit for the last position: the condition is positive at some letter of the word."""
    graph = gadgets.graph
    bit = gadgets.all_positive([condition, 1 - graph.table(dict.fromkeys(frame.marks, 1))])
    return graph.read(graph.head(Mask.UP_TO, Tie.LEFTMOST, [(ONE, bit)]), bit)
