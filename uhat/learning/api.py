"""The functions that `uhat.learning` exports."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, Literal, TypedDict, Unpack

import torch
from torch import nn

import uhat
from automata.language import Language
from automata.support.errors import InputError, Place
from automata.support.limits import Limits
from automata.support.processes.budget import run_bounded
from automata.support.writing import write_file
from uhat.api import Options, Spec, split_options
from uhat.learning.from_model import model_to_network
from uhat.learning.network import Transformer, require_transformer
from uhat.learning.settings import Settings
from uhat.learning.stock import Reading, from_stock_module
from uhat.learning.to_model import network_to_model
from uhat.learning.training import Trained, Trainer
from uhat.learning.weights_file import network_of, read_weights, write_weights
from uhat.model.model import Model


class Stock(TypedDict, total=False):
    """How to read a stock stack. The first three are required."""

    tokens: Iterable[str]
    mask: str
    tie: str
    start: str | None
    read_at: Literal["last", "start"]
    unused: Iterable[str]


class TrainingOptions(Options, total=False):
    """Those of every function, and the fields of `Settings`, which has their defaults and ranges."""

    layers: int
    heads: int
    constant_heads: int
    width: int
    keys: Literal["clipped", "dense"]
    mask: str
    tie: str
    attention: Literal["straight-through", "annealed"]
    length: int
    samples: int
    steps: int
    batch: int
    learning_rate: float
    seed: int
    quantize: int | None
    rounds: int
    verify_seconds: float


def train(spec: Spec, *, repair: bool = False, **options: Unpack[TrainingOptions]) -> Trained:
    """Train a model and verify it. The options are those of `uhat train`, such as `seed` and `timeout`.

    With `timeout` or `memory` the work runs in a child process.
    """
    own: dict[str, Any] = dict(options)
    common = {key: own.pop(key) for key in Options.__annotations__ if key in own}
    known = [option.name for option in fields(Settings)]
    if unknown := own.keys() - known:
        raise InputError(f"there is no option {min(unknown)}", f"choose from: {', '.join(known)}")
    limits = split_options(common)[1]
    arguments = uhat.load(spec, **common), Settings(**own), limits, repair
    if limits.timeout or limits.memory:
        return run_bounded(limits, _last_round, *arguments)
    return _last_round(*arguments)


def from_module(module: nn.Module, **stock: Unpack[Stock]) -> Model:
    """The exact model of a `Transformer`, or of a stock stack read as hard attention."""
    return network_to_model(harden(module, **stock))


def harden(module: nn.Module, **stock: Unpack[Stock]) -> Transformer:
    """A `Transformer` with the weights of a stack of `nn.MultiheadAttention` and `nn.Linear`."""
    if not isinstance(module, nn.Module):
        raise InputError(f"this {type(module).__name__} is not a torch.nn.Module")
    if not isinstance(module, Transformer):
        return from_stock_module(module, _reading(stock))
    if stock:
        raise InputError("a Transformer states its own architecture", "give no tokens, mask or tie")
    return module


def to_module(spec: Spec, dtype: torch.dtype = torch.float64, **options: Unpack[Options]) -> Transformer:
    """A `Transformer` for any star-free language. It warns unless `dtype` is shown to compute it exactly."""
    model = spec if isinstance(spec, Model) and not options else uhat.to_uhat(spec, **options)
    return model_to_network(model, dtype, split_options(options)[1])


def save_weights(network: Transformer, path: str | os.PathLike[str]) -> None:
    """Write a `.safetensors` file that states its own architecture."""
    require_transformer(network)
    write_file(path, write_weights(network))


def load_weights(
    path: str | os.PathLike[str], *, heads: int | None = None, **stock: Unpack[Stock]
) -> Transformer:
    """Read what `save_weights` wrote, or with `heads` and the other options a stock stack's `state_dict`."""
    weights = read_weights(os.fspath(path))
    if weights.architecture is None and (not isinstance(heads, int) or not stock):
        raise InputError(
            "the file does not state its architecture",
            "for a stack of nn.MultiheadAttention, give tokens, mask, tie and the number of heads",
            Place(weights.path),
        )
    return network_of(weights, heads, _reading(stock) if stock else None)


def _last_round(language: Language, settings: Settings, limits: Limits, repair: bool) -> Trained:
    return deque(Trainer(language, settings, limits).rounds(repair), maxlen=1)[0]


def _reading(stock: Stock) -> Reading:
    if unknown := stock.keys() - Stock.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if missing := [key for key in ("tokens", "mask", "tie") if stock.get(key) is None]:
        raise InputError(
            f"a stock stack does not state its {', '.join(missing)}", "give tokens, mask and tie"
        )
    return Reading(**stock)
