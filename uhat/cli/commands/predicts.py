"""`uhat predicts`: is a language model's next letter right after every prefix?"""

from __future__ import annotations

import argparse

from uhat.cli.arguments import SPEC_HELP
from uhat.cli.questions import add_question_options
from uhat.cli.questions import compare as run

__all__ = ["EXAMPLE", "configure", "run"]

EXAMPLE = "uhat predicts examples/flip-flop.uhat examples/flip-flop.re"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("left", metavar="MODEL", help="a model whose outputs are letters")
    parser.add_argument("right", metavar="SPEC", help=f"the words to predict: {SPEC_HELP}")
    add_question_options(parser)
