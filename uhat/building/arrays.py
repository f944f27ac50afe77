"""A model from numpy arrays. They are arranged as in the JSON format, whose reader checks them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from automata.alphabet import Alphabet
from automata.reading.json_document import Json
from automata.support.errors import InputError
from automata.support.numbers import format_number
from automata.support.source import Source
from uhat.building.numbers import exact_number
from uhat.model.model import Model
from uhat.model.transducer import Transducer
from uhat.notations.matrices.json_format import read_model

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def from_arrays(
    alphabet: Iterable[str],
    embedding: ArrayLike,
    layers: Sequence[Mapping[str, object]],
    *,
    accept: ArrayLike | None = None,
    outputs: Mapping[str, object] | None = None,
    positions: Mapping[str, ArrayLike] | None = None,
    bos: Mapping[str, object] | None = None,
    eos: Mapping[str, object] | None = None,
) -> Model | Transducer:
    """`embedding` has a row for each letter. The rest are as in the JSON format, but may hold arrays."""
    symbols, rows = Alphabet(alphabet).symbols, _as_json(embedding)
    if not isinstance(rows, list) or len(rows) != len(symbols):
        raise InputError(f"the embedding needs a row for each of the {len(symbols):,} letters")
    given = {"accept": accept, "outputs": outputs, "positions": positions, "bos": bos, "eos": eos}
    document = {
        "version": "2",
        "alphabet": list(symbols),
        "embedding": dict(zip(symbols, rows, strict=True)),
        "layers": _as_json(layers),
        **{key: _as_json(value) for key, value in given.items() if value is not None},
    }
    try:
        return read_model(Json(Source("", ""), document))
    except InputError as fault:
        raise InputError(fault.problem, fault.hint) from None


def _as_json(data: Any) -> Any:
    """Lists and dictionaries of text. What is no finite number stays text, so the reader names its place."""
    data = data.tolist() if hasattr(data, "tolist") else data
    if isinstance(data, Mapping):
        return {str(key): _as_json(value) for key, value in data.items()}
    if isinstance(data, Iterable) and not isinstance(data, str):
        return list(map(_as_json, data))
    try:
        return format_number(exact_number(data))
    except InputError:
        return str(data)
