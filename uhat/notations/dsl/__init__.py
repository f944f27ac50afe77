"""The text notation for models: its syntax, its expansion to a graph of values, and its printer."""
