"""Writing files so that a failure leaves the old one whole."""

from __future__ import annotations

import contextlib
import os
import re
import stat

from automata.errors import InputError, Place

_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/[0-9]+)|/proc/self/fd/[0-9]+")


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file in one step. A device or a pipe is written to directly."""
    data = content.encode() if isinstance(content, str) else content
    try:
        mode = os.stat(path).st_mode if os.path.exists(path) else None
        if _DESCRIPTOR.fullmatch(os.path.abspath(path)):
            # It may be redirected to a file that holds earlier output.
            with open(path, "ab") as stream:
                stream.write(data)
        elif mode is None or stat.S_ISREG(mode):
            _replace(os.path.realpath(path), data, mode)
        else:
            with open(path, "wb") as stream:
                stream.write(data)
    except OSError as fault:
        raise _unwritable(path, (fault.strerror or str(fault)).lower()) from None


def require_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a hopeless path before long work is spent on its content."""
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        raise _unwritable(path, "it is a folder")
    if not os.path.exists(path) and not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
        raise _unwritable(path, "its folder is missing or read-only")


def _replace(target: str, data: bytes, mode: int | None) -> None:
    draft = os.path.join(os.path.dirname(target), f".uhat-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(data)
        if mode is not None:
            os.chmod(draft, stat.S_IMODE(mode))
        os.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def _unwritable(path: str | os.PathLike[str], cause: str) -> InputError:
    return InputError(f"cannot write the file: {cause}", "choose another path", Place(os.fspath(path)))


def cache_folder() -> str | None:
    """The user's own folder for what can be computed again, if it can be made."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    folder = os.path.join(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "uhat")
    if not os.path.isabs(folder):
        return None
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
    except OSError:
        return None
    return os.path.realpath(folder)
