"""Time the minimal DFA of random dense rational models with mixed masks and both tie rules.

python benchmarks/dense_models.py --width 8 --depth 3 --letters 3
"""

from __future__ import annotations

import argparse
import math
import random
import statistics
import time
from fractions import Fraction

import uhat

# isort: split
from automata.alphabet import Alphabet
from automata.support.errors import LimitReached
from uhat.model.layers import Affine, Attention, Layer, Mask, Relu, Row, Tie
from uhat.model.model import Model


def dense_model(seed: int, width: int, depth: int, letters: int) -> Model:
    """`depth` attention layers with full matrices, each followed by a ReLU on about half the coordinates."""
    rng = random.Random(seed)

    def number() -> Fraction:
        return Fraction(rng.randint(-2, 2), rng.choice([1, 1, 2, 3]))

    def row(columns: int) -> Row:
        return {k: weight for k in range(columns) if (weight := number())}

    def affine(columns: int) -> Affine:
        return Affine(tuple(row(columns) for _ in range(width)), tuple(number() for _ in range(width)))

    embedding = tuple(row(width) for _ in range(letters))
    layers: list[Layer] = []
    for _ in range(depth):
        mask, tie = rng.choice(list(Mask)), rng.choice(list(Tie))
        layers.append(Attention(mask, tie, affine(width), affine(width), affine(2 * width)))
        layers.append(Relu(tuple(k for k in range(width) if rng.random() < 0.5)))
    alphabet = Alphabet(chr(ord("a") + k) for k in range(letters))
    return Model(alphabet, width, embedding, tuple(layers), row(width))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the minimal DFA of random dense models.")
    parser.add_argument("--width", type=int, default=8)
    parser.add_argument("--depth", type=int, default=3)
    parser.add_argument("--letters", type=int, default=3)
    parser.add_argument("--models", type=int, default=100, help="seeds run from 0")
    parser.add_argument("--seconds", type=float, default=10, help="the budget of each model")
    args = parser.parse_args()
    times, sizes = [], []
    for seed in range(args.models):
        model = dense_model(seed, args.width, args.depth, args.letters)
        start = time.perf_counter()
        try:
            sizes.append(uhat.to_dfa(model, timeout=args.seconds).states)
        except LimitReached:
            times.append(math.inf)
            print(f"seed {seed}: no answer")
        else:
            times.append(time.perf_counter() - start)
    times.sort()
    print(f"width {args.width}, depth {args.depth}, {args.letters} letters")
    print(f"solved within {args.seconds:g} s: {len(sizes)} of {args.models}")
    ninth = times[math.ceil(0.9 * len(times)) - 1]
    print(f"seconds: median {statistics.median(times):.2f}, 9 in 10 {ninth:.2f}, most {times[-1]:.2f}")
    if sizes:
        print(f"states: median {statistics.median(sizes):g}, most {max(sizes)}")


if __name__ == "__main__":
    main()
