"""`uhat check`: verify a certificate against the SPECs."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from automata.checking.reproof import check_or_prove_again
from automata.checking.result import words_in_scope
from automata.language import Language
from automata.support.numbers import format_number
from automata.support.source import Source
from uhat.cli.arguments import add_assumption, add_reading_options, limits_of, load_operands
from uhat.cli.output import Exit, print_report
from uhat.model.transduction import Transduction

EXAMPLE = """uhat equiv 'ltl:b & Y a' 're:.*ab' --certificate proof.json
  uhat check proof.json 'ltl:b & Y a' 're:.*ab'"""

_CLAIMS = {"empty": "the SPEC is empty", "equiv": "A and B are equivalent", "subset": "A is a subset of B"}
_CLAIMS["predicts"] = "the model predicts the SPEC"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", metavar="CERTIFICATE", help="what --certificate wrote")
    parser.add_argument(
        "specs", nargs="+", metavar="SPEC", help="the operands of the question, in their order"
    )
    add_assumption(parser, "the assumption of the question")
    add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    source = Source.of_file(args.certificate)
    operands: Sequence[Language]
    (operands, assume), asked = load_operands(args, args.specs), None
    if isinstance(operands[0], Transduction):
        from uhat.outputs.questions import certified

        operands, assume, asked = certified(operands, assume, limits_of(args))
    question, fault, reproved = check_or_prove_again(source, operands, assume, limits_of(args))
    facts: dict[str, object]
    if fault or question is None:
        text, facts = f"invalid: {fault}", {"reason": fault}
    else:
        bound = None if question.max_length is None else format_number(question.max_length)
        scope = words_in_scope(question.max_length, assumed=bool(args.assume))
        text = f"valid: {_CLAIMS[asked or question.kind]}, for {scope}"
        facts = {"question": asked or question.kind, "max_length": bound, "reproved": reproved}
    print_report(args, {"valid": fault is None, **facts}, text)
    return Exit.NO if fault else Exit.YES
