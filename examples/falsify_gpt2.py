"""Train a small Hugging Face GPT-2 to remember one bit, and find a word on which it forgets."""

# Needs the extra uhat[torch] and `pip install transformers`. Nothing is downloaded.
# In a word, 0 and 1 write a bit, i is ignored, and r must be followed by the bit that was written last.
# Usage: python falsify_gpt2.py [TRAINING_STEPS]

import random
import sys

import torch
from transformers import GPT2Config, GPT2LMHeadModel

from uhat.learning import falsify

SPEC = "re:(0(i|r0)*|1(i|r1)*)+"
TOKENS = ["0", "1", "i", "r"]
CONTEXT = 32


def random_word():
    word = bit = random.choice("01")
    while len(word) < CONTEXT:
        step = random.choice(["0", "1", "i", "r" + bit, "r" + bit])
        bit = bit if step == "i" else step[-1]
        word += step
    return word[:CONTEXT]


def random_batch(size):
    return torch.tensor([[TOKENS.index(letter) for letter in random_word()] for _ in range(size)])


def reads(model, batch):
    """The logits after each r, and the bits that follow. No other letter can be foreseen."""
    is_read = batch[:, :-1] == TOKENS.index("r")
    return model(batch).logits[:, :-1][is_read], batch[:, 1:][is_read]


def trained_model(steps):
    config = GPT2Config(
        vocab_size=len(TOKENS),
        n_positions=CONTEXT,
        n_embd=32,
        n_layer=2,
        n_head=2,
        initializer_range=0.1,
        bos_token_id=None,
        eos_token_id=None,
    )
    model = GPT2LMHeadModel(config).eval()  # With endless fresh words, dropout would only slow it down.
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.005)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(*reads(model, random_batch(32))).backward()
        optimizer.step()
        schedule.step()
    return model


def main():
    random.seed(0)
    torch.manual_seed(0)
    model = trained_model(int(sys.argv[1]) if sys.argv[1:] else 1000)

    logits, bits = reads(model, random_batch(200))
    right = logits.argmax(1) == bits
    print(f"on random words, {right.sum():,} of {len(right):,} reads are right")

    print(falsify(model, SPEC, task="next-letter", tokens=TOKENS))


if __name__ == "__main__":
    main()
