"""Property-directed reachability in ABC, where that is installed."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile

from automata.circuit.circuit import Circuit
from automata.engines import bmc
from automata.search import Proved, Request, Search
from automata.support.errors import LimitReached
from automata.support.processes.child import die_with_parent


def abc_program() -> str | None:
    return next(filter(None, map(shutil.which, ("berkeley-abc", "yosys-abc"))), None)


def search(circuit: Circuit, request: Request) -> Search:
    from automata.exports.aiger import write_aiger

    program = abc_program()
    if program is None or request.certify:
        cause = "gives no certificate" if program else "is not installed as berkeley-abc or yosys-abc"
        raise LimitReached(f"ABC {cause}; choose another --engine")
    if request.max_length is not None:
        return (yield from bmc.search(circuit, request))  # `pdr` cannot stop at a length.
    yield 0
    # A file without a name leaves nothing behind when this process is killed.
    with tempfile.TemporaryFile() as file:
        file.write(write_aiger(circuit, request.limits))
        file.seek(0)
        report = subprocess.run(
            [program, "-s", "-c", f"read_aiger /dev/fd/{file.fileno()}; pdr"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd=os.sep,
            pass_fds=(file.fileno(),),
            preexec_fn=die_with_parent,
            check=False,
        ).stdout
    # ABC exits with 0 on errors too, so only its words count.
    if "Property proved" in report:
        return Proved()
    if "was asserted" in report:
        return (yield from bmc.search(circuit, request))
    raise LimitReached("ABC gave no verdict; choose another --engine")
