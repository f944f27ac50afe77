"""The unique-hard-attention transformer of Bergsträßer, Cotterell and Lin."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar

from automata.alphabet import Alphabet, Word
from automata.language import Language, Trace, require_same_symbols
from automata.support.numbers import counted

if TYPE_CHECKING:
    from automata.circuit.builder import CircuitBuilder

Number = int | Fraction
Row = Mapping[int, Number]  # A sparse vector: the entries that are not zero, by column.


class Mask(StrEnum):
    """The positions `j` that position `i` may look at."""

    BEFORE = "j<i"
    UP_TO = "j<=i"
    AFTER = "j>i"
    FROM = "j>=i"
    ALL = "all"


class Tie(StrEnum):
    LEFTMOST = "leftmost"
    RIGHTMOST = "rightmost"


@dataclass(frozen=True)
class Affine:
    """An affine map, and the layer that applies it at each position."""

    rows: tuple[Row, ...]
    bias: tuple[Number, ...]  # One for each row.


@dataclass(frozen=True)
class Attention:
    """`output` reads the position's own vector and then, from column `width` on, the attended one."""

    mask: Mask
    tie: Tie
    query: Affine
    key: Affine
    output: Affine
    name: str = ""


@dataclass(frozen=True)
class Relu:
    coordinates: tuple[int, ...]


Layer = Affine | Attention | Relu


@dataclass(frozen=True)
class NamedValue:
    """A name that the author gave to `row . v + bias`, where `v` has passed `depth` layers."""

    name: str
    depth: int
    row: Row
    bias: Number = 0


@dataclass(frozen=True, repr=False)
class Model(Language):
    """A transformer. It accepts a word when `accept . v > 0` for the last position's final vector."""

    kind: ClassVar[str] = "uhat"
    alphabet: Alphabet
    embedding_width: int
    embedding: tuple[Row, ...]  # One for each symbol, in alphabet order.
    layers: tuple[Layer, ...]
    accept: Row
    names: tuple[NamedValue, ...] = ()

    @property
    def widths(self) -> list[int]:
        """The width of the embedding, and then the width after each layer."""
        widths = [self.embedding_width]
        for layer in self.layers:
            result = layer.output if isinstance(layer, Attention) else layer
            widths.append(len(result.rows) if isinstance(result, Affine) else widths[-1])
        return widths

    def evaluate(self, word: Word) -> bool:
        from uhat.model.evaluator import model_accepts

        return model_accepts(self, word)

    def record(self, word: Word) -> Trace:
        from uhat.model.evaluator import model_trace

        return model_trace(self, word)

    def encode(self, builder: CircuitBuilder) -> int:
        from uhat.compiler.driver import encode_model

        return encode_model(self, builder)

    def describe(self) -> dict[str, object]:
        from uhat.model.measures import describe

        return describe(self)

    def over(self, alphabet: Alphabet) -> Model:
        require_same_symbols(self.alphabet, alphabet)
        embedding = tuple(self.embedding[self.alphabet.index[symbol]] for symbol in alphabet.symbols)
        return replace(self, alphabet=alphabet, embedding=embedding)

    def _repr_html_(self) -> str:
        from uhat.notations.dsl.notebook import model_html

        return model_html(self)

    def __hash__(self) -> int:
        return hash((self.alphabet, len(self.layers), frozenset(self.accept.items())))

    def __repr__(self) -> str:
        layers, letters = counted(len(self.layers), "layer"), counted(self.alphabet.size, "letter")
        return f"<Model with {layers} over {letters}>"
