"""One line on the terminal that shows long work going on.

The supervising process draws it. The working process wipes it before anything that it prints.
"""

from __future__ import annotations

import os
import sys
import time
from typing import Any, Self, TextIO

from automata.support import status

_QUIET_SECONDS = 1.0
_WIPE = "\r\x1b[K"
_SHOW_CURSOR = "\x1b[?25h"


def _on_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _draw(text: str) -> None:
    os.write(2, text.encode(errors="replace"))


class StatusLine:
    """Shows the seconds spent and what is known, while the command prints nothing."""

    def __init__(self) -> None:
        self._enabled = _on_terminal()
        self._known = "working"
        self._quiet_until = time.monotonic() + _QUIET_SECONDS
        self._farewell = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *fault: object) -> None:
        if self._enabled and self._farewell:
            _draw(self._farewell)

    def watch(self, kind: str, value: Any) -> None:
        if kind == "known":
            self._known = value
        elif kind == "typing":
            self._enabled = _on_terminal() and not value
        elif kind == "display":
            # A progress bar that is killed leaves the cursor hidden.
            self._quiet_until, self._farewell = float("inf"), _WIPE + _SHOW_CURSOR
        elif kind == "printing" and self._farewell in ("", _WIPE):
            self._quiet_until, self._farewell = time.monotonic() + _QUIET_SECONDS, ""
        elif kind == "tick" and self._enabled and time.monotonic() > self._quiet_until:
            columns = os.get_terminal_size(2).columns or 80
            _draw(_WIPE + f"{value:.0f} s: {self._known}"[: columns - 1] + "\r")
            self._farewell = _WIPE


def wipe_before_printing(started: float) -> None:
    """In the working process. `started` is when the command began."""
    if _on_terminal():
        last = [started]
        sys.stdout, sys.stderr = _Wiping(sys.stdout, last), _Wiping(sys.stderr, last)


class _Wiping:
    def __init__(self, stream: TextIO, last: list[float]) -> None:
        self._stream, self._last = stream, last

    def write(self, text: str) -> int:
        silence = time.monotonic() - self._last[0]
        if silence > _QUIET_SECONDS / 10:
            status.send("printing", None)
            if silence > _QUIET_SECONDS * 0.9:
                time.sleep(0.02)  # For a line that is being drawn just now.
                _draw(_WIPE)
            self._last[0] = time.monotonic()
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
