"""Compiling sparse models, such as people write, to a formula, one value at a time."""
