"""Time the translation of formulas over many propositions to HOA, beside Spot's `ltlf2dfa`.

python benchmarks/labels.py

Each figure is the median CPU time of three whole processes.
"""

from __future__ import annotations

import resource
import shutil
import subprocess
import sys
from statistics import median

# A name, a connective, the operand that it joins for each `#`, and the numbers of operands.
FAMILIES = [
    ("untils", " & ", "(!p# U q#)", (10,)),
    ("responses", " & ", "G(r# -> F g#)", (8,)),
    ("invariants", " & ", "G(p# -> q#)", (12,)),
    ("any of", " | ", "F p#", (200,)),
]


def cpu_seconds(*command: str) -> str:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(3):
        before = spent()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=300)
        times.append(spent() - before)
    return f"{median(times):.2f} s"


def main() -> None:
    print("| Formula | uhat | Spot |\n|---|---|---|")
    for name, connective, operand, sizes in FAMILIES:
        for n in sizes:
            formula = connective.join(operand.replace("#", str(k)) for k in range(n))
            ours = cpu_seconds(sys.executable, "-m", "uhat", "translate", f"ltl:{formula}", "--to", "hoa")
            theirs = cpu_seconds("ltlf2dfa", "-f", formula) if shutil.which("ltlf2dfa") else "not installed"
            print(f"| {name} {n} | {ours} | {theirs} |", flush=True)


if __name__ == "__main__":
    main()
