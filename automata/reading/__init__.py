"""What the readers of all notations share: options, lists of symbols, grammars and JSON."""
