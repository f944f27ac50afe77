"""`uhat experiment`: run a study of sensitivity in networks."""

from __future__ import annotations

import argparse
import sys
import textwrap
from dataclasses import asdict

from automata.support.errors import InputError
from automata.support.extras import require_extra
from uhat.cli.arguments import integer, limits_of, positive
from uhat.cli.output import Exit, print_json, print_note, progress_bar
from uhat.experiments.settings import STUDIES, read_settings, show_setting
from uhat.experiments.tables import summarize, summary_cell
from uhat.sensitivity.report import aligned

EXAMPLE = "uhat experiment grokking -o results --quick"

_MOST_SEEDS = 1000
_MOST_THREADS = 256


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=STUDIES, metavar="NAME", help=", ".join(STUDIES))
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="DIR",
        help="the folder for the results; a run resumes from it",
    )
    parser.add_argument("--quick", action="store_true", help="a tiny form of the study, in seconds")
    parser.add_argument("--seed", type=integer, default=0, help="the first seed (default: 0)")
    parser.add_argument("--seeds", type=positive, metavar="N", help="how many seeds (default: 3; 1 if quick)")
    parser.add_argument("--threads", type=positive, default=1, metavar="N", help="for torch (default: 1)")
    group = parser.add_argument_group("settings and their defaults", "\n".join(map(_defaults, STUDIES)))
    group.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting")


def run(args: argparse.Namespace) -> int:
    settings = read_settings(args.name, args.set, args.quick)
    count = args.seeds or (1 if args.quick else 3)
    if not 0 <= args.seed < 2**32 or count > _MOST_SEEDS or args.threads > _MOST_THREADS:
        raise InputError(
            f"--seed is from 0 to 2^32 - 1, --seeds at most {_MOST_SEEDS:,}, "
            f"and --threads at most {_MOST_THREADS}"
        )
    require_extra("torch", "torch", "numpy", "scipy", "matplotlib")
    import torch

    from uhat.experiments.runner import Experiment

    torch.set_num_threads(args.threads)
    # Weight decay drives unused weights to subnormal floats, on which a CPU is many times slower.
    torch.set_flush_denormal(True)
    seeds = list(range(args.seed, args.seed + count))
    experiment = Experiment(args.name, settings, seeds, args.output, limits_of(args))
    with progress_bar(args.name, experiment.steps) as advance:
        rows = experiment.run(advance)
    summary = summarize(rows, experiment.study.conditions, experiment.study.measures)
    if args.json:
        facts = {"experiment": args.name, "settings": asdict(settings), "seeds": seeds}
        print_json(facts | {"rows": rows, "summary": summary})
    else:
        print(aligned([list(summary[0]), *(list(map(summary_cell, line.values())) for line in summary)]))
        print(
            f"seed {seeds[0]}"
            if count == 1
            else f"mean ±standard deviation over seeds {seeds[0]} to {seeds[-1]}"
        )
    sys.stdout.flush()
    print_note(f"wrote {experiment.table} and {experiment.plot}")
    return Exit.YES


def _defaults(study: str) -> str:
    listed = " ".join(f"{name}={show_setting(value)}" for name, value in asdict(STUDIES[study]()).items())
    return textwrap.fill(f"{study}: {listed}", 76, subsequent_indent="    ", break_on_hyphens=False)
