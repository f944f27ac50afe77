"""Trying the shortest words on the operands themselves, which takes no translation."""

from __future__ import annotations

import time

from automata.checking.question import Question
from automata.support.status import report_known


class Enumeration:
    def __init__(self, question: Question) -> None:
        self.question = question
        self._codes = [0]

    @property
    def cleared(self) -> int:
        """There is no witness up to this length."""
        return len(self._codes) - 1

    def go_on(self, seconds: float) -> list[int] | None:
        """The codes of the first shortest witness, if it turns up in that time."""
        question, codes = self.question, self._codes
        deadline = time.process_time() + seconds
        while time.process_time() < deadline and self.cleared != question.max_length:
            if question.replay([question.alphabet.letter(code) for code in codes]):
                return codes
            for k in reversed(range(len(codes))):
                codes[k] = (codes[k] + 1) % question.alphabet.size
                if codes[k]:
                    break
            else:
                codes.append(0)
                report_known(f"no word up to length {self.cleared:,}")
        return None
