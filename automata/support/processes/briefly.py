"""Trying a call in this process for a moment, before children are started for it."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, TypeVar

Value = TypeVar("Value")

_TICK_SECONDS = 0.01


class _Overdue(BaseException):
    """Raised wherever the call happens to be, as `KeyboardInterrupt` is."""


def try_briefly(call: Callable[[], Value], seconds: float = 0.06) -> Value | None:
    """The result of `call()`, or None if it needs more than that much processor time, imports apart.

    The call must change nothing that outlives it, since it may be abandoned at any point. Native code may
    swallow the interruption or raise another error in its place. So it comes again at each tick, and nothing
    that the call gives after the first is believed.
    """
    if threading.current_thread() is not threading.main_thread():
        return None
    report_unraisable = sys.unraisablehook

    def attempt() -> Value:
        return call()

    def tick(number: int, frame: FrameType | None) -> None:
        nonlocal seconds
        if _is_within(frame, attempt.__code__) and (seconds := seconds - _TICK_SECONDS) <= 0:
            raise _Overdue

    def unraisable(event: Any) -> None:
        if event.exc_type is not _Overdue:  # It struck in a finaliser, which no exception can leave.
            report_unraisable(event)

    handler, sys.unraisablehook = signal.signal(signal.SIGVTALRM, tick), unraisable
    signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)
    try:
        value = attempt()
    except (_Overdue, Exception):
        if seconds > 0:
            raise
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        sys.unraisablehook = report_unraisable
    return value if seconds > 0 else None


def _is_within(frame: FrameType | None, function: CodeType) -> bool:
    """An import on the way does not count, since one that is cut short may fail when it is tried again."""
    while frame is not None and "importlib._bootstrap" not in frame.f_code.co_filename:
        if frame.f_code is function:
            return True
        frame = frame.f_back
    return False
