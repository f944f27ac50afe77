"""Compiling dense models, in which every coordinate depends on every head, one layer at a time.

A layer could hold exponentially many vectors, but few of them occur. So each vector that occurs becomes
a label, and the model up to a layer becomes a graph whose paths spell each word with its labels. A head
that looks ahead makes the graph guess, but every word keeps exactly one path.

1. `stages` takes the graph laid out in layers, turns those into integer maps, and drops the coordinates
   that nothing reads. What only the last position needs is computed only there.
2. `tabulation` goes forwards. On the graph so far it finds which keys can win for which query, and does
   the arithmetic for those pairs only. Where the next graph would cost more than it saves, it goes on
   with one that has extra paths. That adds labels that never occur, and loses none.
3. `heads` goes backwards from the verdict, and merges the labels, keys and score levels that no later
   layer tells apart. No numbers are left.
4. `automaton` builds the graphs again over the merged labels, always exactly, and determinises the last.
   Or `formula` writes a guard for each merged label, and needs no graph.

`argmax` runs a head along a graph, and `graphs` keeps the graphs small.
"""

from __future__ import annotations

from automata.dfa.dfa import Dfa
from automata.support.limits import Effort, Limits
from ltl.language import Ltl
from uhat.compiler.dense.automaton import tables_to_dfa
from uhat.compiler.dense.formula import tables_to_ltl
from uhat.compiler.dense.tabulation import label_tables
from uhat.model.graph_model import GraphModel

__all__ = ["layerwise_dfa", "layerwise_ltl"]


def dense_dfa(model: GraphModel, limits: Limits, effort: Effort) -> Dfa:
    """The model's minimal DFA, in canonical form. Raises `Exhausted` or `LimitReached`."""
    return tables_to_dfa(label_tables(model.matrices, limits, effort), model.alphabet, limits, effort)


def dense_ltl(model: GraphModel, limits: Limits, effort: Effort) -> Ltl:
    """A formula for the model, read at the last position. Raises `Exhausted` or `LimitReached`.

    It looks only in the directions that the model does. If all heads have mask `j<i` and leftmost
    ties, its only temporal operator is `Y O`.
    """
    return tables_to_ltl(label_tables(model.matrices, limits, effort), model.alphabet, limits, effort)
