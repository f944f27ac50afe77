"""Trying a call in this process for a moment, before children are started for it."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

Value = TypeVar("Value")

_TICK_SECONDS = 0.01


class _Overdue(BaseException):
    """Raised wherever the call happens to be, as `KeyboardInterrupt` is."""


def try_briefly(call: Callable[[], Value], seconds: float = 0.06) -> Value | None:
    """The result of `call()`, or None if it needs more than that much processor time, imports apart.

    The call must change nothing that outlives it, since it may be abandoned at any point.
    """
    if threading.current_thread() is not threading.main_thread():
        return None
    caller, report_unraisable = sys._getframe(), sys.unraisablehook
    ticking = True

    def tick(number: int, frame: FrameType | None) -> None:
        nonlocal seconds
        if not ticking:
            return
        # An import that is cut short may fail when it is tried again.
        while frame not in (None, caller) and "importlib._bootstrap" not in frame.f_code.co_filename:
            frame = frame.f_back
        if frame is caller and (seconds := seconds - _TICK_SECONDS) <= 0:
            raise _Overdue
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS)

    def unraisable(event: Any) -> None:
        """An exception cannot leave a finaliser, so it is raised again a tick later."""
        if event.exc_type is _Overdue:
            signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS)
        else:
            report_unraisable(event)

    handler, sys.unraisablehook = signal.signal(signal.SIGVTALRM, tick), unraisable
    try:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS)
            return call()
        finally:
            ticking = False
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _Overdue:
        return None
    finally:
        signal.signal(signal.SIGVTALRM, handler)
        sys.unraisablehook = report_unraisable
