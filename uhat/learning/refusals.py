"""What in a stock stack lies outside the model, as far as its modules and names show."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

import torch
from torch import nn

from automata.support.errors import InputError

_NORMALISATION = "layer normalisation is outside the model"
_POSITIONS = "a positional encoding is outside the model"
_SOFTMAX = "extra keys that absorb attention are a feature of softmax, and outside the model"
_HINT = "train without it; it is never approximated"
_REFUSED_NAMES = {
    r"norm|(^|[._])ln([._0-9]|$)": _NORMALISATION,
    r"(^|[._])pos(ition(al|s)?)?(_?(emb|enc)[a-z]*)?([._0-9]|$)": _POSITIONS,
    r"(^|[._])(w?pe|rope|rotary|alibi|inv_freq|rel(ative)?)([._0-9]|$)": _POSITIONS,
    r"(^|\.)bias_[kv]$": _SOFTMAX,
    r"(^|\.)[qkv]_proj_weight$": "keys or values of another width belong to cross-attention",
}
_WIRED = (nn.Embedding, nn.Linear, nn.ReLU, nn.Dropout, nn.Identity, nn.MultiheadAttention)
_RELUS = (nn.functional.relu, torch.relu)
_RUNS = ("Linear", "ReLU", "Linear, ReLU", "Linear, ReLU, Linear")


def require_supported(name: str, part: nn.Module) -> None:
    """Refuse a module for its own kind and options. Its children are not looked into."""
    if problem := _unsupported(part):
        raise InputError(f"{name or type(part).__name__}: {problem}", _HINT)


def require_supported_names(names: Iterable[str]) -> None:
    for name in names:
        for sign, problem in _REFUSED_NAMES.items():
            if re.search(sign, name.lower()):
                raise InputError(f"{name}: {problem}", _HINT)


def _unsupported(part: nn.Module) -> str | None:
    kind = type(part).__name__
    if "Norm" in kind:
        return _NORMALISATION
    if "Softmax" in kind:
        return "softmax is outside the model"
    if re.search("Position|Rotary", kind) and "wise" not in kind.lower():
        return _POSITIONS
    if isinstance(part, nn.MultiheadAttention) and part.add_zero_attn:
        return _SOFTMAX
    if isinstance(part, nn.Embedding) and part.max_norm is not None:
        return "max_norm normalises the embedding, which is outside the model"
    if isinstance(part, nn.TransformerEncoderLayer) and not _is_relu(part.activation):
        return "its activation is not ReLU"
    if isinstance(part, nn.Sequential):
        return _miswired(part)
    if isinstance(part, (*_WIRED, nn.ModuleList)) or next(part.children(), None) is not None:
        return None
    return f"{kind} is outside the model"


def _is_relu(activation: object) -> bool:
    return activation in _RELUS or isinstance(activation, nn.ReLU)


def _miswired(chain: nn.Sequential) -> str | None:
    """A `Sequential` shows its wiring, so that need not be assumed. Any other step ends a run."""
    if type(chain).forward is not nn.Sequential.forward:
        return None
    steps = (step for step in chain if not isinstance(step, nn.Dropout | nn.Identity))
    for is_run, run in groupby(steps, lambda step: isinstance(step, nn.Linear | nn.ReLU)):
        kinds = ", ".join("Linear" if isinstance(step, nn.Linear) else "ReLU" for step in run)
        if is_run and kinds not in _RUNS:
            return f"{kinds} is not the wiring that is read, where a block has Linear, ReLU, Linear"
    return None
