"""Which atoms plainly exclude each other. A score that tests k of them has k + 1 cases, and not 2^k."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from ltl.formula import FALSE, Formula, Op
from uhat.notations.brasp.expressions import Reference, at, leaves, operands, predicate, replaced
from uhat.notations.brasp.lines import Line, Selector

LETTERS = 0  # The group of the letter at the position itself.
_MOST_GROUPS = 8  # Of one line. A deep program would otherwise have quadratically many.

Claims = dict[int, str]  # For some groups, the letter that must stand there if the expression holds.


class Exclusions:
    """A group is a place in the word: the position itself, or where a search looks from another place.

    Two lines that claim different letters for one place never both hold.
    """

    def __init__(self, lines: Iterable[Line]) -> None:
        self.of_letters: dict[Formula, Formula] = {}  # The lines that test only the letter, spelled out.
        self._claims: dict[str, Claims] = {}
        self._groups: dict[Hashable, int] = {None: LETTERS}
        for line in lines:
            self._claims[line.name] = dict(list(self._line(line).items())[:_MOST_GROUPS])
            atoms = {} if line.search else leaves(line.value)
            if not line.search and all(to.is_letter or f in self.of_letters for f, to in atoms.items()):
                self.of_letters[predicate(line.name)] = replaced(line.value, self.of_letters)
                self.of_letters[predicate(line.name, "j")] = replaced(at("j", line.value), self.of_letters)

    def claims(self, atom: Formula) -> Claims:
        name, is_letter, _ = Reference.of(atom)
        return {LETTERS: name} if is_letter else self._claims.get(name, {})

    def _line(self, line: Line) -> Claims:
        claims = self._conjuncts(line.value, line.search)
        if line.default is None or line.default is FALSE:
            return claims
        return {
            self._group((line.search, group, other)): symbol
            for other, also in list(self._conjuncts(line.default, None).items())[:1]
            for group, symbol in claims.items()
            if symbol == also
        }

    def _conjuncts(self, root: Formula, search: Selector | None) -> Claims:
        return {
            self._group((search, group)) if f.name.startswith("j") else group: symbol
            for f in operands(root, Op.AND)
            if f.op is Op.ATOM
            for group, symbol in self.claims(f).items()
        }

    def _group(self, place: Hashable) -> int:
        return self._groups.setdefault(place, len(self._groups))
