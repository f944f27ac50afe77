"""`uhat words`: the first accepted words, or a uniform sample of one length."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from random import Random

from automata.alphabet import Alphabet, Letter
from automata.counting.words import first_words, sample_words
from automata.dfa.operations import complement
from automata.support.errors import InputError
from automata.support.limits import Limits
from uhat.cli.arguments import SPEC_HELP, add_reading_options, integer, limits_of, positive
from uhat.cli.assumption import add_assumption, load_assumed
from uhat.cli.output import Exit, print_json, print_note
from uhat.translation import to_dfa

EXAMPLE = "uhat words 're:(a|bb)+' --sample --length 12 --count 5 --seed 1"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    parser.add_argument(
        "-n", "--count", type=positive, default=10, metavar="N", help="how many (default: 10)"
    )
    parser.add_argument("--length", type=positive, metavar="N", help="only words of this length")
    parser.add_argument(
        "--sample", action="store_true", help="draw uniformly, with repetition; needs --length"
    )
    parser.add_argument("--seed", type=integer, metavar="N", help="for --sample (default: 0)")
    parser.add_argument("--rejected", action="store_true", help="give words that SPEC rejects")
    add_assumption(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.sample and args.length is None:
        raise InputError("--sample draws from the words of one length", "give --length N")
    if args.seed is not None and not args.sample:
        raise InputError("--seed has no effect on the first words", "give --sample --length N too")
    # A complement is cheapest on the DFA, but there it would take in the words that are not assumed.
    late = args.rejected and args.assume is None
    language = load_assumed(args, rejected=args.rejected and not late)
    limits = limits_of(args)
    limits.check_size((args.length or 1) * (args.count if args.sample else 1), "the list of words")
    dfa = to_dfa(language, limits)
    dfa = complement(dfa) if late else dfa
    found: Iterable[tuple[str, ...]]
    if args.sample:
        found = sample_words(dfa, args.length, args.count, Random(args.seed or 0), limits)
    else:
        found = (word for _, word in zip(range(args.count), first_words(dfa, args.length), strict=False))
    words = list(_as_letters(found, dfa.alphabet, language.alphabet, limits))
    if not words:
        print_note("there is no such word")
    if args.json:
        print_json({"words": words})
    elif words:
        print("\n".join(map(language.alphabet.show, words)))
    return Exit.YES


def _as_letters(
    words: Iterable[tuple[str, ...]], listed: Alphabet, own: Alphabet, limits: Limits
) -> Iterator[list[Letter]]:
    """A DFA spells each set of propositions as one symbol."""
    letters = {symbol: own.letter(code) for code, symbol in enumerate(listed.symbols)}
    size = 0
    for word in words:
        size += len(word)
        limits.check_size(size, "the list of words, so far,")
        yield list(map(letters.__getitem__, word))
