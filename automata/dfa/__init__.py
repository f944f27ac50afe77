"""Deterministic automata with listed states, and the ways between them and circuits."""
