"""Public names that load on first use, so that the command line imports only what it runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pkgutil import resolve_name


def on_first_use(
    package: str, names: Sequence[str], homes: Mapping[str, str], prepare: Callable[[], None] = lambda: None
) -> Callable[[str], object]:
    """The `__getattr__` of a package. A name that `homes` does not place is in the package's `api`."""

    def load(name: str) -> object:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        prepare()
        return resolve_name(f"{homes.get(name, f'{package}.api')}:{name}")

    return load
