"""Build models and formulas in Python. What comes out is a SPEC like any other."""

from uhat.building.arrays import from_arrays
from uhat.building.formulas import Temporal, holds, position_mod
from uhat.building.values import ModelBuilder, Signal

__all__ = ["ModelBuilder", "Signal", "Temporal", "from_arrays", "holds", "position_mod"]
