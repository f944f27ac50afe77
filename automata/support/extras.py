"""Other libraries: whether an optional one is there, and importing only a part of one."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec

from automata.support.errors import InputError


def require_extra(extra: str, *modules: str) -> None:
    """Say what to install unless all of `modules` are there. Imports none of them."""
    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f"this needs {module}, which comes with the extra uhat[{extra}]",
                f"in a clone of uhat, run: pip install '.[{extra}]'",
            )


@contextmanager
def submodules_only(package: str) -> Iterator[None]:
    """Imports in the block skip the package's slow `__init__`. A later import of the package runs it."""
    if package in sys.modules or (spec := find_spec(package)) is None:
        yield
        return
    sys.modules[package] = module_from_spec(spec)
    try:
        yield
    finally:
        del sys.modules[package]
