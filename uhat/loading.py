"""From what a user names as a SPEC to a language."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from automata.alphabet import Alphabet
from automata.language import Language, align, common_alphabet
from automata.notation import NOTATIONS, call
from automata.reading.options import DIALECTS, Dialect, ReadOptions
from automata.reading.symbols import alphabet_line, listed_symbols
from automata.support.errors import InputError, Place
from automata.support.notes import note
from automata.support.quoting import listing, quote
from automata.support.source import Source
from uhat.notations.registry import BY_EXTENSION, BY_JSON_FORMAT, READABLE

Text = tuple[Source, str]  # With its notation.

# These may lack an alphabet, and then read some texts better with that of another operand.
_ADOPTING = ("att", "dot", "ltl", "regex")
_WEIGHTS = (".safetensors", ".pt", ".pth", ".ckpt")
_PLAIN_TEXT = ("", ".txt", ".text", ".in")


def read_options(
    alphabet: str | Iterable[str] | Alphabet | None = None,
    props: str | Iterable[str] | None = None,
    at: Literal["first", "last"] | None = None,
    dialect: Dialect | None = None,
    parameters: Mapping[str, int] | None = None,
    output: str | None = None,
) -> ReadOptions:
    """Check what the user gave. Symbols come as a list, or as text like `a,b`."""
    if alphabet is not None and props is not None:
        raise InputError(
            "both an alphabet and propositions are given", "atoms are either letters or propositions"
        )
    if at not in (None, "first", "last"):
        raise InputError(f"at must be 'first' or 'last', not {at!r}")
    if dialect not in (None, *DIALECTS):
        raise InputError(f"dialect must be one of {listing(DIALECTS)}, not {dialect!r}")
    if not isinstance(parameters := parameters or {}, Mapping):
        raise InputError("the parameters must be a mapping", 'write them as {"n": 5}')
    if not all(type(value) is int for value in parameters.values()):
        raise InputError("each parameter must be an integer")
    declared = None
    tracks: tuple[str, ...] = ()
    if alphabet is not None:
        declared = _symbols(alphabet, "--alphabet")
    elif props is not None:
        tracks = _symbols(props, "--props").symbols
        declared = Alphabet(tracks, propositional=True)
    return ReadOptions(
        alphabet=declared, tracks=tracks, at=at, dialect=dialect, parameters=dict(parameters), output=output
    )


def load_together(
    references: Sequence[str], options: ReadOptions, notation: str | None = None, *, asking: bool = False
) -> list[Language]:
    """Read the operands of one command, and bring them over one alphabet."""
    if references.count("-") > 1:
        raise InputError("only one operand can come from standard input")
    return read_together([locate(reference, notation) for reference in references], options, asking=asking)


def read_together(
    operands: Sequence[Text | Language], options: ReadOptions, *, asking: bool = False
) -> list[Language]:
    """When `asking` for a result, say if it could rest on an alphabet that was only guessed."""
    texts = {k: operand for k, operand in enumerate(operands) if not isinstance(operand, Language)}
    languages = {
        k: operand if options.alphabet in (None, operand.alphabet) else operand.over(options.alphabet)
        for k, operand in enumerate(operands)
        if isinstance(operand, Language)
    }
    for k, (source, kind) in sorted(texts.items(), key=lambda item: item[1][1] in _ADOPTING):
        declared = (language.alphabet for language in languages.values() if not language.adopts_alphabet)
        try:
            languages[k] = read(source, kind, replace(options, beside=next(declared, None)))
        except InputError:
            # An atom such as `Grant`, or a lone `.`, may make sense with another operand's alphabet.
            if kind not in _ADOPTING or options.alphabet or len(operands) == 1:
                raise
    guessed = all(language.adopts_alphabet for language in languages.values())
    if languages:
        options = replace(options, alphabet=common_alphabet([languages[k] for k in sorted(languages)]))
    languages |= {k: read(*text, options) for k, text in texts.items() if k not in languages}
    _require_parameters_used(options, list(texts.values()))
    aligned = align([languages[k] for k in range(len(operands))])
    if asking and guessed and any(language.depends_on_alphabet for language in aligned):
        origin = "patterns" if any(language.kind == "regex" for language in aligned) else "input"
        line = alphabet_line(aligned[0].alphabet)
        note(f"the {line} is taken from the {origin}; to widen it give --alphabet")
    if options.output is not None:
        from uhat.outputs.last_output import select_output

        return select_output(aligned, options.output)
    return aligned


def locate(reference: str, notation: str | None = None) -> Text:
    """The text that a reference names, and its notation."""
    for name, row in NOTATIONS.items():
        if row.prefix and reference.startswith(row.prefix):
            return Source.of_text(reference.removeprefix(row.prefix), f"<{row.prefix[:-1]}>"), name
    extension = os.path.splitext(reference)[1].lower()
    if extension in _WEIGHTS:
        raise InputError("these are raw weights", "turn them into a model with uhat import", Place(reference))
    known = BY_EXTENSION[extension] if BY_EXTENSION.get(extension) in READABLE else notation
    if known is None and (reference == "-" or os.path.isfile(reference)):
        raise _unreadable(reference, extension)
    if known is None and not os.path.exists(reference):
        hint = "a SPEC is a file, ltl:FORMULA, re:PATTERN, or - for standard input"
        raise InputError("there is no such file", hint, Place(reference))
    return Source.of_file(reference), known or ""


def _unreadable(reference: str, extension: str) -> InputError:
    if extension in _PLAIN_TEXT:
        hint = f"give --from with one of: {', '.join(READABLE)}"
        return InputError("the notation of this input is not known", hint, Place(reference))
    if extension in BY_EXTENSION:
        problem = f"uhat writes the format {BY_EXTENSION[extension]}, but does not read it"
    else:
        problem = f"uhat does not know the format {extension}"
    hint = "the files that it reads end in: " + " ".join(e for e, n in BY_EXTENSION.items() if n in READABLE)
    return InputError(problem, hint, Place(reference))


def read(source: Source, notation: str, options: ReadOptions) -> Language:
    row = NOTATIONS.get(notation)
    if row is None or row.read is None:
        problem = "uhat writes but does not read" if row and row.write else "there is no notation"
        raise InputError(f"{problem} {notation!r}", f"choose one of: {', '.join(READABLE)}")
    language: Language = _read_json(source) if row.json_format else call(row.read, source, options)
    if options.alphabet is None or options.alphabet == language.alphabet:
        return language
    try:
        return language.over(options.alphabet)
    except InputError as fault:
        raise InputError(fault.problem, fault.hint, fault.place or Place(source.name)) from None


def _read_json(source: Source) -> Any:
    from automata.reading.json_document import parse_json

    document = parse_json(source)
    return call(BY_JSON_FORMAT[document.member("format").choice(BY_JSON_FORMAT)].read or "", document)


def _symbols(given: str | Iterable[str] | Alphabet, option: str) -> Alphabet:
    if isinstance(given, Alphabet):
        return given
    if not isinstance(given, Iterable):
        raise InputError(f"a {type(given).__name__} lists no symbols", 'write them as "a,b" or ["a", "b"]')
    if not isinstance(given, str):
        return Alphabet(given)
    alphabet = listed_symbols(given, option)
    first, last = alphabet.symbols[0], alphabet.symbols[-1]
    if (
        len(first) > 1
        and len(last) > 1
        and first[0] + last[-1] in ("{}", "[]", "()")
        and first[-1] != last[-1]
    ):
        note(f"the brackets of {option} are read as parts of the symbols; list them bare, as in a,b")
    elif option == "--alphabet" and alphabet.size == 1 and len(first) > 1:
        note(f"{option} names the one symbol {quote(first)}; to list several, write them as a,b")
    return alphabet


def _require_parameters_used(options: ReadOptions, texts: Sequence[Text]) -> None:
    """A misspelt parameter would otherwise give a verdict on another model than the user meant."""
    if not options.parameters:
        return
    from uhat.notations.dsl.reader import declared_parameters

    declared = {name for source, kind in texts if kind == "uhat" for name in declared_parameters(source)}
    for name in options.parameters:
        if name not in declared:
            hint = f"the parameters are: {', '.join(sorted(declared))}" if declared else None
            raise InputError(f"no operand declares the param {name}", hint)
