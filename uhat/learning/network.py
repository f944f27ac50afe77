"""The unique-hard-attention transformer as a PyTorch module."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from automata.alphabet import Alphabet, Word
from automata.support.errors import InputError
from uhat.learning.tokens import token_names
from uhat.model.layers import Mask, Tie

_MOST_SCORES = 2**22  # That a head holds at once while words are classified.


class Head(NamedTuple):
    """How a head looks. `rank` is the length of its queries and keys.

    Two different dense keys never tie, so the tie rule would do nothing and order could not be
    learned. Rank 0 makes all positions tie. `clipped` confines keys to [0, 1], so that they tie
    wherever they saturate.
    """

    mask: Mask | str = Mask.BEFORE
    tie: Tie | str = Tie.RIGHTMOST
    rank: int = 0
    clipped: bool = False


class Surrogate(NamedTuple):
    """The soft attention that stands in for the hard one while training.

    Scores are divided by `temperature`, and then each step towards the side that the tie rule
    prefers adds `recency`. With `straight_through`, only the gradient is soft.
    """

    temperature: float = 1.0
    recency: float = 0.1
    straight_through: bool = True


class Context(NamedTuple):
    """What the heads of one forward pass share. Each head appends the positions it picks to `looks`."""

    present: Tensor
    surrogate: Surrogate | None
    looks: list[Tensor]


class AttentionHead(nn.Module):
    """Gives `value` of the vector that it picks, or zeros where its mask allows nothing."""

    def __init__(self, head: Head, width: int, value_width: int) -> None:
        super().__init__()
        if not isinstance(head, Head) or head.rank < 0:
            raise InputError(f"{head!r} is not a Head of rank 0 or more", "write, say: Head(rank=8)")
        self.head = head._replace(mask=_one_of(Mask, head.mask), tie=_one_of(Tie, head.tie))
        self.query = nn.Linear(width, head.rank) if head.rank else None
        self.key = nn.Linear(width, head.rank) if head.rank else None
        self.value = nn.Linear(width, value_width)

    def scores(self, vectors: Tensor) -> Tensor:
        if self.query is None or self.key is None:
            return vectors.new_zeros(1, 1, 1)
        keys = self.key(vectors)
        if self.head.clipped:
            # A saturated key has no gradient of its own, and could never leave a wrong tie.
            keys = _straight_through(keys.clamp(0, 1), 2 * keys.sigmoid())
        scores: Tensor = self.query(vectors) @ keys.mT
        return scores

    def forward(self, vectors: Tensor, context: Context) -> Tensor:
        positions = torch.arange(vectors.shape[1], device=vectors.device)
        allowed = _allowed(self.head.mask, positions) & context.present[:, None, :]
        sees = allowed.any(-1, keepdim=True)
        scores = self.scores(vectors)
        picks = _best(torch.where(allowed, scores.detach(), -torch.inf), self.head.tie)
        context.looks.append(torch.where(sees[..., 0], picks, -1))
        values: Tensor = self.value(vectors)
        hard = values.gather(1, picks[..., None].expand_as(values))
        if context.surrogate is None or not self.head.rank:
            return hard * sees
        temperature, recency, straight_through = context.surrogate
        lean = recency * (positions if self.head.tie == Tie.RIGHTMOST else -positions)
        # A finite floor keeps the softmax defined where the mask allows nothing.
        weights = torch.where(allowed, scores / temperature + lean, torch.finfo(scores.dtype).min).softmax(-1)
        soft = weights @ values
        return (_straight_through(hard, soft) if straight_through else soft) * sees


class SelfAttention(nn.Module):
    """Heads side by side, mixed by `output` and added to the input.

    With `out_width`, the input is first projected by `shortcut`, so the width may change.
    """

    def __init__(
        self, width: int, heads: Sequence[Head], value_width: int, out_width: int | None = None
    ) -> None:
        super().__init__()
        self.heads = nn.ModuleList(AttentionHead(head, width, value_width) for head in heads)
        self.output = nn.Linear(len(heads) * value_width, out_width or width)
        self.shortcut = None if out_width is None else nn.Linear(width, out_width, bias=False)

    def forward(self, vectors: Tensor, context: Context) -> Tensor:
        mixed: Tensor = self.output(torch.cat([head(vectors, context) for head in self.heads], -1))
        return mixed + (vectors if self.shortcut is None else self.shortcut(vectors))  # type: ignore[no-any-return]


class FeedForward(nn.Module):
    """`x + linear2(relu(linear1(x)))`."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.linear1 = nn.Linear(width, hidden)
        self.linear2 = nn.Linear(hidden, width)

    def forward(self, vectors: Tensor) -> Tensor:
        change: Tensor = self.linear2(self.linear1(vectors).relu())
        return vectors + change


class PartialRelu(nn.Module):
    """A ReLU on the listed coordinates only."""

    def __init__(self, coordinates: Iterable[int]) -> None:
        super().__init__()
        self.coordinates = tuple(coordinates)

    def forward(self, vectors: Tensor) -> Tensor:
        columns = torch.tensor(self.coordinates, dtype=torch.long, device=vectors.device)
        return vectors.index_copy(-1, columns, vectors.index_select(-1, columns).relu())


class Transformer(nn.Module):
    """An embedding, layers and a readout. It accepts a word when `forward` gives more than 0.

    `tokens` names the rows of the embedding. If `start` is one of them, it is put before each word
    and is no letter. Each layer is a `SelfAttention`, `FeedForward`, `PartialRelu` or `nn.Linear`.
    The readout has one output, or two of which the second must be larger. In `eval()` mode attention
    is hard. In `train()` mode it follows the attribute `surrogate`.
    """

    def __init__(
        self,
        tokens: Iterable[str],
        embedding: nn.Embedding,
        layers: Iterable[nn.Module],
        readout: nn.Linear,
        *,
        start: str | None = None,
        read_at: Literal["last", "start"] = "last",
    ) -> None:
        super().__init__()
        self.tokens = Alphabet(token_names(tokens, len(embedding.weight)))
        if self.tokens.size > len(embedding.weight):
            raise InputError(f"embedding: it has too few rows for {self.tokens.size} tokens")
        if start is not None and start not in self.tokens.index:
            raise InputError(f"the start token {start!r} names no row of the embedding", "list it too")
        if read_at not in ("last", "start") or (read_at == "start" and start is None):
            raise InputError("the verdict is read at the last position, or at a start token if there is one")
        self.alphabet = Alphabet(symbol for symbol in self.tokens.symbols if symbol != start)
        self.start, self.read_at = start, read_at
        self.embedding, self.layers, self.readout = embedding, nn.ModuleList(layers), readout
        self.surrogate = Surrogate()

    @classmethod
    def standard(
        cls,
        tokens: Iterable[str],
        *,
        width: int = 16,
        depth: int = 2,
        heads: Sequence[Head] = (Head(), Head(rank=8, clipped=True)),
        hidden: int | None = None,
        start: str | None = None,
        read_at: Literal["last", "start"] = "last",
    ) -> Transformer:
        """Random weights for `depth` blocks, each of attention and a feed-forward layer."""
        if not isinstance(heads, Sequence) or not heads:
            raise InputError(
                "heads is a list with a Head for each", "write, say: heads=[Head(), Head(rank=8)]"
            )
        tokens = token_names(tokens)
        embedding = nn.Embedding(len(tokens), width)
        layers: list[nn.Module] = []
        for _ in range(depth):
            layers.append(SelfAttention(width, heads, -(-width // len(heads))))
            layers.append(FeedForward(width, hidden or 2 * width))
        return cls(tokens, embedding, layers, nn.Linear(width, 1), start=start, read_at=read_at)

    def batch(self, words: Iterable[Word]) -> tuple[Tensor, Tensor]:
        """The arguments of `forward`: rows of the embedding, padded on the right, and lengths."""
        if not (words := list(map(self.alphabet.word, words))):
            raise InputError("a batch needs a word")
        lead = [] if self.start is None else [self.start]
        rows = [[self.tokens.code(letter) for letter in (*lead, *word)] for word in words]
        longest = max(map(len, rows))
        device = self.embedding.weight.device
        padded = torch.tensor([row + [0] * (longest - len(row)) for row in rows], device=device)
        return padded, torch.tensor([len(row) for row in rows], device=device)

    def forward(self, tokens: Tensor, lengths: Tensor, looks: list[Tensor] | None = None) -> Tensor:
        """One logit for each word. Each head appends to `looks` the columns that it picks, or -1."""
        present = torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None]
        context = Context(present, self.surrogate if self.training else None, [] if looks is None else looks)
        vectors = self.embedding(tokens)
        for layer in self.layers:
            vectors = layer(vectors, context) if isinstance(layer, SelfAttention) else layer(vectors)
        read = vectors[:, 0] if self.read_at == "start" else vectors[torch.arange(len(tokens)), lengths - 1]
        logits: Tensor = self.readout(read)
        return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]

    def classify(self, words: Iterable[Word], looks: list[Tensor] | None = None) -> list[bool]:
        """The verdicts of the float forward pass with hard attention."""
        words = checked_words(self, words)
        size = max(1, min(1024, _MOST_SCORES // max(map(len, words), default=1) ** 2))
        was_training = self.training
        self.eval()
        try:
            with torch.no_grad():
                batches = (self.batch(words[k : k + size]) for k in range(0, len(words), size))
                return [verdict for batch in batches for verdict in (self(*batch, looks) > 0).tolist()]
        finally:
            self.train(was_training)


def require_transformer(network: object) -> None:
    if not isinstance(network, Transformer):
        raise InputError(
            f"a {type(network).__name__} is not a Transformer", "make one with harden or to_module"
        )


def checked_words(network: Transformer, words: Iterable[Word]) -> list[Word]:
    """Text alone is refused, since each of its characters would pass for a word."""
    if isinstance(words, str):
        raise InputError("a list of words is needed, not one word", f"write: [{words[:40]!r}]")
    return [tuple(network.alphabet.word(word)) for word in words]


def _one_of(kind: type[Mask] | type[Tie], value: str) -> Mask | Tie:
    if value not in list(kind):
        raise InputError(f"{value!r} is not a {kind.__name__.lower()}", f"choose one of: {', '.join(kind)}")
    return kind(value)


def _straight_through(value: Tensor, smooth: Tensor) -> Tensor:
    """Exactly `value`, with the gradient of `smooth`."""
    return value.detach() + (smooth - smooth.detach())


def _allowed(mask: str, positions: Tensor) -> Tensor:
    i, j = positions[:, None], positions[None, :]
    if mask == Mask.ALL:
        return torch.ones_like(i == j)
    compare = {Mask.BEFORE: torch.lt, Mask.UP_TO: torch.le, Mask.AFTER: torch.gt, Mask.FROM: torch.ge}
    return compare[Mask(mask)](j, i)


def _best(scores: Tensor, tie: str) -> Tensor:
    # PyTorch documents that argmax gives the first of equal maxima.
    return scores.argmax(-1) if tie == Tie.LEFTMOST else scores.shape[-1] - 1 - scores.flip(-1).argmax(-1)
