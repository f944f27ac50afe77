"""`-o FILE` and `--output`, for a command that reads a SPEC and writes a file.

`--output` is a symbol if the SPEC has outputs, as in every other command. Otherwise it is the same as `-o`.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from automata.language import Language
from automata.support.writing import require_writable
from uhat.cli.files import OutputFile
from uhat.model.transduction import Transduction


class _Destination(argparse.Action):
    """The last of the two options is the file, until `settle_output` knows better."""

    def __call__(
        self, parser: object, args: argparse.Namespace, value: object, option: str | None = None
    ) -> None:
        args.output = value
        if option == "--output":
            args.file_or_symbol = str(value)
        else:
            args.certain_file = value


def add_destination(parser: argparse.ArgumentParser, meaning: str) -> None:
    for option, metavar, text in (
        ("-o", "FILE", meaning),
        ("--output", "SYMBOL", "take the words that end in this output; if there are no outputs, as -o"),
    ):
        parser.add_argument(
            option, dest="output", action=_Destination, type=OutputFile, metavar=metavar, help=text
        )
    parser.set_defaults(certain_file=None, file_or_symbol=None)


def settle_output(args: argparse.Namespace, languages: Sequence[Language]) -> list[Language]:
    """The languages that the command is about. From here on, `args.output` is the file or None."""
    if args.file_or_symbol is not None and any(isinstance(x, Transduction) for x in languages):
        from uhat.outputs.last_output import select_output

        args.output = args.certain_file
        languages = select_output(languages, args.file_or_symbol, "; to name a file, give -o")
    if args.output not in (None, "-"):
        require_writable(args.output)
    return list(languages)
