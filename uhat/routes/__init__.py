"""Engines that need no translation: they work on a question's operands as they were read."""

from automata.engines import ROUTES

ROUTES.update()
