"""The options that commands share, each declared once."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import takewhile

from automata.language import Language
from automata.reading.options import DIALECTS, ReadOptions
from automata.support.errors import InputError
from automata.support.limits import MAX_DIGITS, Limits
from automata.support.numbers import parse_integer
from uhat.cli.output import print_note
from uhat.loading import load_together, read_options
from uhat.notations.registry import READABLE

SPEC_HELP = "a file, ltl:FORMULA, re:PATTERN, or - for standard input"


def parse_arguments(parser: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    """Whatever follows a `--` is an operand, but for the command's own options if no operand precedes it."""
    end = argv.index("--") if "--" in argv else len(argv)
    options, rest = list(argv[:end]), list(argv[end + 1 :])
    late = [text for text in takewhile("--".__ne__, rest) if _is_option(parser, text)]
    if late and not _has_operand(parser, options):
        print_note(f"{late[0]} is read as an option; to make it an operand, put an operand before the --")
        return parse_arguments(parser, options + rest)
    if "--slice" in options[:-1]:
        # argparse would take a slice such as -20: for an option.
        at = options.index("--slice")
        options[at : at + 2] = [f"--slice={options[at + 1]}"]
    # argparse loses every later `--`, and the first too if no operand precedes it. No argument holds a NUL.
    operands = ["\0" + text if re.match("-[^0-9]", text) else text for text in rest]
    args, extra = parser.parse_known_intermixed_args([*options, *argv[end : end + 1], *operands])
    if extra:
        parser.error("unrecognized arguments: " + " ".join(extra).replace("\0", ""))

    def unmarked(value: object) -> object:
        if isinstance(value, list):
            return list(map(unmarked, value))
        return value[1:] if isinstance(value, str) and value.startswith("\0") else value

    return argparse.Namespace(**{name: unmarked(value) for name, value in vars(args).items()})


def _declares(parser: argparse.ArgumentParser, name: str) -> bool:
    """Whether the parser has this option, which shows in that a copy of it refuses a second."""
    try:
        argparse.ArgumentParser(parents=[parser], add_help=False).add_argument(name, dest="second")
    except argparse.ArgumentError:
        return True
    return False


def _is_option(parser: argparse.ArgumentParser, text: str) -> bool:
    """It may come with its value, as in `--to=dfa` or `-Dn=5`."""
    return text.startswith("-") and (_declares(parser, text.partition("=")[0]) or _declares(parser, text[:2]))


def _has_operand(parser: argparse.ArgumentParser, argv: Sequence[str]) -> bool:
    texts = iter(argv)
    for text in texts:
        if not _is_option(parser, text):
            return True
        # A switch such as --json takes no value, and is off by default under its own name.
        is_switch = parser.get_default(text[2:].replace("-", "_")) is False
        if _declares(parser, text) and not is_switch:
            next(texts, None)  # Its value.
    return False


def add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    group = parser.add_argument_group("limits")
    for limit in fields(Limits):
        default = "" if limit.default is None else f" (default: {limit.default:,})"
        group.add_argument(
            "--" + limit.name.replace("_", "-"),
            type=float if limit.name == "timeout" else integer,
            default=limit.default,
            metavar=limit.metadata["unit"],
            help=limit.metadata["help"] + default,
        )


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """For every command that takes a SPEC."""
    group = parser.add_argument_group("reading a SPEC")
    atoms = group.add_mutually_exclusive_group()
    atoms.add_argument("--alphabet", metavar="a,b", help="the letters, in order")
    atoms.add_argument("--props", metavar="p,q", help="the propositions of a formula")
    group.add_argument("--at", choices=("first", "last"), help="the position where a formula is read")
    group.add_argument(
        "--dialect", choices=DIALECTS, help="read formulas, or with python patterns, as that tool does"
    )
    group.add_argument(
        "--from",
        dest="notation",
        choices=READABLE,
        help="the notation of standard input or an unknown extension",
    )
    group.add_argument(
        "-D", dest="defines", action="append", default=[], metavar="NAME=N", help="set a param of the DSL"
    )
    if not _declares(parser, "--output"):
        group.add_argument(
            "--output", dest="last_output", metavar="SYMBOL", help="take the words that end in this output"
        )


def add_assumption(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--assume", action=_LastCounts, metavar="SPEC", help=meaning)


def add_language(parser: argparse.ArgumentParser, meaning: str = SPEC_HELP, use: str = "keep only") -> None:
    """For a command about the words of one SPEC. `use` says what it does with those of `--assume`."""
    parser.add_argument("spec", metavar="SPEC", help=meaning)
    add_assumption(parser, f"{use} the words of this SPEC")
    add_reading_options(parser)


class _LastCounts(argparse.Action):
    """For an option that users may expect to add up when it is repeated."""

    def __call__(
        self, parser: object, args: argparse.Namespace, value: object, option: str | None = None
    ) -> None:
        if getattr(args, self.dest) is not None:
            print_note(f"only the last {option} counts")
        setattr(args, self.dest, value)


def integer(text: str) -> int:
    """An argparse type for whole numbers of any length."""
    if not re.fullmatch(rf"[-+]?[0-9]{{1,{MAX_DIGITS}}}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number")
    return parse_integer(text.strip())


def positive(text: str) -> int:
    """An argparse type for lengths and counts."""
    if (value := integer(text)) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {text}")
    return value


def limits_of(args: argparse.Namespace) -> Limits:
    return Limits(**{limit.name: getattr(args, limit.name) for limit in fields(Limits)})


def options_of(args: argparse.Namespace) -> ReadOptions:
    parameters = {}
    for define in args.defines:
        name, _, value = define.partition("=")
        try:
            parameters[name.strip()] = integer(value)
        except argparse.ArgumentTypeError:
            raise InputError(f"-D {define} does not set a whole number", "write it as -D n=5") from None
    options = read_options(
        args.alphabet, args.props, args.at, args.dialect, parameters, vars(args).get("last_output")
    )
    return replace(options, limits=limits_of(args))


def load_operands(
    args: argparse.Namespace, references: Sequence[str]
) -> tuple[list[Language], Language | None]:
    """The operands over one alphabet, and the assumption if there is one. This settles `--output`."""
    assumed = [] if vars(args).get("assume") is None else [args.assume]
    languages = load_together([*references, *assumed], options_of(args), args.notation, asking=True)
    if vars(args).get("file_or_symbol") is not None:
        from uhat.cli.destination import settle_output

        languages = settle_output(args, languages)
    return languages[: len(references)], languages[-1] if assumed else None


def load_language(args: argparse.Namespace) -> Language:
    """The one SPEC of a command, within its `--assume`."""
    (language,), assume = load_operands(args, [args.spec])
    return language if assume is None else language & assume
