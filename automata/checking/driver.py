"""From a question to its answer."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from automata.alphabet import Letter
from automata.checking.enumeration import Enumeration
from automata.checking.portfolio import STRATEGIES, settle
from automata.checking.product import first_witness
from automata.checking.properties import NOTHING_KNOWN, Properties
from automata.checking.question import Kind, Question
from automata.checking.result import Result
from automata.circuit.builder import CannotMirror
from automata.circuit.circuit import Circuit
from automata.language import Language
from automata.search import Found, Request
from automata.support.errors import InputError, InternalError, LimitReached
from automata.support.limits import Exhausted, Limits
from automata.support.numbers import format_grouped
from automata.support.processes.status import report_known

ENGINES = tuple(dict.fromkeys(STRATEGIES.values()))

_PATIENCE_GROWTH = 4


def decide(
    kind: Kind,
    operands: Sequence[Language],
    limits: Limits,
    *,
    assume: Language | None = None,
    max_length: int | None = None,
    engine: str | None = None,
    first: bool = True,
    span: slice | None = None,
    certify: bool = False,
) -> Result:
    """Answer in this process. The caller holds it to the time and memory of `limits`."""
    if engine not in (None, *ENGINES):
        raise InputError(f"there is no engine {engine!r}", f"choose one of: {', '.join(ENGINES)}")
    if engine == "abc" and certify:
        raise InputError("ABC gives no certificate", "choose another engine")
    if max_length is not None and (type(max_length) is not int or max_length < 1):
        raise InputError(f"max_length must be a whole number from 1, not {max_length!r}")
    if span is not None and not _is_plain(span):
        raise InputError(f"{span!r} is not a slice of consecutive letters", "write it as slice(100, 200)")
    start = time.monotonic()
    question = Question(kind, tuple(operands), assume, max_length)
    # A certificate must cover the bound too, so there it is a counter in the circuit.
    request = Request(limits, None if certify else max_length, span, first, certify)
    report_known(NOTHING_KNOWN)
    try:
        result = _answer(question, request, engine)
    except LimitReached as stop:
        result = Result(question=kind, answer=None, reason=str(stop))
    return replace(
        result, seconds=time.monotonic() - start, max_length=max_length, assumed=assume is not None
    )


def _is_plain(span: object) -> bool:
    if not isinstance(span, slice) or span.step not in (None, 1):
        return False
    return isinstance(span.start, int | None) and isinstance(span.stop, int | None)


def _answer(question: Question, request: Request, engine: str | None) -> Result:
    if engine in (None, "explicit") and not request.certify:
        with suppress(Exhausted):
            witness = first_witness(question, request.limits)
            if witness is None:
                return Result(question=question.kind, answer=True, engine="explicit")
            return _refuted(
                question, request, Found.of_word(witness.codes, request), "explicit", witness.side
            )
    trial, patience = Enumeration(question), 1
    while True:
        start = time.process_time()
        try:
            circuit = question.circuit(request.limits, patience=patience, count_length=request.certify)
            break
        except Exhausted:
            patience *= _PATIENCE_GROWTH
        # A model that is hard to translate often has a short witness all the same.
        if engine is None and (word := trial.go_on((time.process_time() - start) / 4)):
            return _refuted(question, request, Found.of_word(word, request), "trial", "left")
        if request.excludes(trial.cleared + 1):
            return Result(question=question.kind, answer=True, engine="trial")
    properties = settle(circuit, request, engine, lambda: _mirror(question, circuit, request))
    found = properties.found
    if found is None:
        return Result(
            question=question.kind,
            answer=True,
            engine=properties.engines,
            certificate=_certificate(question, circuit, properties) if request.certify else None,
        )
    result = _refuted(
        question,
        request,
        found,
        properties.engines,
        "left" if properties.all[0].outcome is found else "right",
    )
    return replace(result, shortest=properties.cleared >= found.length - 1, first=request.first)


def _mirror(question: Question, circuit: Circuit, request: Request) -> Circuit | None:
    """The circuit for words read backwards, if it needs fewer guesses. Certificates read forwards."""
    if not circuit.guesses or request.certify:
        return None
    try:
        mirrored = question.circuit(request.limits, patience=1, mirrored=True)
    except (CannotMirror, Exhausted, LimitReached):
        return None
    return mirrored if mirrored.guesses < circuit.guesses else None


def _certificate(question: Question, circuit: Circuit, properties: Properties) -> str:
    from automata.checking.certificates import fault_in, write_certificate

    invariant = properties.invariant()
    report_known("the answer is yes, and its certificate is being checked")
    if fault := fault_in(invariant, circuit):
        raise InternalError(f"the proof by {properties.engines} does not check: {fault}")
    return write_certificate(question, circuit, invariant)


def _refuted(question: Question, request: Request, found: Found, engine: str, side: str) -> Result:
    def letters(codes: Sequence[int]) -> tuple[Letter, ...]:
        return tuple(map(question.alphabet.letter, codes))

    low, high = request.span_in(found.length)
    request.limits.check_size(
        high - low, f"the slice of the witness of length {format_grouped(found.length)}"
    )
    whole = len(found.start) == found.length
    if whole:
        report_known(f"a witness of length {found.length:,} is being replayed")
        # Replay bypasses every translation, so a faulty one cannot fake a witness.
        side = question.replay(letters(found.start)) or ""
        if not side:
            raise InternalError(f"the witness that {engine} found does not replay on the input")
    return Result(
        question=question.kind,
        answer=False,
        engine=engine,
        length=found.length,
        witness=letters(found.start) if whole else None,
        prefix=None if whole else letters(found.start),
        slice=None if found.span is None else letters(found.span),
        shortest=True,
        first=True,
        replayed=whole,
        accepted_by=None if question.kind == "empty" else "left" if side == "left" else "right",
        _alphabet=question.alphabet,
    )
