"""Building a formula from the top down, on demand and without recursion."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from ltl.formula import Formula, atom
from ltl.rewriting import folded


class Placeholders:
    """Atoms that stand for formulas yet to be built. No definition may depend on itself."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, Formula] = {}
        self._calls: dict[Formula, tuple[Callable[..., Formula], tuple[Hashable, ...]]] = {}

    def later(self, build: Callable[..., Formula], *args: Hashable) -> Formula:
        """The stand-in for `build(*args)`, which is called once and only if the result needs it."""
        if (build, args) not in self._by_key:
            # No symbol holds a line break.
            placeholder = self._by_key[build, args] = atom(f"\n{len(self._by_key)}")
            self._calls[placeholder] = build, args
        return self._by_key[build, args]

    def resolve(self, root: Formula) -> Formula:
        parts: dict[Formula, tuple[Formula, ...]] = {}
        resolved: dict[Formula, Formula] = {}
        stack = [root]
        while stack:
            f = stack[-1]
            if f not in parts:
                build, args = self._calls.get(f, (None, ()))
                parts[f] = (build(*args),) if build else f.args
                stack += [part for part in parts[f] if part not in resolved]
                continue
            stack.pop()
            operands = [resolved[part] for part in parts[f]]
            resolved[f] = operands[0] if f in self._calls else folded(f, *operands)
        return resolved[root]
