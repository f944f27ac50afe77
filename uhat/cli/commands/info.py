"""`uhat info`: the alphabet and the sizes of a SPEC."""

from __future__ import annotations

import argparse

from automata.support.quoting import quote_if_needed
from uhat.cli.arguments import SPEC_HELP, add_reading_options, load_specs
from uhat.cli.output import Exit, print_facts

EXAMPLE = "uhat info 'ltl:G(req -> F ack)'"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    (language,) = load_specs(args, args.spec)
    alphabet = language.alphabet
    symbols = alphabet.symbols if args.json else [quote_if_needed(symbol) for symbol in alphabet.symbols]
    atoms = "propositions" if alphabet.propositional else "alphabet"
    print_facts({"kind": language.kind, atoms: symbols, **language.describe()}, as_json=args.json)
    return Exit.YES
