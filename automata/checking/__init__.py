"""From a question to its answer: the driver, the race of engines, results and certificates."""
