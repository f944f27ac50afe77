"""Standard streams that lose no result, and on which a lost remark does no harm."""

from __future__ import annotations

import io
import os
import sys
from typing import Any


class _Forgiving(io.FileIO):
    """A note that cannot be shown must not cost the answer, nor change the exit code."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if sys.__stderr__ and sys.stderr is sys.__stderr__:
        buffer = io.BufferedWriter(_Forgiving(2, "w", closefd=False))
        sys.stderr = io.TextIOWrapper(
            buffer, sys.__stderr__.encoding, "backslashreplace", line_buffering=True
        )
    if sys.__stdout__ and sys.stdout is sys.__stdout__ and isinstance(sys.__stdout__.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, Python drops whatever a short write leaves over.
        sys.stdout = open(1, "w", buffering=1, closefd=False)  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
