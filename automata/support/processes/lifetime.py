"""Making a process end with its parent, even one that is killed outright."""

from __future__ import annotations

import os
import signal
import sys
import time

_SET_PARENT_DEATH_SIGNAL = 1
_WATCH_SECONDS = 0.2


def die_with_parent() -> None:
    """Call it first in a new process. It holds across `exec`, in native code, and while paused."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    else:
        start_watchdog()


def start_watchdog() -> None:
    """Fork a process that kills this one once its parent is gone, and that itself ends with this one.

    A thread would not do, since a solver holds the interpreter's lock for as long as it runs.
    """
    import psutil

    ward, parent = psutil.Process(), os.getppid()
    if os.fork():
        return
    try:
        os.setpgid(0, 0)  # Signals for the ward's group must not pause or end its watchdog.
        os.closerange(0, min(os.sysconf("SC_OPEN_MAX"), 1 << 16))  # Readers wait for pipes to close.
        while os.getppid() == ward.pid:
            if ward.ppid() != parent:
                ward.kill()
            time.sleep(_WATCH_SECONDS)
    finally:
        os._exit(0)
