"""A transformer as raw matrices in JSON."""
