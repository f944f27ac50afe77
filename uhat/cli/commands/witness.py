"""`uhat witness`: write a member of a family, or the reduction of a tiling or a machine."""

from __future__ import annotations

import argparse
import os

from automata.reading.json_document import parse_json
from automata.support.errors import InputError, LimitReached, Place
from automata.support.limits import MAX_ADDRESS_BITS, Limits
from automata.support.source import Source
from automata.support.writing import require_writable
from ltl.formula import FALSE
from uhat.cli.arguments import integer, limits_of
from uhat.cli.files import OutputFile
from uhat.cli.output import Exit, deliver, deliver_as
from uhat.formats import format_for, render
from uhat.notations.brasp.builder import reverse_program
from uhat.notations.brasp.lines import Line
from uhat.notations.brasp.program import Program
from uhat.notations.registry import WRITABLE
from uhat.succinctness.families.catalogue import FAMILIES, require_member, ruled_out
from uhat.succinctness.tilings.json_format import read_machine, read_tiling, write_tiling
from uhat.succinctness.tilings.tiling import Tiling
from uhat.translation import to_brasp

EXAMPLE = "uhat witness tower 3 -o tower3.uhat"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "family", metavar="FAMILY", help=f"{', '.join(FAMILIES)}, or the file of a tiling or a Turing machine"
    )
    parser.add_argument(
        "n", metavar="N", type=integer, nargs="?", help="the bits of an address; a tiling has its own default"
    )
    parser.add_argument(
        "--to", choices=[*WRITABLE, "tiling"], help="the format (default: by the extension of -o, else uhat)"
    )
    parser.add_argument(
        "-o", "--output", type=OutputFile, metavar="FILE", help="write there, and not to standard output"
    )
    parser.add_argument(
        "--reversed", action="store_true", help="accept the reversed words, with j>i and leftmost ties"
    )
    parser.add_argument(
        "--rival",
        type=OutputFile,
        metavar="FILE",
        help="also write a model that accepts nothing; the pair is the hard case of equivalence",
    )


def run(args: argparse.Namespace) -> int:
    limits = limits_of(args)
    args.to = format_for(args.to, args.output) or "uhat"
    for path in filter(None, (args.output, args.rival)):
        require_writable(path)
    if args.rival == (args.output or "-"):
        raise InputError("--rival and the witness would go to the same place", "give each its own file")
    program, tiling = _member(args, limits)
    if args.to != "tiling":
        content = render(reverse_program(program) if args.reversed else program, args.to, limits)
    elif tiling is None or args.reversed or args.rival:
        raise InputError(
            "this witness is not a tiling", "tower and files are, without --reversed and --rival"
        )
    else:
        content = write_tiling(tiling, limits)
    if args.rival:
        format_for(args.to, args.rival)
        rival = Program(program.alphabet, (Line("accepted", FALSE),), "Accepts no word.")
        deliver(render(rival, args.to, limits), args.rival)
    deliver_as(args.to, content, args)
    return Exit.YES


def _member(args: argparse.Namespace, limits: Limits) -> tuple[Program, Tiling | None]:
    if args.family not in FAMILIES:
        tiling = _load_tiling(args.family, args.n)
        return to_brasp(tiling, limits), tiling
    family = FAMILIES[args.family]
    if args.n is None:
        raise InputError("N is missing", f"write, say: uhat witness {args.family} 3")
    require_member(args.family, args.n)
    if reason := ruled_out(args.to, family.shortest(args.n), limits):
        raise LimitReached(reason)
    return family.program(args.n), family.tiling(args.n) if family.tiling else None


def _load_tiling(path: str, n: int | None) -> Tiling:
    if path != "-" and not os.path.exists(path):
        hint = f"give one of {', '.join(FAMILIES)}, or the file of a tiling or a Turing machine"
        raise InputError(f"there is no family or file {path!r}", hint)
    if n is not None and not 0 <= n <= MAX_ADDRESS_BITS:
        raise InputError(f"N must be from 0 to {MAX_ADDRESS_BITS:,}")
    document = parse_json(Source.of_file(path))
    reader = {"tiling": read_tiling, "turing": read_machine}.get(document.member("format").text())
    if reader is None:
        raise InputError("this is not a tiling or a Turing machine", "use uhat translate", Place(path))
    if n is not None:
        document.raw["n"] = str(n)  # Before reading, which checks that a machine's input fits its tape.
    return reader(document)
