"""A module for each tool, with its `SYNTAXES` and, if we write for it, its `SPELLING`."""
