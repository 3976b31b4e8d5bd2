"""Checks a component against references, published digests and vectors, and its own contract."""
