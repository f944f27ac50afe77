"""Text as people save it, decoded and cleaned in one place for every reader."""

from __future__ import annotations

import json
import re
import sys
import unicodedata
from dataclasses import dataclass, field

from automata.support.errors import InputError, Place
from automata.support.limits import MAX_FILE_BYTES
from automata.support.notes import note
from automata.support.status import report_typing

# What word processors and PDF viewers put in place of ASCII. Readers apply it outside quoted symbols.
LOOKALIKES = {
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000\u200b\u2060\ufeff", " "),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("−–", "-"),
}


@dataclass(frozen=True)
class Source:
    """A named text in Unicode NFC whose lines end in a bare line feed."""

    name: str
    text: str
    _remarks: set[str] = field(default_factory=set, init=False, compare=False, repr=False)

    @classmethod
    def of_text(cls, text: str, name: str = "<text>") -> Source:
        if len(text) > MAX_FILE_BYTES:
            raise _too_large(name)
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        source = cls(name, unicodedata.normalize("NFC", text))
        if not source.text.isascii() and (stray := re.search("[\ud800-\udfff]", source.text)):
            raise source.error(stray.start(), "this is not valid Unicode", "write the text in UTF-8")
        return source

    @classmethod
    def of_bytes(cls, data: bytes, name: str) -> Source:
        """UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
        try:
            return cls.of_text(data.decode(json.detect_encoding(data)), name)
        except UnicodeDecodeError as fault:
            before = fault.object[: fault.start].decode(fault.encoding, "replace")
            place = Place(name, before.count("\n") + 1, len(before) - before.rfind("\n"))
            raise InputError(
                f"this is not {fault.encoding.upper()} text", "save the file as UTF-8", place
            ) from None

    @classmethod
    def of_file(cls, path: str) -> Source:
        """The text of a file, or of standard input for `-`."""
        name = "<stdin>" if path == "-" else path
        return cls.of_bytes(read_bytes(path), name)

    def place(self, offset: int) -> Place:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        line = self.text[start : end if end >= 0 else len(self.text)]
        return Place(self.name, self.text.count("\n", 0, start) + 1, offset - start + 1, line)

    def error(self, offset: int, problem: str, hint: str | None = None) -> InputError:
        return InputError(problem, hint, self.place(offset))

    def remark(self, offset: int, message: str, *, kind: str = "") -> None:
        """A note, at the first place that calls for it, or for one of its `kind`."""
        if (kind or message) not in self._remarks:
            self._remarks.add(kind or message)
            note(f"{self.place(offset)}: {message}")


def read_bytes(path: str) -> bytes:
    """The content of a file, or of standard input for `-`, within the limit on file size."""
    try:
        if path == "-":
            report_typing(sys.stdin.isatty())
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
            report_typing(False)
        else:
            with open(path, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as fault:
        cause = getattr(fault, "strerror", None) or str(fault)
        raise InputError(f"cannot read the file: {cause.lower()}", "check the path", Place(path)) from None
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(path)
    return data


def _too_large(name: str) -> InputError:
    return InputError(f"the input is larger than the limit of {MAX_FILE_BYTES >> 20} MB", None, Place(name))
