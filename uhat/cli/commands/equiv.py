"""`uhat equiv`: do two SPECs accept the same words?"""

from __future__ import annotations

from uhat.cli.questions import compare as run
from uhat.cli.questions import configure_comparison as configure

__all__ = ["EXAMPLE", "configure", "run"]

EXAMPLE = "uhat equiv 'ltl:b & Y a' 're:.*ab'"
