"""A circuit as BDDs: images of sets of states, and the first word along a path."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from automata.bdd.manager import AND, Bdd, Bdds, fold
from automata.circuit.circuit import Circuit
from automata.circuit.gates import FALSE, TRUE, Gates
from automata.circuit.invariant import StateSet
from automata.support.limits import Effort

_LARGEST_CLUSTER = 30_000


class System(Bdds):
    """The circuit with one more latch, the last, which says that the word so far is accepted.

    `order` lists the circuit's inputs and latches by node. It may also hold spare variables under
    other numbers. A latch has three neighbouring variables: `now`, `middle` and `then`.
    """

    def __init__(self, circuit: Circuit, order: Sequence[int], effort: Effort | None = None) -> None:
        self.circuit, self.effort = circuit, effort or Effort()
        self.variable: dict[int, int] = {}
        count = 3
        for node in order:
            self.variable[node] = count
            count += 3 if circuit.first_latch <= node < circuit.first_gate else 1
        # Clearing the largest cache takes longer than a small question does.
        super().__init__(count, cache=1 << min(20, 12 + circuit.latches // 4))
        self.inputs = [self.variable[node] for node in range(1, circuit.first_latch)]
        self.bits, self.guesses = self.inputs[: circuit.alphabet.bits], self.inputs[circuit.alphabet.bits :]
        self.now = [*(self.variable[node] for node in range(circuit.first_latch, circuit.first_gate)), 0]
        self.middle = [variable + 1 for variable in self.now]
        self.then = [variable + 2 for variable in self.now]
        self.next = (*circuit.next, circuit.accept)
        self.latch_of = {variable: k for k, variable in enumerate(self.now)}
        self.bottom_up = sorted(range(len(self.now)), key=lambda k: -self.now[k])  # The latches.
        self.goal = self.var(0)
        self._functions = {0: self.false}
        self._schedules: dict[str, list[tuple[Bdd, Bdd]]] = {}

    @cached_property
    def start(self) -> Bdd:
        return self.cube((variable, False) for variable in self.now)

    @cached_property
    def advance(self) -> Callable[[Bdd], Bdd]:
        return self.renaming(self.now, self.then)

    @cached_property
    def settle(self) -> Callable[[Bdd], Bdd]:
        return self.renaming(self.then, self.now)

    def tidy(self) -> int:
        made = super().tidy()
        self.effort.spend(made // 4)
        return made

    def function(self, literal: int) -> Bdd:
        """A literal of the circuit, over `inputs` and `now`."""
        return self.evaluate(literal, self._functions)

    def evaluate(self, literal: int, known: dict[int, Bdd]) -> Bdd:
        """A literal of the circuit, where `known` gives some nodes. Other leaves stand for themselves."""
        gates, first_gate = self.circuit.gates, self.circuit.first_gate
        stack = [literal >> 1]
        while stack:
            node = stack[-1]
            if node in known:
                stack.pop()
            elif node < first_gate:
                known[node] = self.var(self.variable[node])
            else:
                a, b = gates[node - first_gate]
                f, g = known.get(a >> 1), known.get(b >> 1)
                if f is None or g is None:
                    stack.append((a if f is None else b) >> 1)
                else:
                    known[node] = (~f if a & 1 else f) & (~g if b & 1 else g)
        return ~known[literal >> 1] if literal & 1 else known[literal >> 1]

    def image(self, states: Bdd) -> Bdd:
        return self.settle(self._product(states, "image", self.now, self.inputs))

    def preimage(self, states: Bdd) -> Bdd:
        return self._product(self.advance(states), "preimage", self.then, self.inputs)

    def steps_from(self, states: Bdd) -> Bdd:
        """The letters and the states that they lead to."""
        return self.settle(self._product(states, "from", self.now, self.guesses))

    def steps_into(self, states: Bdd) -> Bdd:
        """The inputs and the states that they lead from."""
        return self._product(self.advance(states), "into", self.then, ())

    def transitions(self, states: Bdd) -> Bdd:
        """The relation over `now`, `inputs` and `then`, from `states`."""
        return self._product(states, "transitions", (), ())

    def first_path(self, layers: Sequence[Bdd], *, backward: bool = False) -> tuple[list[int], Bdd]:
        """The first word through `layers` as users read it, and the states where that reading ends.

        Each state of a layer has a predecessor in the layer before, or with `backward` a successor in
        the layer after.
        """
        layers, mirrored = list(layers), self.circuit.mirrored
        if backward and mirrored:
            for k in range(1, len(layers)):
                layers[k] &= self.image(layers[k - 1])
        elif not backward and not mirrored:
            for k in reversed(range(len(layers) - 1)):
                layers[k] &= self.preimage(layers[k + 1])
        states, *others = reversed(layers) if mirrored else layers
        inputs, word = self.variables(self.inputs), []
        for layer in others:
            steps = self.steps_into(states) if mirrored else self.steps_from(states)
            code, steps = self.least(steps & layer, self.bits)
            word.append(code)
            states = steps.exists(inputs)
        return word, states

    def state_set(self, states: Bdd) -> StateSet:
        """The set over the circuit's own latches."""

        def define(graph: Gates, latches: list[int]) -> int:
            known = {self.true: TRUE, self.false: FALSE}
            return fold(
                states.exists(self.goal),
                known,
                lambda v, high, low: graph.choose(latches[self.latch_of[v]], high, low),
            )

        return StateSet.build(self.circuit.latches, define)

    @cached_property
    def _clusters(self) -> list[tuple[Bdd, set[int]]]:
        """The constraint and the parts of the relation, each with the variables that it may read."""
        groups, clusters = [list[int]()], [self.true]
        for k in self.bottom_up:
            part = self.var(self.then[k]).equiv(self.function(self.next[k]))
            joined = clusters[-1] & part
            if joined.node_count() > _LARGEST_CLUSTER:
                groups.append([k])
                clusters.append(part)
            else:
                groups[-1].append(k)
                clusters[-1] = joined
            self.tidy()
        reads = [
            self._leaves(self.next[k] for k in group) | {self.then[k] for k in group} for group in groups
        ]
        constraint = self.circuit.constraint
        return [(self.function(constraint), self._leaves([constraint])), *zip(clusters, reads, strict=True)]

    def _leaves(self, literals: Iterable[int]) -> set[int]:
        return {self.variable[n] for n in self.circuit.cone(literals) if 0 < n < self.circuit.first_gate}

    def _product(self, f: Bdd, name: str, latches: Iterable[int], inputs: Iterable[int]) -> Bdd:
        """`f` and the relation, with each given variable quantified once no cluster left reads it."""
        if name not in self._schedules:
            # The constraint goes where it prunes: first on the way forward, and last on the way back.
            clusters = self._clusters[::-1] if latches is self.then else self._clusters
            left, schedule = {*latches, *inputs}, []
            for cluster, variables in reversed(clusters[1:]):
                schedule.append((cluster, self.variables(left & variables)))
                left -= variables
            self._schedules[name] = [(clusters[0][0], self.variables(left)), *reversed(schedule)]
        for cluster, quantified in self._schedules[name]:
            f = f.apply_exists(AND, cluster, quantified)
        self.tidy()
        return f


class Frontier:
    """Breadth-first search. `layers[k]` holds the states whose shortest path has `k` steps."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.layers = [system.start]
        self.reached = system.start

    @property
    def depth(self) -> int:
        return len(self.layers) - 1

    def advance(self) -> bool:
        """Add a layer, if there are new states."""
        layer = self.system.image(self.layers[-1]) & ~self.reached
        if layer.satisfiable():
            self.layers.append(layer)
            self.reached |= layer
        return layer.satisfiable()
