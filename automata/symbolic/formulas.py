"""The labels of a symbolic automaton as text with `!`, `&` and `|`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from automata.support.limits import Limits
from automata.symbolic.diagrams import ALWAYS, NEVER, Diagrams

_LONGEST_UNSHARED = 50  # In literals.


class _Text(NamedTuple):
    text: str
    sign: str  # The outermost connective, if there is one.
    literals: int


class LabelPrinter:
    """Where all paths to a leaf pass one node, a label is a conjunction or a disjunction with that node.

    So `(p | q) & (r | s) & ...` keeps its length, though its paths are exponentially many. A label
    such as a parity has no short text. There `share` may give a name to stand for each long part.
    """

    def __init__(
        self,
        labels: Diagrams,
        propositions: Sequence[str],
        limits: Limits,
        share: Callable[[str], str] | None = None,
    ) -> None:
        self._labels, self._propositions, self._limits, self._share = labels, propositions, limits, share
        self._dominators: dict[int, list[int]] = {ALWAYS: [], NEVER: []}
        self._texts: dict[int, _Text] = {}
        self._written = 0

    def text(self, label: int) -> str:
        """For a label that is not constant."""
        texts = self._texts
        stack: list[tuple[int, tuple[str, int, int] | None]] = [(label, None)]
        while stack:
            f, parts = stack.pop()
            if parts:
                texts[f] = self._joined(parts[0], texts[parts[1]], texts[parts[2]])
            elif f not in texts:
                level, absent, present = self._labels.nodes[f]
                if max(absent, present) < 0:
                    name = self._propositions[self._labels.order[level]]
                    texts[f] = _Text(name if present == ALWAYS else "!" + name, "", 1)
                else:
                    parts = self._parts(f)
                    stack += ((f, parts), (parts[2], None), (parts[1], None))
        self._count(texts[label].literals)
        return texts[label].text

    def _parts(self, f: int) -> tuple[str, int, int]:
        for sign, leaf in (("&", ALWAYS), ("|", NEVER)):
            if (rest := self._dominator(f, leaf)) != leaf:
                return sign, self._above(f, rest, leaf), rest
        level, absent, present = self._labels.nodes[f]
        return "|", self._labels.node(level, absent, NEVER), self._labels.node(level, NEVER, present)

    def _dominator(self, f: int, leaf: int) -> int:
        """The first diagram after `f` on every path from there to `leaf`."""
        dominators, nodes = self._dominators[leaf], self._labels.nodes
        while len(dominators) <= f:
            children = [child for child in nodes[len(dominators)][1:] if child >= 0 or child == leaf]
            one, other = children[0], children[-1]
            while one != other:
                one, other = dominators[max(one, other)], min(one, other)
            dominators.append(one)
        return dominators[f]

    def _above(self, f: int, rest: int, leaf: int) -> int:
        """`f` with `leaf` in place of `rest`."""
        images, stack = {NEVER: NEVER, ALWAYS: ALWAYS, rest: leaf}, [f]
        while stack:
            level, absent, present = self._labels.nodes[stack[-1]]
            if absent in images and present in images:
                images[stack.pop()] = self._labels.node(level, images[absent], images[present])
            else:
                stack.append(present if absent in images else absent)
        return images[f]

    def _joined(self, sign: str, left: _Text, right: _Text) -> _Text:
        literals = left.literals + right.literals
        self._count(literals)
        text = f" {sign} ".join(p.text if p.sign in ("", sign) else f"({p.text})" for p in (left, right))
        if self._share and literals > _LONGEST_UNSHARED:
            return _Text(self._share(text), "", 1)
        return _Text(text, sign, literals)

    def _count(self, literals: int) -> None:
        self._written += literals
        self._limits.check_size(self._written, "the text of the labels")
