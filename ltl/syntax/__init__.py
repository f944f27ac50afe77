"""How formulas are spelt: in our own syntax, and in those of other tools."""
