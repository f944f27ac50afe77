"""Reading a stack of `nn.MultiheadAttention` and `nn.Linear` as hard attention.

Weights do not say how they are wired, so one wiring is assumed: an embedding, blocks of residual
attention and an optional residual `Linear`, ReLU, `Linear`, and a readout. Whatever does not fit it
is refused by name. The scale `1 / sqrt(d)` of the scores is dropped, since it moves no maximum.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from automata.support.errors import InputError
from uhat.learning.mask_buffers import without_masks
from uhat.learning.network import Head, SelfAttention, Transformer
from uhat.learning.refusals import require_supported, require_supported_names
from uhat.learning.tensors import Store, linear_of
from uhat.learning.tokens import some_of, token_names


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the weights of a stock stack do not say. `tokens` names the rows of the embedding."""

    tokens: Iterable[str]
    mask: str
    tie: str
    start: str | None = None
    read_at: Literal["last", "start"] = "last"
    unused: Iterable[str] = ()


def from_stock_module(module: nn.Module, reading: Reading) -> Transformer:
    heads = {}
    for name, part in module.named_modules(remove_duplicate=False):
        require_supported(name, part)
        if not isinstance(part, nn.Identity | nn.Dropout):
            require_supported_names([name])
        if isinstance(part, nn.MultiheadAttention):
            heads[name] = part.num_heads
    if heads and not any(isinstance(part, nn.Embedding) for part in module.modules()):
        raise InputError(
            "there is no nn.Embedding", "an nn.Linear on one-hot vectors is one, with its weight transposed"
        )
    # A table of positions is often a buffer that `state_dict` leaves out.
    tensors = {**dict(module.named_buffers()), **module.state_dict()}
    return from_stock_tensors(tensors, heads, reading)


def from_stock_tensors(
    tensors: Mapping[str, Tensor], heads: int | Mapping[str, int], reading: Reading
) -> Transformer:
    """`heads` is the number of heads of every attention, or of each by its name."""
    require_supported_names(sorted(tensors))
    store = Store(without_masks(tensors, reading.mask))
    attentions = _in_order(_owner(name) for name in tensors if name.split(".")[-1] == "in_proj_weight")
    if not attentions:
        raise InputError("there is no nn.MultiheadAttention", "its weights are named in_proj_weight")
    width = store.shape(f"{attentions[0]}.in_proj_weight")[1]
    blocks = Counter(map(_owner, attentions))
    layers: list[nn.Module] = []
    for name in attentions:
        count = heads if isinstance(heads, int) else heads[name]
        layers.append(_attention(store, name, width, count, reading))
        if blocks[_owner(name)] == 1 and (pair := _feed_forward_names(store, _owner(name))):
            layers.append(store.feed_forward(pair[0], pair[1], width))
    table, last = _end_names(store)
    tokens, embedding = _embedding(store, table, width, reading)
    readout = store.readout(last, width)
    return Transformer(
        tokens, embedding, layers, readout, start=reading.start, read_at=reading.read_at
    ).eval()


def _attention(store: Store, name: str, width: int, count: int, reading: Reading) -> SelfAttention:
    if count < 1 or width % count:
        raise InputError(f"{name}: its width {width} does not split into {count} heads", "check their number")
    rank = width // count
    weights = store.take(f"{name}.in_proj_weight", 3 * width, width).reshape(3, count, rank, width)
    biases = store.take(f"{name}.in_proj_bias", 3 * width).reshape(3, count, rank)
    with torch.device("meta"):
        layer = SelfAttention(width, [Head(reading.mask, reading.tie, rank)] * count, rank)
    for k, head in enumerate(layer.heads):
        head.query, head.key, head.value = (
            linear_of(w[k].clone(), b[k].clone()) for w, b in zip(weights, biases, strict=True)
        )
    layer.output = store.linear(f"{name}.out_proj", width, width)
    return layer


def _feed_forward_names(store: Store, block: str) -> list[str]:
    """The block's two linear maps whose names differ only in numbers, such as `linear1` and `linear2`."""
    groups: dict[str, list[str]] = {}
    for name in _weighted(store):
        if name.startswith(f"{block}.") or not block:
            groups.setdefault(_pattern(name), []).append(name)
    pairs = [names for names in groups.values() if len(names) == 2]
    return _in_order(pairs[0]) if len(pairs) == 1 else []


def _end_names(store: Store) -> tuple[str, str]:
    """The embedding and the readout, which must be all that is left."""
    names = _weighted(store)
    tables = [name for name in names if f"{name}.bias" not in store.left]
    if len(tables) > 1:
        tables = [name for name in tables if re.search("emb|tok|wte", name.lower())]
    others = [name for name in names if name not in tables]
    if len(tables) != 1 or len(others) != 1:
        listed = ", ".join(names[:6]) + (", ..." if len(names) > 6 else "")
        raise InputError(
            f"one embedding and one readout must be left, but there is: {listed or 'nothing'}",
            "name the embedding `embedding`, and the feed-forward maps of a block `linear1` and `linear2`",
        )
    return tables[0], others[0]


def _embedding(store: Store, name: str, width: int, reading: Reading) -> tuple[list[str], nn.Embedding]:
    rows = store.shape(f"{name}.weight")[0]
    tokens = token_names(reading.tokens, rows)
    if rows != len(tokens):
        raise InputError(
            f"{name}: it has {rows} rows, but {len(tokens)} tokens are named",
            "name every row in order, the start token and padding too",
        )
    unused = some_of(tokens, reading.unused)
    if unknown := unused.difference(tokens):
        raise InputError(f"the unused token {min(unknown)!r} names no row of the embedding", "list it too")
    used = [k for k, token in enumerate(tokens) if token not in unused]
    weight = store.take(f"{name}.weight", rows, width)[used]
    return [tokens[k] for k in used], nn.Embedding.from_pretrained(weight, freeze=False)


def _weighted(store: Store) -> list[str]:
    return [_owner(name) for name in store.left if name.endswith(".weight")]


def _in_order(names: Iterable[str]) -> list[str]:
    """Sorted by the numbers in them, which must be all that they differ in."""
    listed = sorted(names, key=lambda name: [(len(n), n) for n in re.findall("[0-9]+", name)])
    for name in listed:
        if not name or _pattern(name) != _pattern(listed[0]):
            raise InputError(
                f"{name or 'in_proj_weight'}: its name does not give its place in the stack",
                "keep the blocks in one nn.ModuleList",
            )
    return listed


def _pattern(name: str) -> str:
    return re.sub("[0-9]+", "0", name)


def _owner(name: str) -> str:
    return name.rpartition(".")[0]
