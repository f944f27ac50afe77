"""`uhat subset`: is every word of one SPEC in another?"""

from __future__ import annotations

from uhat.cli.questions import compare as run
from uhat.cli.questions import configure_comparison as configure

__all__ = ["EXAMPLE", "configure", "run"]

EXAMPLE = "uhat subset 're:(ab)+' 'ltl:G(a -> X b)'"
