"""`--assume`, which the questions share with the commands on one SPEC."""

from __future__ import annotations

import argparse

from automata.language import Language
from uhat.cli.arguments import LastCounts, load_specs


def add_assumption(
    parser: argparse.ArgumentParser, meaning: str = "keep only the words of this SPEC"
) -> None:
    parser.add_argument("--assume", action=LastCounts, metavar="SPEC", help=meaning)


def load_assumed(args: argparse.Namespace, *, rejected: bool = False) -> Language:
    """The assumed words that SPEC accepts, or with `rejected` those that it rejects."""
    language, *assumed = load_specs(args, args.spec, *([] if args.assume is None else [args.assume]))
    language = ~language if rejected else language
    return language & assumed[0] if assumed else language
