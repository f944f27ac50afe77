"""Any part of the first shortest word, from the powers of the period relation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from automata.bdd.manager import AND, Bdd
from automata.bdd.powers import Powers

_LOOK_BACK = (0, 1, 2, 4, 16, 256, 2000)  # Periods. Past these the greedy relation is quicker than a walk.


class LongWord:
    """The word takes the steps of `lead`, then `count` periods, then the steps of `tail`.

    Users read a mirrored circuit's word from its last step. All offsets here are in reading order, and
    `source` and `target` are where the periods begin and end in that order.
    """

    def __init__(self, lead: Sequence[Bdd], powers: Powers, count: int, tail: Sequence[Bdd]) -> None:
        self.powers, self.system, self.count = powers, powers.system, count
        system = self.system
        self.mirrored = system.circuit.mirrored
        self.length = len(lead) - 1 + count * powers.period + len(tail) - 1
        self.lead, self.tail = list(lead), [*tail[:-1], tail[-1] & system.goal]
        for k in reversed(range(len(tail) - 1)):
            self.tail[k] &= system.preimage(self.tail[k + 1])
        self.forth, self.back = (
            (powers.preimage, powers.image) if self.mirrored else (powers.image, powers.preimage)
        )
        self._on_course = {count: self.lead[-1] if self.mirrored else self.tail[0]}
        if self.mirrored:
            self.opening, self.source = system.first_path(self.tail, backward=True)
        else:
            self.opening, self.source = system.first_path([*lead[:-1], lead[-1] & self._course(0)])
        self._bits = [bit for step in self._in_order(powers.inputs) for bit in step[: len(system.bits)]]
        self._codes: dict[Bdd, tuple[list[int], Bdd]] = {}

    def letters(self, start: int, stop: int) -> list[int]:
        skipped = min(self.count, max(0, start - len(self.opening)) // self.powers.period)
        if not skipped:
            return list(islice(self._all(), start, stop))
        offset = len(self.opening) + skipped * self.powers.period
        return list(islice(self._from(skipped, self._states_at(skipped)), start - offset, stop - offset))

    def _all(self) -> Iterator[int]:
        yield from self.opening
        yield from self._from(0, self.source)

    def _from(self, elapsed: int, states: Bdd) -> Iterator[int]:
        for k in range(elapsed, self.count):
            codes, states = self._step(states, k + 1)
            yield from codes
        if self.mirrored:
            yield from self.system.first_path([*self.lead[:-1], states])[0]
        else:
            yield from self.system.first_path([states, *self.tail[1:]], backward=True)[0]

    def _step(self, states: Bdd, arrival: int) -> tuple[list[int], Bdd]:
        """The least letters of the next period that stay on course, and where they lead."""
        powers, system = self.powers, self.system
        if self.mirrored:
            moves = powers.labelled.apply_exists(AND, system.advance(states), powers.then)
        else:
            moves = system.settle(states.apply_exists(AND, powers.labelled, powers.now))
        if moves != moves.pick_cube_dd() or self.mirrored or not self._is_single(moves, powers.inputs):
            moves &= self._course(arrival)
        labels = moves.exists(powers.now)
        if labels not in self._codes:
            number, least = system.least(labels, self._bits)
            width = len(system.bits)
            codes = [number >> width * k & (1 << width) - 1 for k in reversed(range(powers.period))]
            self._codes[labels] = codes, least
        codes, least = self._codes[labels]
        return codes, moves.apply_exists(AND, least, powers.labels)

    def _is_single(self, cube: Bdd, inputs: Sequence[Sequence[int]] = ()) -> bool:
        """Whether a cube fixes every latch and the given inputs."""
        return cube.node_count() == 1 + len(self.system.now) + sum(map(len, inputs))

    def _course(self, elapsed: int) -> Bdd:
        """The states after that many periods from which the word can end on time."""
        known = self._on_course
        pending = []
        while elapsed not in known:
            # Aligned jumps let neighbouring periods share all but a few of them.
            level = ((elapsed & -elapsed) or 1 << self.count.bit_length()).bit_length() - 1
            level = min(level, (self.count - elapsed).bit_length() - 1)
            pending.append((elapsed, level))
            elapsed += 1 << level
        states = known[elapsed]
        if len(known) > 4096:
            self._on_course = known = {k: value for k, value in known.items() if k >= elapsed}
        for elapsed, level in reversed(pending):
            states = known[elapsed] = self.back(states, level)
        return states

    def _states_at(self, elapsed: int) -> Bdd:
        """Where the first word is after that many periods."""
        system = self.system
        for distance in _LOOK_BACK:
            # If all shortest words pass through one state, the first does.
            before = max(0, elapsed - distance)
            states = self.powers.jump(self.source, before, self.forth) & self._course(before)
            if before == 0 or (states == states.pick_cube_dd() and self._is_single(states)):
                break
        else:
            if not self.mirrored and not system.guesses:
                return self._greedy.jump(self.source, elapsed, self._greedy.image)
            before, states = 0, self.source
        for k in range(before, elapsed):
            states = self._step(states, k + 1)[1]
        return states

    @cached_property
    def _greedy(self) -> Powers:
        """The periods that take the least letters among those that lead one period nearer to the end."""
        powers, system = self.powers, self.system
        near, digits = self.tail[0], list[Bdd]()
        for level in range(self.count.bit_length()):
            # A state not yet near is 2^level periods farther than its nearest successor at that level.
            best = powers.power(level) & ~near & system.advance(near)
            farther = best.exists(powers.then)
            for k in reversed(range(level)):
                digit = system.advance(digits[k])
                own = farther & ~best.apply_exists(AND, ~digit, powers.then)
                best &= own.equiv(digit)
                digits[k] |= own
            digits.append(farther)
            near |= farther
        moves, carry = powers.labelled & near & system.advance(near), system.true
        for digit in digits:
            after = system.advance(digit)
            moves, carry = moves & digit.equiv(after ^ carry), carry & after
        moves &= ~carry
        for bit in self._bits:
            unset = ~system.var(bit)
            moves &= unset | ~moves.apply_exists(AND, unset, powers.labels & powers.then)
        return powers.restricted(moves)

    def _in_order(self, steps: Sequence[list[int]]) -> Sequence[list[int]]:
        return steps[::-1] if self.mirrored else steps
