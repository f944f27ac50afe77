"""Building patterns that are tidied as they grow."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from automata.alphabet import Alphabet
from automata.dfa.graphs import reachable
from automata.regexes.printer import needs_parentheses
from automata.regexes.syntax import Operator, PatternNode

_FACTORING_DEPTH = 10

Power = tuple[int, int, int | None]  # A node, and how often it occurs at least and at most.


class Patterns:
    """Nodes by number. Without `counted`, the only repeats are `*`, `+` and `?`."""

    def __init__(self, alphabet: Alphabet, *, counted: bool) -> None:
        self.symbols = frozenset(alphabet.symbols)
        self.counted = counted
        self.nodes: list[PatternNode] = []
        self.size: list[int] = []  # Of the text, roughly.
        self.depth: list[int] = []  # Of parentheses.
        self.expansion: list[int] = []  # The letters that writing out the repeats would add.
        self._letters: list[int] = []
        self._numbers: dict[PatternNode, int] = {}
        self.empty_word = self.add(PatternNode(Operator.SEQUENCE))

    def add(self, node: PatternNode) -> int:
        number = self._numbers.setdefault(node, len(self.nodes))
        if number < len(self.nodes):
            return number
        size, depth, letters, expansion = len(node.symbols) + (node.kind is not Operator.SEQUENCE), 0, 0, 0
        for part in node.parts:
            enclosed = needs_parentheses(node, self.nodes[part])
            size += self.size[part] + 2 * enclosed
            depth = max(depth, self.depth[part] + enclosed)
            letters += self._letters[part]
            expansion += self.expansion[part]
        copies = max(1, node.low, node.high or 0)
        size -= len(node.symbols) == 1 and not node.negated
        size += 0 if copies == 1 else 1 if node.low == node.high else 4
        self.nodes.append(node)
        self.size.append(size)
        self.depth.append(depth)
        self._letters.append(max(letters, 1) * copies)
        self.expansion.append(expansion + letters * (copies - 1))
        return number

    def pattern(self, root: int) -> tuple[PatternNode, ...]:
        used = sorted(reachable([node.parts for node in self.nodes], [root]))
        renamed = {number: k for k, number in enumerate(used)}
        nodes = (self.nodes[number] for number in used)
        return tuple(node._replace(parts=tuple(renamed[part] for part in node.parts)) for node in nodes)

    def letter(self, symbols: Iterable[str]) -> int:
        chosen = frozenset(symbols)
        if len(chosen) == len(self.symbols) > 1 or 2 * len(chosen) > len(self.symbols) + 1:
            return self.add(PatternNode(Operator.LETTER, symbols=self.symbols - chosen, negated=True))
        return self.add(PatternNode(Operator.LETTER, symbols=chosen))

    def star(self, number: int) -> int:
        base, low, _ = self._power(number)
        return self._repeat(base if low <= 1 else number, 0, None)

    def sequence(self, numbers: Iterable[int]) -> int:
        pending = [item for number in numbers for item in self._items(number)][::-1]
        done: list[int] = []
        while pending:
            item = pending.pop()
            base, low, high = self._power(item)
            if done and (before := self._power(done[-1]))[0] == base:
                total = None if high is None or before[2] is None else high + before[2]
                if self._allowed(low + before[1], total):
                    done.pop()
                    pending.append(self._repeat(base, low + before[1], total))
                    continue
            can_grow = base != item and self._allowed(low + 1, high and high + 1)
            if can_grow and (turned := self._absorb(self._items(base), done, pending)) is not None:
                pending.append(self._repeat(turned, low + 1, high and high + 1))
            else:
                done.append(item)
        return done[0] if len(done) == 1 else self.add(PatternNode(Operator.SEQUENCE, tuple(done)))

    def either(self, first: int, second: int, depth: int = _FACTORING_DEPTH) -> int:
        options: list[int] = []
        optional = False
        for number in (first, second):
            base, low, high = self._power(number)
            optional |= low == 0 or number == self.empty_word
            if number == self.empty_word:
                continue
            whole = self._repeat(base, max(low, 1), high)
            parts = self.nodes[whole].parts if self.nodes[whole].kind is Operator.EITHER else (whole,)
            if not options:
                options += parts
                continue
            for part in parts:
                self._insert(options, part, depth)
        if not options:
            return self.empty_word
        result = options[0] if len(options) == 1 else self.add(PatternNode(Operator.EITHER, tuple(options)))
        base, low, high = self._power(result)
        if optional:
            return self._repeat(base, 0, high) if low <= 1 else self._repeat(result, 0, 1)
        return result

    def _insert(self, options: list[int], new: int, depth: int) -> None:
        for k, old in enumerate(options):
            if (merged := self._merge(old, new, depth)) is not None:
                options[k] = merged
                return
        options.append(new)

    def _merge(self, first: int, second: int, depth: int) -> int | None:
        """One option in place of two, where they have something in common."""
        if self.nodes[first].kind is self.nodes[second].kind is Operator.LETTER:
            one, other = (
                self.symbols - n.symbols if n.negated else n.symbols
                for n in (self.nodes[first], self.nodes[second])
            )
            return self.letter(one | other)
        (base, low, high), (twin, later, end) = sorted(map(self._power, (first, second)), key=lambda p: p[1])
        if base == twin and (high is None or later <= high + 1):
            top = None if high is None or end is None else max(high, end)
            if self._allowed(low, top):
                return self._repeat(base, low, top)
        left, right = self._items(first), self._items(second)
        if not depth or (left[0] != right[0] and left[-1] != right[-1]):
            return None
        head = _shared(left, right)
        tail = _shared(left[head:][::-1], right[head:][::-1])
        rests = (self.sequence(items[head : len(items) - tail]) for items in (left, right))
        middle = self.either(next(rests), next(rests), depth - 1)
        return self.sequence([*left[:head], middle, *left[len(left) - tail :]])

    def _absorb(self, body: Sequence[int], done: list[int], pending: list[int]) -> int | None:
        """Take one more copy of a repeat's body from around it, as `a(ba)*b` is `(ab)+`."""
        behind = _shared(body[::-1], done[: -len(body) - 1 : -1])
        ahead = len(body) - behind
        if len(body) < 2 or _shared(body, pending[: -ahead - 1 : -1]) < ahead:
            return None
        del done[len(done) - behind :], pending[len(pending) - ahead :]
        return self.sequence([*body[ahead:], *body[:ahead]])

    def _allowed(self, low: int, high: int | None) -> bool:
        return self.counted or (low <= 1 and high in (1, None))

    def _repeat(self, base: int, low: int, high: int | None) -> int:
        if low == high == 1 or base == self.empty_word:
            return base
        return self.add(PatternNode(Operator.REPEAT, (base,), low=low, high=high))

    def _power(self, number: int) -> Power:
        node = self.nodes[number]
        return (node.parts[0], node.low, node.high) if node.kind is Operator.REPEAT else (number, 1, 1)

    def _items(self, number: int) -> tuple[int, ...]:
        return self.nodes[number].parts if self.nodes[number].kind is Operator.SEQUENCE else (number,)


def _shared(left: Sequence[int], right: Sequence[int]) -> int:
    """The length of the common prefix."""
    differences = (k for k, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
    return next(differences, min(len(left), len(right)))
