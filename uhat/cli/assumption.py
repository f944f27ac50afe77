"""`--assume`, which the questions share with the commands on one SPEC."""

from __future__ import annotations

import argparse

from automata.language import Language
from uhat.cli.arguments import LastCounts, load_operands


def add_assumption(
    parser: argparse.ArgumentParser, meaning: str = "keep only the words of this SPEC"
) -> None:
    parser.add_argument("--assume", action=LastCounts, metavar="SPEC", help=meaning)


def load_assumed(args: argparse.Namespace) -> Language:
    """The assumed words that SPEC accepts."""
    (language,), assume = load_operands(args, [args.spec])
    return language if assume is None else language & assume
