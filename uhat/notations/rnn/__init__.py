"""Fixed-precision recurrent networks, so that they can be compared with transformers."""
