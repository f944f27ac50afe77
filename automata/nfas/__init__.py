"""Automata as other tools write them, deterministic or not."""
