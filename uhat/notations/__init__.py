"""The notations that this package adds, and the registry of all notations."""
