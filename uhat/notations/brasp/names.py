"""Names for generated lines."""

from __future__ import annotations

import re
from collections.abc import Iterable


class Names:
    """Hands out distinct identifiers that are valid in both B-RASP and the DSL, but for `reserved`."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._suffixes = dict.fromkeys(reserved, 1)

    def fresh(self, wish: str) -> str:
        name = stem = re.sub(r"^(?=Q_|MOD_[0-9]|[^A-Za-z])|^$", "v", re.sub(r"[^A-Za-z0-9_]", "_", wish))
        while name in self._suffixes:
            self._suffixes[stem] += 1
            name = f"{stem}{'_' if stem != 'Q' else ''}{self._suffixes[stem]}"
        self._suffixes[name] = 1
        return name
