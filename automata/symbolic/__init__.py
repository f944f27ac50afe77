"""Automata over sets of propositions, whose edges carry Boolean functions in place of lists of letters."""
