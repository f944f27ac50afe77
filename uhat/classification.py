"""The classes of a language in any notation, and the fragment that a model's heads put it in."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from automata.algebra.classes import CLASSES, Classifier, Verdict
from automata.algebra.identities import APERIODIC
from automata.algebra.semigroup import syntactic_semigroup
from automata.algebra.structure import Structure
from automata.language import Language
from automata.support.errors import LimitReached
from automata.support.limits import Limits
from automata.support.status import report_known
from uhat.model.layers import Attention, Mask, Tie
from uhat.model.model import Model
from uhat.translation import leads_to, to_automaton, to_matrices

_PAPER = "Bergsträßer, Cotterell and Lin"
# No verdict needs the semigroup, so it gets only a share of the limit on size.
_SEMIGROUP_SHARE = 5


def class_report(language: Language, limits: Limits) -> dict[str, object]:
    """Ready for JSON: True, False or None for each of `CLASSES`, and under `evidence` the reasons."""
    star_free = language.notation == "ltl" or leads_to(language.notation, "uhat")
    facts: dict[str, object] = {"states": None, "semigroup_size": None}
    try:
        structure = Structure(to_automaton(language, limits), limits)
    except LimitReached as stop:
        verdicts = dict.fromkeys(CLASSES, Verdict(None, {"reason": str(stop)}))
        if star_free:
            verdicts["star_free"] = Verdict(True, {"holds": str(APERIODIC)})
    else:
        facts["states"] = len(structure.rows)
        verdicts = _verdicts(Classifier(structure, star_free=star_free))
        with suppress(LimitReached):
            share = replace(limits, max_size=1 + limits.max_size // _SEMIGROUP_SHARE)
            facts["semigroup_size"] = len(syntactic_semigroup(structure, share))
    if language.kind == "uhat":
        facts["fragment"] = fragment(to_matrices(language, limits))
    answers = {name: verdict.answer for name, verdict in verdicts.items()}
    return {**answers, **facts, "evidence": {name: verdict.evidence for name, verdict in verdicts.items()}}


def _verdicts(classifier: Classifier) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    for name in CLASSES:
        verdicts[name] = classifier.verdict(name)
        known = (f"{'' if v.answer else 'not '}{n}" for n, v in verdicts.items() if v.answer is not None)
        report_known("so far: " + ", ".join(known))
    return verdicts


def fragment(model: Model) -> dict[str, object]:
    """What all models with these masks and ties can define, and how hard their emptiness is."""
    used = {(layer.mask, layer.tie) for layer in model.layers if isinstance(layer, Attention)}
    masks = {mask for mask, _ in used}
    if masks <= {Mask.AFTER, Mask.FROM}:
        facts = ("no look back", "the last letter decides", "in P", "the last position sees no other")
    elif used == {(Mask.BEFORE, Tie.LEFTMOST)}:
        facts = ("j<i leftmost", "LTL with the strict O alone", "in NEXP", f"{_PAPER}, Corollary 14")
    elif masks <= {Mask.UP_TO, Mask.FROM, Mask.ALL}:
        facts = ("non-strict", "stutter-invariant and star-free", "in EXPSPACE", f"{_PAPER}, Theorem 4")
    else:
        name = "j<i" if masks == {Mask.BEFORE} else "general"
        if (Mask.BEFORE, Tie.RIGHTMOST) in used:
            facts = (name, "star-free", "EXPSPACE-complete", f"{_PAPER}, Theorem 4 and Corollary 11")
        else:
            facts = (name, "star-free", "in EXPSPACE", f"{_PAPER}, Theorem 4")
    heads = [f"{mask} {tie}" for mask in Mask for tie in Tie if (mask, tie) in used]
    return {"heads": heads, **dict(zip(("name", "languages", "emptiness", "source"), facts, strict=True))}
