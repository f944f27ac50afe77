"""The engines. Each is a module with a generator `search(circuit, request)`; see `automata.search`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from automata.circuit.circuit import Circuit
    from automata.search import Request, Search


class Engine(NamedTuple):
    """Its ranks say when the race starts it, from 0, for each shape of circuit."""

    option: str  # The name that `--engine` and results use. Engines of one kind share it.
    checker_rank: int  # The circuit has an error latch, as when a model checks each position of a long word.
    deterministic_rank: int  # It has neither guesses nor propositions.
    other_rank: int
    mirrors: bool = True  # It can use the circuit that reads words from their end.
    thorough: bool = False  # It waits for the slow merging of equal latches.


ENGINES = {
    "explicit": Engine("explicit", 1, 1, 5, mirrors=False),
    "bmc": Engine("sat", 3, 2, 0, mirrors=False),
    "pdr": Engine("sat", 2, 3, 1, thorough=True),
    "forward": Engine("bdd", 5, 5, 4),
    "backward": Engine("bdd", 4, 0, 2),
    "squaring": Engine("squaring", 0, 4, 6),
    "abc": Engine("abc", 6, 6, 3),
}


# Engines that work on the operands themselves, and so wait for no translation. `uhat.routes` fills this.
# By its name for `--engine`, each is "module:function" of a generator `search(question, request)`.
ROUTES: dict[str, str] = {}


def start_search(engine: str, circuit: Circuit, request: Request) -> Search:
    search: Search = import_module(f"{__name__}.{engine}").search(circuit, request)
    return search
