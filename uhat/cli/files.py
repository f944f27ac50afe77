"""Seeing that no file of a command is lost to another of its files."""

from __future__ import annotations

import filecmp
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from automata.errors import InputError, Place
from uhat.cli.output import print_note


class OutputFile(str):
    """The argparse type of a file that the command writes."""


@contextmanager
def guarding_files(args: Namespace) -> Iterator[None]:
    """Refuse two outputs in one file. If an output replaces an input, keep the input beside it."""
    given = [value for value in vars(args).values() if isinstance(value, str) and value != "-"]
    outputs: dict[str, str] = {}
    for path in given:
        if isinstance(path, OutputFile) and not path.startswith(("/dev/", "/proc/")):
            if os.path.realpath(path) in outputs:
                raise InputError(
                    "two outputs would go to the same place", "give each its own file", Place(path)
                )
            outputs[os.path.realpath(path)] = path
    inputs = {
        os.path.realpath(path) for path in given if not isinstance(path, OutputFile) and os.path.isfile(path)
    }
    copies = {outputs[path]: _copy(outputs[path]) for path in inputs.intersection(outputs)}
    try:
        yield
    finally:
        for path, copy in copies.items():
            if filecmp.cmp(path, copy, shallow=False):
                os.unlink(copy)
            else:
                print_note(f"{path} was an input too, so its old content is now in {copy}")


def _copy(path: str) -> str:
    import shutil

    stem, extension = os.path.splitext(path)
    names = (f"{stem}.old{number if number > 1 else ''}{extension}" for number in count(1))
    return shutil.copy2(path, next(name for name in names if not os.path.lexists(name)))
