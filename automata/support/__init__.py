"""What all other code stands on: errors, limits, notes, text, numbers, files and processes."""
