"""The routes are engines that need no circuit: they work on a question's operands as they were read."""

from automata.checking.evidence import EVIDENCE, Evidence
from automata.engines import COUNTERS, PROVING_ROUTES, ROUTES

ROUTES.update(
    {
        "unroll": "uhat.routes.unroll.search:search",
        "first-order": "uhat.routes.first_order.search:search",
        "search": "uhat.routes.search:search",  # It starts last, since it must first load numpy.
    }
)
PROVING_ROUTES.add("first-order")
COUNTERS.append("uhat.routes.search:count_by_running")
EVIDENCE["first-order"] = Evidence(
    read="uhat.routes.first_order.certificate:read_cases", proves="uhat.routes.first_order.certificate:proves"
)
