"""The transformer in its two forms, and its evaluator.

`GraphModel` is a graph of values, which the compilers read. `Model` is the matrices. `lifting` and `layout`
lead from each to the other.
"""
