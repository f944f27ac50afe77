"""Gradient descent on labelled words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random

import torch
from torch import nn

from automata.alphabet import Alphabet
from automata.support.errors import LimitReached
from automata.support.limits import Limits
from uhat.learning.network import AttentionHead, Head, Surrogate, Transformer
from uhat.learning.samples import Example
from uhat.learning.settings import Settings

_FINAL_TEMPERATURE = 0.01
_FINAL_RECENCY = 4.0


def new_network(alphabet: Alphabet, settings: Settings, limits: Limits) -> Transformer:
    limits.check_size((8 * settings.layers * settings.width + alphabet.size) * settings.width, "the model")
    scored = Head(
        settings.mask, settings.tie, -(-settings.width // settings.heads), settings.keys == "clipped"
    )
    heads = [Head(settings.mask, settings.tie)] * settings.constant_heads
    heads += [scored] * (settings.heads - len(heads))
    with _seeded(settings.seed):
        return Transformer.standard(
            alphabet.symbols, width=settings.width, depth=settings.layers, heads=heads
        )


def redraw_scored_heads(network: Transformer, seed: int) -> None:
    with _seeded(seed):
        for head in network.modules():
            if isinstance(head, AttentionHead) and head.query and head.key:
                for linear in (head.query, head.key, head.value):
                    linear.reset_parameters()


def fit(
    network: Transformer,
    examples: Sequence[Example],
    hard_cases: Sequence[Example],
    settings: Settings,
    steps: int,
    rng: Random,
    advance: Callable[[], None],
) -> None:
    """Train in place with Adam. A quarter of each batch comes from `hard_cases`, if there are any."""
    everything = [*examples, *hard_cases]
    tokens, lengths = network.batch([example.word for example in everything])
    labels = torch.tensor([float(example.accepted) for example in everything])
    hard = -(-settings.batch // 4) if hard_cases else 0
    optimizer = torch.optim.Adam(network.parameters(), foreach=True)
    network.train()
    for step in range(steps):
        done = step / steps
        optimizer.param_groups[0]["lr"] = settings.learning_rate * min(1, 2 * (1 - done))
        network.surrogate = _annealed(done) if settings.attention == "annealed" else Surrogate()
        chosen = rng.choices(range(len(examples)), k=settings.batch - hard)
        rows = torch.tensor(chosen + rng.choices(range(len(examples), len(everything)), k=hard))
        logits = network(tokens[rows, : int(lengths[rows].max())], lengths[rows])
        loss = nn.functional.binary_cross_entropy_with_logits(logits, labels[rows])
        if not loss.isfinite():
            raise LimitReached("training diverged; lower --learning-rate")
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimizer.step()
        advance()
    network.eval()


def accuracy(network: Transformer, examples: Sequence[Example]) -> float:
    """Of the float forward pass with hard attention."""
    verdicts = network.classify([example.word for example in examples])
    return sum(v == example.accepted for v, example in zip(verdicts, examples, strict=True)) / len(examples)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """PyTorch's own generator is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def _annealed(done: float) -> Surrogate:
    """Scores sharpen faster than recency grows, so in the limit recency only breaks ties."""
    recency = Surrogate().recency
    return Surrogate(_FINAL_TEMPERATURE**done, recency * (_FINAL_RECENCY / recency) ** done, False)
