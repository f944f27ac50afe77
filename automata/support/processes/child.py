"""One function call in a child process.

No cooperative check can stop a native BDD or SAT operation, so long work runs where it can be killed.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import automata
from automata.notation import NOTATIONS
from automata.support import status
from automata.support.errors import Error, InternalError, LimitReached

_SET_PARENT_DEATH_SIGNAL = 1
_START = (
    "import pickle, sys; job = open(int(sys.argv[1]), 'rb'); sys.path[:], folders = pickle.load(job); "
    "import automata; automata.__path__ = folders; "
    "from automata.support.processes.child import resume; resume(job, int(sys.argv[2]), int(sys.argv[3]))"
)


class Child:
    """A running call. Its last message is ("result", value), ("error", exception) or ("died", text)."""

    def __init__(self, function: Callable[..., object], *args: object) -> None:
        self.descriptor, writer = os.pipe()
        self._buffer = bytearray()
        self._process: Any = None
        self._stopped = False
        try:
            self.pid = (
                self._fork(writer, function, args) if _can_fork() else self._spawn(writer, function, args)
            )
        except BaseException:
            os.close(self.descriptor)
            raise
        finally:
            os.close(writer)

    def fileno(self) -> int:
        return self.descriptor

    def receive(self) -> list[tuple[str, Any]]:
        """The messages that have arrived. Call it when the descriptor is readable."""
        data = os.read(self.descriptor, 1 << 20)
        if not data:
            return [("died", self.stop())]
        self._buffer += data
        messages = []
        while len(self._buffer) >= (end := 8 + int.from_bytes(self._buffer[:8], "little")):
            messages.append(pickle.loads(self._buffer[8:end]))
            del self._buffer[:end]
        return messages

    def megabytes(self) -> float:
        """The memory of the child and its descendants, less the pages that they still share with us."""
        import psutil

        linux, usage = sys.platform == "linux", []
        for process in self._family():
            with contextlib.suppress(psutil.Error, OSError):  # The process may have ended meanwhile.
                usage.append(process.memory_full_info() if linux else process.memory_info())
        # A kernel without /proc/PID/smaps tells only the resident size.
        total: int = sum(getattr(held, "uss", held.rss) for held in usage)
        if len(usage) > 1 and hasattr(usage[0], "pss"):
            # Pages that the descendants share among themselves are private to none of them.
            own = psutil.Process().memory_full_info()
            total = max(total, sum(held.pss for held in usage) + own.pss - own.rss)
        return total / 2**20

    def stop(self) -> str:
        """End the child and its descendants, and say how it ended."""
        if self._stopped:
            return "stopped"
        self._stopped = True
        # On Linux our descendants die with their parents, which saves looking for them.
        others = [] if sys.platform == "linux" else self._family()
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)
        for process in others:
            with contextlib.suppress(Exception):
                process.kill()
        os.close(self.descriptor)
        try:
            code = (
                self._process.wait()
                if self._process
                else os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            )
        except ChildProcessError:  # The host program ignores SIGCHLD.
            return "an unknown cause"
        return f"signal {-code}" if code < 0 else f"exit code {code}"

    def _family(self) -> list[Any]:
        import psutil

        try:
            process = psutil.Process(self.pid)
            return [process, *process.children(recursive=True)]
        except psutil.Error:
            return []

    def _fork(self, writer: int, function: Callable[..., object], args: tuple[object, ...]) -> int:
        _flush()
        parent = os.getpid()
        with warnings.catch_warnings():
            # Python counts the idle threads of BDD managers, which the child never touches.
            warnings.simplefilter("ignore", DeprecationWarning)
            pid = os.fork()
        if pid == 0:
            os.close(self.descriptor)
            _serve(writer, parent, lambda: function(*args))
        return pid

    def _spawn(self, writer: int, function: Callable[..., object], args: tuple[object, ...]) -> int:
        """Start a fresh interpreter. Unlike multiprocessing, it does not import the caller's script."""
        import subprocess

        job = pickle.dumps((sys.path, list(automata.__path__))) + pickle.dumps((NOTATIONS, function, args))
        reader, feeder = os.pipe()
        with open(feeder, "wb") as feed:
            try:
                command = [sys.executable, "-P", "-c", _START, str(reader), str(writer), str(os.getpid())]
                self._process = subprocess.Popen(command, pass_fds=(reader, writer))
            finally:
                os.close(reader)
            feed.write(job)
        return int(self._process.pid)


def die_with_parent() -> None:
    """On Linux, have the kernel kill this process when its parent ends."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def resume(job: Any, writer: int, parent: int) -> NoReturn:
    """The entry point of a spawned child."""

    def call() -> object:
        notations, function, args = pickle.load(job)
        NOTATIONS.update(notations)
        return function(*args)

    os.set_inheritable(writer, False)
    _serve(writer, parent, call)


def _can_fork() -> bool:
    # A fork is ten times quicker than a fresh interpreter, but copies the locks that other threads
    # hold, and breaks PyTorch's thread pool.
    return sys.platform == "linux" and threading.active_count() == 1 and "torch" not in sys.modules


def _serve(writer: int, parent: int, call: Callable[[], object]) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C, by stopping us.
        die_with_parent()
        if os.getppid() == parent:
            status.connect(writer)
            kind, value = _outcome(call)
            _flush()
            status.send(kind, value)
    finally:
        os._exit(0)


def _outcome(call: Callable[[], object]) -> tuple[str, object]:
    try:
        return "result", call()
    except (Error, OSError) as fault:
        return "error", fault
    except MemoryError:
        return "error", LimitReached("the work ran out of memory; raise --memory")
    except BaseException as fault:
        import traceback

        if os.environ.get("UHAT_DEBUG"):
            traceback.print_exc()
        frame = traceback.extract_tb(fault.__traceback__)[-1]
        where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        return "error", InternalError(f"{type(fault).__name__} at {where}: {fault}")


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError, AttributeError):
            stream.flush()
