"""From a question to its answer. `_answer` lists the steps."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from automata.alphabet import Letter
from automata.checking.enumeration import Enumeration
from automata.checking.portfolio import settle
from automata.checking.product import first_witness
from automata.checking.properties import NOTHING_KNOWN, Properties
from automata.checking.question import Kind, Question, Side
from automata.checking.result import Result
from automata.circuit.builder import CannotMirror
from automata.circuit.circuit import Circuit
from automata.engines import ENGINES, ROUTES
from automata.language import Language
from automata.notation import call
from automata.search import Found, Request, advance
from automata.support.errors import InputError, InternalError, LimitReached
from automata.support.limits import Exhausted, Limits
from automata.support.numbers import format_grouped
from automata.support.status import report_known

ENGINE_OPTIONS = (*dict.fromkeys(engine.option for engine in ENGINES.values()), *ROUTES)

_PATIENCE_GROWTH = 4


class Verdict(NamedTuple):
    """What a step found: a witness that is not yet replayed, or with none a proof."""

    engine: str
    found: Found | None = None
    side: Side = "left"  # The operand that accepts the witness.
    shortest: bool = True
    first: bool = True
    certificate: str | None = None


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
    if engine not in (None, *ENGINE_OPTIONS):
        raise InputError(f"there is no engine {engine!r}", f"choose one of: {', '.join(ENGINE_OPTIONS)}")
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
    verdict = (
        _force_route(question, request, engine)
        or _compare_tables(question, request, engine)
        or _translate_and_search(question, request, engine)
    )
    if verdict.found is not None:
        return _replay(question, request, verdict)
    return Result(question=question.kind, answer=True, engine=verdict.engine, certificate=verdict.certificate)


def _force_route(question: Question, request: Request, engine: str | None) -> Verdict | None:
    if engine not in ROUTES:
        return None
    search = call(ROUTES[engine], question, request)
    while isinstance(news := advance(search), int):
        if request.excludes(news + 1):
            return Verdict(engine)
    if isinstance(news, Found):
        return (
            Verdict(engine) if request.excludes(news.length) else Verdict(engine, news, first=request.first)
        )
    return Verdict(engine, certificate=news.certificate)


def _compare_tables(question: Question, request: Request, engine: str | None) -> Verdict | None:
    """Settles most questions about DFAs and regexes alone."""
    if engine in (None, "explicit") and not request.certify:
        with suppress(Exhausted):
            word = first_witness(question, request.limits)
            return (
                Verdict("explicit", Found.of_word(word.codes, request), word.side)
                if word
                else Verdict("explicit")
            )
    return None


def _translate_and_search(question: Question, request: Request, engine: str | None) -> Verdict:
    """Translation gets ever longer turns. Between them, short words are tried on the operands themselves."""
    words, patience = Enumeration(question), 1
    while True:
        start = time.process_time()
        try:
            circuit = question.circuit(request.limits, patience=patience, count_length=request.certify)
        except Exhausted:
            patience *= _PATIENCE_GROWTH
        else:
            return _search(question, circuit, request, engine)
        if engine is None and (word := words.go_on((time.process_time() - start) / 4)):
            return Verdict("trial", Found.of_word(word, request))
        if request.excludes(words.cleared + 1):
            return Verdict("trial")


def _search(question: Question, circuit: Circuit, request: Request, engine: str | None) -> Verdict:
    properties = settle(circuit, request, engine, lambda: _mirror(question, circuit, request))
    if (found := properties.found) is None:
        certificate = _certificate(question, circuit, properties) if request.certify else None
        return Verdict(properties.engines, certificate=certificate)
    side: Side = "left" if properties.all[0].outcome is found else "right"
    return Verdict(properties.engines, found, side, properties.cleared >= found.length - 1, request.first)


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


def _replay(question: Question, request: Request, verdict: Verdict) -> Result:
    found, engine = verdict.found, verdict.engine
    side: Side | None = verdict.side
    assert found is not None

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
        side = question.replay(letters(found.start))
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
        shortest=verdict.shortest,
        first=verdict.first,
        replayed=whole,
        accepted_by=None if question.kind == "empty" else side,
        _alphabet=question.alphabet,
    )
