"""From a language in any notation to the same language in another."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

from automata.dfa.dfa import Dfa
from automata.language import Language
from automata.support.limits import Limits
from ltl.language import Ltl
from uhat.model.model import Model

if TYPE_CHECKING:
    from automata.circuit.circuit import Circuit
    from uhat.notations.brasp.program import Program


# A notation that has a direct way into another says so with one of these methods. All other ways
# lead through the formula or the DFA.
@runtime_checkable
class HasFormula(Protocol):
    def to_ltl(self, limits: Limits) -> Ltl: ...


@runtime_checkable
class HasModel(Protocol):
    def to_model(self, limits: Limits) -> Model: ...


@runtime_checkable
class HasProgram(Protocol):
    def to_brasp(self, limits: Limits) -> Program: ...


@runtime_checkable
class HasDfa(Protocol):
    def to_dfa(self, limits: Limits) -> Dfa: ...


def with_letters(language: Language) -> Language:
    """The language over listed letters: each set of propositions becomes a symbol like `{p,q}`."""
    return language.over(language.alphabet.spelled_out()) if language.alphabet.propositional else language


def to_circuit(language: Language, limits: Limits) -> Circuit:
    """A circuit that reads forwards."""
    from automata.circuit.builder import CircuitBuilder

    builder = CircuitBuilder(language.alphabet, limits)
    return builder.finish([language.encode(builder)])


def to_dfa(language: Language, limits: Limits) -> Dfa:
    """The minimal DFA, numbered breadth-first, whose start state does not accept."""
    from automata.dfa.minimization import minimize

    language = with_letters(language)
    if isinstance(language, Dfa):
        return minimize(language)
    if isinstance(language, Model):
        from uhat.compiler.driver import model_to_dfa

        return model_to_dfa(language, limits)
    if isinstance(language, HasDfa):
        return minimize(language.to_dfa(limits))
    from automata.dfa.determinization import language_to_dfa

    return language_to_dfa(language, limits)


def to_ltl(language: Language, limits: Limits) -> Ltl:
    """A formula. Raises `InputError` with the evidence if the language is not star-free."""
    if isinstance(language, Ltl):
        return language
    if isinstance(language, HasFormula):
        return language.to_ltl(limits)
    if isinstance(language, HasModel):
        language = language.to_model(limits)
    if isinstance(language, Model):
        from uhat.compiler.driver import model_to_ltl

        return model_to_ltl(language, limits)
    from automata.regexes.language import Regex
    from ltl.synthesis.from_dfa import dfa_to_ltl
    from ltl.synthesis.from_regex import regex_to_ltl

    if isinstance(language, Regex):
        return regex_to_ltl(language, limits)
    return dfa_to_ltl(to_dfa(language, limits), limits)


def to_brasp(language: Language, limits: Limits) -> Program:
    from uhat.notations.brasp.from_ltl import ltl_to_brasp
    from uhat.notations.brasp.program import Program

    if isinstance(language, Program):
        return language
    if isinstance(language, HasProgram):
        return language.to_brasp(limits)
    return ltl_to_brasp(to_ltl(with_letters(language), limits), limits)


def to_model(language: Language, limits: Limits) -> Model:
    if isinstance(language, Model):
        return language
    if isinstance(language, HasModel):
        return language.to_model(limits)
    return to_brasp(language, limits).to_model(limits)
