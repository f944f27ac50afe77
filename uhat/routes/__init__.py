"""Engines that need no translation: they work on a question's operands as they were read."""

from automata.engines import COUNTERS, ROUTES

ROUTES.update(search="uhat.routes.search:search")
COUNTERS.append("uhat.routes.search:count")
