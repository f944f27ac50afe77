"""Python code for one step of a circuit without guesses.

A signal is an integer, whose value for each class of letters is the lowest bit of that class's lane. One
that does not depend on the letter is 0 or -1, which fills every lane. The source holds only names and numbers
that are made here, never a user's text.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import chain

from automata.circuit.circuit import Circuit

_DEEPEST_EXPRESSION = 25
_DEEPEST_SHAPE = 4
_MANY_READERS = 8  # A signal with so many is computed once, and is common to the latches of a bank.

# From a state to the letters allowed and accepted, the next state's bits that all letters share, and
# in each lane its other bits.
Step = Callable[[int], tuple[int, int, int, int]]


def compile_step(circuit: Circuit, lanes: dict[int, int], ones: int) -> Step:
    """`lanes` has the signals that depend on the letter alone, and `ones` the lowest bit of each lane."""
    return _StepCode(circuit, lanes, ones).compiled()


class _StepCode:
    """A bank is the latches whose next values have one shape, as in a delay line or a chain of stages.

    A shape names other latches by their distance, so a few operations on whole states serve all of the bank.
    """

    def __init__(self, circuit: Circuit, lanes: dict[int, int], ones: int) -> None:
        self.circuit, self.lanes, self.ones = circuit, lanes, ones
        self.readers = Counter(literal >> 1 for literal in chain(circuit.next, *circuit.gates))
        self.constants = {f"c{node}": value for node, value in lanes.items()} | {"ones": ones}
        self.lines: list[str] = []
        self.texts: dict[int, str] = {}
        self.varying = set(lanes)  # The nodes that depend on the letter.

    def compiled(self) -> Step:
        circuit = self.circuit
        shapes: dict[tuple[str, tuple[int, ...]], dict[int, list[int]]] = {}
        single = []
        for k, literal in enumerate(circuit.next):
            tests: list[int] = []
            common: list[int] = []
            if shape := self._shape(literal, k, _DEEPEST_SHAPE, tests, common):
                shapes.setdefault((shape, tuple(common)), {})[k] = tests
            else:
                single.append(k)
        banks = {shape: members for shape, members in shapes.items() if len(members) > 1}
        single += (k for shape, members in shapes.items() if shape not in banks for k in members)
        roots = [circuit.constraint, circuit.accept, *(circuit.next[k] for k in single)]
        self._signals([*(literal >> 1 for literal in roots), *chain(*(common for _, common in banks))])
        self.lines.append("shared=packed=0")
        if any(self._varies(common, members) for (_, common), members in banks.items()):
            self.lines.append("wide=s*ones")
        for (shape, nodes), members in banks.items():
            self._bank(shape, nodes, members)
        for k in single:
            total, lowest = ("packed", "ones") if circuit.next[k] >> 1 in self.varying else ("shared", 1)
            self.lines.append(f"{total}|=({self._text(circuit.next[k])}&{lowest})<<{k}")
        allowed, accepted = self._text(circuit.constraint), self._text(circuit.accept)
        self.lines.append(f"return {allowed}&ones,{accepted},shared,packed")
        scope: dict[str, object] = dict(self.constants)
        exec("def step(s):\n " + "\n ".join(self.lines), scope)
        return scope["step"]  # type: ignore[return-value]

    def _shape(self, literal: int, latch: int, depth: int, tests: list[int], common: list[int]) -> str | None:
        """A template, if the literal is shallow. Its tests of the letter and common signals are listed."""
        circuit, node, sign = self.circuit, literal >> 1, "~" * (literal & 1)
        if node in self.lanes:
            tests.append(literal)
            return f"{{tests[{len(tests) - 1}]}}"
        if self.readers[node] >= _MANY_READERS:
            common.append(node)
            return f"{sign}{{common[{len(common) - 1}]}}"
        if node < circuit.first_gate:
            distance = latch + circuit.first_latch - node
            return f"{sign}({{state}}{'<<' if distance >= 0 else '>>'}{abs(distance)})"
        if not depth:
            return None
        a, b = circuit.gates[node - circuit.first_gate]
        left = self._shape(a, latch, depth - 1, tests, common)
        right = left and self._shape(b, latch, depth - 1, tests, common)
        return right and f"{sign}({left}&{right})"

    def _bank(self, shape: str, common: tuple[int, ...], members: dict[int, list[int]]) -> None:
        tests = []
        for literals in zip(*members.values(), strict=True):
            latches: dict[int, int] = {}
            for k, literal in zip(members, literals, strict=True):
                latches[literal] = latches.get(literal, 0) | 1 << k
            passed = (bits * (self.lanes[x >> 1] ^ self.ones * (x & 1)) for x, bits in latches.items())
            tests.append(self._constant(sum(passed)))
        bank = sum(1 << k for k in members)
        texts = [self.texts[node] for node in common]
        if not self._varies(common, members):
            self.lines.append(f"shared|={shape.format(state='s', common=texts)}&{self._constant(bank)}")
            return
        mask = self._constant(bank)
        spread = [f"(({text}&ones)*{mask})" for text in texts]
        value = shape.format(state="wide", tests=tests, common=spread)
        self.lines.append(f"packed|={value}&{self._constant(bank * self.ones)}")

    def _varies(self, common: tuple[int, ...], members: dict[int, list[int]]) -> bool:
        return any(members.values()) or not self.varying.isdisjoint(common)

    def _signals(self, roots: list[int]) -> None:
        """Give each node that the roots need a text. One that is shared or deep gets a line."""
        gates, first_latch, first_gate = self.circuit.gates, self.circuit.first_latch, self.circuit.first_gate
        uses, depths, texts = Counter(roots), Counter[int](), self.texts
        for node in reversed(range(first_gate, first_gate + len(gates))):
            if node in uses and node not in self.lanes:
                uses.update(literal >> 1 for literal in gates[node - first_gate])
        for node in sorted(uses):
            if node in self.lanes:
                texts[node] = f"c{node}"
                continue
            if node < first_gate:
                texts[node] = f"(-(s>>{node - first_latch}&1))"
            else:
                a, b = gates[node - first_gate]
                texts[node] = f"({self._text(a)}&{self._text(b)})"
                depths[node] = 1 + max(depths[a >> 1], depths[b >> 1])
                if a >> 1 in self.varying or b >> 1 in self.varying:
                    self.varying.add(node)
            if uses[node] > 1 or depths[node] > _DEEPEST_EXPRESSION:
                self.lines.append(f"n{node}={texts[node]}")
                texts[node], depths[node] = f"n{node}", 0

    def _text(self, literal: int) -> str:
        return "~" * (literal & 1) + self.texts[literal >> 1]

    def _constant(self, value: int) -> str:
        self.constants[name := f"k{len(self.constants)}"] = value
        return name
