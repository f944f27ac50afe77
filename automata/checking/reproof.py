"""Checking a certificate that another compiler wrote.

Its invariant is about a circuit that the SPECs no longer give, or its instances are about heads that are
now numbered or encoded otherwise. That says nothing about today's translation. So the claim is proved
again, and it is the new certificate that gets checked.
"""

from __future__ import annotations

from collections.abc import Sequence

from automata.checking.certificates import Check, check_certificate
from automata.checking.driver import decide
from automata.language import Language
from automata.support.errors import LimitReached
from automata.support.limits import Limits
from automata.support.notes import note
from automata.support.source import Source

_OUTDATED = "the certificate does not fit what these SPECs now compile to"


def check_or_prove_again(
    source: Source, operands: Sequence[Language], assume: Language | None, limits: Limits
) -> Check:
    check = check_certificate(source, operands, assume, limits)
    if not check.outdated or check.question is None:
        return check
    kind, max_length = check.question.kind, check.question.max_length
    # `decide` checks each certificate that it writes.
    result = decide(kind, operands, limits, assume=assume, max_length=max_length, first=False, certify=True)
    if result.answer is None:
        raise LimitReached(f"{_OUTDATED}, and a new proof stopped: {result.reason}")
    if not result.answer:
        return check._replace(fault=f"{check.fault}; for these SPECs the claim is false")
    note(f"{_OUTDATED}, so the claim was proved again")
    return check._replace(fault=None)
