"""Fuzz the readers with atheris: `python -m tests.campaigns.fuzz [TARGET...]`.

Only uhat's own errors may escape. A run goes on past a finding, and keeps one input for each place
in the code that failed.
"""

import argparse
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

STALL_SECONDS = 10  # Of CPU, for one input, with the cost of measuring coverage.
ODD_VALUES = [None, True, 0, -1, 1, 2, 0.5, 2**64, "", "a", "1/0", "1e9999", "9" * 5000, "\ud800", [], {}]


class Stalled(BaseException):
    pass


def mutated_json(data, rng):
    """Byte mutations seldom leave JSON whole, so this replaces, repeats or removes one value."""
    document = json.loads(data)
    containers, slots = [document], []
    for container in containers:
        if isinstance(container, dict | list):
            keys = list(container) if isinstance(container, dict) else range(len(container))
            slots += [(container, key) for key in keys]
            containers += [container[key] for key in keys]
    container, key = rng.choice(slots)
    value = json.loads(json.dumps(rng.choice(rng.choice([ODD_VALUES, containers]))))
    if rng.random() < 0.7:
        container[key] = value
    elif rng.random() < 0.5:
        del container[key]
    elif isinstance(container, list):
        container.append(container[key])
    else:
        container[str(value)] = container[key]
    return json.dumps(document, separators=(",", ":")).encode()


def fuzz_here(name, seconds, folder):
    import atheris

    with atheris.instrument_imports(include=["uhat", "ltl", "automata"]):
        import uhat
        from automata.support import limits

        # Before any reader copies it. Valid input near the real limit would take most of the time.
        limits.MAX_EXPANSION = 5000

        from automata.support.errors import InternalError
        from tests.campaigns.targets import TARGETS, seed_inputs
        from uhat.notations.dsl import counts

        counts.MAX_WIDTH = 30  # So that the width of short loops is checked too.

        def feed(data):
            signal.setitimer(signal.ITIMER_PROF, STALL_SECONDS)
            try:
                TARGETS[name].feed(data)
            except (Exception, Stalled) as fault:
                if isinstance(fault, uhat.Error) and not isinstance(fault, InternalError):
                    str(fault)
                    return
                frame = traceback.extract_tb(fault.__traceback__)[-1]
                path = folder / f"finding-{type(fault).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
                if not path.exists() or len(data) < path.stat().st_size:
                    path.write_bytes(data)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)

        def stall(*_):
            raise Stalled

        def mutate(data, longest, seed):
            try:
                if seed % 2 and data.startswith(b"{"):
                    return mutated_json(data, random.Random(seed))[:longest]
            except (ValueError, IndexError, RecursionError):
                pass
            return atheris.Mutate(data, longest)

        # Readers load lazily, so the seeds run while imports are still instrumented, and untimed.
        (folder / "corpus").mkdir(exist_ok=True)
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
        for number, data in enumerate(seed_inputs(TARGETS[name])):
            (folder / "corpus" / f"seed-{number}").write_bytes(data)
            feed(data)
    signal.signal(signal.SIGPROF, stall)
    tokens = [*TARGETS[name].tokens.split(), "1e999999999", "2^2^2^2^2", "99999", "\u00a0", "\u0301", "²"]
    escaped = ("".join(f"\\x{byte:02x}" for byte in token.encode()) for token in tokens)
    (folder / "tokens").write_text("".join(f'"{token}"\n' for token in escaped))
    flags = [f"-max_len={TARGETS[name].longest}", f"-dict={folder}/tokens"]
    flags += [f"-artifact_prefix={folder}/finding-", "-report_slow_units=600"]
    end, runs = time.process_time() + seconds, count(1)

    def run(data):
        """libFuzzer's own limit is on wall time, which other work on the machine would eat into."""
        feed(data)
        done = next(runs)
        if time.process_time() > end:
            print(f"executed_units: {done}", flush=True)
            os._exit(0)

    atheris.Setup([sys.argv[0], str(folder / "corpus"), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def fuzz_in_child(name, seconds, folder):
    """Whether the target ran to the end and nothing was found. A target ends its process."""
    folder.mkdir(parents=True, exist_ok=True)
    command = [
        sys.executable,
        "-m",
        __spec__.name,
        name,
        f"--seconds={seconds}",
        f"--keep={folder}",
        "--here",
    ]
    with (folder / "log").open("w") as log:
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        status = subprocess.run(command, stdout=log, stderr=log, env=environment).returncode
    runs = re.search(r"executed_units: (\d+)", (folder / "log").read_text(errors="replace"))
    findings = sorted(folder.glob("finding-*"))
    ending = f", failed: see {folder}/log" if status else ""
    print(f"{name}: {int(runs[1]) if runs else 0:,} runs, {len(findings)} findings{ending}", flush=True)
    print("".join(f"  {path}\n" for path in findings), end="", flush=True)
    return not status and not findings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=int, default=300, help="of CPU, for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, help="the folder for corpora and findings")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.here:
        return fuzz_here(args.targets[0], args.seconds, args.keep)
    from tests.campaigns.targets import TARGETS

    if set(args.targets) - set(TARGETS):
        parser.error(f"the targets are: {', '.join(TARGETS)}")
    folder = args.keep or Path(tempfile.mkdtemp(prefix="uhat-fuzz-"))
    with ThreadPoolExecutor(args.jobs) as pool:
        clean = pool.map(
            lambda name: fuzz_in_child(name, args.seconds, folder / name), args.targets or TARGETS
        )
        return int(not all(list(clean)))


if __name__ == "__main__":
    sys.exit(main())
