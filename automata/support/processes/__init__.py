"""Work in child processes, which can be stopped at any moment."""
